"""The regressor: the two sides of the tube are two constraints on each point."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from rsvm.arrays import Array
from rsvm.estimators.base import RobustSVM
from rsvm.estimators.task import Machine
from rsvm.formulations import Formulation
from rsvm.knobs import COST, EPSILON, ETA, NORM, checked


class RobustSVR(RegressorMixin, RobustSVM):
    """Support vector regression on uncertain inputs.

    The fitted attributes are those of `RobustSVC`, with a row of `slack_` for each side.

    Parameters
    ----------
    formulation : str or Formulation, default="auto"
        As in `RobustSVC`, except for "best_case".
    tube : float, default=0.1
        The tube's half-width, which scikit-learn's SVR calls epsilon.
    C : float, default=1.0
        The cost of slack, which must be finite.
    epsilon : float, default=0.1
        The risk that a point leaves the tube by more than its slack. Each side gets half of it.
    eta, p, kernel, gamma, degree, coef0, n_landmarks, noise, solver, tol
        As in `RobustSVC`.

    Examples
    --------
    >>> from rsvm import RobustSVR, UncertainData
    >>> data = UncertainData([[0.0], [1.0], [2.0], [3.0]], radius=0.1)
    >>> model = RobustSVR("ball", tube=0.2, C=100).fit(data, [0, 2, 4, 6])
    >>> model.predict([[1.5]]).round(3), model.worst_case_error(data, [0, 2, 4, 6]).round(3)
    (array([3.]), array([0.2, 0.2, 0.2, 0.2]))
    """

    def __init__(
        self,
        formulation: str | Formulation = "auto",
        *,
        tube: float = 0.1,
        C: float = COST.default,
        eta: float = ETA.default,
        epsilon: float = EPSILON.default,
        p: float = NORM.default,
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

    def _cost(self) -> float:
        return checked("C", self.C, lambda x: 0 < x < np.inf, "positive and finite in regression")

    def _targets(self, y: Array, weights: Array) -> tuple[None, float, Array]:
        tube = checked("tube", self.tube, lambda x: 0 <= x < np.inf, "finite and at least 0")
        return None, tube, weights

    def _remedy(self, machine: Machine) -> str:
        return "lower tube, or try other features or another kernel"

    def predict(self, X: Any) -> Array:
        """Predict the targets.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Their uncertainty plays no part.

        Returns
        -------
        ndarray of shape (m,)
            w.x + b.
        """
        X = self._data(X).X
        return self.fitted_.scores(X)[:, 0]

    def worst_case_error(self, X: Any, y: Any) -> Array:
        """The largest absolute error over each point's set.

        Parameters
        ----------
        X : UncertainData of shape (m, n)
            The points, with what the formulation needs.
        y : array-like of shape (m,)
            Their targets.

        Returns
        -------
        ndarray of shape (m,)
            In the targets' units.
        """
        constraints = self._constraints(X, y)
        return (constraints.offset - constraints.worst_margin).max(axis=1) + self.fitted_.tube
