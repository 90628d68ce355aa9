"""Nested cross-validation: no point helps to choose the settings that are scored on it.

The inner folds are the other outer folds. So the fit without folds i and j serves twice, and five
folds cost 15 fits a candidate in place of 25.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone

from rsvm.arrays import Array
from rsvm.errors import InseparableError, UncertifiedError
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.grid import varied
from rsvm.estimators.svc import RobustSVC
from rsvm.estimators.trainer import Trainer
from rsvm.progress import progress
from rsvm.selection.folds import Folds
from rsvm.selection.ranking import ranking


def is_constant(model: Any) -> bool:
    """Whether every machine has collapsed. One pair of classes alone leaves a useful model."""
    return hasattr(model, "fitted_") and bool(model.fitted_.collapsed.all())


@dataclass(frozen=True)
class Trials:
    """Index [c, i] is candidate c without fold i, and without each point's own fold.

    So on fold i it is the outer result, and elsewhere it is what chooses the settings for fold i.
    """

    folds: Folds
    right: Array  # (candidates, folds, points)
    usable: Array  # (candidates, folds, folds): the fit neither collapsed nor failed
    failures: int
    steps: list[list[Any]]  # (candidates, folds): the preparation, fitted without the fold

    def __add__(self, other: "Trials") -> "Trials":
        """With the other's candidates after its own."""
        right, usable = np.vstack([self.right, other.right]), np.vstack([self.usable, other.usable])
        failures = self.failures + other.failures
        return Trials(self.folds, right, usable, failures, self.steps + other.steps)

    def _outer(self, candidates: Array) -> Array:
        return self.right[candidates, self.folds.fold, np.arange(len(self.folds.fold))]

    def works(self, among: Sequence[int]) -> Array:
        """For each candidate, whether it is usable in every outer fold."""
        return self.usable[among].diagonal(0, 1, 2).min(axis=1)

    def ranked(self, among: Sequence[int], handicap: Array | float = 0) -> list[int]:
        """The candidates worth fitting to all the data, the best first.

        Of those that collapsed in a fold, only the best and the last, the weakest, remain.
        A `handicap` adds to each one's error.
        """
        works, candidates = self.works(among), np.array(among)
        order = ranking(~self._outer(candidates[:, None]) @ self.folds.weight + handicap, works)
        return list(dict.fromkeys(candidates[[order[0], *order[works[order]], -1]].tolist()))

    def outcome(self, choices: Sequence[int]) -> Array:
        """Where each point is right, under the candidate for its fold."""
        return self._outer(np.array(choices)[self.folds.fold]).astype(float)

    def nested(self, among: Sequence[int], handicap: Array | float = 0) -> Array:
        """Where each point is right, under the candidate that the other folds choose."""
        choices = []
        for i in range(self.folds.count):
            weight = self.folds.weight * (self.folds.fold != i)
            error = ~self.right[among, i] @ weight / weight.sum() + handicap
            choices.append(among[ranking(error, self.usable[among, i].all(axis=1))[0]])
        return self.outcome(choices)


def cross_validate(
    estimators: Sequence[Any],
    preparation: Any,
    take: Callable[[Array], Any],
    folds: Folds,
    inner: bool = True,
) -> Trials:
    """Fit the transformer `preparation`, and then each estimator, without each fold or pair.

    `take` gives its input for the points at some positions. Without `inner`, `nested` is valid
    for single candidates only.
    """
    k, failures, fitted = folds.count, 0, []
    right = np.zeros((len(estimators), k, len(folds.y)), bool)
    usable = np.ones((len(estimators), k, k), bool)
    pairs = [(i, i) for i in range(k)] + list(combinations(range(k), 2)) * inner
    for i, j in progress(pairs, "cross-validating"):
        held, steps = np.isin(folds.fold, (i, j)), clone(preparation)
        train = steps.fit_transform(take(folds.points[~held]))
        test, other = steps.transform(take(folds.points[held])), i + j - folds.fold[held]
        fitted += [steps] * (i == j)
        for c, model in _fitted(estimators, train, folds.y[~held]):
            usable[c, i, j] = usable[c, j, i] = model is not None and not is_constant(model)
            if model is None:
                failures += 1
            else:
                right[c, other, held] = model.predict(test) == folds.y[held]
    return Trials(folds, right, usable, failures, [fitted] * len(estimators))


def _fitted(estimators: Sequence[Any], data: Any, y: Array) -> Iterator[tuple[int, Any]]:
    """Each one's position with a fitted copy, or with None if it cannot be solved."""
    if not all(isinstance(each, RobustSVC) for each in estimators):
        yield from ((c, fit_quietly(clone(each), data, y)) for c, each in enumerate(estimators))
        return
    models: list[Any] = [varied(each, {}) for each in estimators]
    for c, error in Trainer(data, y).fit_each(models):
        if error is not None and not isinstance(error, InseparableError | UncertifiedError):
            raise error
        yield c, None if error else models[c]
        models[c] = None


def refit(ranked: Sequence[Any], data: Any, y: Array) -> Any:
    """The first that does not collapse on all the data, or else the last."""
    for estimator in ranked:
        if not is_constant(model := fit_quietly(clone(estimator), data, y)):
            break
    return model
