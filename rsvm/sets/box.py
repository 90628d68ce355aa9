"""Boxes, which need not be centred."""

from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.base import Conic, UncertaintySet, within
from rsvm.sets.derivatives import Derivatives, linear
from rsvm.sets.lifts import Split
from rsvm.sets.orthant import mirrored


class Box(UncertaintySet):
    """lower_i <= d <= upper_i."""

    def __init__(self, lower: Array, upper: Array) -> None:
        self.lower, self.upper = lower, upper

    def support(self, G: Array) -> Array:
        return np.maximum(self.lower * G, self.upper * G).sum(axis=1)

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        ends = cp.maximum(cp.multiply(self.lower, G), cp.multiply(self.upper, G))
        return cp.sum(ends, axis=1), []

    def slopes(self, sign: Array) -> Array:
        """The gradient in (w+, w-), which is constant."""
        return mirrored(sign, self.upper, -self.lower)

    def derivatives(self, sign: Array) -> Derivatives:
        return Derivatives(Split(self.lower.shape[1]), linear, self.slopes(sign))

    def clip(self, d: Array) -> Array:
        return np.clip(d, self.lower, self.upper)

    def contains(self, other: UncertaintySet, shape: tuple[int, int]) -> bool:
        lower, upper = other.bounding_box(shape)
        return within(upper, self.upper) and within(-lower, -self.lower)

    def bounding_box(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        return self.lower, self.upper
