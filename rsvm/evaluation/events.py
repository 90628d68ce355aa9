"""The three events, for one point under noise.

violation          margin < 1 - xi
margin_error       margin < 1
misclassification  margin <= 0
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rsvm.arrays import Array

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
    def stack(cls, planes: list[Self]) -> Self:
        """Several in one, so that they share their draws."""
        return cls(
            *map(np.concatenate, zip(*(vars(each).values() for each in planes), strict=True))
        )

    @property
    def thresholds(self) -> Array:
        """Those of the three events, (3, models, m)."""
        return np.stack([self.clearance, self.margin - 1, self.margin])


def rate_table(rates: Array, low: Array, high: Array) -> pd.DataFrame:
    """A row per model and point, from rates (events, models, m) and the violation's interval."""
    model, point = np.indices(low.shape)
    columns = {"model": model, "point": point, **dict(zip(EVENTS, rates, strict=True))}
    columns |= {"violation_low": low, "violation_high": high}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})
