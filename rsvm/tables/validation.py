"""Nested cross-validation: no point helps to choose the settings that are scored on it.

The inner folds are the other outer folds. So the fit without folds i and j serves twice, and five
folds cost 15 fits a candidate in place of 25.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone

from rsvm.arrays import Array
from rsvm.estimators.base import fit_quietly
from rsvm.solvers import InseparableError, UncertifiedError
from rsvm.tables.folds import Folds
from rsvm.tables.measurements import Measurements
from rsvm.tables.preparation import Layout, Preparation
from rsvm.tables.progress import progress

Inputs = Callable[[Measurements, Measurements], tuple[Any, Any]]  # from training and held rows


def prepared(layout: Layout, scaling: str) -> Inputs:
    def inputs(train: Measurements, held: Measurements) -> tuple[Any, Any]:
        rules, points = Preparation.fit(layout, train, scaling)
        return rules.scaled(points), rules.scaled(rules.points(held))

    return inputs


def fitted(estimator: Any, X: Any, y: Array) -> Any:
    """A fitted copy. Callers look at `collapsed_`, so they need no warning."""
    return fit_quietly(clone(estimator), X, y)


@dataclass(frozen=True)
class Trials:
    """Index [c, i] is candidate c without fold i, and without each point's own fold.

    So on fold i it is the outer result, and elsewhere it is what chooses the settings for fold i.
    """

    folds: Folds
    right: Array  # (candidates, folds, points)
    sound: Array  # (candidates, folds, folds): the fit neither collapsed nor failed
    failures: int

    def _outer(self, candidates: Array | int) -> Array:
        return self.right[candidates, self.folds.fold, np.arange(len(self.folds.fold))]

    def works(self, c: int) -> bool:
        return bool(self.sound[c].diagonal().all())

    def ranked(self, among: Sequence[int]) -> list[int]:
        """The candidates worth fitting to all the data, best first. Ties go to the earlier.

        Of those that collapsed in a fold, only the best and the last, the weakest, remain.
        """

        def merit(c: int) -> tuple[bool, float]:
            return self.works(c), self._rounded(self._outer(c))

        best, *rest = sorted(among, key=merit, reverse=True)
        return list(dict.fromkeys([best, *(c for c in rest if self.works(c)), among[-1]]))

    def nested(self, among: Sequence[int]) -> Array:
        """Where each point is right, under the candidate that the other folds choose."""

        def choice(i: int) -> int:
            others = self.folds.fold != i
            return max(
                among,
                key=lambda c: (self.sound[c, i].all(), self._rounded(self.right[c, i] & others)),
            )

        choices = np.array([choice(i) for i in range(self.folds.count)])
        return self._outer(choices[self.folds.fold]).astype(float)

    def _rounded(self, right: Array) -> float:
        return round(float(self.folds.weight @ right), 12)


def run_trials(
    folds: Folds, estimators: Sequence[Any], inputs: Inputs, inner: bool = True
) -> Trials:
    """Without `inner`, `nested` is valid for single candidates only."""
    table, k = folds.table, folds.count
    right = np.zeros((len(estimators), k, len(folds.fold)), bool)
    sound, failures = np.ones((len(estimators), k, k), bool), 0
    pairs = [(i, i) for i in range(k)] + list(combinations(range(k), 2)) * inner
    point = table.rows.points()[1]
    for i, j in progress(pairs, "cross-validating"):
        held = np.isin(folds.fold, (i, j))
        train, test = inputs(table.rows[~held[point]], table.rows[held[point]])
        points, other = np.flatnonzero(held), i + j - folds.fold[held]
        for c, estimator in enumerate(estimators):
            try:
                model = fitted(estimator, train, table.y[~held])
            except (InseparableError, UncertifiedError):
                sound[c, i, j] = sound[c, j, i] = False
                failures += 1
                continue
            sound[c, i, j] = sound[c, j, i] = not getattr(model, "collapsed_", False)
            right[c, other, points] = model.predict(test) == table.y[held]
    return Trials(folds, right, sound, failures)
