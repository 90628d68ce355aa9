"""Variables v in which a support function is smooth, shared by all points.

A lift maps v to w, and confines v to a cone B v >= 0 whose faces hold the kinks.
"""

from functools import cached_property

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.compiled import compiled


class Lift:
    """v = (w, extra). The extra variable, if any, is a nonnegative smoothing."""

    copies = 1

    def __init__(self, n: int, extra: int = 0) -> None:
        self.n, self.extra = n, extra
        self.smoothing = extra > 0
        self.core = self.copies * n
        self.size = self.core + extra
        self.bounded = slice(self.core if self.copies == 1 else 0, self.size)

    def w(self, v: Array) -> Array:
        """The weights that v stands for."""
        return v[: self.n]

    def spread(self, A: Array) -> Array:
        """The core's coefficients in a linear form A'w."""
        return A

    def start(self, unit: Array, delta: float) -> Array:
        """An interior v with w = 0, given a moderate size for each weight and for the smoothing."""
        v = np.zeros(self.size)
        v[self.n :] = delta
        return v

    def linear_norm(self) -> Array:
        """c such that c.v is the polyhedral norm of w whose kinks this lift removes."""
        raise NotImplementedError

    @cached_property
    def B(self) -> Array:
        """The faces, one a column: that of (j, sign, peak) is sign v_j + peak v[-1]."""
        j = range(self.size)[self.bounded]
        return np.array([j, [1] * len(j), [0] * len(j)], int)

    def subgradient(self, gradient: Array, alpha: Array, pull: Array, multipliers: Array) -> Array:
        """Subgradients in w, (n, m), whose alpha-weighted sum cancels `pull` if a kink allows."""
        return gradient[: self.n]


class Split(Lift):
    """v = (w+, w-, extra) >= 0, with w = w+ - w-: for kinks where a weight is 0."""

    copies = 2

    def w(self, v: Array) -> Array:
        return v[: self.n] - v[self.n : self.core]

    def spread(self, A: Array) -> Array:
        return np.concatenate([A, -A])

    def start(self, unit: Array, delta: float) -> Array:
        return np.concatenate([unit, unit, np.full(self.extra, delta)])

    def linear_norm(self) -> Array:
        return np.ones(self.size)

    def subgradient(self, gradient: Array, alpha: Array, pull: Array, multipliers: Array) -> Array:
        upper, lower = gradient[: self.n], -gradient[self.n : self.core]
        width = upper - lower
        share = np.clip(divide(-pull - lower @ alpha, width @ alpha, fill=0.5), 0, 1)
        return lower + share[:, None] * width


class Peak(Lift):
    """v = (w, t) with t >= |w_j|: for the kinks of the largest weight."""

    def __init__(self, n: int) -> None:
        super().__init__(n, extra=1)
        self.smoothing = False

    def start(self, unit: Array, delta: float) -> Array:
        return np.append(np.zeros(self.n), np.median(unit))

    def linear_norm(self) -> Array:
        return np.append(np.zeros(self.n), 1)

    @cached_property
    def B(self) -> Array:
        j = np.tile(np.arange(self.n), 2)
        return np.array([j, np.repeat([-1, 1], self.n), np.ones_like(j)])

    def subgradient(self, gradient: Array, alpha: Array, pull: Array, multipliers: Array) -> Array:
        direction = (multipliers[: self.n] - multipliers[self.n :]) / multipliers.sum()
        return np.outer(direction, gradient[self.n])


# These take x = (v, b), whose last entry plays no part.
@compiled
def faces(B: Array, x: Array) -> Array:
    """B v."""
    values = np.empty(B.shape[1])
    for f in range(len(values)):
        values[f] = B[1, f] * x[B[0, f]] + B[2, f] * x[-2]
    return values


@compiled
def subtract_normals(out: Array, B: Array, multipliers: Array) -> None:
    """out -= B' multipliers"""
    for f in range(len(multipliers)):
        out[B[0, f]] -= B[1, f] * multipliers[f]
        out[-2] -= B[2, f] * multipliers[f]


@compiled
def add_curvature(diagonal: Array, B: Array, theta: Array) -> Array:
    """Add the diagonal of B' diag(theta) B, and return how it couples w to v[-1], if it does."""
    coupling = np.zeros(len(diagonal) - 2 if len(theta) and B[2, 0] else 0)
    for f in range(len(theta)):
        diagonal[B[0, f]] += theta[f]
        if B[2, f]:
            diagonal[-2] += theta[f]
            coupling[B[0, f]] += B[1, f] * theta[f]
    return coupling
