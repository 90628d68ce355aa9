"""For code that has a short-lived process to itself: a command, or a job of the workflow."""

import atexit
import gc


def spare_the_collector() -> None:
    """Searching the libraries for cycles, as they load and at exit, takes a third of a short run.

    Arrays are freed by their reference counts in any case.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
