"""Polytopes, which may be flat, unbounded or redundantly described."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.data.checks import facet_values
from rsvm.sets.base import Conic, UncertaintySet, within
from rsvm.sets.derivatives import Derivatives
from rsvm.sets.polytope_multipliers import Multipliers
from rsvm.sets.programs import apply_transposed
from rsvm.sets.simplex import MAX_DENSE_FEATURES, maximise

# The native solver sees no facet further away than this many times the points' spread. A smaller
# set's points still certify, and w is orthogonal to so long a side already, whose length would only
# cost digits.
FAR = 1e3


class Polytope(UncertaintySet):
    """D_i d <= room_i, with room_i >= 0. D is (q, n) or (m, q, n).

    It is stored for d / unit, with rows of unit length. A feature's unit is its `spread` among the
    points, kept within reach of the polytopes' own extent along it.
    """

    def __init__(self, D: Array, room: Array, spread: Array) -> None:
        if D.ndim == 3 and (D[0] == D).all():
            D = D[0]
        extent = _extent(D, room)
        unit = np.where(np.isfinite(extent), np.clip(spread, extent / 4, 1e4 * extent), spread)
        unit[unit == 0] = unit.max() or 1
        length = np.linalg.norm(D * unit, axis=-1)
        self.D = divide(D * unit, length[..., None])
        self.room, self.unit = divide(room, length, fill=1), unit
        self.far = FAR * max(1.0, float(np.linalg.norm(spread / unit)))

    def extreme(self, G: Array) -> tuple[Array, Array]:
        value, point = maximise(G * self.unit, self.D, self.room)
        return value, point * self.unit

    def support(self, G: Array) -> Array:
        return self.extreme(G)[0]

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        z = cp.Variable(self.room.shape, nonneg=True)
        balance = apply_transposed(self.D, z) == cp.multiply(G, self.unit[None, :])
        return cp.sum(cp.multiply(self.room, z), axis=1), [balance]

    def derivatives(self, sign: Array) -> Derivatives | None:
        if len(self.unit) > MAX_DENSE_FEATURES:
            return None
        return Multipliers(self.D, self.room, self.unit, sign, self.far)

    def clip(self, d: Array) -> Array:
        """Project onto violated facets, as shrinking alone would flatten a flat polytope to 0."""
        d, i = d / self.unit, np.arange(len(d))
        D = np.broadcast_to(self.D, (*self.room.shape, d.shape[1]))
        thin = self.room.min() < 1e-4 * self.room.max(axis=1).min() or not self.room.all()
        for _ in range(2 * d.shape[1] if thin else 0):
            excess = facet_values(self.D, d) - self.room
            k = excess.argmax(axis=1)
            if (excess[i, k] <= 1e-13 * np.abs(d).max(axis=1)).all():
                break
            d = d - np.maximum(excess[i, k], 0)[:, None] * D[i, k]
        values = facet_values(self.D, d)
        outside = values > self.room + 1e-10 * np.abs(d).max(axis=1, keepdims=True)
        shrink = divide(self.room, values * outside, fill=1).min(axis=1, keepdims=True)
        return d * np.minimum(shrink, 1) * self.unit

    def contains(self, other: UncertaintySet, shape: tuple[int, int]) -> bool:
        normals = np.moveaxis(self.D / self.unit, -2, 0)
        reach = [other.support(np.broadcast_to(normal, shape)) for normal in normals]
        return within(np.stack(reach, axis=1), self.room)


def _extent(D: Array, room: Array) -> Array:
    """Along each axis, a typical distance to the nearest facet that does not pass through 0."""
    step = 1 + len(room) // 16
    normals, room = np.abs(D if D.ndim == 2 else D[::step]), room[::step, :, None]
    distance = divide(np.where(room > 0, room, np.inf), normals, np.inf)
    return np.sort(distance.min(axis=1), axis=0)[len(room) // 2]
