"""What a fitted model promises, in words, and to which points."""

from dataclasses import asdict
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.svc import RobustSVC
from rsvm.estimators.threshold import collapse_threshold
from rsvm.formulations import FORMULATIONS
from rsvm.tables.candidates import knob_of, makes_promise
from rsvm.tables.measurements import Measurements
from rsvm.tables.table import Table


def uncovered(model: RobustSVC) -> float:
    """The share of training points whose slack reaches the plane, so that no class is promised."""
    return float((np.atleast_2d(model.slack_).max(axis=0) >= 1).mean())


def guarantee(model: RobustSVC, data: UncertainData, rows: Measurements) -> list[str]:
    formulation = FORMULATIONS[model.formulation_]
    if not makes_promise(formulation):
        return ["Guarantee: none, as this model does not guard against the uncertainty."]
    promise = formulation.promise.format(**asdict(model.knobs))
    lines = [f"Guarantee: each covered training point is classified correctly {promise}."]
    if data.is_plain:
        lines.append("The table states no bounds, so they are a ball of radius 1 after scaling.")
    if model.noise is not None and model.bound_:
        lines.append(f"With the kernel, this holds for {model.noise} noise only.")
    if len(model.classes_) > 2 and model.bound_:
        lines.append(
            f"That is for each machine; over all of them the risk is at most {model.bound_:g}."
        )
    if rows.subjects is not None:
        lines.append("The noise is that of a subject's next measurement, as estimated here.")
    if np.isnan(rows.values).any() or rows.unknown_uncertainty.any():
        lines.append(
            "For rows with empty cells it also assumes the uncertainty filled in for them."
        )
    inside = (np.atleast_2d(model.slack_).max(axis=0) > 1e-6).mean()
    return [
        *lines,
        f"Not covered: {uncovered(model):.1%} of the training points, whose slack is 1 or more; "
        f"{inside:.1%} have some slack. For new points, see flip_bound.",
    ]


def gap_hint(table: Table) -> str:
    """A heavy-tailed feature gives its empty values a variance that can sink any guarantee."""
    return " (empty values may be the cause: see --drop-incomplete)" * table.layout.has_gaps


def collapse_advice(model: RobustSVC, data: UncertainData, y: Array) -> str:
    """For a collapsed model: the nearest value of its knob that works."""
    formulation = FORMULATIONS[model.formulation_]
    knob = knob_of(formulation)
    where = "" if knob is None else f" at {knob} = {getattr(model, knob):g}"
    said = f"{formulation.name} collapses to w = 0{where}, so no model was saved"
    otherwise = f"{said}: try other --features, a --kernel, a larger -C or --balanced"
    if knob is None:
        return otherwise
    try:
        edge = collapse_threshold(data, y, rtol=0.005, **model.get_params())
    except ValueError:
        return otherwise
    safe = Context(prec=2, rounding=ROUND_CEILING if knob == "epsilon" else ROUND_FLOOR)
    value = float(safe.create_decimal(repr(edge)))
    return f"{said}: the nearest value that works is --{knob} {value:g}"
