"""What a noise law is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rsvm.arrays import EPS, Array, divide
from rsvm.data import UncertainData
from rsvm.sets import UncertaintySet, stated


@dataclass(frozen=True)
class Source:
    """The perturbations d_i = shift_i + factor_i z, for standard variables z.

    `draw(rng, i, size)` gives z for point i, one draw a column. Folding `factor` into a direction
    in double precision lets the draws be single precision without harm.
    """

    draw: Callable[[np.random.Generator, int, int], Array]
    factor: Array  # (m, n) for a diagonal, or (m, n, k)
    shift: Array | None = None
    aligned: bool = False  # one z a point, which moves every feature against the model

    def loadings(self, i: int, G: Array) -> tuple[Array, Array | float]:
        """A and c such that G d_i = A z + c, for the directions in the rows of G."""
        factor = self.factor[i]
        A = G * factor if factor.ndim == 1 else G @ factor
        if self.aligned:
            A = np.abs(A).sum(axis=1, keepdims=True)
        return A, 0.0 if self.shift is None else G @ self.shift[i]

    def perturbations(self, rng: np.random.Generator, i: int, size: int) -> Array:
        if self.aligned:
            raise ValueError("this noise follows one linear model's weights: it needs such a model")
        A, shift = self.loadings(i, np.eye(self.factor.shape[1]))
        return (A @ self.draw(rng, i, size)).T + shift


class NoiseLaw(ABC):
    """A family of laws whose parameters are read from an `UncertainData`.

    A law of your own needs `name` and `sample`; `describe` lets it join the study.
    """

    name: ClassVar[str]
    # Which of these hold: "moments" (those in the data are true), "bounded" (by the data's box),
    # "independent" (coordinates), "gaussian".
    traits: ClassVar[frozenset[str]] = frozenset()
    has_atoms: ClassVar[bool] = False

    @abstractmethod
    def sample(self, data: UncertainData, i: int, size: int, rng: np.random.Generator) -> Array:
        """`size` perturbations of point i, one a row."""

    def describe(self, X: Array, std: Array) -> UncertainData:
        """Points with noise of about this size, and with the law's true moments and support."""
        raise NotImplementedError(f"the noise law {self.name} needs `describe` to join the study")

    def source(self, data: UncertainData) -> Source:
        return Source(lambda rng, i, size: self.sample(data, i, size, rng).T, np.ones(data.shape))

    def properties(self, data: UncertainData) -> frozenset[str]:
        return self.traits

    def support(self, data: UncertainData) -> UncertaintySet | None:
        """A set that holds every perturbation, if there is one."""
        return stated.box(data, self.name) if "bounded" in self.traits else None

    def spread(self, data: UncertainData, G: Array) -> Array:
        """The standard deviation of G_i.d_i: the noise's scale along G."""
        return stated.ellipsoid(data, 1, self.name).support(G)

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        """P(G_i.d_i > threshold_i), and an estimate of its absolute error."""
        raise NotImplementedError(f"the noise law {self.name} has no exact rates: sample it")

    def largest_tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[float, float]:
        """The largest of those probabilities, and its error."""
        rates, errors = self.tail(data, G, threshold)
        return float(rates.max()), float(errors[rates.argmax()])

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        """The least c_i with P(G_i.d_i > c_i) <= epsilon."""
        raise NotImplementedError(f"the noise law {self.name} has no exact quantiles")


class StandardisedLaw(NoiseLaw):
    """A law that is defined by its `source`."""

    @abstractmethod
    def source(self, data: UncertainData) -> Source: ...

    def sample(self, data: UncertainData, i: int, size: int, rng: np.random.Generator) -> Array:
        return self.source(data[i]).perturbations(rng, 0, size)


def independent_std(data: UncertainData, name: str) -> Array | None:
    if data.is_correlated:
        raise ValueError(f"{name} noise has independent features, but cov has correlations")
    return data.marginal_std


def true_moments(data: UncertainData, mean: Array, std: Array) -> bool:
    """Whether what the data states holds for uncorrelated noise with this mean and deviation."""
    stated_std, means = data.marginal_std, stated.mean_box(data)
    rounding = 1e-9 * std + 8 * EPS * np.abs(data.X)
    off = np.abs(mean - (0 if means is None else means.clip(mean))) > rounding
    wide = stated_std is not None and (np.hypot(mean, std) > stated_std + rounding).any()
    return not (off.any() or wide or data.is_correlated)


def in_units(threshold: Array, unit: Array) -> Array:
    """threshold / unit; without noise, an event is certain below 0 and otherwise impossible."""
    return np.where(unit > 0, divide(threshold, unit), np.where(threshold < 0, -np.inf, np.inf))


def uniform(rng: np.random.Generator, *shape: int) -> Array:
    return rng.random(shape, dtype=np.float32)
