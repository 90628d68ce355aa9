"""From repeated measurements to one uncertain point per subject."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.data import checks
from rsvm.data.covariances import SubjectCovariances

FOLDS = 10


def summarise(
    X: Array, subject: Array, confidence: float | None, bounds: dict[str, Any]
) -> dict[str, Any]:
    """The fields of `UncertainData` for the subjects, which are numbered from 0."""
    first = np.unique(subject, return_index=True)[1]
    mean, k = means(X, subject), np.bincount(subject)
    residual = X - mean[subject]
    fields: dict[str, Any] = {"X": mean}
    for name, beyond in (("lower", np.less), ("upper", np.greater)):
        if (bound := bounds[name]) is not None:
            per_row = np.shape(bound)[:1] == (len(X),) and np.ndim(bound) == 2
            limit = checks.shaped(name, bound, X.shape if per_row else mean.shape)
            if per_row:
                checks.refuse(limit != limit[first][subject], f"{name} varies within a subject")
                limit = limit[first]
            checks.refuse(beyond(X, limit[subject]), f"a replicate lies beyond {name}")
            fields[name] = limit
    if confidence is None:
        return fields | {"cov": Scatter.fit(X, subject).next_measurement(X, subject)}
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie strictly between 0 and 1; got {confidence!r}")
    if not bounds.keys() <= fields.keys():
        raise ValueError(
            "confidence needs lower and upper: bounds that hold for every possible measurement, "
            "which the smallest and largest replicate are not"
        )
    dependent = _clearly_correlated(residual, len(X) - len(k))
    variance = means(residual**2, subject) * divide(k, k - 1)[:, None]
    moments = _moment_bounds(variance, k[:, None], confidence, **fields)
    return fields | moments | {"correlations_unknown": True, "dependent": dependent}


def means(X: Array, subject: Array) -> Array:
    """By subject, numbered from 0. Summing differences keeps a constant feature exact."""
    k = np.bincount(subject)
    one = np.empty((len(k), X.shape[1]))
    one[subject] = X
    return one + np.stack([np.bincount(subject, x) / k for x in (X - one[subject]).T], axis=1)


@dataclass(frozen=True)
class Scatter:
    """What all subjects' replicates say of any one subject's.

    A classifier is chosen on the same replicates, and seeks out whatever they understate. So the
    pool's variances come from held-out subjects, and `overfit` allows for the errors of the means:
    along a w that is built from m means of n features, their mean square is 1 + n / m times what
    it is along a fixed direction.
    """

    loadings: Array  # (n, r)
    variances: Array  # (n,)
    heterogeneity: float  # how far one degree of freedom moves a subject's noise level from 1
    overfit: float

    @cached_property
    def pool(self) -> Array:
        """The pooled covariance."""
        return self.loadings @ self.loadings.T + np.diag(self.variances)

    @classmethod
    def fit(cls, X: Array, subject: Array) -> Self:
        """From replicates, and their subjects numbered from 0."""
        residual, k = X - means(X, subject)[subject], np.bincount(subject)
        if not (freedom := len(X) - len(k)):
            raise ValueError("no subject has two replicates, so their scatter cannot be estimated")
        scale, n = np.sqrt((residual**2).sum(axis=0) / freedom), X.shape[1]
        noisy, loadings, variances = np.flatnonzero(scale), np.zeros((n, 1)), np.zeros(n)
        if len(noisy):
            Z, unit = residual[:, noisy] / scale[noisy], _scales(X[:, noisy], scale[noisy], freedom)
            excess, rest = _shrunk_scatter(Z, subject)
            loadings = np.zeros((n, len(excess)))
            loadings[noisy], variances[noisy] = (excess * unit).T, rest * unit**2
        # A discrete feature's replicates may all agree by luck, so each is taken to have slipped
        # by its smallest step, as in two pairs. A continuous feature's step is next to nothing.
        steps = np.diff(np.sort(X, axis=0), axis=0)
        step = np.where(steps.any(axis=0), steps.min(axis=0, where=steps > 0, initial=np.inf), 0)
        plain = cls(loadings / np.sqrt(freedom), (variances + step**2) / freedom, 0, 0)
        level, degrees = _levels(residual, subject, plain.pool)
        variance = max(np.mean((level**2 / (1 + divide(2, degrees)))[k > 1]) - 1, 0)
        # Weights of 1 / s^2 favour the features whose variance s^2 happens to err low.
        raised = 1 + 2 / freedom
        heterogeneity, overfit = variance / (2 + 2 * variance), np.count_nonzero(step) / len(k)
        return cls(raised * plain.loadings, raised**2 * plain.variances, heterogeneity, overfit)

    def next_measurement(
        self, X: Array, subject: Array, variance: Array | float = 0.0
    ) -> SubjectCovariances:
        """Each subject's scatter, shrunk to the pool at its own level, plus the error of its mean.

        `variance` is added to the diagonal.
        """
        residual, k, n = X - means(X, subject)[subject], np.bincount(subject), X.shape[1]
        level, degrees = _levels(residual, subject, self.pool)
        # A few replicates may agree by luck, so no subject counts as quieter than the pool.
        level = 1 + np.maximum(level - 1, 0) * (1 - 1 / (1 + degrees * self.heterogeneity))
        # A covariance takes more than n replicates to estimate, so the pool counts as that many.
        prior = n + 10
        share = (1 + (1 + self.overfit) / k) / (prior + k - 1)
        own = _stacked(residual, subject) * np.sqrt(share)[:, None, None]
        extra, overfit = np.broadcast_to(variance, (len(k), n)), np.full(len(k), self.overfit)
        return SubjectCovariances(self.pool, prior * level * share, own, extra, k, overfit)


def _scales(X: Array, scale: Array, freedom: int) -> Array:
    """The features' deviations. From very few replicates, the lowest of them err far too low.

    So each is raised towards the usual share of its feature's spread, as far as luck explains it.
    """
    from scipy.special import chdtri

    spread, luck = X.std(axis=0), np.sqrt(freedom / chdtri(freedom, 1 - 0.05 / len(scale)))
    return np.clip(spread * np.median(scale / spread), scale, max(luck / 2, 1) * scale)


def _shrunk_scatter(Z: Array, subject: Array) -> tuple[Array, float]:
    """Z'Z, with each eigenvalue replaced by what held-out subjects show along that axis.

    A sample's small eigenvalues err low, and are 0 past its degrees of freedom. Held out, each
    is as low as the noise really is along its axis, and no lower. It is given as F and c, for
    F'F + c I.
    """
    from scipy.optimize import isotonic_regression

    repeated = np.bincount(subject)[subject] > 1
    Z, unit = Z[repeated], np.unique(subject[repeated], return_inverse=True)[1]
    if not unit.any():  # one subject's replicates must be held out from each other
        Z, unit = Z[1:] - Z[0] / (1 + np.sqrt(len(Z))), np.arange(len(Z) - 1)  # uncorrelated
    # Dealt out by size, so that the order of the rows and of the subjects plays no part.
    fold = np.bincount(unit, (Z**2).sum(axis=1)).argsort().argsort()[unit] % FOLDS
    parts: list[Any] = [np.linalg.qr(Z[fold == i], mode="r") for i in range(fold.max() + 1)]
    held = np.zeros(Z.shape[1])
    for i, part in enumerate(parts):
        along = ((part @ _axes([*parts[:i], part[:0], *parts[i + 1 :]]).T) ** 2).sum(axis=0)
        held[: len(along)] += along
        held[len(along) :] += max((part**2).sum() - along.sum(), 0) / max(len(held) - len(along), 1)
    values, axes = isotonic_regression(held, increasing=False).x, _axes(parts)
    rest = values[min(len(axes), len(values) - 1) :].mean()
    excess = axes * np.sqrt(np.maximum(values[: len(axes)] - rest, 0))[:, None]
    return excess, rest


def _axes(parts: list[Array]) -> Array:
    """The principal axes along which these rows vary at all, one a row, the longest first."""
    _, lengths, axes = np.linalg.svd(np.concatenate(parts), full_matrices=False)
    return axes[lengths > 1e-8 * lengths.max(initial=0)]


def _levels(residual: Array, subject: Array, pool: Array) -> tuple[Array, Array]:
    """Each subject's variance over the pool's, and the degrees of freedom behind that ratio."""
    scale, freedom = np.sqrt(pool.diagonal()), np.bincount(subject) - 1
    n, squares = np.count_nonzero(scale), (divide(residual, scale) ** 2).sum(axis=1)
    independent = divide(n**2, (divide(pool, np.outer(scale, scale)) ** 2).sum())
    return divide(np.bincount(subject, squares), n * freedom, fill=1), independent * freedom


def _stacked(residual: Array, subject: Array) -> Array:
    """For each subject, n rows or fewer with the same scatter as its residuals."""
    k, n = np.bincount(subject), residual.shape[1]
    order, own = np.argsort(subject, kind="stable"), np.zeros((len(k), min(k.max(), n), n))
    starts = np.cumsum(k) - k
    for count in np.unique(k):
        i = np.flatnonzero(k == count)
        rows = residual[order[starts[i, None] + np.arange(count)]]
        own[i, : min(count, n)] = rows if count <= n else np.linalg.qr(rows, mode="r")
    return own


def _clearly_correlated(residual: Array, freedom: int) -> bool:
    """A t statistic that stays valid when subjects differ in their scatter."""
    u = divide(residual, np.abs(residual).max(axis=0))
    t = divide(u.T @ u, np.sqrt((u**2).T @ u**2 * len(u) / max(freedom, 1)))
    np.fill_diagonal(t, 0)
    if found := bool(np.abs(t).max() > 6):
        j, k = np.unravel_index(np.abs(t).argmax(), t.shape)
        warnings.warn(
            f"the replicates of features {j} and {k} are correlated, so the Bernstein models, "
            "which assume independence, will refuse them: use chebyshev or interval",
            stacklevel=4,
        )
    return found


def _moment_bounds(
    variance: Array, k: Array, confidence: float, X: Array, lower: Array, upper: Array
) -> dict[str, Array]:
    """Three one-sided bounds a feature, joined by a union bound.

    The deviation's is Maurer and Pontil's. The mean's is Hoeffding's or Bernstein's; which is
    smaller does not depend on the sample, so taking the smaller costs no confidence.
    """
    log, width = np.log(3 * X.shape[1] / (1 - confidence)), upper - lower
    sigma = np.sqrt(variance) + width * np.sqrt(divide(2 * log, k - 1, fill=1))
    sigma = np.minimum(sigma, width / 2)
    error = np.minimum(
        width * np.sqrt(log / (2 * k)), sigma * np.sqrt(2 * log / k) + width * log / (3 * k)
    )
    return {
        "mean_lower": np.maximum(X - error, lower),
        "mean_upper": np.minimum(X + error, upper),
        "std": np.minimum(np.hypot(sigma, error), np.maximum(X - lower, upper - X)),
    }
