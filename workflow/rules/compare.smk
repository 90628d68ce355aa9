# The user's own table: a job for each method that applies to it, and one report.

from pydantic import ValidationError

from rsvm.schema import faults
from rsvm.reading.astronomy import readme_of
from rsvm.tables.options import CompareSettings

try:
    settings = CompareSettings.model_validate(config["compare"])
    # The files are no inputs, as their names may hold braces. Their digests stand in for them.
    files = (settings.file, readme_of(Path(settings.file)), *settings.fit.plugins)
    DIGESTS = [folders.digest(path) for path in files if path]
except ValidationError as error:
    raise WorkflowError(f"compare: {faults(error)}") from None
except OSError as error:
    raise WorkflowError(f"compare: {error}") from None

RESULTS = settings.folder.as_posix()
if not settings.folder_is_free():
    raise WorkflowError(f"compare: {RESULTS} holds other results: give another `name`")
PLAN_INPUTS = {
    "settings": settings_file("compare", settings.model_dump_json()),
    "digests": settings_file("digests", json.dumps(DIGESTS)),
    "code": code("**/*.py"),
}


rule write_comparison:
    input:
        plan=f"{RESULTS}/stages/plan.pickle",
        outcomes=lambda wildcards: expand(
            f"{RESULTS}/stages/outcomes/{{method}}.pickle",
            method=Path(checkpoints.plan_comparison.get().output.methods).read_text().splitlines(),
        ),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
        multiext(f"{RESULTS}/comparison", ".csv", ".md", ".tex", ".png"),
        multiext(f"{RESULTS}/knobs", ".csv", ".md", ".tex"),
        f"{RESULTS}/conclusions.txt",
    log:
        f"{RESULTS}/logs/write_comparison.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    script:
        "../scripts/compare_report.py"


checkpoint plan_comparison:
    input:
        **PLAN_INPUTS,
    output:
        plan=f"{RESULTS}/stages/plan.pickle",
        methods=f"{RESULTS}/stages/methods.txt",
    log:
        f"{RESULTS}/logs/plan_comparison.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=8000,
        runtime=20,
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
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    script:
        "../scripts/compare_method.py"
