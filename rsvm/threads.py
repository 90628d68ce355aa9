"""NumPy and SciPy each bring a BLAS. Called in turn, their idle threads spin against each other."""

import threading
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

# The limit is the whole process's. A second fit that set it would take 1 for the value to restore.
_limiting = threading.Lock()


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="blas").lib_controllers


class one_thread:
    """Limits BLAS to one thread. On two cores that makes wide problems five times faster."""

    def __enter__(self) -> None:
        self.limits = None
        if _limiting.acquire(blocking=False):
            self.limits = [(pool, pool.get_num_threads()) for pool in _pools()]
            for pool, _ in self.limits:
                pool.set_num_threads(1)

    def __exit__(self, *error: object) -> None:
        if self.limits is not None:
            for pool, threads in self.limits:
                pool.set_num_threads(threads)
            _limiting.release()
