"""What a formulation is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.formulations.tails import assumption_free_tail
from rsvm.kernels import FeatureMap
from rsvm.noise import NoiseLaw
from rsvm.sets import UncertaintySet
from rsvm.solvers import Problem, Regulariser, Solution, solve


def checked(name: str, value: Any, valid: Callable[[float], bool], wanted: str) -> float:
    try:
        if valid(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be {wanted}; got {value!r}")


@dataclass
class Knobs:
    """The estimator's settings that shape a set."""

    eta: float = 1.0
    epsilon: float = 0.1
    p: float = 2.0

    def __post_init__(self) -> None:
        self.eta = checked("eta", self.eta, lambda x: 0 <= x < np.inf, "finite and at least 0")
        self.epsilon = checked("epsilon", self.epsilon, lambda x: 0 < x <= 1, "in (0, 1]")
        self.p = checked("p", self.p, lambda x: x >= 1, "in [1, inf]")


class Linear(NamedTuple):
    """A linear model's ingredients: in input space, or in a kernel's feature space."""

    formulation: Formulation
    data: UncertainData
    knobs: Knobs


@dataclass
class Formulation(ABC):
    """Subclass `WorstCase` or `ChanceConstrained`. Dataclass fields are a subclass's own knobs."""

    name: ClassVar[str]
    knobs: ClassVar[tuple[str, ...]] = ()  # which of eta, epsilon and p it reads
    max_epsilon: ClassVar[float] = 1.0
    promise: ClassVar[str] = "nothing: it does not guard against the uncertainty"

    @abstractmethod
    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        """The perturbations that each point must withstand."""

    def accepts(self, knobs: Knobs) -> bool:
        """Whether these knobs are in its range. The study leaves out those that are not."""
        return knobs.epsilon <= self.max_epsilon

    def regulariser(self, knobs: Knobs) -> Regulariser:
        return Regulariser()

    def solve(self, problem: Problem, solver: str, tol: float) -> Solution:
        return solve(problem, solver, tol)

    def bound(self, knobs: Knobs) -> float:
        """The probability of a violation that the model claims for each point."""
        return 0.0

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        """Whether that claim follows, under `law` with the parameters in `data`."""
        return False

    def tail(self, data: UncertainData, knobs: Knobs, G: Array, clearance: Array) -> Array:
        """A bound on P(G_i.d > clearance_i) under this formulation's assumptions."""
        return assumption_free_tail(data, knobs.p, G, clearance)

    def through(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        """A linear model on the features that keeps this formulation's guarantee."""
        raise ValueError(
            f"{self.name} has no valid form with a kernel, which does not preserve its set; "
            "use ball or interval with the rbf kernel, or chebyshev"
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{self.name} has no knob {min(unknown)!r}")
        vars(self).update(params)
        return self


class WorstCase(Formulation):
    """Promises no violation at all, provided that its set contains the noise's support."""

    knobs: ClassVar[tuple[str, ...]] = ("eta",)
    promise = "always, if its true value lies within {eta:g} times its stated bounds"

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        support = law.support(data)
        return support is not None and self.uncertainty_set(data, knobs).contains(
            support, data.shape
        )


class ChanceConstrained(Formulation):
    """Promises a violation probability of at most epsilon, for laws with its `assumptions`."""

    knobs: ClassVar[tuple[str, ...]] = ("epsilon",)
    assumptions: ClassVar[frozenset[str]]  # among the `properties` of a noise law
    promise = "with probability at least 1 - {epsilon:g}, under the formulation's assumptions"

    def bound(self, knobs: Knobs) -> float:
        return knobs.epsilon

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        return self.assumptions <= law.properties(data)
