"""Folders of results: one writer at a time, nothing stale, and nothing of the user's replaced."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from rsvm.reporting.atomic import write_text

# What only a run leaves in its folder, whichever release it was of.
MARKS = ("settings/.lock", "logs/generate", "logs/plan_comparison.log")
MANIFEST = ".rsvm-figures.json"


def digest(path: str | Path) -> str:
    """It changes with the file's contents, whatever its date says."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def update(path: Path, text: str) -> None:
    """Write the text unless it is there already, so that the file's date says when it changed."""
    if not (path.is_file() and path.read_text(encoding="utf-8") == text):
        write_text(path, text)


def claim(folder: Path, settings: Mapping[str, str]) -> BaseFileLock | None:
    """Lock a run's folder and write its `settings`, by path; or give None if another run has it.

    The rules take those files as inputs, so a change reruns them even if Snakemake has lost its
    records. The lock dies with the process, so a run that was killed can simply start again.
    """
    ours = any((folder / name).exists() for name in MARKS)
    if not ours and any((folder / name).exists() for name in ("report.html", "tables", "figures")):
        raise ValueError(f"{folder} holds files that rsvm did not write: choose another name")
    (folder / "settings").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "settings" / ".lock", thread_local=False)
    try:
        lock.acquire(timeout=2)
    except Timeout:
        return None
    for path, text in settings.items():
        update(Path(path), text)
    return lock


@contextmanager
def replacing_only_ours(folder: Path, paths: list[Path]) -> Iterator[None]:
    """Let the block write these files, unless one is there that such a block did not leave."""
    manifest = folder / MANIFEST
    ours = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    for path in paths:
        if path.exists() and ours.get(path.name) != digest(path):
            raise ValueError(f"{path} is there already: move it, or write elsewhere")
    try:
        yield
    finally:
        if written := {path.name: digest(path) for path in paths if path.exists()}:
            write_text(manifest, json.dumps(ours | written, indent=1))
