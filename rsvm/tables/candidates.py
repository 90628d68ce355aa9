"""The classifiers that cross-validation chooses among, for any formulation in the registry."""

import re
from itertools import product
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import FORMULATIONS, ChanceConstrained, Formulation, WorstCase, resolve
from rsvm.formulations.nominal import Nominal
from rsvm.tables.options import FitOptions
from rsvm.tables.validation import fitted

PLAIN = FORMULATIONS[Nominal.name]
# The strongest guarantee and the widest margin come first, and so win ties.
KNOB_GRIDS = {"epsilon": (0.01, 0.05, 0.1, 0.2, 0.35, 0.5), "eta": (1.0, 0.5, 0.25, 0.1, 0.03)}
# For when all of those collapse. Tried with them, these would win by being nearly the plain SVM.
WEAK_GRIDS = {"epsilon": (0.7, 0.9, 0.99), "eta": (0.01, 0.003, 0.001)}
C_GRID = (0.01, 0.1, 1.0, 10.0, 100.0)
KERNEL_OPTIONS = ("gamma", "degree", "coef0", "noise", "n_landmarks")


def knob_of(formulation: Formulation) -> str | None:
    return next((knob for knob in formulation.knobs if knob in KNOB_GRIDS), None)


def makes_promise(formulation: Formulation) -> bool:
    return isinstance(formulation, WorstCase | ChanceConstrained)


def tunes_knob(formulation: Formulation, options: FitOptions) -> bool:
    return knob_of(formulation) not in (None, *given_knobs(options))


def given_knobs(options: FitOptions) -> set[str]:
    return {knob for knob in ("eta", "epsilon", "p") if getattr(options, knob) is not None}


def candidates(
    formulation: Formulation, options: FitOptions, weak: bool = False
) -> list[RobustSVC]:
    given = options.model_dump(exclude_none=True)
    if options.kernel == "linear" and (idle := [name for name in KERNEL_OPTIONS if name in given]):
        raise ValueError(f"--{idle[0].replace('_', '-')} has no effect without a --kernel")
    names = ("C", "kernel", "multi_class", *KERNEL_OPTIONS, *formulation.knobs)
    # "auto" suits scaled features, where "scale" would follow their outliers.
    fixed: dict[str, Any] = {
        "gamma": "auto",
        "class_weight": "balanced" if options.balanced else None,
    }
    fixed |= {name: given[name] for name in names if name in given}
    grids: dict[str, Any] = {}
    if knob := knob_of(formulation):
        # At its largest epsilon a formulation guards against nothing.
        most = formulation.max_epsilon if knob == "epsilon" else np.inf
        grids[knob] = [x for x in KNOB_GRIDS[knob] if x < most]
        if weak or not grids[knob]:
            grids[knob] = [x * min(most, 1) for x in WEAK_GRIDS[knob]]
    grids = {name: grid for name, grid in (grids | {"C": C_GRID}).items() if name not in fixed}
    return [
        RobustSVC(formulation.name, **fixed, **dict(zip(grids, values, strict=True)))
        for values in product(*grids.values())
    ]


def obstacle(
    formulation: Formulation, options: FitOptions, data: UncertainData, y: Array
) -> str | None:
    """Why the formulation does not apply, in its own words, found by fitting a few points."""
    few = np.concatenate([np.flatnonzero(y == label)[:3] for label in np.unique(y)[:2]])
    probe = candidates(formulation, options)[-1].set_params(C=1.0)
    try:
        fitted(probe, data[few], y[few])
    except ValueError as error:
        return in_flags(str(error))
    return None


def in_flags(message: str) -> str:
    """The library's advice, in the terms of tables and the command line."""
    for pattern, words in (
        (r"(radius|D and d), or lower and upper|lower and upper", "bounds"),
        (r"std or cov", "error bars or replicates"),
        (r"a std is", "an error bar is"),
        (r"cov has correlations", "the replicates are correlated"),
        (r"with_bounds\(sigmas=...\)", "--sigmas"),
        (r"noise='(\w+)'", r"--noise \1"),
        (r"`noise`", "--noise"),
        (r": see row \d+", ""),  # a position among the points, which is not the file's row
    ):
        message = re.sub(pattern, words, message)
    return message


def robust_formulation(options: FitOptions, data: UncertainData, y: Array) -> Formulation:
    """The one asked for, or else the one for this data that honours the knobs given."""
    first, knobs = resolve(options.formulation or "auto", data), given_knobs(options)
    flags = " and ".join(f"--{knob}" if knob != "p" else "-p" for knob in sorted(knobs))
    chosen = [first]
    if options.formulation in (None, "auto") and not knobs <= set(first.knobs):
        chosen = list(filter(makes_promise, FORMULATIONS.values()))
    if not (able := [formulation for formulation in chosen if knobs <= set(formulation.knobs)]):
        whose = f"{first.name} does not take" if len(chosen) == 1 else "no formulation takes"
        raise ValueError(f"{whose} {flags}")
    reasons = []
    for formulation in able:
        if (reason := obstacle(formulation, options, data, y)) is None:
            return formulation
        reasons.append(reason)
    lead = f"no formulation with {flags} suits this table: " if len(chosen) > 1 else ""
    raise ValueError(lead + reasons[0])


def settings(model: RobustSVC) -> str:
    """As in "C = 1, epsilon = 0.1"."""
    knobs = FORMULATIONS[str(model.formulation)].knobs
    return ", ".join(f"{name} = {getattr(model, name):g}" for name in ("C", *knobs))
