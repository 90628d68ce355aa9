"""Replicates as one uncertain point per subject, by a pool that is learnt in training."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from rsvm.arrays import Array
from rsvm.data import UncertainData, replicates


class ReplicateAverager(TransformerMixin, BaseEstimator):
    """`UncertainData.from_replicates` as a step, for rows whose `groups` name their subjects.

    A subject's point does not depend on who else is transformed with it. The rows' own `std` adds
    to its covariance.

    Attributes
    ----------
    scatter_ : Scatter
        What the training subjects' replicates say of any subject's.
    """

    def fit(self, X: UncertainData, y: Any = None) -> Self:
        """Pool the scatter of the replicates `X`."""
        self.scatter_ = replicates.Scatter.fit(X.X, _subjects(X))
        return self

    def transform(self, X: UncertainData) -> UncertainData:
        """One point for each subject, in their sorted order."""
        if X.covariances is not None:  # subjects already
            return X
        subject = _subjects(X)
        variance = 0.0 if X.std is None else replicates.means(X.std**2, subject)
        cov = self.scatter_.next_measurement(X.X, subject, variance)
        return UncertainData(replicates.means(X.X, subject), cov=cov, column_labels=X.column_labels)


def _subjects(rows: UncertainData) -> Array:
    return np.unique(rows.groups, return_inverse=True)[1]
