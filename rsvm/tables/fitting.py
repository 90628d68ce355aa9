"""From a table to a model: choose the settings, score the choice, and train on every row."""

from typing import Any

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.svc import RobustSVC
from rsvm.tables import candidates as grid
from rsvm.tables.folds import Folds, TooFewError
from rsvm.tables.guarantee import collapse_advice, gap_hint, guarantee
from rsvm.tables.model import TableModel
from rsvm.tables.options import FitOptions
from rsvm.tables.preparation import Preparation
from rsvm.tables.table import Table
from rsvm.tables.validation import Trials, fitted, prepared, run_trials


def fit_table(table: Table, **options: Any) -> TableModel:
    """What `rsvm fit` does, with its options: `formulation`, `C`, `epsilon` and so on."""
    return Search(table, FitOptions(**options)).run()


class Search:
    """Making one checks the options against the table. `run` does the long work."""

    def __init__(self, table: Table, options: FitOptions) -> None:
        self.table, self.options = table, options
        self.rules, points = Preparation.fit(table.layout, table.rows, options.scaling)
        self.data = self.rules.scaled(points)
        self.formulation = grid.robust_formulation(options, self.data, table.y)
        # A plain SVM has no knob, so it cannot meet a requirement on one.
        self.free = options.formulation is None and not grid.given_knobs(options)
        self._line_up(weak=False)
        self.folds: Folds | None = None
        try:
            self.folds = Folds.of(table, options)
        except TooFewError:
            # Beside two other classes, a tiny one is more likely a typing error.
            if len(self.allowed) > 1 or len(set(table.y)) > 2:
                raise

    def _line_up(self, weak: bool) -> None:
        """The candidates, and the positions of the formulation's, the plain and the allowed."""
        own = grid.candidates(self.formulation, self.options, weak)
        is_plain = self.formulation is grid.PLAIN
        self.estimators = own if is_plain else own + grid.candidates(grid.PLAIN, self.options)
        everything = range(len(self.estimators))
        self.own, self.plain = everything[: len(own)], everything[0 if is_plain else len(own) :]
        self.allowed = everything if self.free else self.own

    def _trials(self, folds: Folds) -> Trials:
        inputs = prepared(self.table.layout, self.options.scaling)
        trials = run_trials(folds, self.estimators, inputs, inner=len(self.allowed) > 1)
        stuck = not any(map(trials.works, self.allowed))
        if stuck and grid.tunes_knob(self.formulation, self.options):
            self._line_up(weak=True)
            return run_trials(folds, self.estimators, inputs)
        return trials

    def run(self) -> TableModel:
        trials = None if self.folds is None else self._trials(self.folds)
        order = self.allowed if trials is None else trials.ranked(self.allowed)
        model = first_sound([self.estimators[c] for c in order], self.data, self.table.y)
        if model.collapsed_:
            raise ValueError(collapse_advice(model, self.data, self.table.y) + gap_hint(self.table))
        lines = [f"Model: {model.formulation_}, {grid.settings(model)}, {model.kernel} kernel."]
        scores: dict[str, float] = {}
        if trials is None:
            lines.append("Not cross-validated: a class is too small for that.")
        else:
            scores = self._scores(trials)
            lines += self._account(trials, scores, model)
        lines += guarantee(model, self.data, self.table.rows)
        return TableModel(self.rules, model, scores, tuple(lines))

    def _scores(self, trials: Trials) -> dict[str, float]:
        mean = trials.folds.mean
        accuracy, error = mean(trials.nested(self.allowed))
        return {
            "accuracy": accuracy,
            "standard_error": error,
            "formulation": mean(trials.nested(self.own))[0],
            "plain": mean(trials.nested(self.plain))[0],
            "constant": mean(trials.folds.guess)[0],
        }

    def _account(self, trials: Trials, scores: dict[str, float], model: RobustSVC) -> list[str]:
        measure = "balanced accuracy" if self.options.balanced else "accuracy"
        nested = "; settings chosen anew without each" * (len(self.allowed) > 1)
        lines = [
            f"Cross-validated {measure}: {scores['accuracy']:.3f}, standard error "
            f"{scores['standard_error']:.3f} ({trials.folds.description}{nested}).",
            f"Plain SVM: {scores['plain']:.3f}. Always one class: {scores['constant']:.3f}.",
        ]
        if self.formulation is not grid.PLAIN and model.formulation_ == grid.PLAIN.name:
            name = self.formulation.name
            loss = f"scores {scores['formulation']:.3f}. For a guarantee, give --formulation {name}"
            if not any(map(trials.works, self.own)):
                loss = "collapses or fails at every setting tried" + gap_hint(self.table)
            lines.append(f"The plain SVM wins, and is the model: {name} {loss}.")
        if round(scores["accuracy"] - scores["constant"], 9) <= 0:
            lines.append("This model does no better than always guessing one class.")
        if trials.failures:
            lines.append(f"{trials.failures} fits in the folds found no solution, and scored 0.")
        return lines


def first_sound(ranked: list[RobustSVC], data: UncertainData, y: Array) -> RobustSVC:
    """The first that does not collapse on all the data, or else a collapsed one."""
    for estimator in ranked:
        try:
            model = fitted(estimator, data, y)
        except ValueError as error:
            raise ValueError(grid.in_flags(str(error))) from None
        if not model.collapsed_:
            break
    return model
