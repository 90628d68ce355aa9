"""The contract that every formulation must meet, built in or a user's own."""

from typing import Any

import numpy as np

from rsvm.arrays import Array, row_dot
from rsvm.data import UncertainData
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import Formulation, Knobs, resolve
from rsvm.noise import LAWS
from rsvm.sets import UncertaintySet


def check_formulation(formulation: str | Formulation, **params: Any) -> None:
    """Raise an AssertionError that names the first broken part of the contract.

    It checks, on small seeded problems, that the support function is one and equals the conic
    form; that fits are certified by points of the set, on every route; that a larger set never
    lowers the objective; and that the guarantee holds exactly under each law it is claimed for.
    `params`, such as `p`, go to `RobustSVC`.
    """
    rng = np.random.default_rng(0)
    y = np.resize([1.0, -1.0], 24)
    X, std = rng.normal(size=(24, 3)) + y[:, None], rng.uniform(0.03, 0.15, (24, 3))
    data = LAWS["beta_box"].describe(X, std)
    chosen = resolve(formulation, data)

    def fit(data: UncertainData, **changes: Any) -> RobustSVC:
        return fit_quietly(RobustSVC(chosen, **(params | changes)), data, y)

    knobs = RobustSVC(**params).knobs
    uncertainty = chosen.uncertainty_set(data, knobs)
    _check_set(uncertainty, rng.normal(size=(2, *X.shape)))

    model, conic = fit(data), fit(data, solver="clarabel")
    _require(_close(model.objective_, conic.objective_), "the two solvers reach different optima")
    for fitted in (model, conic):
        d = fitted.worst_points_ - X
        for G in rng.normal(size=(20, *X.shape)):
            outside = fitted.alpha_ * (row_dot(G, d) - uncertainty.support(G))
            _require(outside.max() < 1e-6, "a worst point lies outside its set")

    for knob, factor in (("eta", 1.5), ("epsilon", 0.5)):
        if knob in chosen.knobs:
            larger = fit(data, **{knob: getattr(knobs, knob) * factor}).objective_
            _require(
                larger >= model.objective_ * (1 - 1e-6), f"a safer {knob} lowers the objective"
            )
    shifted = fit(data.standardised(np.full(3, 5.0), np.ones(3)))
    _require(_close(shifted.objective_, model.objective_), "shifting the data changes the optimum")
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
            demand = formulation.uncertainty_set(data, knobs).support(G)
            rate, error = law.tail(data, G, demand + 1e-6)
            kept = (rate - error <= formulation.bound(knobs)).all()
            _require(kept, f"its guarantee fails under {law.name} noise, for which it is claimed")


def _close(a: Any, b: Any, tolerance: float = 1e-6) -> bool:
    return a is not None and bool(np.allclose(a, b, rtol=tolerance, atol=tolerance))


def _require(condition: Any, failure: str) -> None:
    if not condition:
        raise AssertionError(failure)
