"""Where a model collapses."""

from typing import Any

import numpy as np

from rsvm.data import as_uncertain
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import Formulation, resolve
from rsvm.solvers import InseparableError, UncertifiedError

SMALLEST_EPSILON, LARGEST_ETA = 1e-100, 1e15


def collapse_threshold(
    data: Any, y: Any, formulation: str | Formulation = "auto", *, rtol: float = 1e-6, **params: Any
) -> float:
    """The largest eta, or the smallest epsilon, that still yields a classifier.

    It is inf for eta, or 0 for epsilon, if nothing collapses the model. The value returned has
    itself been fitted. `params` go to `RobustSVC`; C matters only for `ball_lp`, and at inf,
    where the classifier must separate the sets.
    """
    chosen = resolve(formulation, data := as_uncertain(data))
    knob = next((knob for knob in chosen.knobs if knob in ("eta", "epsilon")), None)
    if knob is None:
        raise ValueError(f"{chosen.name} has neither eta nor epsilon, so it has no threshold")

    def value(x: float) -> float:
        """Larger x means a larger set."""
        return float(np.exp(x) if knob == "eta" else min(chosen.max_epsilon, np.exp(-np.exp(x))))

    def works(x: float) -> bool:
        model = RobustSVC(chosen, **{**params, knob: value(x)})
        try:
            return not fit_quietly(model, data, y).collapsed_
        except (InseparableError, UncertifiedError):
            return False

    last = np.log(LARGEST_ETA if knob == "eta" else -np.log(SMALLEST_EPSILON))
    low, high, step = 0.0, 0.0, 1.0
    if works(0):
        while works(high := min(low + step, last)):
            if high == last:
                return np.inf if knob == "eta" else 0.0
            low, step = high, 2 * step
    else:
        while not works(low := high - step):
            if low < -40:
                raise ValueError(f"{chosen.name} collapses on this data at every {knob}")
            high, step = low, 2 * step
    while high - low > 1e-13 and abs(value(high) / value(low) - 1) > rtol:
        middle = (low + high) / 2
        low, high = (middle, high) if works(middle) else (low, middle)
    return value(low)
