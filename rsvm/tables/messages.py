"""The library's guarantees, errors and advice, in the terms of tables and the command line."""

from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import CorrelationError, MissingFieldError
from rsvm.estimators.svc import RobustSVC
from rsvm.estimators.threshold import edge
from rsvm.knobs import PARAMETERS
from rsvm.reading.table import Table
from rsvm.selection.grids import knobs_of, settings

NEEDS = {
    **dict.fromkeys(
        ["box", "ball", "polytope"],
        "bounds, which are missing; an error bar is not a bound, but --sigmas makes it one",
    ),
    "moments": "error bars or replicates, which are missing; bounds do not determine them",
    "law": "the law of the noise, for which alone it holds: --noise gaussian or uniform_box",
}


def explain(error: Exception) -> str:
    """An error's message, with options in place of the library's fields."""
    match error:
        case MissingFieldError(user=user, need=need) if need in NEEDS:
            return f"{user} needs {NEEDS[need]}"
        case CorrelationError():
            return f"{error.args[0]} assumes independent features, but the errors are correlated"
    return str(error)


def flag(knob: str) -> str:
    """The option that sets a knob."""
    return "-" * min(len(knob), 2) + knob if knob in PARAMETERS else f"--knob {knob}"


def chosen_settings(model: RobustSVC) -> str:
    """As in "C = 1, epsilon = 0.1"."""
    gamma = {} if model.kernel == "linear" else {"gamma": float(f"{model.gamma:.3g}")}
    return settings({"C": model.C} | knobs_of(model) | gamma)


def _largest_slack(model: RobustSVC) -> Array:
    return np.atleast_2d(model.slack_).max(axis=0)


def uncovered(model: RobustSVC) -> float:
    """The share of training points whose slack reaches the plane, so that no class is promised."""
    return float((_largest_slack(model) >= 1).mean())


def guarantee(model: RobustSVC, table: Table, deconvolved: bool) -> list[str]:
    """What the model promises, and to which points."""
    fitted, rows = model.fitted_, table.rows
    if (promise := fitted.formulation.promise) is None:
        return ["Guarantee: none, as this model does not guard against the uncertainty."]
    if not rows.states_uncertainty:
        return ["Guarantee: none, as the table states no uncertainty."]
    promise = promise.format(**vars(fitted.knobs) | knobs_of(model))
    lines = [f"Guarantee: each covered training point stays correctly classified {promise}."]
    if deconvolved:
        lines.append(
            "Here the noise is a true value's distance from its deconvolved estimate, so the "
            "guarantee rests on the fitted prior."
        )
    if model.noise is not None and model.bound_:
        lines.append(f"With the kernel, this holds for {model.noise} noise only.")
    if len(model.classes_) > 2 and model.bound_:
        lines.append(f"That is for each machine; over all, the risk is at most {model.bound_:g}.")
    if rows.subjects is not None and not deconvolved:
        lines.append("The noise is that of a subject's next measurement, as estimated here.")
    if np.isnan(rows.values).any() or rows.unknown_uncertainty.any():
        lines.append("For rows with empty cells it assumes the uncertainty filled in for them.")
    inside = (_largest_slack(model) > 1e-6).mean()
    return [
        *lines,
        f"Not covered: {uncovered(model):.1%} of the training points, whose slack is 1 or more; "
        f"{inside:.1%} have some slack. For new points, see flip_bound.",
    ]


def gap_hint(table: Table) -> str:
    """A heavy-tailed feature gives its empty values a variance that can sink any guarantee."""
    return " (empty values may be the cause: see --drop-incomplete)" * table.layout.has_gaps


def collapse_advice(model: RobustSVC, versions: list[UncertainData], y: Array) -> str:
    """For a model that ignores its input: the nearest value of its knob that works, if any.

    It need work on only one of the `versions` of the data.
    """
    formulation = model.fitted_.formulation
    name = formulation.size_knob()
    where = "" if name is None else f" at {settings({name: knobs_of(model)[name]})}"
    said = f"{formulation.name} collapses to w = 0{where}, so no model was saved"
    edges = []
    for data in versions:
        with suppress(ValueError):
            edges.append(edge(model, data, y, 0.005, np.all))
    if not edges:
        larger = ["a larger -C"] * (formulation.regulariser(model.fitted_.knobs).q is not None)
        balanced = ["--balanced"] * (model.class_weight is None)
        return f"{said}: try {', '.join([*larger, *balanced, 'other --features'])} or a --kernel"
    lower = formulation.declared_knobs()[str(name)].safer == "lower"
    nearest, weaker = (min(edges), ROUND_CEILING) if lower else (max(edges), ROUND_FLOOR)
    value = float(Context(prec=2, rounding=weaker).create_decimal(repr(nearest)))
    return f"{said}: the nearest value that works is {flag(str(name))} {value:g}"
