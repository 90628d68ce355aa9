"""Rates of the three events, computed without sampling."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rsvm import noise as laws
from rsvm.arrays import Array
from rsvm.data import UncertainData, as_uncertain
from rsvm.evaluation.events import TOLERANCE, YIELD, Planes, as_models, is_plane, rate_table


def exact_rates(
    models: Any, data: UncertainData, y: ArrayLike, *, noise: str | laws.NoiseLaw
) -> pd.DataFrame:
    """The rows of `violation_rates`, for linear binary classifiers.

    `violation_low` and `violation_high` hold the method's error: 0 for a closed form.
    """
    listed, data, law = as_models(models), as_uncertain(data), laws.resolve(noise)
    if not all(map(is_plane, listed)):
        raise ValueError("exact rates need a linear classifier of two classes: use violation_rates")
    planes = Planes.of(listed, data, y)
    rates, errors = np.zeros((2, 3, *planes.sign.shape))
    for k, thresholds in enumerate(planes.thresholds.swapaxes(0, 1)):
        G = np.outer(-planes.sign[k], planes.W[k])
        levels = thresholds + YIELD * tolerance(law, data, G)
        rates[0, k], errors[0, k] = law.tail(data, G, levels[0])
        rates[1, k], rates[2, k] = rates[0, k], law.tail(data, G, levels[2])[0]
        if len(i := np.flatnonzero(np.abs(levels[1] - levels[0]) > 1e-12)):
            rates[1, k, i] = law.tail(data[i], G[i], levels[1, i])[0]
    return rate_table(rates, *np.clip([rates[0] - errors[0], rates[0] + errors[0]], 0, 1))


def tolerance(law: laws.NoiseLaw, data: UncertainData, G: Array) -> Array:
    """As in sampling where an atom may lie on the constraint; otherwise only against rounding."""
    return (TOLERANCE if law.has_atoms else 1e-9) * law.spread(data, G) + 1e-300
