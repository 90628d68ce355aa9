"""Cross-validate every formulation, and two yardsticks, on the same folds of the user's table."""

import pickle
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.formulations import FORMULATIONS, Formulation
from rsvm.study.files import atomic
from rsvm.tables import candidates as grid
from rsvm.tables.fitting import first_sound
from rsvm.tables.folds import Folds
from rsvm.tables.guarantee import guarantee, uncovered
from rsvm.tables.measurements import Measurements
from rsvm.tables.options import CompareSettings, FitOptions
from rsvm.tables.preparation import Preparation
from rsvm.tables.table import read_table
from rsvm.tables.validation import Inputs, Trials, prepared, run_trials

BOOSTING, ERRORS_ALONE = "gradient_boosting", "error_bars_alone"


@dataclass(frozen=True)
class Outcome:
    """One method's result. `right` is by point, and `by_knob` holds it for each knob value."""

    method: str
    right: Array
    settings: str = ""
    collapsed: bool = False
    uncovered: float = np.nan
    guarantee: tuple[str, ...] = ()
    failures: int = 0
    by_knob: dict[str, Array | None] = field(default_factory=dict)  # None where it collapses


@dataclass(frozen=True)
class Comparison:
    """`methods` apply to the table, each with its options. `skipped` says why the others do not."""

    settings: CompareSettings
    folds: Folds
    methods: dict[str, FitOptions]
    skipped: dict[str, str]

    def run(self, method: str) -> Outcome:
        options = self.methods[method]
        if method in FORMULATIONS:
            return _formulation(self.folds, FORMULATIONS[method], options)
        points = prepared(self.folds.table.layout, options.scaling)

        def inputs(train: Measurements, held: Measurements) -> tuple[Any, ...]:
            if method == ERRORS_ALONE:
                return _error_bars(train), _error_bars(held)
            return tuple(data.X for data in points(train, held))

        return _boosting(self.folds, method, inputs, options)


def plan(settings: CompareSettings) -> Comparison:
    """Read the table, and find out what applies to it."""
    if unknown := set(settings.formulations) - set(FORMULATIONS):
        raise ValueError(f"no formulation is named {min(unknown)!r}: see {', '.join(FORMULATIONS)}")
    folds = Folds.of(read_table(settings.file, **settings.table.model_dump()), settings.fit)
    table, methods, skipped = folds.table, {}, {}
    data = _scaled(folds, settings.fit)
    for name, formulation in FORMULATIONS.items():
        if formulation is not grid.PLAIN and name not in (settings.formulations or [name]):
            skipped[name] = "not asked for"
            continue
        tries = [settings.fit]
        if "p" in formulation.knobs and settings.fit.p is None:
            tries.append(settings.fit.model_copy(update={"p": np.inf}))
        reasons = [grid.obstacle(formulation, options, data, table.y) for options in tries]
        if None in reasons:
            methods[name] = tries[reasons.index(None)]
        elif formulation is grid.PLAIN:
            raise ValueError(reasons[-1])
        else:
            skipped[name] = str(reasons[-1])
    methods[BOOSTING] = settings.fit
    if table.layout.has_moments or table.layout.has_box:
        methods[ERRORS_ALONE] = settings.fit
    else:
        skipped[ERRORS_ALONE] = "the table states no uncertainty"
    return Comparison(settings, folds, methods, skipped)


def _scaled(folds: Folds, options: FitOptions) -> UncertainData:
    rules, points = Preparation.fit(folds.table.layout, folds.table.rows, options.scaling)
    return rules.scaled(points)


def _formulation(folds: Folds, formulation: Formulation, options: FitOptions) -> Outcome:
    table = folds.table
    by_knob: dict[str, Array | None] = {}
    for weak in (False, True):
        estimators = grid.candidates(formulation, options, weak)
        everything, inputs = range(len(estimators)), prepared(table.layout, options.scaling)
        trials = run_trials(folds, estimators, inputs, inner=len(estimators) > 1)
        by_knob |= _by_knob(grid.knob_of(formulation), estimators, trials)
        if any(map(trials.works, everything)) or not grid.tunes_knob(formulation, options):
            break
    data = _scaled(folds, options)
    model = first_sound([estimators[c] for c in trials.ranked(everything)], data, table.y)
    promises = grid.makes_promise(formulation) and not model.collapsed_
    return Outcome(
        formulation.name,
        trials.nested(everything),
        "collapses" if model.collapsed_ else grid.settings(model),
        model.collapsed_,
        uncovered(model) if promises else np.nan,
        tuple(guarantee(model, data, table.rows)) if promises else (),
        trials.failures,
        by_knob,
    )


def _by_knob(knob: str | None, estimators: list[Any], trials: Trials) -> dict[str, Array | None]:
    among = defaultdict(list)
    for c, estimator in enumerate(estimators if knob else []):
        among[f"{knob} = {getattr(estimator, str(knob)):g}"].append(c)
    return {k: trials.nested(c) if any(map(trials.works, c)) else None for k, c in among.items()}


def _boosting(folds: Folds, method: str, inputs: Inputs, options: FitOptions) -> Outcome:
    estimators = [
        HistGradientBoostingClassifier(
            max_leaf_nodes=leaves,
            min_samples_leaf=int(np.clip(len(folds.fold) // 20, 1, 20)),
            class_weight="balanced" if options.balanced else None,
            early_stopping=False,
            random_state=options.seed,
        )
        for leaves in (4, 31)
    ]
    trials, both = run_trials(folds, estimators, inputs), range(len(estimators))
    leaves = estimators[trials.ranked(both)[0]].max_leaf_nodes
    return Outcome(method, trials.nested(both), f"{leaves} leaves")


def _error_bars(rows: Measurements) -> Array:
    """The size of each point's uncertainty as the table states it, or -1 where it does not."""
    sizes = [] if rows.errors is None else [rows.errors]
    if rows.lower is not None and rows.upper is not None:
        sizes.append(rows.upper - rows.lower)
    if rows.subjects is not None:
        sizes = [pd.DataFrame(size).groupby(rows.subjects).mean() for size in sizes]
        sizes.append(pd.DataFrame(rows.values).groupby(rows.subjects).std())
    # Single precision hides the rounding in upper - lower, which would give the values away.
    return np.nan_to_num(np.hstack(sizes).astype(np.float32), nan=-1)


def store(result: Comparison | Outcome, path: str) -> None:
    """Pickles only pass results between the jobs of one run."""
    with atomic(path) as temporary:
        temporary.write_bytes(pickle.dumps(result))


def fetch(path: str) -> Any:
    return pickle.loads(Path(path).read_bytes())
