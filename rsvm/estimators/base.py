"""What classification and regression share: both are rows for a formulation to fit."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import CollapseWarning, UncertifiedError
from rsvm.estimators.fitted import Classes, Constraints, Fitted
from rsvm.estimators.inputs import checked_data, checked_targets
from rsvm.estimators.task import Machine, Task
from rsvm.estimators.trainer import Path, Trainer
from rsvm.estimators.training import Training, gather
from rsvm.formulations import Formulation, Rows, resolve
from rsvm.kernels.features import LAWS as KERNEL_LAWS
from rsvm.knobs import COST, Knobs, checked
from rsvm.sets import Point
from rsvm.solvers import Problem, solve

Model = TypeVar("Model", bound=BaseEstimator)


def fit_quietly(model: Model, X: Any, y: Any) -> Model:
    """Fit without a `CollapseWarning`, for a caller that looks for a collapse itself."""
    if not isinstance(model, RobustSVM):
        return model.fit(X, y)
    Trainer(X, y).fit(model)
    return model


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
    collapsed_ = _view(lambda fitted: bool(fitted.collapsed.any()), "Whether a machine has w = 0.")
    slack_ = _view(lambda t: _squeezed(t.constraints.slack.T), "Each point's xi.", "training_")
    alpha_ = _view(
        lambda t: _squeezed(gather(t.solutions, t.held, "alpha")), "The multipliers.", "training_"
    )
    worst_points_ = _view(
        lambda t: t.worst_points, "Where the points lie in the dual solution.", "training_"
    )
    support_ = _view(lambda t: t.support, "The support vectors' rows.", "training_")
    n_iter_ = _view(lambda t: np.array(t.each("n_iter")), "Each machine's steps.", "training_")
    objective_ = _view(lambda t: sum(t.each("objective")), "The machines' sum.", "training_")
    gap_ = _view(lambda t: max(t.each("gap")), "The largest relative duality gap.", "training_")
    solver_ = _view(lambda t: "+".join(sorted({*t.each("solver")})), "What was used.", "training_")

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
        path = Trainer(X, y, sample_weight).fit(self)
        if self.collapsed_:
            warnings.warn(self._collapse_message(path), CollapseWarning, stacklevel=2)
        return self

    def _cost(self) -> float:
        """C, checked."""
        return float(COST.check("C", self.C))

    def _settings(self, task: Task) -> tuple[Formulation, Knobs]:
        """Check the other parameters, and copy those that the fitted state keeps."""
        checked("tol", self.tol, lambda x: 0 < x < 1, "in (0, 1)")
        if not isinstance(self.solver, str):
            raise ValueError(f"solver must be a name, such as 'auto'; got {self.solver!r}")
        if self.noise not in (None, *KERNEL_LAWS):
            raise ValueError(f"noise must be one of {', '.join(KERNEL_LAWS)}; got {self.noise!r}")
        knobs = Knobs.of(self)
        if task.classes is None:  # each side of the tube has half of the risk
            knobs = replace(knobs, epsilon=knobs.epsilon / 2)
        formulation = copy.copy(resolve(self.formulation, task.data))
        formulation.knob_values(knobs)
        return formulation, knobs

    def _collapse_message(self, path: Path) -> str:
        fitted, linear = self.fitted_, path.linear
        formulation, flat = fitted.formulation, fitted.collapsed
        machine = path.task.machines[flat.argmax()]
        advice = [
            f"{k.remedy} {name}" for name, k in formulation.declared_knobs().items() if k.safer
        ]
        advice += ["raise C"] * (formulation.regulariser(fitted.knobs).q is not None)
        advice += ["narrow the bounds on the means"] * (linear.data.mean_lower is not None)
        if not advice or _collapses_without_noise(machine.rows(linear.data, self._cost())):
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
