# The user's own table: a job for each method that applies to it, and one report.

from pathlib import Path

from pydantic import ValidationError
from snakemake.exceptions import WorkflowError

import rsvm
from rsvm.tables.options import CompareSettings

try:
    settings = CompareSettings.model_validate(config["compare"])
    # The table is no input, as its name may hold braces. Its digest reruns the jobs instead.
    DIGEST = settings.digest()
except (OSError, ValidationError) as error:
    raise WorkflowError(f"compare: {error}") from None

RESULTS = settings.folder
LIBRARY = sorted(map(str, Path(rsvm.__file__).parent.rglob("*.py")))


rule write_comparison:
    input:
        plan=f"{RESULTS}/stages/plan.pickle",
        outcomes=lambda wildcards: expand(
            f"{RESULTS}/stages/outcomes/{{method}}.pickle",
            method=Path(checkpoints.plan_comparison.get().output.methods).read_text().split(),
        ),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
        multiext(f"{RESULTS}/comparison", ".csv", ".md", ".tex", ".png"),
        multiext(f"{RESULTS}/knobs", ".csv", ".md", ".tex"),
        f"{RESULTS}/conclusions.txt",
    log:
        f"{RESULTS}/logs/write_comparison.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/compare_report.py"


checkpoint plan_comparison:
    input:
        code=LIBRARY,
    output:
        plan=f"{RESULTS}/stages/plan.pickle",
        methods=f"{RESULTS}/stages/methods.txt",
    log:
        f"{RESULTS}/logs/plan_comparison.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=8000,
        runtime=20,
    params:
        settings=lambda wildcards: settings.model_dump_json(),
        digest=DIGEST,
    script:
        "../scripts/compare_plan.py"


rule validate_method:
    input:
        plan=f"{RESULTS}/stages/plan.pickle",
    output:
        f"{RESULTS}/stages/outcomes/{{method}}.pickle",
    log:
        f"{RESULTS}/logs/{{method}}.log",
    conda:
        "../../envs/rsvm.yaml"
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    script:
        "../scripts/compare_method.py"
