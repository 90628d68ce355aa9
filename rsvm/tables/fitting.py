"""From a table to a model: choose the settings, score the choice, and train on every row."""

import warnings
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import InseparableError, SmallClassError, UncertifiedError
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.knobs import EPSILON
from rsvm.phrases import counted
from rsvm.reading.table import Table
from rsvm.selection.folds import Folds
from rsvm.selection.tuning import Trials, cross_validate, is_constant
from rsvm.tables.candidates import can_weaken, candidates, folds_of
from rsvm.tables.held_out import HeldOut
from rsvm.tables.lineup import lineup
from rsvm.tables.messages import chosen_settings, collapse_advice, gap_hint, guarantee
from rsvm.tables.methods import PLAIN, Method
from rsvm.tables.model import TableModel
from rsvm.tables.options import FitOptions


def fit_table(table: Table, **options: Any) -> TableModel:
    """Do what `rsvm fit` does: choose what is not given by cross-validation, and train.

    Parameters
    ----------
    table : Table
        From `read_table`.
    **options
        The command's: `formulation`, `C`, `epsilon`, `eta`, `p`, `kernel`, `deconvolve` and so on,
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
    >>> fit_table(table, C=1, epsilon=0.2, deconvolve=False).summary[0]
    'Model: chebyshev, C = 1, epsilon = 0.2, linear kernel.'
    """
    return Search(table, FitOptions(**options)).run()


class Search:
    """Making one checks the options against the table. `run` does the long work."""

    def __init__(self, table: Table, options: FitOptions) -> None:
        self.table, self.options = table, options
        self.prepared: dict[bool, tuple[Pipeline, UncertainData]] = {}
        self.lineup = lineup(table, options, *self._prepared(PLAIN))
        self._line_up(weak=False)
        self.folds: Folds | None = None
        try:
            self.folds = folds_of(table, options)
        except SmallClassError:
            # Beside two other classes, a tiny one is more likely a typing error.
            first = self.places[self.lineup.allowed[0].name]
            if len(first) > 1 or self.lineup.is_free or len(set(table.y)) > 2:
                raise

    def _prepared(self, method: Method) -> tuple[Pipeline, UncertainData]:
        """The method's steps, fitted to all the rows, and their output."""
        if method.deconvolved not in self.prepared:
            steps = method.steps(self.table, self.options)
            self.prepared[method.deconvolved] = steps, steps.fit_transform(self.table.rows)
        return self.prepared[method.deconvolved]

    def _line_up(self, weak: bool) -> None:
        """The candidates with their methods, and the positions of each method's."""
        self.estimators: list[RobustSVC] = []
        self.methods: list[Method] = []
        self.places: dict[str, range] = {}
        for method in self.lineup.every:
            found = candidates(method.formulation, self.options, len(self.table.layout.names), weak)
            self.places[method.name] = range(len(self.methods), len(self.methods) + len(found))
            self.estimators += found
            self.methods += [method] * len(found)
        self.allowed = self._among(self.lineup.allowed)

    def _among(self, methods: list[Method]) -> list[int]:
        return [c for method in methods for c in self.places[method.name]]

    def _trials(self, folds: Folds) -> Trials:
        trials = self._cross_validated(folds)
        weaker = any(can_weaken(each.formulation, self.options) for each in self.lineup.allowed)
        if weaker and not trials.works(self.allowed).any():
            self._line_up(weak=True)
            return self._cross_validated(folds)
        return trials

    def _cross_validated(self, folds: Folds) -> Trials:
        """The candidates that share their steps go together."""
        parts, inner = [], len(self.allowed) > 1
        for deconvolved in sorted({method.deconvolved for method in self.methods}):
            some = [c for c, each in enumerate(self.methods) if each.deconvolved == deconvolved]
            steps = self.methods[some[0]].steps(self.table, self.options)
            estimators = [self.estimators[c] for c in some]
            parts.append(cross_validate(estimators, steps, self.table.take, folds, inner))
        return reduce(add, parts)

    def _handicap(self, trials: Trials) -> Array | float:
        """A promise on the stated errors rests on less, so deconvolving must gain a standard error.

        That of a score of 0.9, which no label can move.
        """
        if self.lineup.is_free:
            return 0.0
        error = 0.3 * np.linalg.norm(trials.folds.weight)
        return np.array([error * self.methods[c].deconvolved for c in self.allowed])

    def run(self) -> TableModel:
        """The model, or an error if every candidate collapses."""
        # EM that has not settled in a fold is judged by its score. The summary tells of the last.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            trials = None if self.folds is None else self._trials(self.folds)
            winner, model = self._refitted(trials)
        method, calibration = self.methods[winner], None
        lines = [f"Model: {method.name}, {chosen_settings(model)}, {model.kernel} kernel."]
        scores: dict[str, float] = {}
        if trials is None:
            lines.append("Not cross-validated: a class is too small for that.")
        else:
            held = HeldOut(self.table, trials, self.estimators)
            nested = trials.nested(self.allowed, self._handicap(trials))
            scores, calibration = self._scores(trials, nested), held.calibration(winner)
            lines += self._account(trials, scores, method)
            epsilon = model.epsilon if "epsilon" in method.formulation.knobs else EPSILON.default
            stated = self.table.rows.states_uncertainty
            if stated and (safe := held.safe_share(winner, nested, epsilon)):
                scores |= {"certified": safe.mean, "certified_low": safe.least}
                lines.append(
                    f"New points: {safe.mean:.1%} of the held-out ones are right, with a "
                    f"flip_bound of at most {epsilon:g}. With 95% confidence, at least "
                    f"{safe.least:.1%} of new ones are."
                )
        steps = self._prepared(method)[0]
        lines += self._warnings(steps, model) + guarantee(model, self.table, method.deconvolved)
        pipeline = Pipeline([*steps.steps, ("classifier", model)])
        return TableModel(self.table.layout, pipeline, scores, tuple(lines), calibration)

    def _refitted(self, trials: Trials | None) -> tuple[int, RobustSVC]:
        """The best candidate that does not collapse on all the rows."""
        order = self.allowed
        if trials is not None:
            order = trials.ranked(self.allowed, self._handicap(trials))
            weakest = (self.places[method.name][-1] for method in self.lineup.allowed)
            order = list(dict.fromkeys([*order, *weakest]))
        for c in order:
            data = self._prepared(self.methods[c])[1]
            try:
                model = fit_quietly(clone(self.estimators[c]), data, self.table.y)
            except (InseparableError, UncertifiedError):
                if c == order[-1]:
                    raise
                continue
            if not is_constant(model):
                return c, model
        versions = [self._prepared(method)[1] for method in self.lineup.allowed]
        versions = list({id(data): data for data in versions}.values())
        raise ValueError(collapse_advice(model, versions, self.table.y) + gap_hint(self.table))

    def _scores(self, trials: Trials, nested: Array) -> dict[str, float]:
        score = trials.folds.score
        overall = score(nested)
        return {
            "accuracy": overall.mean,
            "standard_error": overall.error,
            "formulation": score(trials.nested(self._among(self.lineup.contenders))).mean,
            "plain": score(trials.nested(self.places[PLAIN.name])).mean,
            "constant": score(trials.folds.guess).mean,
        }

    def _account(self, trials: Trials, scores: dict[str, float], winner: Method) -> list[str]:
        measure = "balanced accuracy" if self.options.balanced else "accuracy"
        nested = "; settings chosen anew without each" * (len(self.allowed) > 1)
        lines = [
            f"Cross-validated {measure}: {scores['accuracy']:.3f}, standard error "
            f"{scores['standard_error']:.3f} ({trials.folds.description}{nested}).",
            f"Plain SVM: {scores['plain']:.3f}. Always one class: {scores['constant']:.3f}.",
        ]
        losses = [
            f"{name} scores {trials.folds.score(trials.nested(places)).mean:.3f}"
            if trials.works(places).any()
            else f"{name} collapses or fails at every setting tried"
            for name, places in self.places.items()
            if name not in (PLAIN.name, winner.name)
        ]
        if losses:
            hint = gap_hint(self.table) * any("collapses" in loss for loss in losses)
            first = "The plain SVM" if winner.name == PLAIN.name else winner.name
            favoured = np.any(self._handicap(trials)) and not winner.deconvolved
            first += (
                " is the model, as deconvolving gains too little"
                if favoured
                else " wins, and is the model"
            )
            lines.append(
                f"{first}: {'; '.join(losses)}{hint}. "
                "To insist on one, give --formulation, and --deconvolve or --no-deconvolve."
            )
        if round(scores["accuracy"] - scores["constant"], 9) <= 0:
            lines.append("This model does no better than always guessing one class.")
        if trials.failures:
            lines.append(f"{trials.failures} fits in the folds found no solution, and scored 0.")
        return lines

    def _warnings(self, steps: Pipeline, model: RobustSVC) -> list[str]:
        lines = list(self.lineup.notes)
        if "deconvolver" in steps.named_steps:
            count = counted(steps["deconvolver"].n_components_, "Gaussian")
            lines.append(
                "The values are deconvolved, so flip_bound is about a row's true values, and "
                f"rests on the prior that was fitted to this table: {count}"
                + ("." if steps["deconvolver"].converged_ else ", for which EM has not converged.")
            )
        if model.collapsed_ and model.fitted_.classes is not None:
            pairs = model.fitted_.classes.contests(model.fitted_.collapsed)
            lines.append(f"Collapsed, so that the features play no part in it: {pairs}.")
        return lines
