"""A job's log."""

import gc
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path


@contextmanager
def logged(path: str | Path) -> Iterator[None]:
    """Run a job that has a process to itself. Warnings go to the log, and so does an error."""
    # Searching the libraries for cycles, as they load and again at exit, takes a third of a
    # short job. Arrays are freed by their reference counts in any case.
    gc.set_threshold(200_000)
    with open(path, "w", encoding="utf-8") as log, redirect_stderr(log):
        try:
            yield
        except Exception:
            traceback.print_exc()
            raise
    gc.freeze()
