"""Independent beta laws in a box, of which the uniform law is one."""

from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv

from rsvm.arrays import Array, divide, row_dot
from rsvm.compiled import packed
from rsvm.data import UncertainData
from rsvm.errors import MissingFieldError
from rsvm.noise import lattice
from rsvm.noise.base import Source, StandardisedLaw, independent_std, true_moments, uniform
from rsvm.noise.inversion import uniform_tails

NEGLIGIBLE = 1e-30


class BetaBox(StandardisedLaw):
    """Each coordinate has the beta law on [lower, upper] with mean X and deviation std."""

    name = "beta_box"
    traits = frozenset({"moments", "bounded", "independent"})

    def describe(self, X: Array, std: Array) -> UncertainData:
        """Beta(1, 3), whose mean lies a quarter of the way up."""
        width = std * np.sqrt(80 / 3)
        return UncertainData(X, std=std, lower=X - width / 4, upper=X + 3 * width / 4)

    def parameters(self, data: UncertainData) -> tuple[Array, Array, Array, Array]:
        """d = start + width Beta(a, b)."""
        lower, upper = data.box(f"{self.name} noise")
        if (std := independent_std(data, self.name)) is None:
            raise MissingFieldError(f"{self.name} noise", "moments")
        random = std > 0
        # Past 1e5 deviations a bound no longer shapes the law, and would break the beta function.
        far = 1e5 * np.maximum(std, divide(std**2, np.minimum(-lower, upper)))
        lower, upper = np.maximum(lower, -far), np.minimum(upper, far)
        total = divide(-lower * upper, std**2, fill=3) - 1
        if (total <= 0).any():
            i, j = np.argwhere(total <= 0)[0]
            raise ValueError(f"no beta law has so large a std in its box at row {i}, feature {j}")
        mean = np.where(random, divide(lower, lower - upper), 0.5)
        return lower * random, (upper - lower) * random, mean * total, (1 - mean) * total

    def source(self, data: UncertainData) -> Source:
        start, width, a, b = self.parameters(data)
        mean = a / (a + b)

        def draw(rng: np.random.Generator, i: int, size: int) -> Array:
            """Centred before they are rounded: the law may fill very little of its box."""
            if np.abs(a[i] - 1).max() > 1e-9 or b[i].max() > 10:
                return rng.beta(a[i, :, None], b[i, :, None], (len(a[i]), size)) - mean[i, :, None]
            # Inverting Beta(1, b) is ten times faster than sampling it.
            z = uniform(rng, len(a[i]), size)
            if np.abs(b[i] - 1).max() > 1e-9:
                z = 1 - z ** (1 / b[i, :, None]).astype(np.float32)
            z -= mean[i, :, None].astype(np.float32)
            return z

        return Source(draw, width, start + width * mean)

    def _descent(self, data: UncertainData, G: Array) -> tuple[Array, Array, Array]:
        """G.d = top - sum_j span_j B_j, where B_j is the part of a beta law that has any mass."""
        start, width, a, b = self.parameters(data)
        a, b, span = np.where(G > 0, b, a), np.where(G > 0, a, b), np.abs(G) * width
        low, high, narrow = np.zeros(G.shape), np.ones(G.shape), a + b > 20
        low[narrow] = betaincinv(a[narrow], b[narrow], NEGLIGIBLE)
        high[narrow] = 1 - betaincinv(b[narrow], a[narrow], NEGLIGIBLE)
        top = row_dot(G, start + width * (G > 0)) - row_dot(span, low)
        return top, span * (high - low), np.stack([a, b, low, high - low])

    def spread(self, data: UncertainData, G: Array) -> Array:
        _, width, a, b = self.parameters(data)
        return np.sqrt(row_dot((G * width) ** 2, a * b / ((a + b) ** 2 * (a + b + 1))))

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        top, span, shapes = self._descent(data, G)
        depth = top - threshold
        probability, error = (depth > 0).astype(float), np.zeros(len(G))
        if (i := (depth > 0) & (depth < span.sum(axis=1))).any():
            probability[i], error[i] = _lower_tail(shapes[:, i], span[i], depth[i])
        return probability, error

    def largest_tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[float, float]:
        """Most points are ruled out by a bound, and most of the rest on a coarse lattice.

        Beta(a, b) is sub-Gaussian with the variance 1 / (4 (a + b + 1)).
        """
        (top, span, shapes), (start, width, a, b) = self._descent(data, G), self.parameters(data)
        depth, beyond = top - threshold, threshold - row_dot(G, start + width * a / (a + b))
        if (certain := (depth > 0) & (depth >= span.sum(axis=1))).any() or not (depth > 0).any():
            return float(certain.any()), 0.0
        variance = row_dot((G * width) ** 2, 1 / (4 * (a + b + 1)))
        bound = np.exp(-divide(np.maximum(beyond, 0) ** 2, 2 * variance)) * (depth > 0)

        i = np.lexsort([bound, depth > 0])[-1:]
        rough, error = _lower_tail(shapes[:, i], span[i], depth[i], True, 64)
        i = np.flatnonzero((depth > 0) & (bound >= (rough - error) / 2))
        rates, errors = _lower_tail(shapes[:, i], span[i], depth[i], True)
        return float(rates.max()), float(errors[rates.argmax()])

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        top, span, shapes = self._descent(data, G)
        spread, steps = self.spread(data, G), 256 if epsilon >= 0.005 else 1024
        return top - lattice.lower_quantile(_shortfall, shapes, span, spread, epsilon, steps)


class UniformBox(BetaBox):
    """Uniform between `lower` and `upper`."""

    name = "uniform_box"

    def describe(self, X: Array, std: Array) -> UncertainData:
        return UncertainData(X, std=std).with_bounds(sigmas=np.sqrt(3))

    def parameters(self, data: UncertainData) -> tuple[Array, Array, Array, Array]:
        lower, upper = data.box(f"{self.name} noise")
        one = np.broadcast_to(1.0, data.shape)
        return lower, upper - lower, one, one

    def properties(self, data: UncertainData) -> frozenset[str]:
        """The box alone decides this law, so the data's moments may not be its own."""
        start, width, *_ = self.parameters(data)
        agrees = true_moments(data, start + width / 2, width / np.sqrt(12))
        return self.traits if agrees else self.traits - {"moments"}


def _lower_tail(shapes: Array, span: Array, depth: Array, *options: Any) -> tuple[Array, Array]:
    """By inversion for uniform terms, where that converges, and otherwise on the lattice."""
    probability, error = np.full((2, len(depth)), np.nan)
    if (shapes[:2] == 1).all():
        probability, error = uniform_tails(packed(span), packed(depth))
    if (i := np.isnan(probability)).any():
        probability[i], error[i] = lattice.lower_tail(
            _shortfall, shapes[:, i], span[i], depth[i], *options
        )
    return probability, error


def _shortfall(shapes: Array, counts: Array, x: Array) -> Array:
    a, b, _, length = shapes
    if (shapes[:2] == 1).all():
        return x * x / 2
    if (length == 1).all() and (np.minimum(np.abs(a - 1), np.abs(b - 1)) < 1e-9).all():
        # The density is a power of x, or of 1 - x.
        rising, power = np.repeat(np.abs(b - 1) < 1e-9, counts), np.repeat(a + b, counts)
        with np.errstate(divide="ignore"):
            log = power * np.where(rising, np.log(x), np.log1p(-x))
        return np.where(rising, np.exp(log) / power, x + np.expm1(log) / power)
    return _beta_shortfall(np.repeat(shapes, counts, axis=1), x)


def _beta_shortfall(shapes: Array, x: Array) -> Array:
    a, b, low, length = shapes
    x = np.minimum(low + length * x, 1)
    return (x * betainc(a, b, x) - a / (a + b) * betainc(a + 1, b, x)) / length
