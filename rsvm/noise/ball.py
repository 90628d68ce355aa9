"""Noise that is uniform in an L2 ball. Its coordinates are uncorrelated, but dependent."""

import numpy as np
from scipy.special import betainc, betaincinv

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import MissingFieldError
from rsvm.noise.base import Source, StandardisedLaw, in_units, true_moments, uniform
from rsvm.sets import Ball, stated


class UniformBall(StandardisedLaw):
    """Uniform within `radius`."""

    name = "uniform_ball"
    traits = frozenset({"moments", "bounded"})

    def describe(self, X: Array, std: Array) -> UncertainData:
        std = np.sqrt(np.mean(std**2, axis=1, keepdims=True))
        radius = std * np.sqrt(X.shape[1] + 2)
        return UncertainData(X, std=std, radius=radius[:, 0], lower=X - radius, upper=X + radius)

    def support(self, data: UncertainData) -> Ball:
        if data.radius is None:
            raise MissingFieldError("uniform_ball noise", "radius")
        return Ball(data.radius, 2, data.shape[1])

    def properties(self, data: UncertainData) -> frozenset[str]:
        ball = self.support(data)
        std = ball.bounding_box(data.shape)[1] / np.sqrt(data.shape[1] + 2)
        holds = {
            "moments": true_moments(data, 0 * std, std),
            "bounded": data.lower is not None and stated.box(data, "").contains(ball, data.shape),
        }
        return frozenset(name for name in holds if holds[name])

    def source(self, data: UncertainData) -> Source:
        n = data.shape[1]

        def draw(rng: np.random.Generator, i: int, size: int) -> Array:
            z = rng.standard_normal((n, size), np.float32)
            z *= uniform(rng, size) ** (1 / n) / np.sqrt(np.einsum("ji,ji->i", z, z) + 1e-30)
            return z

        return Source(draw, self.support(data).bounding_box(data.shape)[1])

    def spread(self, data: UncertainData, G: Array) -> Array:
        return self.support(data).support(G) / np.sqrt(data.shape[1] + 2)

    # Along any direction, the position between the ball's two ends has a symmetric beta law.
    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        tau = np.clip(in_units(threshold, self.support(data).support(G)), -1, 1)
        shape = (data.shape[1] + 1) / 2
        return betainc(shape, shape, (1 - tau) / 2), np.zeros(len(G))

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        shape = (data.shape[1] + 1) / 2
        return (1 - 2 * betaincinv(shape, shape, epsilon)) * self.support(data).support(G)
