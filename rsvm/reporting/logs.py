"""A job's log."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path


@contextmanager
def logged(path: str | Path) -> Iterator[None]:
    """Send warnings to the log. An error goes there too, and then on to the terminal."""
    with open(path, "w", encoding="utf-8") as log, redirect_stderr(log):
        try:
            yield
        except Exception:
            traceback.print_exc()
            raise
