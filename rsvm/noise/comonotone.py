"""The negative control: uniform in each feature, but all move against the model at once."""

import numpy as np

from rsvm.arrays import Array, row_dot
from rsvm.data import UncertainData
from rsvm.noise.base import Source, StandardisedLaw, in_units, uniform
from rsvm.noise.beta import UniformBox


class Comonotone(StandardisedLaw):
    """It has the marginals of `uniform_box`, and breaks every assumption of independence."""

    name = "comonotone"
    traits = frozenset({"bounded"})  # not "moments": the data says that it is uncorrelated

    def describe(self, X: Array, std: Array) -> UncertainData:
        return UniformBox().describe(X, std)

    def source(self, data: UncertainData) -> Source:
        lower, upper = data.box(f"{self.name} noise")
        return Source(
            lambda rng, i, size: 2 * uniform(rng, 1, size) - 1,
            factor=(upper - lower) / 2,
            shift=(upper + lower) / 2,
            aligned=True,
        )

    def _range(self, data: UncertainData, G: Array) -> tuple[Array, Array]:
        """The top of G.d's range, over which it is uniform, and the range's length."""
        lower, upper = data.box(f"{self.name} noise")
        return np.maximum(G * lower, G * upper).sum(axis=1), row_dot(np.abs(G), upper - lower)

    def spread(self, data: UncertainData, G: Array) -> Array:
        return self._range(data, G)[1] / np.sqrt(12)

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        top, length = self._range(data, G)
        return np.clip(-in_units(threshold - top, length), 0, 1), np.zeros(len(G))

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        top, length = self._range(data, G)
        return top - epsilon * length
