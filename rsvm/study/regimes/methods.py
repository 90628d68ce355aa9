"""What competes: formulations on stated or deconvolved values, and scikit-learn classifiers."""

import copy
import inspect
import os
import pkgutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.formulations import FORMULATIONS, Formulation
from rsvm.formulations.plugins import registries
from rsvm.knobs import COST
from rsvm.phrases import listed
from rsvm.selection.grids import grid, ladders
from rsvm.study.config import Baseline, RegimeStudy
from rsvm.study.datasets.source import Sample
from rsvm.study.train import Teller

DECONVOLVED = "deconvolved "
USUAL = (
    "nominal", "chebyshev", "bernstein", "interval", "expected_hinge",
    "deconvolved nominal", "deconvolved chebyshev",
)  # fmt: skip


@dataclass
class Method(ABC):
    """A `name`, and the `grid` over which it is tuned."""

    name: str
    grid: Mapping[str, Sequence[Any]]

    @property
    @abstractmethod
    def is_blind(self) -> bool:
        """Whether its fit surely ignores error bars, so that regimes can share it."""

    @abstractmethod
    def fitter(self, train: Sample, seed: int) -> Callable[[dict[str, Any]], Any]:
        """A function from values of the grid to a fitted model."""

    def predict(self, model: Any, data: UncertainData) -> Array:
        """That model's classes."""
        return model.predict(data)

    def goes_beyond(self, name: str, value: Any) -> bool:
        """Whether a grid could have that parameter on both sides of this value."""
        return True


@dataclass
class Machine(Method):
    """A support vector machine."""

    formulation: Formulation
    solver: str

    @property
    def is_blind(self) -> bool:
        return self.formulation.name == "nominal"

    def goes_beyond(self, name: str, value: Any) -> bool:
        return value not in self.formulation.declared_knobs().get(name, COST).limits

    def fitter(self, train: Sample, seed: int) -> Callable[[dict[str, Any]], Any]:
        """Without stated bounds, a model that needs some gets three deviations."""
        data = train.data if train.data.lower is not None else train.data.with_bounds(sigmas=3)
        teller = Teller(Sample(data, train.y))

        def fit(values: dict[str, Any]) -> Any:
            (model,) = grid(
                self.formulation, {k: [v] for k, v in values.items()}, solver=self.solver
            )
            teller.fit(model)
            return model

        return fit


@dataclass
class Classifier(Method):
    """A baseline. It gets `UncertainData` if it accepts that, and otherwise the values."""

    estimator: Any
    takes_errors: bool | None = None  # found out by its first fit
    reads_only_std: bool = False  # then it gets the marginals of a covariance

    @property
    def is_blind(self) -> bool:
        return self.takes_errors is False

    def fitter(self, train: Sample, seed: int) -> Callable[[dict[str, Any]], Any]:
        return partial(self._fit, train, seed)

    def _fit(self, train: Sample, seed: int, values: dict[str, Any]) -> Any:
        model = clone(self.estimator).set_params(**values)
        if model.get_params().get("random_state", 0) is None:
            model.set_params(random_state=seed)
        if self.takes_errors is None:
            self._probe(model, train)
        return model.fit(self._input(train.data), train.y)

    def _probe(self, model: Any, train: Sample) -> None:
        """Find the most that it accepts. `UncertainData` is no array, and refuses to become one."""
        X, std = train.data.X, np.asarray(train.data.marginal_std)
        if not type(model).__module__.startswith("sklearn."):
            if _accepts(model, train.data.replace(std=std, cov=None), train.y):
                whole = train.data.replace(std=None, cov=np.diag(std.mean(axis=0) ** 2))
                self.takes_errors, self.reads_only_std = True, not _accepts(model, whole, train.y)
                return
            clone(model).fit(X.copy(), train.y)  # if this fails too, the next fit asks again
        self.takes_errors = False

    def predict(self, model: Any, data: UncertainData) -> Array:
        return np.ravel(model.predict(self._input(data)))

    def _input(self, data: UncertainData) -> Any:
        if self.reads_only_std:
            data = data.replace(std=data.marginal_std, cov=None)
        return copy.deepcopy(data if self.takes_errors else data.X)  # it may work in place


def _accepts(model: Any, data: UncertainData, y: Array) -> bool:
    try:
        clone(model).fit(copy.deepcopy(data), y).predict(copy.deepcopy(data))
    except Exception:
        return False
    return True


def methods(config: RegimeStudy) -> list[Method]:
    """The plain SVM, which is the yardstick, then the other machines, and then the baselines."""
    known = registries(config.plugins)[0]
    roster = config.formulations or known
    names = config.regimes.methods or [
        *(name for name in USUAL if name.removeprefix(DECONVOLVED) in (*roster, "nominal")),
        *(name for name in roster if name not in FORMULATIONS),
    ]
    found: list[Method] = []
    for name in dict.fromkeys(["nominal", *names]):
        if (formulation := known.get(name.removeprefix(DECONVOLVED))) is not None:
            given = {
                k: v for k, v in config.regimes.grid.items() if k not in formulation.get_params()
            }
            values = ladders(formulation, given | config.knobs.get(formulation.name, {}))
            found.append(Machine(name, values, formulation, config.solver))
    named = config.baselines.keys() & set(names) or config.baselines.keys()
    for name, baseline in config.baselines.items():
        if baseline is not None and name in named:
            found.append(Classifier(name, baseline.grid, estimator_of(baseline)))
    return found


def estimator_of(baseline: Baseline) -> Any:
    """The classifier that it names, or an error. Its module may lie in the current folder."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        kind = pkgutil.resolve_name(baseline.estimator)
    except Exception as error:
        raise ValueError(f"estimator: cannot import {baseline.estimator}: {error}") from None
    if not (
        inspect.isclass(kind) and all(hasattr(kind, k) for k in ("fit", "predict", "get_params"))
    ):
        raise ValueError(f"estimator: {baseline.estimator} is no scikit-learn classifier")
    try:
        estimator: Any = kind(**baseline.params)
    except TypeError as error:
        raise ValueError(f"params: {error}") from None
    if not is_classifier(estimator):
        raise ValueError(f"estimator: {baseline.estimator} is no scikit-learn classifier")
    for key in baseline.grid:
        if key not in (known := estimator.get_params()):
            raise ValueError(f"grid.{key}: unknown key; choose from {listed(known, 30)}")
        if key in baseline.params:
            raise ValueError(f"params.{key} has no effect, as `grid` lists it too")
    for values in [{}, *({key: x} for key, each in baseline.grid.items() for x in each)]:
        try:  # scikit-learn checks the parameters before the data
            clone(estimator).set_params(**values).fit(None, None)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise ValueError(str(error)) from None
    return estimator
