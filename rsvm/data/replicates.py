"""From repeated measurements to one uncertain point per subject."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rsvm.arrays import Array, divide
from rsvm.data import checks

MAX_COVARIANCE_NUMBERS = 500_000_000


def summarise(
    X: Array,
    groups: ArrayLike,
    confidence: float | None,
    lower: ArrayLike | None,
    upper: ArrayLike | None,
) -> tuple[Array, dict[str, Any]]:
    """The sorted subjects, and their fields for `UncertainData`."""
    labels = np.asarray(groups)
    if labels.shape != (len(X),):
        raise ValueError(f"groups has shape {labels.shape}, but X has {len(X)} rows")
    missing = [label is None or label != label for label in labels.tolist()]
    checks.refuse(np.array(missing), "the group is missing")
    subjects, first, subject = np.unique(labels, return_index=True, return_inverse=True)
    mean, k = means(X, subject), np.bincount(subject)
    residual = X - mean[subject]
    fields: dict[str, Any] = {"X": mean}
    for name, bound, beyond in (("lower", lower, np.less), ("upper", upper, np.greater)):
        if bound is not None:
            per_row = np.shape(bound)[:1] == (len(X),) and np.ndim(bound) == 2
            limit = checks.shaped(name, bound, X.shape if per_row else mean.shape)
            if per_row:
                checks.refuse(limit != limit[first][subject], f"{name} varies within a subject")
                limit = limit[first]
            checks.refuse(beyond(X, limit[subject]), f"a replicate lies beyond {name}")
            fields[name] = limit
    if confidence is None:
        return subjects, fields | {"cov": next_measurement(X, subject, pooled(X, subject))}
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie strictly between 0 and 1; got {confidence!r}")
    if lower is None or upper is None:
        raise ValueError(
            "confidence needs lower and upper: bounds that hold for every possible measurement, "
            "which the smallest and largest replicate are not"
        )
    _warn_if_correlated(residual, len(X) - len(k))
    variance = means(residual**2, subject) * divide(k, k - 1)[:, None]
    return subjects, fields | _moment_bounds(variance, k[:, None], confidence, **fields)


def means(X: Array, subject: Array) -> Array:
    """By subject, numbered from 0. Summing differences keeps a constant feature exact."""
    k = np.bincount(subject)
    one = np.empty((len(k), X.shape[1]))
    one[subject] = X
    return one + np.stack([np.bincount(subject, x) / k for x in (X - one[subject]).T], axis=1)


def pooled(X: Array, subject: Array) -> Array:
    """The covariance of replicates about their subjects' means."""
    residual, freedom = X - means(X, subject)[subject], len(X) - subject.max() - 1
    if not freedom:
        raise ValueError("no subject has two replicates, so their scatter cannot be estimated")
    return residual.T @ residual / freedom


def next_measurement(X: Array, subject: Array, pool: Array) -> Array:
    """Each subject's scatter, shrunk to the pooled covariance, plus the error of its mean."""
    k, n = np.bincount(subject), X.shape[1]
    if len(k) * n * n > MAX_COVARIANCE_NUMBERS:
        raise ValueError(
            f"{len(k):,} covariances of {n:,} features pass the limit of "
            f"{MAX_COVARIANCE_NUMBERS:,} numbers: use fewer features or subjects"
        )
    # A covariance takes more than n replicates to estimate, so the pool counts as that many.
    prior, cov = n + 10, np.empty((len(k), n, n))
    residual = (X - means(X, subject)[subject])[np.argsort(subject, kind="stable")]
    for i, own in enumerate(np.split(residual, np.cumsum(k)[:-1])):
        cov[i] = own.T @ own
    cov += prior * pool
    cov *= ((1 + 1 / k) / (prior + k - 1))[:, None, None]
    return cov


def _warn_if_correlated(residual: Array, freedom: int) -> None:
    """A t statistic that stays valid when subjects differ in their scatter."""
    u = divide(residual, np.abs(residual).max(axis=0))
    t = divide(u.T @ u, np.sqrt((u**2).T @ u**2 * len(u) / max(freedom, 1)))
    np.fill_diagonal(t, 0)
    if np.abs(t).max() > 6:
        j, k = np.unravel_index(np.abs(t).argmax(), t.shape)
        warnings.warn(
            f"the replicates of features {j} and {k} are correlated, so the Bernstein models, "
            "which assume independence, have no guarantee: use chebyshev or interval",
            stacklevel=4,
        )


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
