"""The classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from rsvm.arrays import Array
from rsvm.data import MissingFieldError, UncertainData, checks
from rsvm.estimators import multiclass
from rsvm.estimators.base import RobustSVM
from rsvm.estimators.inputs import checked_data, checked_targets, checked_weights
from rsvm.formulations import Formulation, Knobs
from rsvm.formulations.base import Linear
from rsvm.sets.stated import hard_bounds


class RobustSVC(ClassifierMixin, RobustSVM):
    """A support vector classifier whose constraints withstand each point's uncertainty.

    formulation : a name, or a `Formulation` object
        "auto" uses what the data states: moments, else a polytope, a box or a ball.
    C : the cost of slack; inf is a hard margin.
    eta : scales the set of a worst-case model.
    epsilon : each constraint's risk in a chance-constrained model.
    p : the norm of a ball.
    kernel, gamma, degree, coef0 : as in scikit-learn's SVC, for "linear", "rbf" and "poly".
    n_landmarks : bounds a kernel's features; by default 500, or 100 with `noise`.
    noise : "gaussian" or "uniform_box", the law that `chebyshev` assumes with a kernel.
    multi_class : "ovo" (one against one) or "ovr" (one against the rest).
    solver : "auto", "native", or an installed CVXPY solver such as "clarabel".
    tol : the relative gap to which the fit is certified.

    docs/library.md lists the fitted attributes.
    """

    def __init__(
        self,
        formulation: str | Formulation = "auto",
        *,
        C: float = 1.0,
        eta: float = 1.0,
        epsilon: float = 0.1,
        p: float = 2,
        kernel: str = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        n_landmarks: int | None = None,
        noise: str | None = None,
        multi_class: str = "ovo",
        class_weight: dict[Any, float] | str | None = None,
        solver: str = "auto",
        tol: float = 1e-8,
    ) -> None:
        self.formulation, self.C, self.eta, self.epsilon, self.p = formulation, C, eta, epsilon, p
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.n_landmarks, self.noise = n_landmarks, noise
        self.multi_class, self.class_weight = multi_class, class_weight
        self.solver, self.tol = solver, tol

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data = checked_data(self, X, reset=True)
        y, weights = checked_targets(y, len(data)), checked_weights(sample_weight, len(data))
        self._set_classes(y, weights)
        linear = self._prepare(data, weights)
        if self.class_weight is not None:
            used = np.isin(y, self.classes_)
            factor = compute_class_weight(
                self.class_weight, classes=self.classes_, y=y[used], sample_weight=weights[used]
            )
            if not (np.isfinite(factor) & (factor > 0)).all():
                raise ValueError(f"class_weight must be positive; got {self.class_weight!r}")
            weights = weights * factor[self._positions(y)[0]]
        sign, offset = self._sides(y, known=weights == 0)
        rows = (sign != 0) & (weights > 0)[:, None]
        self._publish(
            [
                self._solve(linear, i, sign[i, k], offset[i, k], weights[i])
                for k, i in enumerate(map(np.flatnonzero, rows.T))
            ]
        )
        self._remember(data.X, linear, sign, offset, rows)
        return self

    def _set_classes(self, y: Array, weights: Array) -> None:
        try:
            self.classes_ = np.unique(y[weights > 0])
        except TypeError:
            raise ValueError(
                "y mixes labels of different types, such as text and numbers"
            ) from None
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class only ({self.classes_[0]}); a classifier needs two")
        if len(self.classes_) > 2:
            check_classification_targets(y)

    @property
    def _code(self) -> Array:
        return multiclass.code(self.multi_class, len(self.classes_))

    def _positions(self, y: Array) -> tuple[Array, Array]:
        k = np.minimum(np.searchsorted(self.classes_, y), len(self.classes_) - 1)
        return k, self.classes_[k] == y

    def _sides(self, y: Array, known: Array | bool = False) -> tuple[Array, Array]:
        k, found = self._positions(y)
        checks.refuse(~(found | known), "y has a label that the model does not know")
        sign = self._code[k] * found[:, None]
        return sign, np.abs(sign)

    @property
    def bound_(self) -> float:
        """The claimed chance, at most, that a point violates any of its constraints."""
        return min(1.0, np.count_nonzero(self._code[0]) * self._formulation.bound(self.knobs))

    def decision_function(self, X: Any) -> Array:
        scores = self.scores(self._data(X).X)
        return scores[:, 0] if scores.shape[1] == 1 else multiclass.class_scores(self._code, scores)

    def winners(self, scores: Array) -> Array:
        """The position in `classes_` of the class that the machines' scores choose."""
        if scores.shape[1] == 1:
            return (scores[:, 0] > 0).astype(np.intp)
        return multiclass.class_scores(self._code, scores).argmax(axis=1)

    def predict(self, X: Any) -> Array:
        winners = self.winners(self.scores(self._data(X).X))
        return self.classes_[winners]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        predictions = self.predict(X)
        right = predictions == checked_targets(y, len(predictions))
        return float(np.average(right, weights=sample_weight))

    def worst_case_margin(self, X: Any, y: Any) -> Array:
        """The least y (w.x + b) over each point's set, and over its machines."""
        return self._worst_margins(X, y).worst_margin.min(axis=1)

    def flip_bound(self, X: Any) -> Array:
        """A bound, for each point, on the chance that its noise changes the predicted class.

        It rests on the formulation's assumptions, and says nothing about the class being right.
        """
        data = self._data(X)
        scores, (formulation, image, knobs) = self.scores(data.X), self._image(data)

        def crossing(rows: Array, contrast: Array) -> Array:
            """The chance that this combination of the machines' scores changes its sign."""
            w, b = contrast @ self.coef_, contrast @ self.intercept_
            if not (w.any() and rows.any()):
                return np.zeros(rows.sum())
            part = image if rows.all() else image[rows]
            side = np.where(scores[rows] @ contrast > 0, 1.0, -1.0)
            clearance = np.maximum(side * (part.X @ w + b), 0)
            return formulation.tail(part, knobs, np.outer(-side, w), clearance)

        return multiclass.flip_bound(self._code, scores, self.winners(scores), crossing)

    def _image(self, data: UncertainData) -> Linear:
        """What is validly known of the points' features, whatever set the model was trained on."""
        if self.features_ is None:
            return Linear(self._formulation, data, self.knobs)
        if self.features_.noise is not None:
            return Linear(self._formulation, self.features_.moment_image(data), self.knobs)
        if not (bounds := hard_bounds(data, self.knobs.p)):
            raise MissingFieldError("with a kernel, flip_bound needs bounds, or the law as `noise`")
        reach = np.min([bound.reach(2, data.shape) for bound in bounds], axis=0)
        return Linear(self._formulation, self.features_.ball_image(data.X, reach), Knobs())
