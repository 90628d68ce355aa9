"""Yardsticks that are no SVM."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from rsvm.arrays import Array
from rsvm.data import UncertainData, as_uncertain
from rsvm.sets import stated


def gradient_boosting(points: int, balanced: bool, seed: int) -> dict[str, Any]:
    """Shallow and deep trees for so many points, by a description of their settings."""
    return {
        f"{leaves} leaves": HistGradientBoostingClassifier(
            max_leaf_nodes=leaves,
            min_samples_leaf=int(np.clip(points // 20, 1, 20)),
            class_weight="balanced" if balanced else None,
            early_stopping=False,
            random_state=seed,
        )
        for leaves in (4, 31)
    }


class NoisyCopies(ClassifierMixin, BaseEstimator):
    """Logistic regression on `copies` of each point, drawn with its stated Gaussian noise.

    The copies share their point's weight, so `C` means what it would without them.
    """

    def __init__(self, C: float = 1.0, copies: int = 20, random_state: int | None = None) -> None:
        self.C, self.copies, self.random_state = C, copies, random_state

    def fit(self, X: UncertainData, y: Array) -> Self:
        """Train on data with `std` or `cov`."""
        rng = np.random.default_rng(self.random_state)
        points = X.X + stated.gaussian_noise(X, rng.standard_normal((self.copies, *X.shape)))
        self.model_ = LogisticRegression(C=self.C / self.copies, solver="newton-cholesky")
        self.model_.fit(points.reshape(-1, X.shape[1]), np.tile(y, self.copies))
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Any) -> Array:
        """Classify the points, whose uncertainty plays no part."""
        return self.model_.predict(as_uncertain(X).X)
