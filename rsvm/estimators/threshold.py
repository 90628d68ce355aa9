"""Where a model collapses."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from rsvm.arrays import Array
from rsvm.data import as_uncertain
from rsvm.errors import InseparableError, UncertifiedError
from rsvm.estimators.base import RobustSVM, fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import resolve


def collapse_threshold(
    data: Any, y: Any, formulation: Any = "auto", *, rtol: float = 1e-6, **params: Any
) -> float:
    """Find the largest eta, or the smallest epsilon, at which no machine collapses.

    Parameters
    ----------
    data : UncertainData or array-like of shape (m, n)
        The training points, as the model or pipeline takes them.
    y : array-like of shape (m,)
        Their labels.
    formulation : str, Formulation, estimator or Pipeline, default="auto"
        What to fit. An estimator or a pipeline is cloned, and need not be fitted.
    rtol : float, default=1e-6
        The threshold's relative accuracy.
    **params
        For the estimator. C matters only for "ball_lp", and at inf.

    Returns
    -------
    float
        A value that has itself been fitted. If nothing collapses the model, the end of the knob's
        range: inf for eta, and 0 for epsilon.

    Examples
    --------
    >>> from rsvm import UncertainData, collapse_threshold
    >>> data = UncertainData([[-1.0], [1.0]], std=0.5)
    >>> round(collapse_threshold(data, [0, 1], "chebyshev"), 4)  # 2 = sqrt((1 - 0.2) / 0.2)
    0.2
    """
    if isinstance(data, BaseEstimator):
        raise ValueError("the model comes third: collapse_threshold(data, y, model)")
    model = formulation if isinstance(formulation, BaseEstimator) else RobustSVC(formulation)
    model = clone(model)
    while isinstance(model, Pipeline):
        data, model = model[:-1].fit_transform(data, y) if len(model) > 1 else data, model[-1]
    if not isinstance(model, RobustSVM):
        raise ValueError(f"the model must be a RobustSVC or a RobustSVR; got {model!r}")
    return edge(model.set_params(**params), data, y, rtol, np.any)


def edge(model: RobustSVM, data: Any, y: Any, rtol: float, fatal: Callable[[Array], Any]) -> float:
    """The safest value of the knob at which the machines that collapse are not `fatal`."""
    chosen = copy.copy(resolve(model.formulation, data := as_uncertain(data)))
    if (name := chosen.size_knob()) is None:
        raise ValueError(f"{chosen.name} has no knob that guards against more, so no threshold")
    knob, model = chosen.declared_knobs()[name], clone(model).set_params(formulation=chosen)
    least, most = max(knob.limits[0], 0), knob.limits[1]
    # x runs over the reals, and a larger one is safer. It ends at 1e15, or at a risk of 1e-100.
    rising, bounded = knob.safer == "higher", np.isfinite(most)
    last = np.log(100 * np.log(10) if bounded and not rising else 1e15)

    def value(x: float) -> float:
        if bounded and not rising:
            return float(least + (most - least) * np.exp(-np.exp(x)))
        return float(min(least + np.exp(x if rising else -x), most))

    def works(x: float) -> bool:
        model.set_params(**{chosen.parameter(name): value(x)})
        try:
            return not fatal(fit_quietly(model, data, y).fitted_.collapsed)
        except (InseparableError, UncertifiedError):
            return False

    low, high, step = 0.0, 0.0, 1.0
    if works(0):
        while works(high := min(low + step, last)):
            if high == last:
                return float(most if rising else least)
            low, step = high, 2 * step
    else:
        while not works(low := high - step):
            if low < -40:
                raise ValueError(f"{chosen.name} collapses on this data at every {name}")
            high, step = low, 2 * step
    while high - low > 1e-13 and abs(value(high) / value(low) - 1) > rtol:
        middle = (low + high) / 2
        low, high = (middle, high) if works(middle) else (low, middle)
    return value(low)
