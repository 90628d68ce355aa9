"""What every script imports first, before the libraries."""

import traceback
from contextlib import contextmanager, redirect_stderr

from rsvm.process import spare_the_collector

spare_the_collector()


@contextmanager
def logged(path):
    """Warnings go to the job's log, and so does an error."""
    with open(path, "w", encoding="utf-8") as log, redirect_stderr(log):
        try:
            yield
        except Exception:
            traceback.print_exc()
            raise
