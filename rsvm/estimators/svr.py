"""The regressor: the two sides of the tube are two constraints on each point."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from rsvm.arrays import Array
from rsvm.data import checks
from rsvm.estimators.base import RobustSVM
from rsvm.estimators.inputs import checked_data, checked_targets, checked_weights
from rsvm.formulations import Formulation
from rsvm.formulations.base import checked


class RobustSVR(RegressorMixin, RobustSVM):
    """Support vector regression on uncertain inputs.

    `tube` is the tube's half-width, which scikit-learn's SVR calls epsilon. Here `epsilon` is the
    risk that a point leaves the tube by more than its slack, and each side gets half of it.
    The other parameters are those of `RobustSVC`.
    """

    _risk_share = 0.5

    def __init__(
        self,
        formulation: str | Formulation = "auto",
        *,
        tube: float = 0.1,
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
        solver: str = "auto",
        tol: float = 1e-8,
    ) -> None:
        self.formulation, self.tube, self.C = formulation, tube, C
        self.eta, self.epsilon, self.p = eta, epsilon, p
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.n_landmarks, self.noise = n_landmarks, noise
        self.solver, self.tol = solver, tol

    @property
    def bound_(self) -> float:
        """The claimed chance, at most, that a point violates either of its constraints."""
        return 2 * self._formulation.bound(self.knobs)

    def _sides(self, y: Array) -> tuple[Array, Array]:
        tube = checked("tube", self.tube, lambda x: 0 <= x < np.inf, "finite and at least 0")
        sign = np.tile([1.0, -1.0], (len(y), 1))
        return sign, sign * checks.finite("y", checks.numbers("y", y))[:, None] - tube

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        checked("C", self.C, lambda x: 0 < x < np.inf, "positive and finite in regression")
        data = checked_data(self, X, reset=True)
        sign, offset = self._sides(checked_targets(y, len(data)))
        weights = checked_weights(sample_weight, len(data))
        linear = self._prepare(data, weights)
        rows = np.column_stack([weights > 0] * 2)
        side, i = np.nonzero(rows.T)
        self._publish([self._solve(linear, i, sign[i, side], offset[i, side], weights[i])])
        self._remember(data.X, linear, sign, offset, rows)
        return self

    def predict(self, X: Any) -> Array:
        return self.scores(self._data(X).X)[:, 0]

    def worst_case_error(self, X: Any, y: Any) -> Array:
        """The largest |prediction - y| over each point's set."""
        constraints = self._worst_margins(X, y)
        return (constraints.offset - constraints.worst_margin).max(axis=1) + self.tube
