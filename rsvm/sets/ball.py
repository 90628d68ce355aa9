"""Lp balls. By Hoelder's inequality h(g) = r ||g||_q, with 1/p + 1/q = 1."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.sets.base import Conic, UncertaintySet, norm, within
from rsvm.sets.box import Box
from rsvm.sets.derivatives import Derivatives, Expansion, Hessian
from rsvm.sets.ellipsoid import Ellipsoid
from rsvm.sets.lifts import Peak, Split


def dual_exponent(p: float) -> float:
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
        r, q, shape = self.radius, self.q, (len(sign), self.n)
        if self.p == 2:
            return Ellipsoid(self.bounding_box(shape)[1]).derivatives(sign)
        if self.p == np.inf:
            return Box(*self.bounding_box(shape)).derivatives(sign)
        if self.p == 1:
            slopes = np.outer(Peak(self.n).linear_norm(), r)
            return Derivatives(Peak(self.n), lambda v: Expansion(v[-1] * r, slopes))

        def expand(v: Array) -> Expansion:
            length = norm(v, q)
            normal = (v / length) ** (q - 1)

            def hessian(alpha: Array) -> Hessian:
                weight = np.atleast_1d((q - 1) * (alpha @ r))
                return Hessian(weight * normal / v, None, normal[:, None], weight / length)

            return Expansion(length * r, np.outer(normal, r), hessian)

        return Derivatives(Split(self.n), expand)

    def clip(self, d: Array) -> Array:
        return d * np.minimum(1, divide(self.radius, norm(d, self.p)))[:, None]

    def contains(self, other: UncertaintySet, shape: tuple[int, int]) -> bool:
        return within(other.reach(self.p, shape), self.radius)

    def bounding_box(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        column = self.radius[:, None]
        return np.broadcast_to(-column, shape), np.broadcast_to(column, shape)

    def reach(self, p: float, shape: tuple[int, int]) -> Array:
        return self.radius * self.n ** max(0, 1 / p - 1 / self.p)
