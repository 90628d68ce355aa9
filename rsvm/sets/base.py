"""The interface through which the solvers know a set.

Point i may move by any d in U_i, a closed convex set. Its support function is
h_i(g) = max {g.d : d in U_i}, and the worst loss of margin is h_i(-y_i w).
"""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.derivatives import Derivatives

Conic: TypeAlias = tuple[Any, list[Any]]

# A set that is built to touch another's boundary must not fail to contain it by rounding.
TOUCHING = 1e-9


class UncertaintySet(ABC):
    """The sets U_1, ..., U_m. Only `support` and `conic` are required."""

    @abstractmethod
    def support(self, G: Array) -> Array:
        """h_i(G_i) for each row of the (m, n) array G."""

    @abstractmethod
    def conic(self, G: Any) -> Conic:
        """A convex CVXPY expression (m,) and constraints, whose minimum is h_i(G_i)."""

    def derivatives(self, sign: Array) -> Derivatives | None:
        """The functions w -> h_i(sign_i w) for the native solver, if the set has them."""
        return None

    def clip(self, d: Array) -> Array:
        """Points of the sets near the rows of d, which a conic solver left slightly outside."""
        return d

    def extreme(self, G: Array) -> tuple[Array, Array | None]:
        """The support function, with its maximisers if those come for free."""
        return self.support(G), None

    def contains(self, other: "UncertaintySet", shape: tuple[int, int]) -> bool:
        """Whether each U_i is known to contain the other's. False promises nothing."""
        return False

    def bounding_box(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        def extent(axes: Array) -> Array:
            return np.stack([self.support(np.broadcast_to(e, shape)) for e in axes], axis=1)

        return -extent(-np.eye(shape[1])), extent(np.eye(shape[1]))

    def reach(self, p: float, shape: tuple[int, int]) -> Array:
        """The radius of an Lp ball around each set."""
        lower, upper = self.bounding_box(shape)
        return norm(np.maximum(-lower, upper), p)


def norm(A: Array, p: float) -> Array:
    """Lp norms along the last axis, without overflow at large p."""
    if p in (1, 2, np.inf):
        return np.linalg.norm(A, p, axis=-1)
    peak = np.maximum(np.abs(A).max(axis=-1), 1e-300)
    return peak * np.linalg.norm(A / peak[..., None], p, axis=-1)


def within(inner: Array, outer: Array) -> bool:
    return bool(np.all(inner <= outer + TOUCHING * np.abs(outer)))
