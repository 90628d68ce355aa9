"""Lp balls. By Hoelder's inequality h(g) = r ||g||_q, with 1/p + 1/q = 1."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.sets.base import Conic, UncertaintySet, norm, within
from rsvm.sets.derivatives import Derivatives, Expansion, Hessian, NormMultiple
from rsvm.sets.lifts import Lift, Peak, Split


def dual_exponent(p: float) -> float:
    """The q with 1 / p + 1 / q = 1."""
    return np.inf if p == 1 else 1 + 1 / (p - 1)


class Ball(UncertaintySet):
    """||d||_p <= radius_i, in n dimensions."""

    def __init__(self, radius: Array, p: float, n: int) -> None:
        self.radius, self.p, self.q, self.n = radius, p, dual_exponent(p), n

    def support(self, G: Array) -> Array:
        return self.radius * norm(G, self.q)

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        scaled = cp.multiply(self.radius[:, None], G)
        if self.q in (1, 2, np.inf):
            return cp.norm(scaled, self.q, axis=1), []
        # |g_j| <= share_j^(1/q) t^(1 - 1/q), with shares that sum to t.
        t, share = cp.Variable(G.shape[0]), cp.Variable(G.shape)
        flat = [cp.vec(x, order="C") for x in (share, cp.outer(t, np.ones(self.n)), scaled)]
        return t, [cp.PowCone3D(*flat, 1 / self.q), cp.sum(share, axis=1) == t]

    def derivatives(self, sign: Array) -> Derivatives:
        r, q = self.radius, self.q
        if self.p == 2:
            return Derivatives(Lift(self.n, extra=1), _euclidean, r**2)
        if self.p in (1, np.inf):
            return NormMultiple(Peak(self.n) if self.p == 1 else Split(self.n), r)

        def expand(v: Array, r: Array) -> Expansion:
            length = norm(v, q)
            normal = (v / length) ** (q - 1)

            def hessian(alpha: Array) -> Hessian:
                weight = np.atleast_1d((q - 1) * (alpha @ r))
                return Hessian(weight * normal / v, None, normal[:, None], weight / length)

            return Expansion(length * r, np.outer(normal, r), hessian)

        return Derivatives(Split(self.n), expand, r)

    def clip(self, d: Array) -> Array:
        return d * np.minimum(1, divide(self.radius, norm(d, self.p)))[:, None]

    def contains(self, other: UncertaintySet, shape: tuple[int, int]) -> bool:
        return within(other.reach(self.p, shape), self.radius)

    def bounding_box(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        column = self.radius[:, None]
        return np.broadcast_to(-column, shape), np.broadcast_to(column, shape)

    def reach(self, p: float, shape: tuple[int, int]) -> Array:
        return self.radius * self.n ** max(0, 1 / p - 1 / self.p)


def _euclidean(v: Array, square: Array) -> Expansion:
    """Smoothed as an ellipsoid is. All gradients lie in one plane, so the Hessians sum cheaply."""
    w, delta = v[:-1], v[-1]
    length = np.sqrt(square * (w @ w) + delta**2)
    plane = np.zeros((len(v), 2))
    plane[:-1, 0], plane[-1, 1] = w, delta
    coordinates = np.stack([square, np.ones(len(square))]) / length

    def hessian(alpha: Array) -> Hessian:
        weights = alpha / length
        diagonal = np.append(np.full(len(w), weights @ square), weights.sum())
        moments = (coordinates * weights) @ coordinates.T
        # Two squares that sum to the 2 x 2 form of `moments`.
        ratio = moments[0, 1] / moments[1, 1]
        rest = max(moments[0, 0] - ratio * moments[0, 1], 0)
        columns = plane @ [[1, ratio], [0, 1]]
        return Hessian(diagonal, None, columns, np.array([rest, moments[1, 1]]))

    return Expansion(length, plane @ coordinates, hessian)
