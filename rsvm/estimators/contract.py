"""The contract that every formulation must meet, built in or a user's own."""

import copy
from typing import Any

import numpy as np

from rsvm.arrays import Array, row_dot
from rsvm.data import UncertainData
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import Formulation, resolve
from rsvm.knobs import SHARED, Knobs
from rsvm.noise import LAWS
from rsvm.sets import UncertaintySet

SAFER = {"higher": 1.5, "lower": 0.5}


def check_formulation(formulation: str | Formulation, **params: Any) -> None:
    """Check a formulation against all that it claims, on small seeded problems.

    Any method must classify easy data, and be unmoved by a shift. If it has a set, the support
    function must be one, and equal the conic form; both solvers must agree, with certificates that
    lie in the set; and a safer knob must not lower the objective. If it makes a promise, that
    must hold exactly under each law for which it is claimed.

    Parameters
    ----------
    formulation : str or Formulation
        A name, or your own.
    **params
        For `RobustSVC`, such as `p`.

    Raises
    ------
    AssertionError
        It names the first part that fails.

    Examples
    --------
    >>> from rsvm import check_formulation
    >>> check_formulation("ball", p=1)
    """
    rng = np.random.default_rng(0)
    y = np.resize([1.0, -1.0], 24)
    X, std = rng.normal(size=(24, 3)) + y[:, None], rng.uniform(0.03, 0.15, (24, 3))
    data = LAWS["beta_box"].describe(X, std)
    chosen = resolve(formulation, data)

    def fit(data: UncertainData, **changes: Any) -> RobustSVC:
        return fit_quietly(RobustSVC(copy.copy(chosen), **params).set_params(**changes), data, y)

    knobs = Knobs(**{name: value for name, value in params.items() if name in SHARED})
    if (uncertainty := chosen.uncertainty_set(data, knobs)) is not None:
        _check_set(uncertainty, rng.normal(size=(2, *X.shape)))
    model, shifted = fit(data), fit(data.standardised(np.full(3, 5.0), np.ones(3)))
    if uncertainty is not None:
        conic = fit(data, solver="clarabel")
        _require(_close(model.objective_, conic.objective_), "the solvers reach different optima")
        for fitted in (model, conic):
            d = fitted.worst_points_ - X
            for G in rng.normal(size=(20, *X.shape)):
                outside = fitted.alpha_ * (row_dot(G, d) - uncertainty.support(G))
                _require(outside.max() < 1e-6, "a worst point lies outside its set")
        values = chosen.knob_values(knobs)
        for name, knob in chosen.declared_knobs().items():
            if knob.safer and knob.admits(safer := values[name] * SAFER[knob.safer]):
                larger = fit(data, **{chosen.parameter(name): safer}).objective_
                kept = larger >= model.objective_ * (1 - 1e-6)
                _require(kept, f"a safer {name} lowers the objective")
    _require(model.collapsed_ or model.score(data, y) > 0.75, "it misclassifies easy data")
    _require(_close(shifted.coef_, model.coef_, 1e-3), "shifting the data changes the optimum")
    _check_guarantees(chosen, knobs, X, std, rng.normal(size=X.shape))


def _check_set(uncertainty: UncertaintySet, directions: Array) -> None:
    import cvxpy as cp

    G, H = directions
    h = uncertainty.support(G)
    _require(np.shape(h) == (len(G),), "support must return one number for each point")
    _require(_close(uncertainty.support(3 * G), 3 * h), "support is not positively homogeneous")
    subadditive = uncertainty.support(G + H) <= h + uncertainty.support(H) + 1e-7
    _require(subadditive.all(), "support is not convex")
    expression, constraints = uncertainty.conic(cp.Constant(G))
    bound = cp.Variable(len(G))
    cp.Problem(cp.Minimize(cp.sum(bound)), [bound >= expression, *constraints]).solve("CLARABEL")
    _require(_close(bound.value, h, 1e-5), "the conic form and the support function differ")


def _check_guarantees(
    formulation: Formulation, knobs: Knobs, X: Array, std: Array, G: Array
) -> None:
    for law in LAWS.values():
        data = law.describe(X, std)
        if formulation.guaranteed(data, knobs, law):
            rate, error = law.tail(data, G, formulation.protection(data, knobs, G) + 1e-6)
            kept = (rate - error <= formulation.bound(knobs)).all()
            _require(kept, f"its guarantee fails under {law.name} noise, for which it is claimed")


def _close(a: Any, b: Any, tolerance: float = 1e-6) -> bool:
    return a is not None and bool(np.allclose(a, b, rtol=tolerance, atol=tolerance))


def _require(condition: Any, failure: str) -> None:
    if not condition:
        raise AssertionError(failure)
