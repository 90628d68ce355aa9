"""From a table to a model: choose the settings, score the choice, and train on every row."""

from typing import Any

from sklearn.pipeline import Pipeline

from rsvm.errors import SmallClassError
from rsvm.estimators.svc import RobustSVC
from rsvm.reading.preparation import preparation
from rsvm.reading.table import Table
from rsvm.selection.folds import Folds
from rsvm.selection.tuning import Trials, cross_validate, is_constant, refit
from rsvm.tables.candidates import PLAIN, can_weaken, candidates, contenders, folds_of
from rsvm.tables.messages import chosen_settings, collapse_advice, gap_hint, guarantee
from rsvm.tables.model import TableModel
from rsvm.tables.options import FitOptions


def fit_table(table: Table, **options: Any) -> TableModel:
    """Do what `rsvm fit` does: choose what is not given by cross-validation, and train.

    Parameters
    ----------
    table : Table
        From `read_table`.
    **options
        The command's: `formulation`, `C`, `epsilon`, `eta`, `p`, `kernel`, `balanced` and so on,
        with ``plugins=["mine.py"]`` and ``knobs={"gamma": [1, 2]}``.

    Returns
    -------
    TableModel
        With its `scores`, and a `summary` in words.

    Examples
    --------
    >>> from rsvm import read_table
    >>> from rsvm.tables.fitting import fit_table
    >>> table = read_table("data/examples/wdbc.csv", label="diagnosis")
    >>> fit_table(table, C=1, epsilon=0.2).summary[0]
    'Model: chebyshev, C = 1, epsilon = 0.2, linear kernel.'
    """
    return Search(table, FitOptions(**options)).run()


class Search:
    """Making one checks the options against the table. `run` does the long work."""

    def __init__(self, table: Table, options: FitOptions) -> None:
        self.table, self.options = table, options
        self.preparation = preparation(table.layout, options.scaling)
        self.data = self.preparation.fit_transform(table.rows)
        self.contenders = contenders(options, self.data, table.y)
        self._line_up(weak=False)
        self.folds: Folds | None = None
        try:
            self.folds = folds_of(table, options)
        except SmallClassError:
            # Beside two other classes, a tiny one is more likely a typing error.
            if len(self.allowed) > 1 or len(set(table.y)) > 2:
                raise

    def _line_up(self, weak: bool) -> None:
        """The candidates, and the positions of each formulation's, and of those that may win."""
        self.estimators: list[RobustSVC] = []
        self.places: dict[str, range] = {}
        for name, formulation in {each.name: each for each in (*self.contenders, PLAIN)}.items():
            start = len(self.estimators)
            self.estimators += candidates(formulation, self.options, weak)
            self.places[name] = range(start, len(self.estimators))
        self.own = [c for each in self.contenders for c in self.places[each.name]]
        # A plain SVM has no knob, so it cannot meet a requirement on one.
        free = self.options.formulation is None and not self.options.required
        self.allowed = list(range(len(self.estimators))) if free else self.own

    def _trials(self, folds: Folds) -> Trials:
        steps = self.preparation, self.table.take, folds
        trials = cross_validate(self.estimators, *steps, inner=len(self.allowed) > 1)
        weaker = any(can_weaken(each, self.options) for each in self.contenders)
        if weaker and not trials.works(self.allowed).any():
            self._line_up(weak=True)
            return cross_validate(self.estimators, *steps)
        return trials

    def run(self) -> TableModel:
        """The model, or an error if every candidate collapses."""
        table, trials = self.table, None if self.folds is None else self._trials(self.folds)
        order = self.allowed if trials is None else trials.ranked(self.allowed)
        model = refit([self.estimators[c] for c in order], self.data, table.y)
        if is_constant(model):
            raise ValueError(collapse_advice(model, self.data, table.y) + gap_hint(table))
        lines = [f"Model: {model.formulation_}, {chosen_settings(model)}, {model.kernel} kernel."]
        scores: dict[str, float] = {}
        if trials is None:
            lines.append("Not cross-validated: a class is too small for that.")
        else:
            scores = self._scores(trials)
            lines += self._account(trials, scores, model)
        if model.collapsed_:
            pairs = model.fitted_.classes.contests(model.fitted_.collapsed)
            lines.append(f"Collapsed, so that the features play no part in it: {pairs}.")
        pipeline = Pipeline([*self.preparation.steps, ("classifier", model)])
        return TableModel(table.layout, pipeline, scores, (*lines, *guarantee(model, table)))

    def _scores(self, trials: Trials) -> dict[str, float]:
        score = trials.folds.score
        overall = score(trials.nested(self.allowed))
        return {
            "accuracy": overall.mean,
            "standard_error": overall.error,
            "formulation": score(trials.nested(self.own)).mean,
            "plain": score(trials.nested(self.places[PLAIN.name])).mean,
            "constant": score(trials.folds.guess).mean,
        }

    def _account(self, trials: Trials, scores: dict[str, float], model: RobustSVC) -> list[str]:
        measure = "balanced accuracy" if self.options.balanced else "accuracy"
        nested = "; settings chosen anew without each" * (len(self.allowed) > 1)
        lines = [
            f"Cross-validated {measure}: {scores['accuracy']:.3f}, standard error "
            f"{scores['standard_error']:.3f} ({trials.folds.description}{nested}).",
            f"Plain SVM: {scores['plain']:.3f}. Always one class: {scores['constant']:.3f}.",
        ]
        winner = "The plain SVM" if model.formulation_ == PLAIN.name else model.formulation_
        losses = [
            f"{name} scores {trials.folds.score(trials.nested(places)).mean:.3f}; "
            f"to insist on it, give --formulation {name}"
            if trials.works(places).any()
            else f"{name} collapses or fails at every setting tried{gap_hint(self.table)}"
            for name, places in self.places.items()
            if name not in (PLAIN.name, model.formulation_)
        ]
        if losses:
            lines.append(f"{winner} wins, and is the model: {'. '.join(losses)}.")
        if round(scores["accuracy"] - scores["constant"], 9) <= 0:
            lines.append("This model does no better than always guessing one class.")
        if trials.failures:
            lines.append(f"{trials.failures} fits in the folds found no solution, and scored 0.")
        return lines
