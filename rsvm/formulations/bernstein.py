"""The models that use support and independence as well as moments: (43) and (47)."""

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.bernstein import nu, nu_exact
from rsvm.data import UncertainData
from rsvm.errors import CorrelationError
from rsvm.formulations.base import ChanceConstrained, Linear
from rsvm.formulations.tails import beyond_means
from rsvm.kernels import FeatureMap
from rsvm.knobs import Knobs
from rsvm.sets import Box, Ellipsoid, UncertaintySet, stated
from rsvm.sets.widened import cut_by_box, widened


def kappa_bernstein(epsilon: float) -> float:
    """The factor of (43): the square root of 2 ln(1 / epsilon)."""
    return float(np.sqrt(2 * np.abs(np.log(epsilon))))


class Bernstein(ChanceConstrained):
    """(43): an ellipsoid from the sub-Gaussian scales of bounded, independent features."""

    name = "bernstein"
    assumptions = frozenset({"moments", "bounded", "independent"})
    promise = (
        f"{ChanceConstrained.promise}, if that noise is independent between features, has mean 0 "
        "and stays within the stated bounds"
    )

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        proxy, means = self.proxy(data)
        return widened(Ellipsoid(proxy, kappa_bernstein(knobs.epsilon)), means)

    def support_box(self, data: UncertainData) -> Box:
        """The stated bounds, if the features may be independent."""
        if data.dependent or data.is_correlated:
            raise CorrelationError(self.name)
        return stated.box(data, self.name)

    def proxy(self, data: UncertainData) -> tuple[Array, Box | None]:
        """The sub-Gaussian scales s_ij nu_ij of (40), and the means that a law can have."""
        box, means, std = self.support_box(data), stated.mean_box(data), data.marginal_std
        s = (box.upper - box.lower) / 2
        x = divide(-box.lower - s, s)
        square = np.full(s.shape, np.inf) if std is None else divide(std, s) ** 2
        if means is None:
            return s * nu_exact(x, square), None
        if std is not None:
            means = Box(np.clip(means.lower, -std, std), np.clip(means.upper, -std, std))
        lo, hi = divide(means.lower, s), divide(means.upper, s)
        scales = nu_exact(x + lo, np.maximum(square - lo**2, 0))
        # `std` is about X, and (42) wants the second moment about the box's centre.
        k = lo < hi
        x, lo, hi = x[k], lo[k], hi[k]
        nearest = np.clip(0, x + lo, x + hi)
        v = np.maximum(square[k] + 2 * np.maximum(x * lo, x * hi) + x**2, nearest**2)
        scales[k] = nu(np.clip(x + lo, -1, 1), np.clip(x + hi, -1, 1), v)
        return s * scales, means

    def tail(self, data: UncertainData, knobs: Knobs, G: Array, clearance: Array) -> Array:
        free = super().tail(data, knobs, G, clearance)
        if data.lower is None or data.dependent or data.is_correlated:
            return free
        ratio = divide(beyond_means(data, G, clearance), Ellipsoid(self.proxy(data)[0]).support(G))
        return np.minimum(free, np.exp(-(ratio**2) / 2))

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        raise ValueError(
            f"{self.name} has no guarantee with a kernel: it needs independent features, "
            "and a kernel's are dependent; use chebyshev"
        )


class BernsteinBox(Bernstein):
    """(47): that ellipsoid, cut by the box."""

    name = "bernstein_box"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        proxy, means = self.proxy(data)
        return cut_by_box(kappa_bernstein(knobs.epsilon) * proxy, means, self.support_box(data))
