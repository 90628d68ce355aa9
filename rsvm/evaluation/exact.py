"""Rates of the three events, computed without sampling."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rsvm import noise as laws
from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.evaluation.events import TOLERANCE, YIELD, rate_table
from rsvm.evaluation.pipelines import unwrap_all


def exact_rates(
    models: Any, data: UncertainData, y: ArrayLike, *, noise: str | laws.NoiseLaw
) -> pd.DataFrame:
    """Compute the rates of `violation_rates` without sampling.

    Parameters
    ----------
    models : RobustSVC or Pipeline, or a list of them
        Fitted, linear, and of two classes.
    data : UncertainData of shape (m, n)
        The points, with the parameters of the noise.
    y : array-like of shape (m,)
        Their labels.
    noise : str or NoiseLaw
        The law, which must have a `tail`.

    Returns
    -------
    DataFrame
        The columns of `violation_rates`. The interval is the method's error: 0 for a closed form.

    Examples
    --------
    >>> from rsvm import RobustSVC, UncertainData, exact_rates
    >>> data, y = UncertainData([[-1.0], [1.0]], std=0.1), [0, 1]
    >>> model = RobustSVC("chebyshev", C=10, epsilon=0.2).fit(data, y)  # 2 deviations in reserve
    >>> exact_rates(model, data, y, noise="gaussian").violation.round(4).tolist()
    [0.0228, 0.0228]
    """
    listed, law = unwrap_all(models, data), laws.resolve(noise)
    if not all(model.is_plane for model in listed):
        raise ValueError("exact rates need a linear classifier of two classes: use violation_rates")
    rates, errors = np.zeros((2, 3, len(listed), len(listed[0].data)))
    for k, model in enumerate(listed):
        plane, data = model.plane(y), model.data
        if not plane.W.any():  # no noise moves a constant
            rates[:, k] = plane.thresholds[:, 0] + YIELD * 1e-300 < 0
            continue
        G = np.outer(-plane.sign, plane.W)
        levels = plane.thresholds[:, 0] + YIELD * tolerance(law, data, G)
        rates[0, k], errors[0, k] = law.tail(data, G, levels[0])
        rates[1, k], rates[2, k] = rates[0, k], law.tail(data, G, levels[2])[0]
        if len(i := np.flatnonzero(np.abs(levels[1] - levels[0]) > 1e-12)):
            rates[1, k, i] = law.tail(data[i], G[i], levels[1, i])[0]
    return rate_table(rates, *np.clip([rates[0] - errors[0], rates[0] + errors[0]], 0, 1))


def tolerance(law: laws.NoiseLaw, data: UncertainData, G: Array) -> Array:
    """As in sampling where an atom may lie on the constraint; otherwise only against rounding."""
    return (TOLERANCE if law.has_atoms else 1e-9) * law.spread(data, G) + 1e-300
