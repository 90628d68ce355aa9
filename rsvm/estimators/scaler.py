"""Scale points and their uncertainty together."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import EPS
from rsvm.data import UncertainData
from rsvm.estimators.inputs import checked_data


class UncertainScaler(
    OneToOneFeatureMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None
):  # type: ignore[call-arg]
    """`method` is "standard" (mean and deviation) or "robust" (median and interquartile range).

    A ball becomes the ball that encloses its image. A plain array stays a plain array.
    """

    def __init__(self, method: str = "standard") -> None:
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.method not in ("standard", "robust"):
            raise ValueError(f"method must be 'standard' or 'robust'; got {self.method!r}")
        points = checked_data(self, X, reset=True).X
        self.center_, spreads = points.mean(axis=0), [points.std(axis=0)]
        if self.method == "robust":
            low, self.center_, high = np.percentile(points, [25, 50, 75], axis=0)
            spreads.append(high - low)
        # A mostly constant feature has no interquartile range, and a constant one no deviation.
        self.scale_ = np.ones(points.shape[1])
        for spread in spreads:
            usable = spread > len(points) * EPS * np.abs(self.center_)
            self.scale_[usable] = spread[usable]
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        scaled = checked_data(self, X, reset=False).standardised(self.center_, self.scale_)
        return scaled if isinstance(X, UncertainData) else scaled.X

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        data = checked_data(self, X, reset=False)
        restored = data.standardised(-self.center_ / self.scale_, 1 / self.scale_)
        return restored if isinstance(X, UncertainData) else restored.X
