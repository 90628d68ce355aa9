"""rsvm compare"""

from pathlib import Path

import yaml

from rsvm.cli.shared import Arguments, fit_options, table_options, tell
from rsvm.study.files import atomic
from rsvm.study.launch import run_workflow
from rsvm.tables.comparison import plan
from rsvm.tables.options import CompareSettings


def run(arguments: Arguments) -> int:
    settings = CompareSettings(
        file=str(Path(arguments["file"]).absolute()),
        table=table_options(arguments),
        fit=fit_options(arguments),
        formulations=arguments.get("formulations", ()),
        name=arguments.get("name"),
    )
    if (cores := arguments.get("cores", "all")) != "all" and cores < 1:
        raise ValueError(f"--cores must be at least 1; got {cores}")
    # Bad input ends here in one line, and not in a job's log.
    comparison = plan(settings)
    tell("\n".join(comparison.folds.table.notes))
    tell("\n".join(f"skipped {name}: {why}" for name, why in comparison.skipped.items()))
    results = Path(settings.folder)
    with atomic(config := results / "config.yaml") as temporary:
        content = {"compare": settings.model_dump(mode="json", exclude_defaults=True)}
        temporary.write_text(yaml.safe_dump(content), encoding="utf-8")
    flags = ["--configfile", str(config), "--cores", str(cores), "--quiet", "rules", "host"]
    if status := run_workflow(flags):
        return status
    print((results / "conclusions.txt").read_text(encoding="utf-8"), end="")
    print(f"Report: {results / 'report.html'}")
    return 0
