"""NumPy and SciPy each bring a BLAS. Called in turn, their idle threads spin against each other."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _pools() -> Any:
    return ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[Any]:
    """On two cores this makes wide problems five times faster."""
    return _pools().limit(limits=1)
