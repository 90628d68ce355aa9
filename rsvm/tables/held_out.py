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
from rsvm.evaluation.intervals import least_share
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

    def _tested(self, candidate: int, fold: int) -> tuple[RobustSVC, UncertainData]:
        steps, held = self.trials.steps[candidate][fold], self.folds.fold == fold
        train, test = (
            steps.transform(self.table.take(self.folds.points[i])) for i in (~held, held)
        )
        return fit_quietly(clone(self.estimators[candidate]), train, self.folds.y[~held]), test

    def _gathered(self, choices: Sequence[int], measure: Callable[..., Array]) -> Array:
        """measure(model, points) for every point, by the candidate that is chosen for its fold."""
        parts = [measure(*self.tested(candidate, i)) for i, candidate in enumerate(choices)]
        return np.concatenate(parts, axis=-1)[..., self.folds.fold.argsort(stable=True).argsort()]

    def calibration(self, candidate: int) -> Calibration | None:
        """That of one candidate, unless it has no solution in some fold."""
        choices, folds = [candidate] * self.folds.count, self.folds
        try:
            found = self._gathered(choices, lambda m, data: np.array(margins(m.fitted_, data)))
        except (InseparableError, UncertifiedError):
            return None
        classes, k, sampled = np.unique(folds.y, return_inverse=True, return_counts=True)
        # The classes weigh as in the table, even if the score is balanced.
        weights = (np.unique(self.table.y, return_counts=True)[1] / sampled)[k]
        return Calibration.fit(Margins(*found), found[0] == k, weights, len(classes))

    def safe_share(self, choices: Sequence[int], epsilon: float) -> Share | None:
        """Of the points that are right and whose flip_bound is at most epsilon, if there is any."""
        try:
            bounds = self._gathered(choices, RobustSVC.flip_bound)
        except (ValueError, UncertifiedError):
            return None
        found = self.folds.score(self.trials.outcome(choices) * (bounds <= epsilon))
        return Share(found.mean, least_share(found))
