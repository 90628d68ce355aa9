"""Variables v in which a support function is smooth, shared by all points.

A lift maps v to w, and confines v to a cone B v >= 0 whose faces hold the kinks.
"""

import numpy as np

from rsvm.arrays import Array, divide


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
        return np.concatenate([np.zeros(self.n), np.full(self.extra, delta)])

    def linear_norm(self) -> Array:
        """c such that c.v is the polyhedral norm of w whose kinks this lift removes."""
        raise NotImplementedError

    def faces(self, v: Array) -> Array:
        """B v."""
        return v[self.bounded]

    def add_normals(self, out: Array, multipliers: Array) -> None:
        """Add B' multipliers to `out`."""
        out[self.bounded] += multipliers

    def add_curvature(self, diagonal: Array, theta: Array) -> Array | None:
        """Add the diagonal of B' diag(theta) B, and return how it couples w to v[-1]."""
        diagonal[self.bounded] += theta
        return None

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

    def faces(self, v: Array) -> Array:
        w, t = v[: self.n], v[self.n]
        return np.concatenate([t - w, t + w])

    def add_normals(self, out: Array, multipliers: Array) -> None:
        out[: self.n] += multipliers[self.n :] - multipliers[: self.n]
        out[self.n] += multipliers.sum()

    def add_curvature(self, diagonal: Array, theta: Array) -> Array | None:
        diagonal[: self.n] += theta[self.n :] + theta[: self.n]
        diagonal[self.n] += theta.sum()
        return theta[self.n :] - theta[: self.n]

    def subgradient(self, gradient: Array, alpha: Array, pull: Array, multipliers: Array) -> Array:
        direction = (multipliers[: self.n] - multipliers[self.n :]) / multipliers.sum()
        return np.outer(direction, gradient[self.n])
