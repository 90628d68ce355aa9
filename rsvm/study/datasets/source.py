"""What a source of points is."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData

PARTS = ("train", "validation", "test")
Counts = tuple[int, int, int]  # of the points in each part


class Sample(NamedTuple):
    """One part of a dataset. Two classes have the labels +1 and -1."""

    data: UncertainData
    y: Array


class Facts(NamedTuple):
    """What the report says of a source. A synthetic one has no count of `rows`."""

    about: str
    features: int
    classes: str
    rows: float = np.nan


class Source(ABC):
    """Where a dataset's points come from."""

    @property
    def states_uncertainty(self) -> bool:
        """If not, the study adds noise, and the `std` of a sample is that noise at level 1."""
        return False

    @abstractmethod
    def draw(self, name: str, seed: int, counts: Counts) -> list[Sample]:
        """The three parts, with at most so many points. Each feature's deviation is about 1."""

    @abstractmethod
    def facts(self) -> Facts:
        """Its description."""

    def with_two_classes(self) -> "Source":
        """The same points as the sweep needs them."""
        return self

    def bayes_error(self, observed: UncertainData) -> float:
        """The least error of any rule on observations with these error bars, if that is known."""
        return np.nan
