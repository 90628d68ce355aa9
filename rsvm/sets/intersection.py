"""Any set cut by a box, on the conic route."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.sets.base import Conic, UncertaintySet
from rsvm.sets.box import Box
from rsvm.sets.programs import propose


class Intersection(UncertaintySet):
    """h(g) = min over a of h_inner(a) + h_box(g - a), as in (46)."""

    def __init__(self, inner: UncertaintySet, box: Box) -> None:
        self.inner, self.box = inner, box

    def conic(self, G: Any) -> Conic:
        return self._split(G)[1]

    def _split(self, G: Any) -> tuple[Any, Conic]:
        import cvxpy as cp

        a = cp.multiply(divide(1, self.box.upper - self.box.lower, fill=1), cp.Variable(G.shape))
        (first, some), (second, more) = self.inner.conic(a), self.box.conic(G - a)
        return a, (first + second, some + more)

    def support(self, G: Array) -> Array:
        """A solver only proposes the split, so that the value errs on the safe side."""
        import cvxpy as cp

        size = np.abs(G * (self.box.upper - self.box.lower)).sum(axis=1, keepdims=True)
        a, (h, constraints) = self._split(divide(G, size))
        propose(cp.sum(h), constraints)
        splits = (size * a.value, G, 0 * G)
        return np.min([self.inner.support(a) + self.box.support(G - a) for a in splits], axis=0)

    def clip(self, d: Array) -> Array:
        for _ in range(3):
            d = self.box.clip(self.inner.clip(d))
        return d
