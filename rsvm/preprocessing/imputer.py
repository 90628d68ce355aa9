"""Missing values as uncertainty: their mean and variance, given the rest of the row."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import Array, divide
from rsvm.data import UncertainData, checks
from rsvm.data.covariances import refuse_size
from rsvm.estimators.inputs import all_or_nothing, checked_data
from rsvm.knobs import checked
from rsvm.preprocessing.base import EstimatedData, Estimating
from rsvm.preprocessing.gaps import condition, find_gaps, fit_gaussian

# More rows than this no longer improve a covariance enough to pay for their EM steps.
MAX_EM_ROWS = 50_000
# An error is seldom missing because the measurement went well, so the median would flatter it.
ERROR_PERCENTILE = 90


class UncertainImputer(Estimating):
    """Fill in what is missing, and say how uncertain that is. It uses no labels.

    A missing value becomes its conditional mean and variance, under a Gaussian fitted by EM. If its
    feature has error bars, a typical one adds to that. If the data has bounds, a missing value's
    are the feature's range in training.

    Parameters
    ----------
    full_covariance : bool, default=False
        Give each point's `cov`, which takes m n^2 numbers, in place of `std`.
    widen : bool, default=True
        The errors of a row's missing values are correlated, which `std` cannot say. So it is
        widened until no direction's variance is understated. False gives the marginal deviations,
        under which a guarantee may fail.
    prior_rows : float, optional
        Shrinks the correlations as so many uncorrelated rows would. By default, one a feature.
    tol : float, default=1e-3
        EM stops when no standardised moment moves by more than this.
    max_iter : int, default=100
        Or after so many steps.

    Attributes
    ----------
    mean_, covariance_ : ndarray of shape (n,), and (n, n)
        The Gaussian.
    error_ : ndarray of shape (n,)
        What stands in for a missing error bar: the 90th percentile of the positive ones.
    reach_ : ndarray of shape (n,)
        How far from its value a missing bound lies: as far as any in training.
    least_, most_ : ndarray of shape (n,)
        The bounds of a missing value.
    n_iter_ : int
        The steps of EM.

    Examples
    --------
    >>> import numpy as np
    >>> from rsvm import UncertainData, UncertainImputer
    >>> X = [[1, 1.1], [2, 1.9], [3, 3.0], [4, 4.2], [5, np.nan]]
    >>> data = UncertainImputer().fit_transform(UncertainData(X, std=0.1))
    >>> data.X[-1].round(1), data.std[-1].round(1)
    (array([5., 4.]), array([0.1, 0.9]))
    """

    def __init__(
        self,
        full_covariance: bool = False,
        *,
        widen: bool = True,
        prior_rows: float | None = None,
        tol: float = 1e-3,
        max_iter: int = 100,
    ) -> None:
        self.full_covariance, self.widen, self.prior_rows = full_covariance, widen, prior_rows
        self.tol, self.max_iter = tol, max_iter

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the Gaussian, and the stand-ins for error bars and bounds.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            With NaN for what is missing.
        y : ignored

        Returns
        -------
        self
        """
        with all_or_nothing(self):
            data = checked_data(self, X, reset=True, allow_nan=True)
            X, n = data.X, data.shape[1]
            prior = n if self.prior_rows is None else self.prior_rows
            prior = checked("prior_rows", prior, lambda x: 0 < x < np.inf, "positive and finite")
            if (empty := np.isnan(X).all(axis=0)).any():
                name = checks.feature(int(empty.argmax()), self._names)
                raise ValueError(f"{name} has no value in any training row")
            low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
            self.least_, self.most_, self.error_, self.reach_ = low, high, *np.zeros((2, n))
            if (std := data.marginal_std) is not None:
                self.error_ = np.array([_typical(column[column > 0]) for column in std.T])
            if data.lower is not None and data.upper is not None:
                lower, upper = np.fmin(data.lower, X), np.fmax(data.upper, X)
                self.least_, self.most_ = np.nanmin(lower, axis=0), np.nanmax(upper, axis=0)
                self.reach_ = np.nanmax(np.fmax(X - lower, upper - X), axis=0)
            centre = np.where(low < high, np.nanmean(X, axis=0), low)
            scale = np.where(low < high, np.nanstd(X, axis=0), 0)
            if len(X) > MAX_EM_ROWS:
                X = X[np.random.default_rng(0).choice(len(X), MAX_EM_ROWS, replace=False)]
            Z = (X - centre) / np.where(scale > 0, scale, 1)
            mean, cov, self.n_iter_ = fit_gaussian(Z, prior, self.tol, self.max_iter)
            self.mean_, self.covariance_ = centre + scale * mean, cov * np.outer(scale, scale)
        return self

    def transform(self, X: Any) -> UncertainData:
        """Fill in the gaps.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            With NaN for what is missing.

        Returns
        -------
        UncertainData
            With `std` or `cov`, unless `X` has bounds alone. It keeps any bounds.
        """
        check_is_fitted(self)
        data = checked_data(self, X, reset=False, allow_nan=True)
        missing, full = np.isnan(data.X), self.full_covariance or data.covariances is not None
        if full:
            refuse_size(*data.shape, "use std, and full_covariance=False")
        values, spread = self._conditional(data.X, missing, full)
        # The Gaussian predicts the measurement, which has its own error on top.
        stated, variance = data.marginal_std, np.zeros(data.shape)
        if stated is not None:
            variance = np.where(missing, np.fmax(stated, self.error_), stated)
            # With nothing to go by, all of a feature's spread could be error.
            unknown = np.where(self.error_ > 0, self.error_, np.sqrt(self.covariance_.diagonal()))
            variance = np.where(np.isnan(variance), unknown, variance) ** 2
        fields: dict[str, Any] = {"X": values, "std": None, "allow_nan": False}
        if data.cov is not None and stated is not None:
            spread, variance = spread + data.cov, variance - stated**2
        if stated is not None or data.lower is None:
            if full:
                np.einsum("ijj->ij", spread)[:] += variance
            fields |= {"cov": spread} if full else {"std": np.sqrt(spread + variance)}
        if data.lower is not None and data.upper is not None:
            fields |= self._box(values, missing, data.lower, data.upper)
        if self._names is not None:
            fields["column_labels"] = np.array(self._names, dtype=object)
        return data.replace(**fields, __class__=EstimatedData)

    def _conditional(self, X: Array, missing: Array, full: bool) -> tuple[Array, Array]:
        """The values, and the covariances or the variances of those that were missing."""
        out = np.zeros((*X.shape, X.shape[1]) if full else X.shape)
        if not missing.any():
            return X, out
        scale = np.sqrt(self.covariance_.diagonal())
        correlation = divide(self.covariance_, np.outer(scale, scale))
        np.fill_diagonal(correlation, 1)
        filled = np.where(missing, 0, divide(X - self.mean_, scale))
        for gaps, cov in condition(filled, correlation, list(find_gaps(missing))):
            i, j = gaps.rows[:, None], gaps.patterns[gaps.pattern]
            if full:
                out[i[:, :, None], j[:, :, None], j[:, None, :]] = cov[gaps.pattern]
                continue
            # Widened by the row sums of |correlation|, diag(variance) - cov is diagonally dominant.
            std = np.sqrt(np.diagonal(cov, axis1=1, axis2=2))
            variance = std * (np.abs(cov) / std[:, None, :]).sum(axis=2) if self.widen else std**2
            out[i, j] = variance[gaps.pattern]
        out *= np.outer(scale, scale) if full else scale**2
        return np.where(missing, self.mean_ + scale * filled, X), out

    def _box(self, X: Array, missing: Array, lower: Array, upper: Array) -> dict[str, Array]:
        reach = np.where(self.reach_ > 0, self.reach_, self.most_ - self.least_)
        floor = np.where(missing, np.fmin(self.least_, upper - self.reach_), X - reach)
        ceiling = np.where(missing, np.fmax(self.most_, lower + self.reach_), X + reach)
        lower = np.where(np.isnan(lower), floor, lower)
        upper = np.where(np.isnan(upper), ceiling, upper)
        return {"X": np.clip(X, lower, upper), "lower": lower, "upper": upper}


def _typical(errors: Array) -> float:
    return float(np.percentile(errors, ERROR_PERCENTILE)) if len(errors) else 0.0
