"""Replicates as `UncertainData.from_replicates` treats them, but with a pool kept from training.

A new subject may have been measured once, and must not depend on who else is in the file.
"""

import numpy as np
import pandas as pd

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.data.replicates import MAX_COVARIANCE_NUMBERS
from rsvm.tables import limits


def _means(values: Array, subject: Array) -> Array:
    return pd.DataFrame(values).groupby(subject).mean().to_numpy()


def pooled(X: Array, subject: Array) -> Array:
    residual, freedom = X - _means(X, subject)[subject], len(X) - subject.max() - 1
    if not freedom:
        raise ValueError("too few subjects have two replicates for their scatter to be estimated")
    return residual.T @ residual / freedom


def averaged(rows: UncertainData, subject: Array, pool: Array) -> UncertainData:
    """Each subject's mean, with the covariance of its next measurement."""
    k, n = np.bincount(subject), rows.shape[1]
    what, remedy = "numbers in the subjects' covariances", "use fewer features or subjects"
    limits.within(len(k) * n * n, MAX_COVARIANCE_NUMBERS, what, remedy)
    mean, prior = _means(rows.X, subject), n + 10
    residual = (rows.X - mean[subject])[np.argsort(subject, kind="stable")]
    cov = np.empty((len(k), n, n))
    for i, own in enumerate(np.split(residual, np.cumsum(k)[:-1])):
        cov[i] = own.T @ own
    cov += prior * pool
    cov *= ((1 + 1 / k) / (prior + k - 1))[:, None, None]
    if rows.std is not None:
        np.einsum("ijj->ij", cov)[:] += _means(rows.std**2, subject)
    return UncertainData(mean).replace(cov=cov)
