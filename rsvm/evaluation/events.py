"""The three events, for one point under noise.

violation          margin < 1 - xi
margin_error       margin < 1
misclassification  margin <= 0
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from rsvm.arrays import Array
from rsvm.data import UncertainData

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM

EVENTS = ("violation", "margin_error", "misclassification")
# Active points lie exactly on their constraint, so without a tolerance rounding would decide.
# It is a share of the noise's standard deviation along w.
TOLERANCE = 1e-5
# Which way each event's threshold yields to the tolerance: only the last is not strict.
YIELD = np.array([[1.0], [1.0], [-1.0]])


@dataclass(frozen=True)
class Planes:
    """Linear binary models. An event occurs at point i when -sign w.d exceeds its threshold."""

    W: Array  # (models, n)
    sign: Array  # (models, m)
    margin: Array  # (models, m)
    clearance: Array  # (models, m): margin - (1 - xi)

    @classmethod
    def of(cls, models: list[RobustSVM], data: UncertainData, y: Any) -> Planes:
        found = [model.constraints(data, y) for model in models]
        sign = np.array([constraints.sign[:, 0] for constraints in found])
        scores = np.array([model.scores(data.X)[:, 0] for model in models])
        clearance = np.array([constraints.clearance[:, 0] for constraints in found])
        return cls(
            np.concatenate([model.coef_ for model in models]), sign, sign * scores, clearance
        )

    @property
    def thresholds(self) -> Array:
        return np.stack([self.clearance, self.margin - 1, self.margin])


def as_models(models: Any) -> list[RobustSVM]:
    listed = list(models) if isinstance(models, list | tuple) else [models]
    if not listed or not all(hasattr(model, "constraints") for model in listed):
        raise ValueError(
            "models must be a fitted RobustSVC or RobustSVR, or a list of them; "
            "for a Pipeline, pass its last step and the data as that step sees it"
        )
    if not all(hasattr(model, "coef_") for model in listed):
        raise ValueError("a model is not fitted yet: call fit first")
    return listed


def is_plane(model: RobustSVM) -> bool:
    return model.features_ is None and len(getattr(model, "classes_", ())) == 2


def clopper_pearson(hits: Array, draws: Array | int, alpha: float = 0.05) -> tuple[Array, Array]:
    """The exact two-sided interval at level 1 - alpha."""
    # Most counts repeat, and inverting the beta function is slow.
    pairs, which = np.unique(hits + 1j * np.asarray(draws), return_inverse=True)
    k, misses = pairs.real, pairs.imag - pairs.real
    low = np.where(k > 0, betaincinv(np.maximum(k, 1), misses + 1, alpha / 2), 0)
    high = np.where(misses > 0, 1 - betaincinv(np.maximum(misses, 1), k + 1, alpha / 2), 1)
    return low[which].reshape(np.shape(hits)), high[which].reshape(np.shape(hits))


def rate_table(rates: Array, low: Array, high: Array) -> pd.DataFrame:
    """A row per model and point, from rates (events, models, m) and the violation's interval."""
    model, point = np.indices(low.shape)
    columns = {"model": model, "point": point, **dict(zip(EVENTS, rates, strict=True))}
    columns |= {"violation_low": low, "violation_high": high}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})
