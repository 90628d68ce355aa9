"""rsvm compare"""

from itertools import count
from pathlib import Path

import yaml
from filelock import FileLock

from rsvm.cli.arguments import Arguments, fit_options, table_options, tell
from rsvm.cli.study import run_workflow
from rsvm.reporting.atomic import write_text
from rsvm.tables.comparison import plan
from rsvm.tables.options import CompareSettings


def run(arguments: Arguments) -> int:
    """The exit status."""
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
    tell("\n".join(comparison.table.notes))
    tell("\n".join(f"skipped {name}: {why}" for name, why in comparison.skipped.items()))
    settings.folder.parent.mkdir(exist_ok=True)
    with FileLock(settings.folder.parent / ".compare.lock"):
        settings = _with_own_folder(settings)
        if not (config := settings.folder / "config.yaml").exists():
            _write(settings, config)
    # Another command on this table may have other options: each prints what it asked for.
    with FileLock(settings.folder / ".command.lock"):
        _write(settings, config)
        flags = ["--configfile", str(config), "--cores", str(cores), "--quiet", "rules", "host"]
        if status := run_workflow(flags):
            return status
        print((settings.folder / "conclusions.txt").read_text(encoding="utf-8"), end="")
    print(f"Report: {settings.folder / 'report.html'}")
    return 0


def _write(settings: CompareSettings, config: Path) -> None:
    content = {"compare": settings.model_dump(mode="json", exclude_defaults=True)}
    write_text(config, yaml.safe_dump(content))


def _with_own_folder(settings: CompareSettings) -> CompareSettings:
    """Number the name, if its folder holds another table's results or the user's own files."""
    names = (settings.name if number == 1 else f"{settings.stem}_{number}" for number in count(1))
    named = (settings.model_copy(update={"name": name}) for name in names)
    return next(each for each in named if each.folder_is_free())
