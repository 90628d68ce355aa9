"""Ellipsoids, which may be flat.

Their support function sqrt(g' S g) has a kink where S g = 0, as at collapse. The native solver sees
sqrt(delta^2 + g' S g), with one more variable delta >= 0 that vanishes at the optimum.
Being homogeneous in (g, delta), it lets Newton's method run straight into the kink.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rsvm.arrays import Array, divide, row_dot, square_root
from rsvm.compiled import compiled, packed
from rsvm.data.covariances import SubjectCovariances
from rsvm.sets.base import Conic, UncertaintySet
from rsvm.sets.derivatives import Derivatives, Expansion, Hessian
from rsvm.sets.lifts import Lift, Split
from rsvm.sets.programs import apply_transposed

# The rows cov_i w, the variances w' cov_i w, and a function that sums the cov_i with weights.
Along = tuple[Array, Array, Callable[[Array], Array]]
MAX_DENSE_NUMBERS = 1 << 23


class Ellipsoid(UncertaintySet):
    """d = kappa * std_i * z with ||z|| <= 1."""

    def __init__(self, std: Array, kappa: float = 1.0) -> None:
        self.std, self.kappa = std, kappa

    def support(self, G: Array) -> Array:
        scaled = self.std * G
        return self.kappa * np.sqrt(row_dot(scaled, scaled))

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        return cp.norm(cp.multiply(self.kappa * self.std, G), 2, axis=1), []

    def derivatives(self, sign: Array, split: bool = False) -> Derivatives:
        m, n = self.std.shape
        lift = Split(n, extra=1) if split else Lift(n, extra=1)
        squares = np.ones((lift.size, m))
        squares[: lift.core].reshape(-1, n, m)[:] = self.std.T
        squares[: lift.core] *= self.kappa
        squares *= squares

        def expand(v: Array, squares: Array) -> Expansion:
            length = _lengths(v, squares, gradient := np.empty(squares.shape))

            def hessian(alpha: Array) -> Hessian:
                weights = alpha / length
                return Hessian(squares.dot(weights), None, gradient, weights)

            return Expansion(length, gradient, hessian)

        return Derivatives(lift, expand, squares)

    def clip(self, d: Array) -> Array:
        axes = self.kappa * self.std
        z = divide(d, axes)
        return axes * z / np.maximum(1, np.linalg.norm(z, axis=1, keepdims=True))


@compiled
def _lengths(v: Array, squares: Array, gradient: Array) -> Array:
    """sqrt(sum_j squares_ji v_j^2) for each point. It fills in their `gradient`."""
    k, m = squares.shape
    length, inverse = np.zeros(m), np.empty(m)
    for j in range(k):
        square = v[j] ** 2
        for i in range(m):
            length[i] += square * squares[j, i]
    for i in range(m):
        length[i] = np.sqrt(length[i])
        inverse[i] = 1 / length[i]
    for j in range(k):
        weight = v[j]
        for i in range(m):
            gradient[j, i] = weight * squares[j, i] * inverse[i]
    return length


class CorrelatedEllipsoid(UncertaintySet):
    """d = kappa * cov_i^(1/2) z with ||z|| <= 1; `cov` is (n, n) or (m, n, n)."""

    def __init__(self, cov: Array, kappa: float = 1.0) -> None:
        self.cov: Any = np.ascontiguousarray(cov)
        self.kappa = kappa

    @cached_property
    def factor(self) -> Array:
        """F with d = F z."""
        return self.kappa * square_root(np.asarray(self.cov))

    def support(self, G: Array) -> Array:
        image = G @ self.cov if self.cov.ndim == 2 else (G[:, None, :] @ self.cov)[:, 0]
        return self.kappa * np.sqrt(_variance(self.cov, G, image))

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        return cp.norm(apply_transposed(self.factor, G), 2, axis=1), []

    def derivatives(self, sign: Array, split: bool = False) -> Derivatives:
        n, square = self.cov.shape[-1], self.kappa**2
        lift = Split(n, extra=1) if split else Lift(n, extra=1)

        def expand(v: Array, *parameters: Array) -> Expansion:
            delta, m = v[-1], parameters[0].shape[-1]
            image, variance, weighted_sum = self._along(lift.w(v), *parameters)
            length = np.sqrt(square * variance + np.full(m, delta**2))
            gradient = np.empty((lift.size, m))
            np.multiply(lift.spread(image.T), square / length, out=gradient[:-1])
            gradient[-1] = delta / length

            def hessian(alpha: Array) -> Hessian:
                weights = alpha / length
                diagonal = np.zeros(lift.size)
                diagonal[-1] = weights.sum()
                dense = lift.spread(lift.spread(weighted_sum(square * weights)).T).T
                return Hessian(diagonal, packed(dense), gradient, weights)

            return Expansion(length, gradient, hessian)

        return Derivatives(lift, expand, *self._parameters(sign))

    def _parameters(self, sign: Array) -> tuple[Array, ...]:
        if self.cov.ndim == 2:
            return (sign,)
        return self.cov.reshape(len(sign), -1).T, self.cov.diagonal(0, 1, 2).T.copy()

    def _along(self, w: Array, *parameters: Array) -> Along:
        points, n, shared = parameters[0], len(w), self.cov.ndim == 2
        cov = self.cov if shared else points.T.reshape(-1, n, n)
        image = (cov.reshape(-1, n) @ w).reshape(-1, n)

        def weighted_sum(weights: Array) -> Array:
            return weights.sum() * cov if shared else (points @ weights).reshape(n, n)

        return image, _variance(cov, w, image, None if shared else parameters[1].T), weighted_sum

    def clip(self, d: Array) -> Array:
        std = np.sqrt(self.cov.diagonal(0, -2, -1))[..., None]
        z = np.linalg.pinv(divide(self.factor, std), 1e-10) @ divide(d[:, :, None], std)
        return (self.factor @ (z / np.maximum(1, np.linalg.norm(z, axis=1, keepdims=True))))[..., 0]


class SubjectEllipsoid(CorrelatedEllipsoid):
    """The same for `SubjectCovariances`, which are multiplied out only where that costs little."""

    def __init__(self, cov: SubjectCovariances, kappa: float = 1.0) -> None:
        self.cov, self.kappa = cov, kappa

    def support(self, G: Array) -> Array:
        cov = self.cov
        variance = cov.weight * _variance(cov.pool, G, G @ cov.pool) + row_dot(cov.variance, G**2)
        return self.kappa * np.sqrt(variance + ((cov.own @ G[:, :, None]) ** 2).sum(axis=(1, 2)))

    def derivatives(self, sign: Array, split: bool = False) -> Derivatives:
        m, rank, n = self.cov.own.shape
        if 3 * rank >= n and m * n * n <= MAX_DENSE_NUMBERS:  # a step then costs n^2, not rank n^2
            return CorrelatedEllipsoid(self.cov.dense, self.kappa).derivatives(sign, split)
        return super().derivatives(sign, split)

    def _parameters(self, sign: Array) -> tuple[Array, ...]:
        return self.cov.weight, self.cov.own.T, self.cov.variance.T

    def _along(self, w: Array, *parameters: Array) -> Along:
        (weight, own, diagonal), pool = (each.T for each in parameters), self.cov.pool
        pooled, loadings = (pool @ w)[None], own @ w
        variance = weight * _variance(pool, w, pooled) + row_dot(loadings, loadings)
        image = weight[:, None] * pooled + (loadings[:, None, :] @ own)[:, 0] + diagonal * w

        def weighted_sum(weights: Array) -> Array:
            scaled = (own * np.sqrt(weights)[:, None, None]).reshape(-1, len(w))
            total = scaled.T @ scaled
            total += (weights @ weight) * pool
            np.einsum("jj->j", total)[:] += weights @ diagonal
            return total

        return image, variance + diagonal @ w**2, weighted_sum


def _variance(cov: Array, G: Array, image: Array, diagonal: Array | None = None) -> Array:
    """G_i' cov_i G_i, given the rows cov_i G_i, and the `diagonal` if it is at hand.

    Near a null direction both are mostly rounding, which the square root would magnify. There they
    are taken through a factor of cov_i instead, and `image` is corrected in place.
    """
    diagonal = cov.diagonal(0, -2, -1) if diagonal is None else diagonal
    if G.ndim == 1:
        variance, uncorrelated = image @ G, diagonal @ G**2
    else:
        variance, uncorrelated = row_dot(G, image), (diagonal * G**2).sum(axis=1)
    if (null := variance < 1e-8 * uncorrelated).any():
        factor = square_root(cov if cov.ndim == 2 else cov[null])
        loading = np.broadcast_to(G, image.shape)[null, None, :] @ factor
        variance[null] = (loading**2).sum(axis=(1, 2))
        image[null] = (loading @ factor.swapaxes(-1, -2))[:, 0]
    return variance
