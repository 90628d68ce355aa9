"""What the held-out points say of new ones: how sure a prediction is, and how many are safe."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import InseparableError, UncertifiedError
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.margins import Margins, margins
from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.intervals import estimate, least_share
from rsvm.reading.table import Table
from rsvm.selection.calibration import Calibration
from rsvm.selection.tuning import Trials


class Share(NamedTuple):
    """Of points, with its one-sided 95% lower bound."""

    mean: float
    least: float


class HeldOut:
    """It trains a candidate again without a fold, behind the steps that were fitted without it."""

    def __init__(self, table: Table, trials: Trials, estimators: Sequence[RobustSVC]) -> None:
        self.table, self.trials, self.folds = table, trials, trials.folds
        self.estimators, self.tested = estimators, cache(self._tested)
        _, self.classes, sampled = np.unique(self.folds.y, return_inverse=True, return_counts=True)
        # The classes weigh as in the table, even if the score is balanced.
        self.weights = (np.unique(table.y, return_counts=True)[1] / sampled)[self.classes]

    def _tested(self, candidate: int, fold: int) -> tuple[RobustSVC, UncertainData]:
        steps, held = self.trials.steps[candidate][fold], self.folds.fold == fold
        train, test = (
            steps.transform(self.table.take(self.folds.points[i])) for i in (~held, held)
        )
        return fit_quietly(clone(self.estimators[candidate]), train, self.folds.y[~held]), test

    def _gathered(self, candidate: int, measure: Callable[..., Array]) -> Array:
        """measure(model, points) for every point, by the model that was trained without it."""
        parts = [measure(*self.tested(candidate, fold)) for fold in range(self.folds.count)]
        return np.concatenate(parts, axis=-1)[..., self.folds.fold.argsort(stable=True).argsort()]

    def calibration(self, candidate: int) -> Calibration | None:
        """That of one candidate, unless it has no solution in some fold."""
        try:
            found = self._gathered(candidate, lambda m, data: np.array(margins(m.fitted_, data)))
        except (InseparableError, UncertifiedError):
            return None
        right, count = found[0] == self.classes, self.classes.max() + 1
        return Calibration.fit(Margins(*found), right, self.weights, count)

    def safe_share(self, candidate: int, nested: Array, epsilon: float) -> Share | None:
        """Of the points that are right and whose flip_bound is at most epsilon, if there is any.

        The candidate was chosen on these points. So what it gains on the `nested` outcome, which
        had no such luck, is taken off.
        """
        try:
            bounds = self._gathered(candidate, RobustSVC.flip_bound)
        except (ValueError, UncertifiedError):
            return None
        right = self.trials.outcome([candidate] * self.folds.count)
        found = estimate(right * (bounds <= epsilon), self.weights, self.folds.groups)
        luck = max(float(np.average(right - nested, weights=self.weights)), 0)
        return Share(found.mean, max(least_share(found) - luck, 0))
