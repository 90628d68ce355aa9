"""The extremal law of (41): each coordinate is at its upper bound, or at one lower point."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from rsvm.arrays import Array, blocks, divide, row_dot
from rsvm.data import UncertainData
from rsvm.noise import lattice
from rsvm.noise.base import Source, StandardisedLaw, independent_std, uniform

ENUMERATED = 30
IMPORTANCE_DRAWS = 20_000


class TwoPoint(StandardisedLaw):
    """Independent coordinates with the stated means and deviations, and two values each."""

    name = "two_point"
    traits = frozenset({"moments", "bounded", "independent"})
    has_atoms = True

    def describe(self, X: Array, std: Array) -> UncertainData:
        """The upper point lies 2.5 deviations up, and holds 13.8% of the mass."""
        return UncertainData(X, std=std, lower=X - std / 2.5, upper=X + 2.5 * std)

    def parameters(self, data: UncertainData) -> tuple[Array, Array, Array]:
        """d = start + jump Bernoulli(p). Without a std, the variance is the largest possible."""
        lower, upper = data.box(f"{self.name} noise")
        std = independent_std(data, self.name)
        variance = np.minimum(-lower * upper, np.inf if std is None else std**2)
        start = -divide(variance, upper)
        return start, (upper - start) * (variance > 0), divide(variance, variance + upper**2)

    def source(self, data: UncertainData) -> Source:
        start, jump, p = self.parameters(data)

        def draw(rng: np.random.Generator, i: int, size: int) -> Array:
            return uniform(rng, p.shape[1], size) < p[i, :, None].astype(np.float32)

        return Source(draw, jump, start)

    def spread(self, data: UncertainData, G: Array) -> Array:
        _, jump, p = self.parameters(data)
        return np.sqrt(row_dot((G * jump) ** 2, p * (1 - p)))

    def _descent(self, data: UncertainData, G: Array) -> tuple[Array, Array, Array]:
        """G.d = top - sum_j span_j Bernoulli(p_j)."""
        start, jump, p = self.parameters(data)
        return row_dot(G, start + jump * (G > 0)), np.abs(G) * jump, np.where(G > 0, 1 - p, p)

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        top, span, p = self._descent(data, G)
        depth = top - threshold
        probability, error = (depth > 0).astype(float), np.zeros(len(G))
        undecided = np.flatnonzero((depth > 0) & (depth <= span.sum(axis=1)))
        if G.shape[1] <= ENUMERATED:
            for block in blocks(len(undecided), 1 << G.shape[1] // 2, 1 << 16):
                k = undecided[block]
                probability[k] = _enumerate(span[k], p[k], depth[k])
            return probability, error
        for i in undecided:
            # A term that alone would use up the depth must be 0.
            small, large = (span[i] > 0) & (span[i] < depth[i]), span[i] >= depth[i]
            if small.sum() <= ENUMERATED:
                estimate = _enumerate(span[[i]][:, small], p[[i]][:, small], depth[[i]])[0], 0.0
            else:
                estimate = _importance(span[i, small], p[i, small], depth[i])
            probability[i], error[i] = np.prod(1 - p[i, large]) * np.array(estimate)
        return probability, error

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        top, span, p = self._descent(data, G)
        spread = self.spread(data, G)
        return top - lattice.lower_quantile(
            lambda p, counts, x: x * np.repeat(1 - p[0], counts),
            p[None],
            span,
            spread,
            epsilon,
            1022 - G.shape[1],
        )


def _enumerate(span: Array, p: Array, depth: Array) -> Array:
    """P(sum < depth) for each row, exactly, by matching one half's outcomes against the other's."""
    halves = []
    for half in (slice(0, None, 2), slice(1, None, 2)):
        sums, masses = np.zeros((len(p), 1)), np.ones((len(p), 1))
        for size, chance in zip(span.T[half, :, None], p.T[half, :, None], strict=True):
            sums = np.hstack([sums, sums + size])
            masses = np.hstack([masses * (1 - chance), masses * chance])
        order = np.argsort(sums)
        halves.append([np.take_along_axis(each, order, axis=1) for each in (sums, masses)])
    (first, first_mass), (second, second_mass) = halves
    below = np.pad(np.cumsum(second_mass, axis=1), [(0, 0), (1, 0)])
    places = np.array(list(map(np.searchsorted, second, depth[:, None] - first)))
    return np.minimum(row_dot(first_mass, np.take_along_axis(below, places, axis=1)), 1)


def _importance(span: Array, p: Array, depth: float) -> tuple[float, float]:
    """P(sum < depth) from the tilted law whose mean is the depth, with a 95% half-width."""
    span, odds = span / depth, logit(p)

    def overshoot(theta: float) -> float:
        return float(span @ expit(odds - theta * span) - 1)

    theta = brentq(overshoot, 0, 1e9) if overshoot(0) > 0 else 0.0
    hits = np.random.default_rng(0).random((IMPORTANCE_DRAWS, len(p))) < expit(odds - theta * span)
    sums = hits @ span
    log_scale = np.log1p(p * np.expm1(-theta * span)).sum()
    weights = np.exp(log_scale + theta * np.minimum(sums, 1)) * (sums < 1)
    return float(weights.mean()), float(1.96 * weights.std() / np.sqrt(IMPORTANCE_DRAWS))
