"""Files that are written whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """A temporary path with the same suffix, which replaces `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a link still leads to it.
    """
    suffix, path = Path(path).suffix, Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{suffix}")
    try:
        if replaces := path.exists():
            temporary.touch(0o600)
        yield temporary
        if replaces:
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    """Write UTF-8 in that way."""
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
