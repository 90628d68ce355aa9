"""Confidence intervals: for a rate, and for a mean such as that of paired differences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from rsvm.arrays import Array


def clopper_pearson(hits: Array, draws: Array | int, alpha: float = 0.05) -> tuple[Array, Array]:
    """The exact two-sided interval at level 1 - alpha."""
    # Most counts repeat, and inverting the beta function is slow.
    pairs, which = np.unique(hits + 1j * np.asarray(draws), return_inverse=True)
    k, misses = pairs.real, pairs.imag - pairs.real
    low = np.where(k > 0, betaincinv(np.maximum(k, 1), misses + 1, alpha / 2), 0)
    high = np.where(misses > 0, 1 - betaincinv(np.maximum(misses, 1), k + 1, alpha / 2), 1)
    return low[which].reshape(np.shape(hits)), high[which].reshape(np.shape(hits))


class Estimate(NamedTuple):
    """A mean, its standard error, and the number of independent units behind it."""

    mean: float
    error: float
    units: int

    def interval(self, tests: int = 1) -> tuple[float, float, float]:
        """The mean and Student's limits, which hold for so many tests together at 95%."""
        half = float(stdtrit(self.units - 1, 1 - 0.025 / tests) * self.error)
        return self.mean, self.mean - half, self.mean + half


def mean_of(strata: Sequence[Estimate]) -> Estimate:
    """The mean of independent estimates, with Welch and Satterthwaite's degrees of freedom."""
    means, errors, units = np.array(strata, float).T
    variance, spread = errors @ errors, errors**4 @ (1 / np.maximum(units - 1, 1))
    freedom = variance**2 / spread if spread > 0 else (units - 1).sum()
    return Estimate(means.mean(), np.sqrt(variance) / len(means), int(freedom + 1e-9) + 1)


def least_share(share: Estimate) -> float:
    """Clopper and Pearson's one-sided 95% bound, for as many draws as would give its error."""
    p, draws = share.mean, float(share.units)
    if share.error > 1e-12:
        draws = min(draws, p * (1 - p) / share.error**2 + 1)
    return float(betaincinv(p * draws, (1 - p) * draws + 1, 0.05)) if p > 0 else 0.0


def estimate(values: Array, weights: Array | None = None, groups: Array | None = None) -> Estimate:
    """The weighted mean of values, if they, or else their `groups`, are drawn independently."""
    weights = np.ones(len(values)) if weights is None else weights
    mean = float(np.average(values, weights=weights)) if len(values) else np.nan
    parts = weights * (values - mean) / weights.sum()
    if groups is not None:
        parts = np.bincount(np.unique(groups, return_inverse=True)[1], parts)
    units = len(parts)
    error = float(np.sqrt(parts @ parts * units / (units - 1))) if units > 1 else np.nan
    return Estimate(mean, error, units)
