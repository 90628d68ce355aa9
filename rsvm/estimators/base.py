"""What classification and regression share: both are rows for a formulation to fit."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import CollapseWarning, UncertifiedError
from rsvm.estimators.fitted import Classes, Constraints, Fitted, linearised, sides
from rsvm.estimators.inputs import all_or_nothing, checked_data, checked_targets, checked_weights
from rsvm.estimators.landmarks import feature_map
from rsvm.estimators.training import Training, gather
from rsvm.formulations import Formulation, Rows, resolve
from rsvm.formulations.base import Linear
from rsvm.kernels.features import LAWS as KERNEL_LAWS
from rsvm.knobs import COST, Knobs, checked
from rsvm.sets import Point
from rsvm.solvers import Problem, solve

Model = TypeVar("Model", bound=BaseEstimator)


class Machine(NamedTuple):
    """One hyperplane's rows, each with the training point behind it."""

    points: Array
    sign: Array
    offset: Array
    cost: Array


def fit_quietly(model: Model, X: Any, y: Any) -> Model:
    """Fit without a `CollapseWarning`, for a caller that looks for a collapse itself."""
    return model._fit(X, y, None, warn=False) if isinstance(model, RobustSVM) else model.fit(X, y)


def _view(read: Callable[[Any], Any], doc: str, state: str = "fitted_") -> Any:
    """A read-only attribute, which exists whenever that part of the fitted state does."""
    return property(lambda self: read(getattr(self, state)), doc=doc)


def _squeezed(values: Array) -> Array:
    return values[0] if len(values) == 1 else values


class RobustSVM(BaseEstimator, ABC):
    """The base of `RobustSVC` and `RobustSVR`. After a fit, only `fitted_` decides an answer."""

    formulation: str | Formulation
    C: float
    kernel: str
    gamma: float | str
    degree: int
    coef0: float
    n_landmarks: int | None
    noise: str | None
    solver: str
    tol: float
    fitted_: Fitted
    training_: Training

    coef_ = _view(lambda fitted: fitted.coef, "Each machine's w.")
    intercept_ = _view(lambda fitted: fitted.intercept, "Each machine's b.")
    features_ = _view(lambda fitted: fitted.features, "The kernel's feature map, or None.")
    formulation_ = _view(lambda fitted: fitted.formulation.name, "The formulation's name.")
    bound_ = _view(lambda fitted: fitted.bound, "The claimed chance of a violation, at most.")
    collapsed_ = _view(
        lambda fitted: bool(fitted.collapsed.any()), "Whether any machine has w = 0."
    )
    slack_ = _view(lambda t: _squeezed(t.constraints.slack.T), "Each point's xi.", "training_")
    alpha_ = _view(
        lambda t: _squeezed(gather(t.solutions, t.held, "alpha")), "The multipliers.", "training_"
    )
    worst_points_ = _view(
        lambda t: _squeezed(gather(t.solutions, t.held, "worst_points", np.nan)),
        "Where the points lie in the dual solution.",
        "training_",
    )

    @abstractmethod
    def _targets(self, y: Array, weights: Array) -> tuple[Classes | None, float, Array]:
        """The classes or the tube, and the rows' weights."""

    @abstractmethod
    def _remedy(self, machine: Machine) -> str:
        """What to try where even the plain SVM collapses."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the model. If that fails, an earlier fit stays as it was.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            The training points.
        y : array-like of shape (m,)
            Their labels, or their targets in regression.
        sample_weight : array-like of shape (m,), optional
            Scales C for each point.

        Returns
        -------
        self

        Warns
        -----
        CollapseWarning
            If w = 0 is optimal. It names what would help.
        """
        return self._fit(X, y, sample_weight, warn=True)

    def _fit(self, X: Any, y: Any, sample_weight: Any, warn: bool) -> Self:
        with all_or_nothing(self):
            data = checked_data(self, X, reset=True)
            y, weights = checked_targets(y, len(data)), checked_weights(sample_weight, len(data))
            classes, tube, scaled = self._targets(y, weights)
            formulation, knobs = self._settings(data, 0.5 if classes is None else 1)
            data, sign, offset = sides(classes, tube, data, y, ignored=weights == 0)
            held, cost = (sign != 0) & (weights > 0)[:, None], float(self.C) * scaled
            parts: list[Any] = [np.nonzero(held.T)[::-1]]  # a tube's two sides are one machine's
            if classes is not None:
                parts = [(np.flatnonzero(column), k) for k, column in enumerate(held.T)]
            machines = [Machine(i, sign[i, k], offset[i, k], cost[i]) for i, k in parts]
            features = None
            if self.kernel != "linear":
                features = feature_map(self, data, weights, machines, formulation)
            linear = linearised(formulation, features, data, knobs)
            solutions = tuple(
                linear.formulation.fit(rows, linear.knobs, self.solver, float(self.tol))
                for rows in (_rows(linear.data, machine) for machine in machines)
            )
            W, b = (np.array([getattr(each, k, np.nan) for each in solutions], float) for k in "wb")
            if W.shape[1:] != linear.data.shape[1:] or not np.isfinite(W.sum() + b.sum()):
                raise ValueError(f"{formulation.name} must give a Solution with a finite w and b")
            self.fitted_ = fitted = Fitted(formulation, knobs, features, W, b, classes, tube)
            known = np.array_equal(held, sign != 0) and solutions[0].protection is not None
            protection = gather(solutions, held, "protection").T if known else None
            constraints = fitted.measure(linear, sign, offset, protection)
            self.training_ = Training(data.X.copy(), constraints, held, solutions)
            self._summarise(machines)
        if warn and fitted.collapsed.any():
            warnings.warn(self._collapse_message(linear, machines), CollapseWarning, stacklevel=3)
        return self

    def _settings(self, data: UncertainData, risk_share: float) -> tuple[Formulation, Knobs]:
        """Check the parameters, and copy those that the fitted state keeps."""
        COST.check("C", self.C)
        checked("tol", self.tol, lambda x: 0 < x < 1, "in (0, 1)")
        if not isinstance(self.solver, str):
            raise ValueError(f"solver must be a name, such as 'auto'; got {self.solver!r}")
        if self.noise not in (None, *KERNEL_LAWS):
            raise ValueError(f"noise must be one of {', '.join(KERNEL_LAWS)}; got {self.noise!r}")
        knobs = Knobs.of(self)
        knobs = replace(knobs, epsilon=knobs.epsilon * risk_share)
        formulation = copy.copy(resolve(self.formulation, data))
        formulation.knob_values(knobs)
        return formulation, knobs

    def _summarise(self, machines: list[Machine]) -> None:
        solutions = self.training_.solutions
        self.n_iter_ = np.array([solution.n_iter for solution in solutions])
        self.objective_ = sum(solution.objective for solution in solutions)
        self.gap_ = max(solution.gap for solution in solutions)
        self.solver_ = "+".join(sorted({solution.solver for solution in solutions}))
        supports = [
            machine.points if solution.support is None else machine.points[solution.support]
            for machine, solution in zip(machines, solutions, strict=True)
        ]
        self.support_ = np.flatnonzero(np.bincount(np.concatenate(supports))).astype(np.int32)

    def _collapse_message(self, linear: Linear, machines: list[Machine]) -> str:
        fitted = self.fitted_
        formulation, flat = fitted.formulation, fitted.collapsed
        machine = machines[flat.argmax()]
        advice = [
            f"{k.remedy} {name}" for name, k in formulation.declared_knobs().items() if k.safer
        ]
        advice += ["raise C"] * (formulation.regulariser(fitted.knobs).q is not None)
        advice += ["narrow the bounds on the means"] * (linear.data.mean_lower is not None)
        if not advice or _collapses_without_noise(_rows(linear.data, machine)):
            advice = [self._remedy(machine)]
        effect = "the model ignores its input"
        if fitted.classes is not None and not flat.all():
            effect = f"the input plays no part in {fitted.classes.contests(flat)}"
        return f"{formulation.name} collapsed: w = 0 is optimal, so {effect}; {' or '.join(advice)}"

    def _data(self, X: Any) -> UncertainData:
        check_is_fitted(self, "fitted_")
        return checked_data(self, X, reset=False)

    def _constraints(self, X: Any, y: Any) -> Constraints:
        data = self._data(X)
        return self.fitted_.constraints(data, checked_targets(y, len(data)))

    def constraints(self, X: Any, y: Any) -> Constraints:
        """The constraints to which the rates hold these points.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Training points keep the constraints of the fit, whatever uncertainty `X` now states.
        y : array-like of shape (m,)
            The labels or targets.

        Returns
        -------
        Constraints
            `margin`, `slack` and `clearance`, with a column for each constraint of a point.
        """
        if not hasattr(self, "training_"):
            return self._constraints(X, y)
        data = self._data(X)
        return self.training_.recall(self.fitted_, data, checked_targets(y, len(data)))


def _rows(data: UncertainData, machine: Machine) -> Rows:
    whole = np.array_equal(machine.points, np.arange(len(data)))
    return Rows(data if whole else data[machine.points], *machine[1:])


def _collapses_without_noise(rows: Rows) -> bool:
    """Whether the plain SVM collapses too, so that no smaller set can help."""
    X, sign = rows.data.X, rows.sign
    plain = Problem(X, sign, np.nan_to_num(rows.cost, posinf=1), rows.offset, Point(X.shape[1]))
    # Any step that gains on w = 0 says no, and one along the means' difference usually does.
    up, down = (plain.cost * (sign == side) for side in (1, -1))
    w = (up / up.sum() - down / down.sum()) @ X
    scores = (X - plain.centre) @ w
    w, scores = (1e-9 * each / (np.abs(scores).max() or 1) for each in (w, scores))
    shifts = np.quantile(scores, np.linspace(0, 1, 9))
    if any(plain.gain(w, -sign * (scores - shift)) > 0 for shift in shifts):
        return False
    with suppress(UncertifiedError):
        return solve(plain, "native", 1e-6).collapsed
    return False
