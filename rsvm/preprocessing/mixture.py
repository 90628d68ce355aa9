"""A mixture of Gaussians for true values, fitted to their observations by one EM.

This is extreme deconvolution (Bovy, Hogg and Roweis, Annals of Applied Statistics 5, 2011). The
E step is a `Conditional`'s, of which each kind of observation has its own. Features are scaled to
a spread of about 1.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np

from rsvm.arrays import Array


class Conditional:
    """The true values of a block of b rows, given their observations and each of K components."""

    log_density: Array  # (K, b), of the observations, times the component's weight
    shift: Array  # (K, b, n), from the component's mean to the true values'

    def scatter(self) -> tuple[Array, ...]:
        """What the mixture's M step needs of the second moments, summed with `responsibility`."""
        raise NotImplementedError

    @cached_property
    def log_likelihood(self) -> Array:
        """Each row's."""
        top = self.log_density.max(axis=0)
        return top + np.log(np.exp(self.log_density - top).sum(axis=0))

    @cached_property
    def responsibility(self) -> Array:
        """Each component's share in each row, (K, b)."""
        return np.exp(self.log_density - self.log_likelihood)


class Shrinkage(NamedTuple):
    """Imagined rows in each component: uncorrelated ones, and ones like the other components'."""

    plain: float
    pooled: float = 0.0
    jitter: float = 0.0  # this share of each variance is added to it


@dataclass(frozen=True)
class Mixture:
    """K components with full covariances."""

    weights: Array  # (K,)
    means: Array  # (K, n)
    covariances: Array  # (K, n, n)

    @property
    def full(self) -> Mixture:
        """Itself, as for a `FactorMixture`."""
        return self

    @cached_property
    def _precisions(self) -> Array:
        return np.linalg.inv(self.covariances)

    @cached_property
    def _pool(self) -> Array:
        """The harmonic mean, which a component of outliers hardly moves."""
        return np.linalg.inv(self._precisions.mean(axis=0))

    def maximised(self, sums: list[Array], rows: Shrinkage) -> Self:
        """The M step, from the sums of the responsibilities, the shifts and the scatters."""
        count, first, scatter = sums
        step, n = first / count[:, None], self.means.shape[1]
        scatter = scatter - first[:, :, None] * step[:, None, :] + rows.plain * np.eye(n)
        if rows.pooled:
            scatter += rows.pooled * self._pool
        cov = (scatter + scatter.swapaxes(1, 2)) / (2 * (count + rows.plain + rows.pooled))[
            :, None, None
        ]
        np.einsum("kjj->kj", cov)[:] *= 1 + rows.jitter
        return type(self)(count / count.sum(), self.means + step, cov)

    def beyond(self, start: Self, stride: float) -> Self:
        """So many times as far from `start`, along the curve that keeps covariances positive."""
        root = np.linalg.cholesky(start.covariances)
        inverse = np.linalg.inv(root)
        values, axes = np.linalg.eigh(inverse @ self.covariances @ inverse.swapaxes(1, 2))
        factor = root @ axes * np.sqrt(_ratio(values, stride))[:, None, :]
        return type(self)(*_further(self, start, stride), factor @ factor.swapaxes(1, 2))

    def log_prior(self, rows: Shrinkage) -> float:
        """The imagined rows' part of the objective."""
        sizes = np.linalg.slogdet(self.covariances)[1]
        total = rows.plain * (sizes.sum() + np.einsum("kjj->", self._precisions))
        return float(total + rows.pooled * (sizes - np.linalg.slogdet(self._pool)[1]).sum()) / -2


@dataclass(frozen=True)
class FactorMixture:
    """K components whose covariances are loadings loadings' + diag(variances), for wide data."""

    weights: Array  # (K,)
    means: Array  # (K, n)
    loadings: Array  # (K, n, r)
    variances: Array  # (K, n)

    @property
    def full(self) -> Mixture:
        """The same with its covariances multiplied out."""
        cov = self.loadings @ self.loadings.swapaxes(1, 2)
        np.einsum("kjj->kj", cov)[:] += self.variances
        return Mixture(self.weights, self.means, cov)

    def maximised(self, sums: list[Array], rows: Shrinkage) -> Self:
        """The M step: a regression of the true values on the factors and a constant."""
        count, _, factors, cross, squares = sums
        r = self.loadings.shape[2]
        gram = factors + np.diag([rows.plain] * r + [0])
        slopes = np.linalg.solve(gram, cross.swapaxes(1, 2)).swapaxes(1, 2)
        left = squares * (1 + rows.jitter) + rows.plain - (slopes * cross).sum(axis=2)
        variances = left / (count + rows.plain)[:, None]
        return type(self)(
            count / count.sum(), self.means + slopes[..., r], slopes[..., :r], variances
        )

    def beyond(self, start: Self, stride: float) -> Self:
        """So many times as far from `start`."""
        loadings = start.loadings + stride * (self.loadings - start.loadings)
        variances = start.variances * _ratio(self.variances / start.variances, stride)
        return type(self)(*_further(self, start, stride), loadings, variances)

    def log_prior(self, rows: Shrinkage) -> float:
        """The imagined rows' part of the objective."""
        squares = 1 + (self.loadings**2).sum(axis=2)
        return float((np.log(self.variances) + squares / self.variances).sum()) * rows.plain / -2


Prior = Mixture | FactorMixture
P = TypeVar("P", bound=Prior)


def _ratio(one_step: Array, stride: float) -> Array:
    """That of so many steps, which may do no more than halve or double what one does."""
    return one_step * np.clip(np.clip(one_step, 0.5, 2) ** (stride - 1), 0.5, 2)


def _further(end: Prior, start: Prior, stride: float) -> tuple[Array, Array]:
    weights = start.weights * _ratio(end.weights / start.weights, stride)
    return weights / weights.sum(), start.means + stride * (end.means - start.means)


def em_step(mixture: P, conditionals: Iterable[Conditional], rows: Shrinkage) -> tuple[P, float]:
    """The next mixture, and this one's log-likelihood. That plus the `log_prior` never falls."""
    sums: list[Array] = []
    total = 0.0
    for block in conditionals:
        q = block.responsibility
        parts = q.sum(axis=1), (q[:, None, :] @ block.shift)[:, 0], *block.scatter()
        sums = [a + b for a, b in zip(sums, parts, strict=True)] if sums else list(parts)
        total += float(block.log_likelihood.sum())
    sums[0] = np.maximum(sums[0], 1e-12)  # a component may lose all its rows
    return cast(P, mixture.maximised(sums, rows)), total
