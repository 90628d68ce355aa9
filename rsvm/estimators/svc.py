"""The classifier."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from rsvm.arrays import Array
from rsvm.estimators import multiclass
from rsvm.estimators.base import RobustSVM
from rsvm.estimators.fitted import Classes
from rsvm.estimators.inputs import checked_targets
from rsvm.estimators.task import Machine
from rsvm.formulations import Formulation
from rsvm.knobs import COST, EPSILON, ETA, NORM


class RobustSVC(ClassifierMixin, RobustSVM):
    """A support vector classifier whose constraints withstand each point's uncertainty.

    Parameters
    ----------
    formulation : str or Formulation, default="auto"
        "auto" uses what the data states: moments, else a polytope, a box or a ball.
    C : float, default=1.0
        The cost of slack; inf is a hard margin.
    eta : float, default=1.0
        Scales the set of a worst-case model.
    epsilon : float, default=0.1
        Each constraint's risk in a chance-constrained model.
    p : float, default=2
        The norm of a ball.
    kernel : {"linear", "rbf", "poly"}, default="linear"
        As in scikit-learn's SVC.
    gamma, degree, coef0 : float or {"scale", "auto"}, int, float
        The kernel's parameters, as in SVC.
    n_landmarks : int, optional
        Limits the training rows on which a kernel's features rest.
    noise : {"gaussian", "uniform_box"}, optional
        The law that `chebyshev` assumes with a kernel.
    multi_class : {"ovo", "ovr"}, default="ovo"
        A machine for each pair of classes, or for each class against the rest.
    class_weight : dict or "balanced", optional
        Scales C for each class.
    solver : str, default="auto"
        "auto", "native", or an installed CVXPY solver such as "clarabel".
    tol : float, default=1e-8
        The relative duality gap to which the fit is certified.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels.
    coef_, intercept_ : ndarray of shape (machines, n), and (machines,)
        With the signs of SVC. With a kernel, `coef_` is in the space of `features_`.
    support_, n_iter_ : ndarray
        The support vectors' rows, and each machine's steps.
    formulation_, solver_ : str
        What was used.
    bound_ : float
        The claimed chance, at most, that a point violates any of its constraints; 1 claims nothing.
    collapsed_ : bool
        Whether w = 0 is optimal, for any machine.
    objective_, gap_ : float
        The objective, and its relative distance from the dual bound (NaN without a certificate).
    slack_, alpha_ : ndarray of shape (m,), or (machines, m)
        Each training point's slack and multiplier.
    worst_points_ : ndarray of shape (m, n), or (machines, m, n)
        With `alpha_`, the certificate.
    fitted_ : Fitted
        All that predictions need, frozen.

    Examples
    --------
    >>> from rsvm import RobustSVC, UncertainData
    >>> data = UncertainData([[-2.0], [-1.0], [1.0], [2.0]], std=0.1)
    >>> model = RobustSVC("chebyshev", C=10, epsilon=0.1).fit(data, ["a", "a", "b", "b"])
    >>> model.coef_.round(3)  # each point keeps 3 deviations in reserve: w = 1 / (1 - 0.3)
    array([[1.429]])
    >>> model.predict([[0.5]]), model.flip_bound(UncertainData([[0.5]], std=0.25)).round(3)
    (array(['b'], dtype='<U1'), array([0.2]))
    """

    def __init__(
        self,
        formulation: str | Formulation = "auto",
        *,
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

    @property
    def _classes(self) -> Classes:
        assert self.fitted_.classes is not None
        return self.fitted_.classes

    @property
    def classes_(self) -> Array:
        """The labels, sorted."""
        return self._classes.labels

    def _targets(self, y: Array, weights: Array) -> tuple[Classes, float, Array]:
        try:
            classes = Classes(*np.unique(y[weights > 0], return_counts=True), self.multi_class)
        except TypeError:
            raise ValueError("y mixes labels of several types, such as text and numbers") from None
        if len(labels := classes.labels) < 2:
            raise ValueError(f"y has one class only ({labels[0]}); a classifier needs two")
        if len(labels) > 2:
            check_classification_targets(y)
        if self.class_weight is not None:
            used = np.isin(y, labels)
            factor = compute_class_weight(
                self.class_weight, classes=labels, y=y[used], sample_weight=weights[used]
            )
            if not (np.isfinite(factor) & (factor > 0)).all():
                raise ValueError(f"class_weight must be positive; got {self.class_weight!r}")
            weights = weights * factor[classes.positions(y, ignored=~used)]
        return classes, 0.0, weights

    def _remedy(self, machine: Machine) -> str:
        balanced = np.isclose(machine.weight @ machine.sign, 0)
        weigh = "" if balanced or self.class_weight == "balanced" else "class_weight='balanced', "
        return f"try {weigh}other features or another kernel"

    def decision_function(self, X: Any) -> Array:
        """Score the points.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Their uncertainty plays no part.

        Returns
        -------
        ndarray of shape (m,), or (m, classes)
            w.x + b, which is positive for the second class; or a score for each class.
        """
        X = self._data(X).X
        return self.fitted_.decisions(X)

    def predict(self, X: Any) -> Array:
        """Classify the points.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Their uncertainty plays no part.

        Returns
        -------
        ndarray of shape (m,)
            The labels.
        """
        scores = self.decision_function(X)
        return multiclass.chosen(self.classes_, scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            The points.
        y, sample_weight : array-like of shape (m,)
            Their true labels, and optionally their weights.

        Returns
        -------
        float
            The weighted share that is classified correctly.
        """
        predictions = self.predict(X)
        right = predictions == checked_targets(y, len(predictions))
        return float(np.average(right, weights=sample_weight))

    def worst_case_margin(self, X: Any, y: Any) -> Array:
        """The least y (w.x + b) over each point's set, and over its machines.

        Parameters
        ----------
        X : UncertainData of shape (m, n)
            The points, with what the formulation needs.
        y : array-like of shape (m,)
            Their labels.

        Returns
        -------
        ndarray of shape (m,)
            Positive where the whole set is classified correctly.
        """
        return self._constraints(X, y).worst_margin.min(axis=1)

    def flip_bound(self, X: Any) -> Array:
        """Bound the chance that each point's noise changes its predicted class.

        It rests on the formulation's assumptions, and says nothing about the class being right.
        For a pipeline, use `rsvm.flip_bound`.

        Parameters
        ----------
        X : UncertainData of shape (m, n)
            The points, with moments or bounds.

        Returns
        -------
        ndarray of shape (m,)
            Probabilities.
        """
        data = self._data(X)
        return self.fitted_.flip_bound(data)
