"""An ellipsoid cut by a box, both along the axes: the set of (45)."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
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

    def sides(self) -> list[tuple[Array, Array]]:
        square = self.axes**2
        # No z_j exceeds 1, so a further face is as good as any: this keeps the caps finite.
        up, down = (
            np.minimum(divide(room**2, square), 4) for room in (self.box.upper, self.box.lower)
        )
        return [(square, square), (up, down)]

    def expand(self, size: Array, *parameters: Array) -> Expansion:
        """z_j = min(cap_j, size_j axes_j / level), saturating coordinates until none changes."""
        square, cap2 = parameters
        pull2 = size**2 * square
        level2, count = pull2.sum(axis=0), -1
        while True:
            free = pull2 <= cap2 * level2
            if count == (count := int(np.count_nonzero(free))):
                break
            free_pull2 = np.einsum("ji,ji->i", pull2, free)
            budget = 1 - np.einsum("ji,ji->i", cap2, ~free)
            level2 = np.minimum(level2, free_pull2 / np.maximum(budget, 1e-30))
        # Where every coordinate is saturated the level is 0, and the floor leaves z at its caps.
        level2 = np.maximum(level2, 1e-32 * pull2.sum(axis=0) + 1e-300)
        gradient = np.sqrt(np.minimum(cap2, pull2 / level2) * square)

        def hessian(alpha: Array) -> Hessian:
            weights = alpha / np.sqrt(level2)
            return Hessian(
                diagonal=(square * free) @ weights,
                columns=gradient * free,
                weights=divide(weights * level2, free_pull2),
            )

        return Expansion(np.einsum("ji,ji->i", size, gradient), gradient, hessian)

    def conic(self, G: Any) -> Conic:
        return Intersection(Ellipsoid(self.axes), self.box).conic(G)

    def clip(self, d: Array) -> Array:
        return Ellipsoid(self.axes).clip(self.box.clip(d))
