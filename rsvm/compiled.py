"""Inner loops that Numba compiles on their first call, and then keeps on disk.

A small fit is a few hundred thousand operations, which NumPy's cost per call would dwarf. The
largest arrays are made outside and passed in, as only NumPy asks the system for huge pages.
"""

import hashlib
from collections.abc import Callable
from functools import cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

from rsvm.arrays import Array

R = TypeVar("R")
P = ParamSpec("P")
REORDERED = {"reassoc", "contract", "nsz"}  # so that sums are vectorised


class Compiled(Generic[P, R]):
    """A function that Python and other compiled functions can call. Numba loads only then."""

    def __init__(self, function: Callable[P, R], freedoms: set[str]) -> None:
        self.python, self.freedoms = function, freedoms
        update_wrapper(self, function)

    if TYPE_CHECKING:

        def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R: ...

    else:  # straight to Numba, without a Python frame in between
        __call__ = property(attrgetter("_dispatcher"))

    @cached_property
    def _dispatcher(self) -> Any:
        from numba import njit

        # Numba's cache would miss an edit to a callee in another file, so the name has a digest.
        sources = b"".join(Path(file).read_bytes() for file in sorted(self._files()))
        self.python.__qualname__ += f"_{hashlib.sha256(sources).hexdigest()[:8]}"
        options: Any = {"fastmath": self.freedoms, "error_model": "numpy", "no_cfunc_wrapper": True}
        try:
            return njit(cache=True, **options)(self.python)
        except RuntimeError:  # no folder can be written
            return njit(**options)(self.python)

    @property
    def _numba_type_(self) -> Any:
        return self._dispatcher._numba_type_

    def _files(self) -> set[str]:
        code = self.python.__code__
        called = (self.python.__globals__.get(name) for name in code.co_names)
        return {code.co_filename}.union(*(f._files() for f in called if isinstance(f, Compiled)))


def compiled(function: Callable[P, R]) -> Compiled[P, R]:
    """Compile it, with its sums in any order."""
    return Compiled(function, REORDERED)


def compiled_finite(function: Callable[P, R]) -> Compiled[P, R]:
    """The same for a caller that looks for NaN itself, so that maxima are vectorised too."""
    return Compiled(function, REORDERED | {"nnan"})


def compiled_strictly(function: Callable[P, R]) -> Compiled[P, R]:
    """Compile it with each operation as it is written."""
    return Compiled(function, set())


def packed(array: Any) -> Array:
    """As doubles in C's order, and writable: any other kind of array would compile anew."""
    if type(array) is np.ndarray and array.flags.carray and array.dtype == float:
        return array
    return np.array(array, float, order="C")
