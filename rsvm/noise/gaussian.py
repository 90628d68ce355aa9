"""Gaussian noise, independent or with a full covariance."""

import numpy as np
from scipy.special import ndtr, ndtri

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.noise.base import Source, StandardisedLaw, in_units
from rsvm.sets import stated

CORRELATION = 0.5


class Gaussian(StandardisedLaw):
    """Normal, with the stated `std` or `cov`."""

    name = "gaussian"
    traits = frozenset({"moments", "gaussian"})

    def describe(self, X: Array, std: Array) -> UncertainData:
        """The three-sigma box is no true bound. It lets the bounded models run, unguaranteed."""
        return UncertainData(X, std=std).with_bounds(sigmas=3)

    def properties(self, data: UncertainData) -> frozenset[str]:
        return self.traits if data.is_correlated else self.traits | {"independent"}

    def source(self, data: UncertainData) -> Source:
        n, factor = data.shape[1], stated.gaussian_factor(data)
        return Source(lambda rng, i, size: rng.standard_normal((n, size), np.float32), factor)

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        return ndtr(-in_units(threshold, self.spread(data, G))), np.zeros(len(G))

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        return -ndtri(epsilon) * self.spread(data, G)


class Correlated(Gaussian):
    """The same law. In the study its features share a common error, and the data says so."""

    name = "correlated"

    def describe(self, X: Array, std: Array) -> UncertainData:
        return UncertainData(X, cov=with_common_error(std)).with_bounds(sigmas=3)


def with_common_error(loadings: Array) -> Array:
    """Covariances with the deviations |loadings|, and correlations of +-0.5 by their signs."""
    correlations = np.where(np.eye(loadings.shape[-1]), 1, CORRELATION)
    return loadings[..., :, None] * correlations * loadings[..., None, :]
