"""The models that use the first two moments: (38), and its two yardsticks."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from rsvm.arrays import Array, divide
from rsvm.data import UncertainData
from rsvm.formulations.base import ChanceConstrained, Linear
from rsvm.formulations.tails import beyond_means
from rsvm.kernels import FeatureMap
from rsvm.knobs import EPSILON, Knob, Knobs
from rsvm.sets import Ellipsoid, Intersection, UncertaintySet, stated
from rsvm.sets.clipped_correlated import ClippedCorrelated
from rsvm.sets.widened import cut_by_box, widened


def kappa_chebyshev(epsilon: float) -> float:
    """The deviations beyond which Cantelli's inequality leaves the risk epsilon."""
    return float(np.sqrt((1 - epsilon) / epsilon))


class Chebyshev(ChanceConstrained):
    """(38): it holds for every law with the stated mean and covariance."""

    name = "chebyshev"
    assumptions = frozenset({"moments"})
    promise = (
        f"{ChanceConstrained.promise}, for any noise with the stated standard deviations and "
        "correlations (none, unless given)"
    )

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        ellipsoid = stated.ellipsoid(data, kappa_chebyshev(knobs.epsilon), self.name)
        return widened(ellipsoid, stated.mean_box(data))

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        return Linear(self, features.moment_image(data), knobs)


class Gaussian(ChanceConstrained):
    """The same ellipsoid at the normal quantile, which is exact for Gaussian noise."""

    name = "gaussian"
    assumptions = frozenset({"moments", "gaussian"})
    promise = Chebyshev.promise.replace("any noise", "Gaussian noise")

    def declared_knobs(self) -> dict[str, Knob]:
        # At 0.5 it guards against nothing, and past that it is not convex.
        grids: dict[str, Any] = {"grid": EPSILON.grid[:-1], "weak_grid": (0.35, 0.45, 0.495)}
        return super().declared_knobs() | {"epsilon": replace(EPSILON, range="(0, 0.5]", **grids)}

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        ellipsoid = stated.ellipsoid(data, abs(float(ndtri(knobs.epsilon))), self.name)
        return widened(ellipsoid, stated.mean_box(data))

    def tail(self, data: UncertainData, knobs: Knobs, G: Array, clearance: Array) -> Array:
        left = beyond_means(data, G, clearance)
        std = stated.ellipsoid(data, 1, self.name).support(G)
        return np.where(left > 0, ndtr(-divide(left, std, fill=np.inf)), 1)


class ChebyshevBox(ChanceConstrained):
    """Chebyshev's ellipsoid, cut by the box."""

    name = "chebyshev_box"
    assumptions = frozenset({"moments", "bounded"})
    promise = f"{Chebyshev.promise} that stays within the stated bounds"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        ellipsoid = stated.ellipsoid(data, kappa_chebyshev(knobs.epsilon), self.name)
        means, box = stated.mean_box(data), stated.box(data, self.name)
        if isinstance(ellipsoid, Ellipsoid):
            return cut_by_box(ellipsoid.kappa * ellipsoid.std, means, box)
        if means is None:
            return ClippedCorrelated(ellipsoid, box)
        return Intersection(widened(ellipsoid, means), box)
