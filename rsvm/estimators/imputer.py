"""Missing values as uncertainty: their mean and variance, given the rest of the row."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rsvm.arrays import Array, blocks, divide
from rsvm.data import UncertainData, checks
from rsvm.data.replicates import MAX_COVARIANCE_NUMBERS
from rsvm.formulations.base import checked

# More rows than this no longer improve a covariance enough to pay for their EM steps.
MAX_EM_ROWS = 50_000


class Gaps(NamedTuple):
    """Rows that each miss k values. Row `rows[i]` misses the columns `patterns[pattern[i]]`."""

    rows: Array
    pattern: Array
    patterns: Array


class UncertainImputer(TransformerMixin, BaseEstimator):
    """Turns an array with NaN into `UncertainData`, by a Gaussian fitted with EM and no labels.

    full_covariance : give each point's conditional `cov` (m n^2 numbers) in place of `std`.
    widen : the errors of a row's missing values are correlated, which `std` cannot say. So it is
        widened until no direction's variance is understated. False gives the marginal deviations,
        under which a guarantee may fail. A row with one missing value is the same either way.
    prior_rows : shrinks correlations as so many uncorrelated rows would; by default one a feature.
    tol, max_iter : EM stops when no standardised moment moves by more than `tol`.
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Array:
        return validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, reset=True)
        prior = X.shape[1] if self.prior_rows is None else self.prior_rows
        prior = checked("prior_rows", prior, lambda x: 0 < x < np.inf, "positive and finite")
        if (empty := np.isnan(X).all(axis=0)).any():
            name = checks.feature(int(empty.argmax()), self._names)
            raise ValueError(f"{name} has no value in any training row")
        low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
        centre = np.where(low < high, np.nanmean(X, axis=0), low)
        scale = np.where(low < high, np.nanstd(X, axis=0), 0)
        if len(X) > MAX_EM_ROWS:
            X = X[np.random.default_rng(0).choice(len(X), MAX_EM_ROWS, replace=False)]
        mean, cov = self._expect_and_maximise(divide(X - centre, scale), np.isnan(X), prior)
        self.mean_, self.covariance_ = centre + scale * mean, cov * np.outer(scale, scale)
        return self

    def _expect_and_maximise(self, Z: Array, missing: Array, prior: float) -> tuple[Array, Array]:
        (m, n), groups = Z.shape, list(_gaps(missing))
        mean, cov = np.zeros(n), np.eye(n)
        for step in range(1, self.max_iter + 1):
            self.n_iter_, scatter = step, prior * np.eye(n)
            filled = np.where(missing, 0, Z - mean)
            for gaps, spread in _condition(filled, cov, groups):
                cells = gaps.patterns[:, :, None] * n + gaps.patterns[:, None, :]
                total = spread * np.bincount(gaps.pattern)[:, None, None]
                scatter += np.bincount(cells.ravel(), total.ravel(), n * n).reshape(n, n)
            shift = filled.mean(axis=0)
            filled -= shift
            previous, mean, cov = cov, mean + shift, (scatter + filled.T @ filled) / (m + prior)
            if not groups or max(np.abs(cov - previous).max(), np.abs(shift).max()) <= self.tol:
                break
        return mean, (cov + cov.T) / 2

    @property
    def _names(self) -> tuple[str, ...] | None:
        return tuple(getattr(self, "feature_names_in_", ())) or None

    def transform(self, X: Any) -> UncertainData:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        (m, n), missing = X.shape, np.isnan(X)
        if self.full_covariance and m * n * n > MAX_COVARIANCE_NUMBERS:
            raise ValueError(
                f"{m:,} covariances of {n:,} features pass the limit of "
                f"{MAX_COVARIANCE_NUMBERS:,} numbers: use full_covariance=False"
            )
        scale = np.sqrt(self.covariance_.diagonal())
        correlation = divide(self.covariance_, np.outer(scale, scale))
        np.fill_diagonal(correlation, 1)
        filled = np.where(missing, 0, divide(X - self.mean_, scale))
        out = np.zeros((m, n, n) if self.full_covariance else (m, n))
        for gaps, spread in _condition(filled, correlation, list(_gaps(missing))):
            i, j = gaps.rows[:, None], gaps.patterns[gaps.pattern]
            if self.full_covariance:
                out[i[:, :, None], j[:, :, None], j[:, None, :]] = spread[gaps.pattern]
            else:
                out[i, j] = self._deviations(spread)[gaps.pattern]
        out *= np.outer(scale, scale) if self.full_covariance else scale
        data = UncertainData(np.where(missing, self.mean_ + scale * filled, X))
        field = "cov" if self.full_covariance else "std"
        return data.replace(**{field: out}, feature_names=self._names)

    def _deviations(self, cov: Array) -> Array:
        """Widened by the row sums of |correlation|, diag(std^2) - cov is diagonally dominant."""
        std = np.sqrt(np.diagonal(cov, axis1=1, axis2=2))
        return np.sqrt(std * (np.abs(cov) / std[:, None, :]).sum(axis=2)) if self.widen else std


def _gaps(missing: Array) -> Iterator[Gaps]:
    """Blocks of incomplete rows, sorted so that rows with one pattern share one inverse."""
    counts = missing.sum(axis=1)
    for k in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == k)
        bits = np.ascontiguousarray(np.packbits(missing[rows], axis=1))
        codes = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_inverse=True)[1]
        order = np.argsort(codes, kind="stable")
        for block in blocks(len(rows), int(k * k)):
            part = order[block]
            _, first, pattern = np.unique(codes[part], return_index=True, return_inverse=True)
            columns = np.nonzero(missing[rows[part[first]]])[1]
            yield Gaps(rows[part], pattern, columns.reshape(-1, k))


def _condition(centred: Array, cov: Array, groups: list[Gaps]) -> Iterator[tuple[Gaps, Array]]:
    """Overwrite the zeros that stand for missing values; yield each pattern's covariance."""
    if not groups:
        return
    precision = np.linalg.inv(cov)
    for gaps in groups:
        j = gaps.patterns[gaps.pattern]
        spread = np.linalg.inv(precision[gaps.patterns[:, :, None], gaps.patterns[:, None, :]])
        spread = (spread + spread.swapaxes(1, 2)) / 2
        pull = np.take_along_axis(centred[gaps.rows] @ precision, j, axis=1)
        centred[gaps.rows[:, None], j] = -np.einsum("ijk,ik->ij", spread[gaps.pattern], pull)
        yield gaps, spread
