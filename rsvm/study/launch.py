"""Run the packaged workflow from any folder."""

import subprocess
import sys
from pathlib import Path

from rsvm.study.config import project_root


def run_workflow(arguments: list[str]) -> int:
    """Snakemake's exit status. All cores are used unless the arguments say otherwise."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(project_root() / "Snakefile")]
    return subprocess.call([*command, *map(_packaged, arguments)])


def _packaged(argument: str) -> str:
    """config/quick.yaml and profiles/slurm mean the packaged ones, unless they exist here."""
    flag, equals, value = argument.rpartition("=")
    shipped = project_root() / value
    if value.startswith(("config/", "profiles/")) and not Path(value).exists() and shipped.exists():
        return f"{flag}{equals}{shipped}"
    return argument
