"""The covariances of many subjects, kept as their parts and not as m n^2 numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rsvm.arrays import Array

MAX_NUMBERS = 500_000_000


def refuse_size(m: int, n: int, remedy: str, rank: int | None = None) -> None:
    """Raise if m covariances of n features, or their factors of that rank, are too many to hold."""
    if m * n * (rank or n) > MAX_NUMBERS:
        raise ValueError(
            f"{m:,} covariances of {n:,} features pass the limit of {MAX_NUMBERS:,} numbers: "
            + remedy
        )


@dataclass(frozen=True)
class SubjectCovariances:
    """Subject i has the covariance weight_i pool + own_i' own_i + diag(variance_i).

    That is its scatter times 1 + (1 + overfit) / k_i: see `replicates.Scatter`.
    """

    pool: Array  # (n, n)
    weight: Array  # (m,)
    own: Array  # (m, r, n)
    variance: Array  # (m, n)
    k: Array  # (m,) replicates
    overfit: Array  # (m,)
    ndim = 3

    @classmethod
    def of_factors(cls, own: Array, variance: Array) -> Self:
        """Without a pool: own_i' own_i + diag(variance_i), as stated."""
        (m, n), none = variance.shape, np.zeros(len(variance))
        return cls(np.zeros((n, n)), none, own, variance, np.zeros(m), none)

    def of_means(self) -> Self:
        """Those of the errors of the subjects' means, and not of their next measurements."""
        means = self._times(1 / (self.k + 1 + self.overfit), self.overfit)
        return replace(means, variance=self.variance)  # what was filled in does not average out

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the plain array."""
        return (len(self.k), *self.pool.shape)

    @cached_property
    def dense(self) -> Array:
        """The plain array."""
        refuse_size(len(self.k), len(self.pool), "use fewer features or subjects")
        cov = self.own.swapaxes(1, 2) @ self.own + self.weight[:, None, None] * self.pool
        np.einsum("ijj->ij", cov)[:] += self.variance
        return cov

    def __array__(self, *args: Any, **kwargs: Any) -> Array:
        return np.array(self.dense, *args, **kwargs)

    def __getitem__(self, rows: Any) -> Self:
        by_subject = ("weight", "own", "variance", "k", "overfit")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_subject})

    def diagonal(self, *axes: int) -> Array:
        """The variances, (m, n)."""
        own = np.einsum("irj,irj->ij", self.own, self.own)
        return np.outer(self.weight, self.pool.diagonal()) + own + self.variance

    def mapped(self, j: Array | slice, scale: Array) -> Self:
        """Those of the features j, each divided by its scale."""
        pool, own = self.pool[j][:, j] / np.outer(scale, scale), self.own[:, :, j] / scale
        return replace(self, pool=pool, own=own, variance=self.variance[:, j] / scale**2)

    def in_classes(self, sizes: Array) -> Self:
        """Widened for subjects in classes of these sizes.

        Each side of a plane carries half of the multipliers' weight. So w fits the errors of a
        class of s subjects as it would those of 2 s subjects in two equal classes.
        """
        overfit = np.maximum(self.overfit, np.count_nonzero(self.pool.diagonal()) / (2 * sizes))
        return self._times((self.k + 1 + overfit) / (self.k + 1 + self.overfit), overfit)

    def _times(self, factor: Array, overfit: Array) -> Self:
        own, variance = self.own * np.sqrt(factor)[:, None, None], self.variance * factor[:, None]
        return type(self)(self.pool, self.weight * factor, own, variance, self.k, overfit)
