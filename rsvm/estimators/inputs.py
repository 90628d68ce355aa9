"""scikit-learn's conventions for X, y and weights, extended to `UncertainData`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d, validate_data

from rsvm.arrays import Array
from rsvm.data import UncertainData, as_uncertain, checks


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """Undo whatever a fit has set, if it fails."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise


def checked_data(estimator: Any, X: Any, *, reset: bool, allow_nan: bool = False) -> UncertainData:
    """Record the features' count and names when fitting; afterwards, insist on the same."""
    if hasattr(X, "toarray") or (
        type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size
    ):
        X = UncertainData(X, allow_nan=allow_nan)  # quicker than scikit-learn's checks
    elif not isinstance(X, UncertainData):
        points = validate_data(estimator, X, reset=reset, dtype=float, ensure_all_finite=False)
        return UncertainData(points, allow_nan=allow_nan)
    if not X.X.size:
        raise ValueError(f"X must have rows and columns, but its shape is {X.shape}")
    names, n = X.feature_names, X.shape[1]
    if reset:
        estimator.n_features_in_ = n
        vars(estimator).pop("feature_names_in_", None)
        if names is not None:
            estimator.feature_names_in_ = np.array(names, dtype=object)
    elif (n, names or ()) != (
        estimator.n_features_in_,
        tuple(getattr(estimator, "feature_names_in_", ())),
    ):
        import pandas as pd

        header = pd.DataFrame(X.X[:1], columns=names)
        validate_data(estimator, header, reset=False, skip_check_array=True)
    return X if allow_nan else as_uncertain(X)


def checked_targets(y: Any, m: int) -> Array:
    """A label or target for each of the m rows."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind != "c"):
        y = column_or_1d(y, warn=True)
    if len(y) != m:
        raise ValueError(f"X and y have inconsistent numbers of samples: {m} and {len(y)}")
    if y.dtype.kind == "f":
        checks.finite("y", y)
    elif y.dtype.kind == "O":
        import pandas as pd

        checks.refuse(pd.isna(y), "y is missing (NaN)")
    return np.asarray(y)


def checked_weights(sample_weight: Any, m: int) -> Array:
    """A weight for each of the m rows: none negative, and not all 0."""
    if sample_weight is None:
        return np.ones(m)
    weights = checks.numbers("sample_weight", sample_weight)
    if weights.shape not in ((), (m,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {m} rows")
    weights = checks.shaped("sample_weight", weights, (m,))
    checks.refuse(weights < 0, "sample_weight is negative")
    if not weights.any():
        raise ValueError("every sample weight is zero")
    return weights
