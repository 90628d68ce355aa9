"""An ellipsoid cut by a box, both along the axes: the set of (45)."""

from functools import cached_property
from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.compiled import compiled, packed
from rsvm.sets.base import Conic
from rsvm.sets.box import Box
from rsvm.sets.derivatives import Expansion, Hessian
from rsvm.sets.ellipsoid import Ellipsoid
from rsvm.sets.intersection import Intersection
from rsvm.sets.orthant import OrthantSet


class ClippedEllipsoid(OrthantSet):
    """d = axes_i * z with ||z|| <= 1, inside a box that holds 0."""

    def __init__(self, axes: Array, box: Box) -> None:
        self.axes, self.box = axes, box

    @cached_property
    def _sides(self) -> list[tuple[Array, Array]]:
        square = self.axes**2
        # No z_j exceeds 1, so a further face is as good as any: this keeps the caps finite.
        up, down = (
            np.minimum(divide(room**2, square), 4) for room in (self.box.upper, self.box.lower)
        )
        return [(square, square), (up, down)]

    def sides(self) -> list[tuple[Array, Array]]:
        return self._sides

    def support(self, G: Array) -> Array:
        (square, _), (up, down) = self._sides
        scaled, cap2 = packed((square * G**2).T), packed(np.where(G > 0, up, down).T)
        return _saturated(np.ones(len(cap2)), scaled, cap2)[0]

    def expand(self, size: Array, *parameters: Array) -> Expansion:
        value, gradient, free, curvature = _saturated(v := size[:, 0], *parameters)
        return Expansion(
            value,
            gradient,
            lambda alpha: Hessian(free.dot(alpha) / v, None, free, alpha * curvature),
        )

    def conic(self, G: Any) -> Conic:
        return Intersection(Ellipsoid(self.axes), self.box).conic(G)

    def clip(self, d: Array) -> Array:
        return Ellipsoid(self.axes).clip(self.box.clip(d))


@compiled
def _saturated(v: Array, square: Array, cap2: Array) -> tuple[Array, Array, Array, Array]:
    """z_j = min(cap_j, v_j axes_j / level), saturating coordinates until none changes.

    It gives the values, the gradients, those of the free coordinates alone, and the curvatures.
    """
    k, m = square.shape
    level2, pull2, budget, least = np.zeros(m), np.empty(m), np.empty(m), np.empty(m)
    for j in range(k):
        for i in range(m):
            level2[i] += v[j] ** 2 * square[j, i]
    for i in range(m):
        # Where every coordinate is saturated the level is 0, and this floor leaves z at its caps.
        least[i] = 1e-32 * level2[i] + 1e-300
    count, before = 0, -1
    while count != before:
        count, before = 0, count
        for i in range(m):
            pull2[i], budget[i] = 0, 1
        for j in range(k):
            weight = v[j] ** 2
            for i in range(m):
                own, cap = weight * square[j, i], cap2[j, i]
                is_free = own <= cap * level2[i]
                pull2[i] += own if is_free else 0.0
                budget[i] -= 0.0 if is_free else cap
                count += not is_free
        for i in range(m):
            level2[i] = min(level2[i], pull2[i] / max(budget[i], 1e-30))
    value, gradient, free, inverse = np.zeros(m), np.empty((k, m)), np.empty((k, m)), budget
    for i in range(m):
        inverse[i] = 1 / np.sqrt(max(level2[i], least[i]))
        pull2[i] = 1 / (inverse[i] * pull2[i]) if pull2[i] > 0 else 0.0
    for j in range(k):
        weight = v[j]
        for i in range(m):
            size, cap = square[j, i], cap2[j, i]
            slope, face = weight * size * inverse[i], np.sqrt(cap * size)
            gradient[j, i] = slope = min(slope, face)
            free[j, i] = slope if weight**2 * size <= cap * level2[i] else 0.0
            value[i] += weight * slope
    return value, gradient, free, pull2
