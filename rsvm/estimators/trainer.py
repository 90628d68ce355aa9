"""Fitting estimators to one training set, so that each shares all it can with the one before."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.fitted import Fitted, linearised
from rsvm.estimators.inputs import all_or_nothing
from rsvm.estimators.landmarks import Landmarks
from rsvm.estimators.plain_functions import Choice
from rsvm.estimators.task import Task
from rsvm.estimators.training import Training, gather
from rsvm.formulations import Formulation, Solution
from rsvm.formulations.base import Linear
from rsvm.kernels import FeatureMap
from rsvm.knobs import Knobs
from rsvm.solvers import Certified, Problem, solve

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM

T = TypeVar("T")
NAMES = ("n_features_in_", "feature_names_in_")
TASK = ("multi_class", "class_weight", "tube")
KERNEL = ("kernel", "gamma", "degree", "coef0", "n_landmarks", "noise")
PATH = ("eta", "epsilon", "p", "solver", "tol")
BY_VALUE = (float, str, int, type(None))
MAX_KEPT_MACHINES = 50  # each keeps its rows and sets, for the next C


class Trainer:
    """It fits each model in place, without a `CollapseWarning`.

    The task is shared by all, a kernel's features by those with its parameters, and the sets by
    those that differ only in C.
    """

    def __init__(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        self.inputs = X, y, sample_weight
        self._stages: dict[str, tuple[Any, Any, Any]] = {}

    def fit(self, model: RobustSVM) -> Path:
        """Train the model, or leave it as it was and raise."""
        with all_or_nothing(model):
            key: Any = type(model), _key(model, TASK)
            task, names = self._stage("task", key, model, lambda: self._task(model))
            model.__dict__.pop(NAMES[1], None)
            model.__dict__.update(names)
            C, features = model._cost(), None
            key = key, _key(model, KERNEL), _formulation_key(model.formulation)
            if model.kernel != "linear":
                features = self._stage("kernel", key, model, lambda: _Images(model, task)).at(C)
            key = key, _key(model, PATH), id(features)
            path = self._stage("path", key, model, lambda: self._path(model, task, features))
            model.fitted_, model.training_ = path.fit(C, model.solver, float(model.tol))
        return path

    def fit_each(self, models: Sequence[RobustSVM]) -> Iterator[tuple[int, Exception | None]]:
        """Train all, in the order that shares the most. Give each one's position, and its error."""
        groups: dict[Any, list[int]] = {}
        for i, model in enumerate(models):
            # A kernel's features may depend on C, and cost more than any set.
            inner = PATH if model.kernel == "linear" else ("C",)
            key = _key(model, (*TASK, *KERNEL, *inner)), _formulation_key(model.formulation)
            groups.setdefault(key, []).append(i)
        for i in (i for group in groups.values() for i in group):
            try:
                self.fit(models[i])
            except (ValueError, RuntimeError) as error:
                yield i, error
            else:
                yield i, None

    def _stage(self, name: str, key: Any, model: RobustSVM, make: Callable[[], T]) -> T:
        """The last one of that name, if its key is the same. The parameters keep its ids alive."""
        if name not in self._stages or self._stages[name][0] != key:
            self._stages.pop(name, None)
            self._stages[name] = key, dict(vars(model)), make()
        return self._stages[name][2]

    def _path(self, model: RobustSVM, task: Task, image: _Image | None) -> Path:
        formulation, knobs = model._settings(task)
        linear = linearised(formulation, image, task.data, knobs)
        key = id(task), id(linear.data)  # the stage holds both, so no other object gets their ids
        alike: dict[int, Problem] = self._stage("rows", key, model, lambda: ({}, task, linear))[0]
        return Path(task, formulation, knobs, image.choice if image else None, linear, alike)

    def _task(self, model: RobustSVM) -> tuple[Task, dict[str, Any]]:
        task = Task.of(model, *self.inputs)
        return task, {name: vars(model)[name] for name in NAMES if name in vars(model)}


def _key(owner: Any, names: Any) -> tuple[Any, ...]:
    """Numbers and text by their values, and anything else by its identity."""
    values = map(vars(owner).get, names)
    return tuple([x if isinstance(x, BY_VALUE) else (id(x),) for x in values])


def _formulation_key(formulation: Any) -> Any:
    if not isinstance(formulation, Formulation):
        return repr(formulation)
    return type(formulation), *vars(formulation), _key(formulation, vars(formulation))


@dataclass
class Path:
    """A formulation at its knobs, to be solved at one C after another."""

    task: Task
    formulation: Formulation
    knobs: Knobs
    kernel: Choice | None
    linear: Linear
    alike: dict[int, Problem]  # by machine: one with the same rows, from any path
    solved: dict[int, tuple[Problem, Certified]] = field(default_factory=dict)

    def fit(self, C: float, solver: str, tol: float) -> tuple[Fitted, Training]:
        """The fitted state at this C."""
        task, linear = self.task, self.linear
        solutions = tuple([self._solve(k, C, solver, tol) for k in range(len(task.machines))])
        W = np.array([getattr(each, "w", np.nan) for each in solutions], float)
        b = np.array([getattr(each, "b", np.nan) for each in solutions], float)
        if W.shape[1:] != linear.data.shape[1:] or not abs(np.vdot(W, W) + b.dot(b)) < np.inf:
            raise ValueError(f"{self.formulation.name} must give a Solution with a finite w and b")
        features = self.kernel.features if self.kernel else None
        fitted = Fitted(self.formulation, self.knobs, features, W, b, task.classes, task.tube)
        known = solutions[0].protection is not None and task.weights.all()
        protection = gather(solutions, task.held, "protection").T if known else None
        constraints = fitted.measure(linear, task.sign, task.offset, protection)
        return fitted, Training(task.data.X, constraints, task.held, solutions)

    def _solve(self, k: int, C: float, solver: str, tol: float) -> Solution:
        (formulation, data, knobs), machine = self.linear, self.task.machines[k]
        if type(formulation).fit is not Formulation.fit:
            return formulation.fit(machine.rows(data, C), knobs, solver, tol)
        if k in self.solved:
            problem, earlier = self.solved[k]
            problem = problem.at_cost(C * machine.weight)
        else:
            problem, earlier = formulation._problem(machine.rows(data, C), knobs), None
            if self.kernel and self.kernel.guesses:
                problem = replace(problem, guess=self.kernel.guesses[k])
            problem = problem.like(self.alike[k]) if k in self.alike else problem
        solution = solve(problem, solver, tol, earlier)
        if len(self.task.machines) <= MAX_KEPT_MACHINES and not problem.is_hard:
            self.solved[k], self.alike[k] = (problem, solution), problem
        return solution


class _Image(FeatureMap):
    """A map that works out the training points' features or moments once, for all the knobs."""

    def __init__(self, choice: Choice, data: UncertainData) -> None:
        super().__init__(**vars(choice.features))
        self.choice, self.data = choice, data

    @cached_property
    def _moments(self) -> UncertainData:
        return super().moment_image(self.data)

    def transform(self, X: Array) -> Array:
        known = self.choice.image if X is self.data.X else None
        return super().transform(X) if known is None else known

    def moment_image(self, data: UncertainData) -> UncertainData:
        return self._moments if data is self.data else super().moment_image(data)


class _Images:
    """The last of those maps, which is kept for as long as C leaves it the same."""

    def __init__(self, model: RobustSVM, task: Task) -> None:
        self.landmarks = Landmarks(model, task, model._settings(task)[0])
        self.last: tuple[float, _Image] | None = None

    def at(self, C: float) -> _Image:
        if self.last is None or (self.landmarks.depends_on_cost and self.last[0] != C):
            self.last = C, _Image(self.landmarks.choice(C), self.landmarks.task.data)
        return self.last[1]
