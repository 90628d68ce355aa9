"""An array with a slice for each machine, of which most is NaN and none of that is stored."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from rsvm.arrays import Array


class ByMachine(NDArrayOperatorsMixin):
    """Of shape (machines, m, n). An index on the first axis builds only those machines.

    Anything else builds the whole array, which among 50 classes is 25 times what is stored.
    """

    ndim, dtype = 3, np.dtype(float)

    def __init__(self, values: list[Array], held: Array) -> None:
        self._values, self._held = values, held
        self.shape = (*held.shape, values[0].shape[1])

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Array]:
        return (self[k] for k in range(len(self)))

    def __getitem__(self, key: Any) -> Array:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        if isinstance(first, slice):
            chosen = np.arange(len(self))[first]
            out = np.full((len(chosen), *self.shape[1:]), np.nan)
            for part, k in zip(out, chosen, strict=True):
                part[self._held[k]] = self._values[k]
            return out[:, *rest]
        if isinstance(first, int | np.integer):
            k = range(len(self))[first]
            return self[k : k + 1][0, *rest]
        return self[:][key]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.asarray(self[:], dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = (each[:] if isinstance(each, ByMachine) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self[:], name)

    def __repr__(self) -> str:
        return f"ByMachine(shape={self.shape})"
