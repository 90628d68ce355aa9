"""Scale points and their uncertainty together."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import EPS
from rsvm.data import UncertainData, as_uncertain
from rsvm.estimators.inputs import all_or_nothing, checked_data


class UncertainScaler(
    OneToOneFeatureMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None
):  # type: ignore[call-arg]
    """Centre and scale each feature, and its uncertainty with it.

    A ball becomes the ball that encloses its image. A plain array stays a plain array.

    Parameters
    ----------
    method : {"standard", "robust"}, default="standard"
        By the mean and the deviation, or by the median and the interquartile range.

    Attributes
    ----------
    center_, scale_ : ndarray of shape (n,)
        The map is x -> (x - center_) / scale_.

    Examples
    --------
    >>> from rsvm import UncertainData, UncertainScaler
    >>> scaled = UncertainScaler().fit_transform(UncertainData([[0.0], [10.0]], std=1))
    >>> scaled.X.ravel(), scaled.std.ravel()
    (array([-1.,  1.]), array([0.2, 0.2]))
    """

    def __init__(self, method: str = "standard") -> None:
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the centres and scales.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Only the points count.
        y : ignored

        Returns
        -------
        self
        """
        if self.method not in ("standard", "robust"):
            raise ValueError(f"method must be 'standard' or 'robust'; got {self.method!r}")
        with all_or_nothing(self):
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
        """Scale the data.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            In the original units.

        Returns
        -------
        UncertainData or ndarray of shape (m, n)
            Whichever kind `X` is.
        """
        check_is_fitted(self)
        scaled = checked_data(self, X, reset=False).standardised(self.center_, self.scale_)
        return scaled if isinstance(X, UncertainData) else scaled.X

    def inverse_transform(self, X: Any) -> Any:
        """Undo the scaling.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            In scaled units.

        Returns
        -------
        UncertainData or ndarray of shape (m, n)
            Whichever kind `X` is.
        """
        check_is_fitted(self)
        data = as_uncertain(X)  # a scaled array has lost its names, which deserves no warning
        if data.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {data.shape[1]} features, not {self.n_features_in_}")
        restored = data.standardised(-self.center_ / self.scale_, 1 / self.scale_)
        return restored if isinstance(X, UncertainData) else restored.X
