"""rsvm study: run the packaged workflow from any folder."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rsvm.project import project_root


def run_workflow(arguments: list[str]) -> int:
    """Snakemake's exit status. All cores are used unless the arguments say otherwise."""
    root = project_root()
    # Left to itself, Snakemake takes any `default` or `profiles/default` here for the profile.
    profile = ["--workflow-profile", str(root / "profiles" / "default")]
    profile *= not any(word.startswith("--workflow-profile") for word in arguments)
    command = [sys.executable, "-m", "snakemake", *profile, "--snakefile", str(root / "Snakefile")]
    with tempfile.TemporaryDirectory(prefix="rsvm-") as spare:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
        moved = {} if _writable(cache) else dict.fromkeys(["XDG_CACHE_HOME", "MPLCONFIGDIR"], spare)
        return subprocess.call([*command, *map(_packaged, arguments)], env=os.environ | moved)


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _packaged(argument: str) -> str:
    """config/quick.yaml and profiles/slurm mean the packaged ones, unless they exist here."""
    flag, equals, value = argument.rpartition("=")
    shipped = project_root() / value
    if value.startswith(("config/", "profiles/")) and not Path(value).exists() and shipped.exists():
        return f"{flag}{equals}{shipped}"
    return argument
