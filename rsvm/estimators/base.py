"""What classification and regression share: both are rows of the one problem."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.constraints import Constraints, Training
from rsvm.estimators.inputs import checked_data, checked_targets
from rsvm.formulations import Formulation, Knobs, resolve
from rsvm.formulations.base import Linear, checked
from rsvm.kernels import KERNELS, FeatureMap
from rsvm.kernels.features import LAWS as KERNEL_LAWS
from rsvm.sets import Point
from rsvm.solvers import Problem, Solution

Model = TypeVar("Model", bound=BaseEstimator)


class CollapseWarning(UserWarning):
    """w = 0 is optimal, so the model ignores its input."""


def fit_quietly(model: Model, X: Any, y: Any) -> Model:
    """Fit without that warning, for a caller that reads `collapsed_` itself."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CollapseWarning)
        return model.fit(X, y)


class Machine(NamedTuple):
    """One solved problem, and the training point behind each of its rows."""

    points: Array
    solution: Solution


class RobustSVM(BaseEstimator, ABC):
    formulation: str | Formulation
    C: float
    eta: float
    epsilon: float
    p: float
    kernel: str
    gamma: float | str
    degree: int
    coef0: float
    n_landmarks: int | None
    noise: str | None
    solver: str
    tol: float
    _training: Training | None = None  # a model file does not keep it
    _fitted_knobs: Knobs | None = None
    _risk_share = 1.0

    @abstractmethod
    def _sides(self, y: Array) -> tuple[Array, Array]:
        """The `sign` and `offset` of each point's constraints."""

    @property
    def knobs(self) -> Knobs:
        """The knobs of one constraint. After a fit they are the fit's, whatever is set since."""
        return self._fitted_knobs or self._given_knobs()

    def _given_knobs(self) -> Knobs:
        given = Knobs(self.eta, self.epsilon, self.p)
        return Knobs(given.eta, given.epsilon * self._risk_share, given.p)

    def _prepare(self, data: UncertainData, weights: Array) -> Linear:
        """Check the settings, and reduce the model to a linear one."""
        checked("C", self.C, lambda x: x > 0, "positive, or inf for a hard margin")
        checked("tol", self.tol, lambda x: 0 < x < 1, "in (0, 1)")
        if not isinstance(self.solver, str):
            raise ValueError(f"solver must be a name, such as 'auto'; got {self.solver!r}")
        if self.noise not in (None, *KERNEL_LAWS):
            raise ValueError(f"noise must be one of {', '.join(KERNEL_LAWS)}; got {self.noise!r}")
        self._fitted_knobs = self._given_knobs()
        self._formulation = resolve(self.formulation, data)
        self.formulation_ = self._formulation.name
        self.features_ = None if self.kernel == "linear" else self._feature_map(data.X, weights)
        return self._linear(data)

    def _feature_map(self, X: Array, weights: Array) -> FeatureMap:
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel must be linear, {' or '.join(KERNELS)}; got {self.kernel!r}")
        n = X.shape[1]
        mean = np.average(X.mean(axis=1), weights=weights)
        variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
        gamma = {"scale": 1 / (n * variance or 1), "auto": 1 / n}.get(str(self.gamma), self.gamma)
        whole = "a whole number, at least 1"
        kernel = KERNELS[self.kernel](
            checked("gamma", gamma, lambda x: 0 < x < np.inf, "positive, 'scale' or 'auto'"),
            int(checked("degree", self.degree, lambda x: x >= 1 and x % 1 == 0, whole)),
            checked("coef0", self.coef0, lambda x: 0 <= x < np.inf, "finite and at least 0"),
        )
        count = self.n_landmarks
        if count is not None:
            count = int(checked("n_landmarks", count, lambda x: x >= 1 and x % 1 == 0, whole))
        return FeatureMap.fit(kernel, X[weights > 0], count, self.noise)

    def _linear(self, data: UncertainData) -> Linear:
        if self.features_ is None:
            return Linear(self._formulation, data, self.knobs)
        return self._formulation.through(self.features_, data, self.knobs)

    def _solve(
        self, linear: Linear, points: Array, sign: Array, offset: Array, weights: Array
    ) -> Machine:
        formulation, data, knobs = linear
        if not np.array_equal(points, np.arange(len(data))):
            data = data[points]
        uncertainty = formulation.uncertainty_set(data, knobs)
        problem = Problem(
            data.X,
            sign,
            float(self.C) * weights,
            offset,
            uncertainty,
            formulation.regulariser(knobs),
            # A plain SVM is compared with others to many digits, and gets them in one more step.
            polish=1e-3 if isinstance(uncertainty, Point) else 1.0,
        )
        return Machine(points, formulation.solve(problem, self.solver, float(self.tol)))

    def _publish(self, machines: list[Machine]) -> None:
        solutions = [machine.solution for machine in machines]
        self.machines_ = machines
        self.coef_ = np.array([solution.w for solution in solutions])
        self.intercept_ = np.array([solution.b for solution in solutions])
        self.n_iter_ = np.array([solution.n_iter for solution in solutions])
        self.objective_ = sum(solution.objective for solution in solutions)
        self.gap_ = max(solution.gap for solution in solutions)
        self.solver_ = "+".join(sorted({solution.solver for solution in solutions}))
        self.collapsed_ = any(solution.collapsed for solution in solutions)
        supports = [points[solution.support] for points, solution in machines]
        self.support_ = np.flatnonzero(np.bincount(np.concatenate(supports))).astype(np.int32)
        if self.collapsed_:
            remedies = {"eta": "lower eta", "epsilon": "raise epsilon"}
            advice = [remedies[knob] for knob in self._formulation.knobs if knob in remedies]
            if self._formulation.regulariser(self.knobs).q is not None:
                advice.append("raise C")
            warnings.warn(
                f"{self.formulation_} collapsed: w = 0 is optimal, so the model ignores its input; "
                + (" or ".join(advice) or "try other features, a kernel or class_weight"),
                CollapseWarning,
                stacklevel=3,
            )

    def _data(self, X: Any) -> UncertainData:
        check_is_fitted(self, "coef_")
        return checked_data(self, X, reset=False)

    def scores(self, X: Array) -> Array:
        """Each machine's w.phi(x) + b, (m, machines), for an array that is already checked."""
        if self.features_ is None:
            return X @ self.coef_.T + self.intercept_
        return self.features_.scores(X, self.coef_) + self.intercept_

    def constraints(self, X: Any, y: Any) -> Constraints:
        """The constraints on these points.

        Training points, in any order, keep those that they were trained with, whatever uncertainty
        X now states, so that a model can be held to its promise under another law than it assumed.
        """
        data = self._data(X)
        sign, offset = self._sides(checked_targets(y, len(data)))
        if self._training is None:
            return self._recompute(self._linear(data), sign, offset)
        i = self._training.positions(data.X, sign, offset)
        found = Constraints(*(values[i] for values in self._training.constraints))
        if (new := i < 0).any():
            fresh = self._recompute(self._linear(data[new]), sign[new], offset[new])
            for values, theirs in zip(found, fresh, strict=True):
                values[new] = theirs
        return found

    def _recompute(self, linear: Linear, sign: Array, offset: Array) -> Constraints:
        formulation, data, knobs = linear
        uncertainty = formulation.uncertainty_set(data, knobs)
        W = np.broadcast_to(self.coef_, (sign.shape[1], self.coef_.shape[1]))
        demand = [
            uncertainty.support(np.outer(-side, w)) for side, w in zip(sign.T, W, strict=True)
        ]
        margin = sign * (data.X @ W.T + self.intercept_)
        return Constraints.of(sign, offset, margin, np.transpose(demand))

    def _remember(self, X: Array, linear: Linear, sign: Array, offset: Array, rows: Array) -> None:
        """Keep the training points' constraints. `rows` marks those that the machines held."""
        self._rows = rows
        if np.array_equal(rows, sign != 0):
            margin, demand = self._gather("margin").T, self._gather("demand").T
            constraints = Constraints.of(sign, offset, margin, demand)
        else:
            constraints = self._recompute(linear, sign, offset)
        self._training = Training(X.copy(), constraints)

    def _gather(self, name: str, fill: float = 0.0) -> Array:
        """A field of the solutions, by constraint and training point."""
        values = [getattr(machine.solution, name) for machine in self.machines_]
        joined = values[0] if len(values) == 1 else np.concatenate(values)
        shape = (*self._rows.T.shape, *joined.shape[1:])
        if self._rows.all():
            return np.reshape(joined, shape)
        out = np.full(shape, fill)
        out[self._rows.T] = joined
        return out

    @property
    def slack_(self) -> Array:
        if self._training is None:
            raise AttributeError("only a model that was fitted here has slack_")
        return _squeezed(self._training.constraints.slack.T)

    @property
    def alpha_(self) -> Array:
        return _squeezed(self._gather("alpha"))

    @property
    def worst_points_(self) -> Array:
        return _squeezed(self._gather("worst_points", fill=np.nan))

    def _worst_margins(self, X: Any, y: Any) -> Constraints:
        data = self._data(X)
        sign, offset = self._sides(checked_targets(y, len(data)))
        return self._recompute(self._linear(data), sign, offset)


def _squeezed(values: Array) -> Array:
    return values[0] if len(values) == 1 else values
