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
        """`size` draws for point i, one a row."""
        if self.aligned:
            raise ValueError("this noise follows one linear model's weights: it needs such a model")
        A, shift = self.loadings(i, np.eye(self.factor.shape[1]))
        return (A @ self.draw(rng, i, size)).T + shift


class NoiseLaw(ABC):
    """A family of laws whose parameters are read from an `UncertainData`.

    A law of your own needs `name` and `sample`. `describe` lets it join the study, and `tail` and
    `quantile` give it exact rates and conservativeness.

    Attributes
    ----------
    name : str
        Its name in configs and tables.
    traits : frozenset of str
        Which of these hold: "moments" (those in the data are true), "bounded" (by the data's box),
        "independent" (coordinates) and "gaussian".
    has_atoms : bool
        Whether some value has a positive probability, so that rounding could decide an event.

    Examples
    --------
    >>> from rsvm import NoiseLaw, RobustSVC, UncertainData, violation_rates
    >>> class Signs(NoiseLaw):
    ...     name = "signs"
    ...
    ...     def sample(self, data, i, size, rng):
    ...         return data.std[i] * rng.choice([-1, 1], (size, data.shape[1]))
    >>> data, y = UncertainData([[-1.0], [1.0]], std=0.1), [0, 1]
    >>> violation_rates(RobustSVC().fit(data, y), data, y, noise=Signs()).violation.tolist()
    [0.0, 0.0]
    """

    name: ClassVar[str]
    traits: ClassVar[frozenset[str]] = frozenset()
    has_atoms: ClassVar[bool] = False

    @abstractmethod
    def sample(self, data: UncertainData, i: int, size: int, rng: np.random.Generator) -> Array:
        """Draw perturbations of one point.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.
        i, size : int
            The point, and the number of draws.
        rng : numpy.random.Generator
            The only source of randomness to use.

        Returns
        -------
        ndarray of shape (size, n)
            One draw a row.
        """

    def describe(self, X: Array, std: Array) -> UncertainData:
        """Points with noise of about this size, and with the law's true moments and support.

        Parameters
        ----------
        X, std : ndarray of shape (m, n)
            The points, and the deviations wanted.

        Returns
        -------
        UncertainData
            What the models are told.
        """
        raise NotImplementedError(f"the noise law {self.name} needs `describe` to join the study")

    def source(self, data: UncertainData) -> Source:
        """The law in the form that the sampler takes.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.

        Returns
        -------
        Source
            By default, a wrapper of `sample`.
        """
        return Source(lambda rng, i, size: self.sample(data, i, size, rng).T, np.ones(data.shape))

    def properties(self, data: UncertainData) -> frozenset[str]:
        """The `traits` that hold with the parameters in this data.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.

        Returns
        -------
        frozenset of str
            By default, all of them.
        """
        return self.traits

    def support(self, data: UncertainData) -> UncertaintySet | None:
        """A set that holds every perturbation, if there is one.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.

        Returns
        -------
        UncertaintySet or None
            By default the data's box, for a bounded law.
        """
        return stated.box(data, self.name) if "bounded" in self.traits else None

    def spread(self, data: UncertainData, G: Array) -> Array:
        """The standard deviation of G_i.d_i: the noise's scale along G.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.
        G : ndarray of shape (m, n)
            A direction for each point.

        Returns
        -------
        ndarray of shape (m,)
            By default, from the stated moments.
        """
        return stated.ellipsoid(data.replace(correlations_unknown=False), 1, self.name).support(G)

    def tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[Array, Array]:
        """P(G_i.d_i > threshold_i), and an estimate of its absolute error.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.
        G : ndarray of shape (m, n)
            A direction for each point.
        threshold : ndarray of shape (m,)
            For each point.

        Returns
        -------
        probability, error : ndarray of shape (m,)
            The error is 0 for a closed form.
        """
        raise NotImplementedError(f"the noise law {self.name} has no exact rates: sample it")

    def largest_tail(self, data: UncertainData, G: Array, threshold: Array) -> tuple[float, float]:
        """The largest of those probabilities, and its error.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.
        G : ndarray of shape (m, n)
            A direction for each point.
        threshold : ndarray of shape (m,)
            For each point.

        Returns
        -------
        probability, error : float
            By default, from `tail` at every point.
        """
        rates, errors = self.tail(data, G, threshold)
        return float(rates.max()), float(errors[rates.argmax()])

    def quantile(self, data: UncertainData, G: Array, epsilon: float) -> Array:
        """The least c_i with P(G_i.d_i > c_i) <= epsilon.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points, with the law's parameters.
        G : ndarray of shape (m, n)
            A direction for each point.
        epsilon : float
            The risk.

        Returns
        -------
        ndarray of shape (m,)
            The clearance that the law really needs.
        """
        raise NotImplementedError(f"the noise law {self.name} has no exact quantiles")


class StandardisedLaw(NoiseLaw):
    """A law that is defined by its `source`."""

    @abstractmethod
    def source(self, data: UncertainData) -> Source:
        """The draws, and what turns them into perturbations."""

    def sample(self, data: UncertainData, i: int, size: int, rng: np.random.Generator) -> Array:
        return self.source(data[i]).perturbations(rng, 0, size)


def independent_std(data: UncertainData, name: str) -> Array | None:
    """The stated deviations, for the law `name` that cannot have correlations."""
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
    """Single-precision draws from [0, 1)."""
    return rng.random(shape, dtype=np.float32)
