"""Cross-validate every formulation, and two yardsticks, on the same folds of the user's table."""

import pickle
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from rsvm.arrays import Array
from rsvm.reading.measurements import Measurements
from rsvm.reading.preparation import preparation
from rsvm.reading.table import Table, read_table
from rsvm.reporting.atomic import atomic
from rsvm.selection.baselines import gradient_boosting
from rsvm.selection.folds import Folds
from rsvm.selection.grids import knobs_of, settings
from rsvm.selection.tuning import cross_validate, is_constant, refit
from rsvm.tables import candidates as choices
from rsvm.tables.messages import chosen_settings, guarantee, uncovered
from rsvm.tables.methods import DECONVOLVABLE, PLAIN, Method, why_not_deconvolved, why_unsuited
from rsvm.tables.options import CompareSettings, FitOptions

BOOSTING, ERRORS_ALONE = "gradient_boosting", "error_bars_alone"
NO_UNCERTAINTY = "the table states no uncertainty"


@dataclass(frozen=True)
class Outcome:
    """One method's result. `right` is by point, and `by_knob` holds it for each knob value."""

    method: str
    right: Array
    settings: str = ""
    robust: bool = False  # it makes a promise
    collapsed: bool = False  # at all the usual values of its knobs, whatever weaker ones do
    uncovered: float = np.nan
    guarantee: tuple[str, ...] = ()
    failures: int = 0
    by_knob: dict[str, Array | None] = field(default_factory=dict)  # None where it collapses


@dataclass(frozen=True)
class Comparison:
    """`methods` apply to the table, and `skipped` says why the others do not."""

    settings: CompareSettings
    table: Table
    folds: Folds
    methods: tuple[str, ...]
    skipped: dict[str, str]

    def run(self, method: str) -> Outcome:
        """Cross-validate one of the methods."""
        options = self.settings.fit
        steps = preparation(self.table.layout, options.scaling)
        if method == BOOSTING:
            return self._boosting(
                method, make_pipeline(steps, FunctionTransformer(attrgetter("X")))
            )
        if method == ERRORS_ALONE:
            return self._boosting(method, FunctionTransformer(_error_bars))
        # EM that has not settled is judged by its score.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return self._method(_methods(options, ())[method])

    def _method(self, method: Method) -> Outcome:
        table, options, by_knob = self.table, self.settings.fit, {}
        formulation, steps = method.formulation, method.steps(table, options)
        for weak in (False, True):
            estimators = choices.candidates(formulation, options, len(table.layout.names), weak)
            trials = cross_validate(estimators, steps, table.take, self.folds, len(estimators) > 1)
            among, every = defaultdict(list), range(len(estimators))
            for c, estimator in enumerate(estimators):
                among[settings(knobs_of(estimator))].append(c)
            for knobs, some in among.items() if formulation.declared_knobs() else ():
                by_knob[knobs] = trials.nested(some) if trials.works(some).any() else None
            if (works := trials.works(every).any()) or not choices.can_weaken(formulation, options):
                break
        ranked = [estimators[c] for c in trials.ranked(every)]
        flat = is_constant(model := refit(ranked, steps.fit_transform(table.rows), table.y))
        promises = formulation.promise is not None and not flat
        return Outcome(
            method.name,
            trials.nested(every),
            "collapses" if flat else chosen_settings(model),
            formulation.promise is not None,
            flat or weak or not works,
            uncovered(model) if promises else np.nan,
            tuple(guarantee(model, table, method.deconvolved)) if promises else (),
            trials.failures,
            by_knob,
        )

    def _boosting(self, method: str, steps: Any) -> Outcome:
        options = self.settings.fit
        named = gradient_boosting(len(self.folds.y), options.balanced, options.seed)
        trials = cross_validate(list(named.values()), steps, self.table.take, self.folds)
        every = range(len(named))
        return Outcome(method, trials.nested(every), list(named)[trials.ranked(every)[0]])


def plan(settings: CompareSettings) -> Comparison:
    """Read the table, and find out what applies to it."""
    options, asked = settings.fit, settings.formulations
    methods, reasons = _methods(options, asked), {}
    table = read_table(settings.file, **settings.table.model_dump())
    layout, folds = table.layout, choices.folds_of(table, options)
    data = preparation(layout, options.scaling).fit_transform(table.rows)
    stated = table.rows.states_uncertainty
    unfit = why_not_deconvolved(table, options)
    for name, method in methods.items():
        formulation, deconvolved = method
        reason: str | None = "not asked for"
        wanted = not asked or formulation.name in asked
        if name == PLAIN.name or (wanted and (deconvolved or not options.deconvolve)):
            reason = (deconvolved and unfit) or why_unsuited(method, options, data, table.y)
        if name == PLAIN.name and reason:
            raise ValueError(reason)
        # On exact values, a set's size would be made up, and the expected hinge is the hinge.
        idle = data.is_plain and (formulation.knobs or formulation.noise) and not asked
        reasons[name] = NO_UNCERTAINTY if idle else reason
    reasons |= {BOOSTING: None, ERRORS_ALONE: None if stated else NO_UNCERTAINTY}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return Comparison(
        settings, table, folds, tuple(k for k in reasons if k not in skipped), skipped
    )


def _methods(options: FitOptions, asked: tuple[str, ...]) -> dict[str, Method]:
    known = choices.known_formulations(options, asked)
    methods = [*map(Method, known.values()), *(Method(known[k], True) for k in DECONVOLVABLE)]
    return {method.name: method for method in methods}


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
    """Pass a result to the next job. Pickles serve only within one run."""
    with atomic(path) as temporary:
        temporary.write_bytes(pickle.dumps(result))


def fetch(path: str) -> Any:
    """What `store` wrote."""
    return pickle.loads(Path(path).read_bytes())
