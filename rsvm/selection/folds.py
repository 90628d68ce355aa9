"""The points that are cross-validated, and their folds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from rsvm.arrays import Array
from rsvm.errors import SmallClassError
from rsvm.evaluation.intervals import Estimate, estimate

LEAST_PER_CLASS = 50
LEAST_FOLDS = 3  # one to score, one to choose and one to train on


@dataclass(frozen=True)
class Folds:
    """For each point in use: its position, label, group, fold, and weight in a score."""

    points: Array
    y: Array
    groups: Array | None
    fold: Array
    weight: Array
    description: str

    @classmethod
    def of(
        cls, y: Array, groups: Array | None, count: int, seed: int, balanced: bool, most: int
    ) -> Self:
        """Stratified folds that keep each group whole, on at most about `most` points."""
        total, sizes = len(y), np.unique(y, return_counts=True)[1]
        points = np.arange(total) if total <= most else _sample(y, most, seed)
        y, groups = y[points], None if groups is None else groups[points]
        _, k, sampled = np.unique(y, return_inverse=True, return_counts=True)
        weight = ((1 if balanced else sizes) / sampled)[k]
        fold = _assign(y, groups, count, seed)
        description = f"{fold.max() + 1} folds"
        if groups is not None:
            description += " that keep each group whole"
        if len(y) < total:
            description += f", on a random {len(y):,} of the {total:,} points"
        return cls(points, y, groups, fold, weight / weight.sum(), description)

    @property
    def count(self) -> int:
        """The number of folds."""
        return int(self.fold.max()) + 1

    @property
    def guess(self) -> Array:
        """Where the best constant prediction is right."""
        k = np.unique(self.y, return_inverse=True)[1]
        return (k == np.bincount(k, self.weight).argmax()).astype(float)

    def score(self, values: Array) -> Estimate:
        """The mean of one value for each point."""
        return estimate(values, self.weight, self.groups)

    def difference(self, right: Array, other: Array, tests: int = 1) -> tuple[float, float, float]:
        """One method's gain over another, with limits that hold for so many `tests` together."""
        gain = self.score(right - other)
        # One imagined disagreement each way, or two methods that agree on a small table would seem
        # certain to agree everywhere.
        return gain._replace(error=np.hypot(gain.error, np.sqrt(2) / gain.units)).interval(tests)


def _sample(y: Array, most: int, seed: int) -> Array:
    """Each class in proportion, but no rare class lost. The weights restore the proportions."""
    rng, kept = np.random.default_rng(seed), np.zeros(len(y), bool)
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        share = max(LEAST_PER_CLASS, round(most * len(members) / len(kept)))
        kept[rng.permutation(members)[:share]] = True
    return np.flatnonzero(kept)


def _assign(y: Array, groups: Array | None, count: int, seed: int) -> Array:
    def spread(parts: Array) -> int:
        """The fewest parts that any class occupies."""
        fewest, label = min((len(np.unique(parts[y == k])), str(k)) for k in np.unique(y))
        if fewest < LEAST_FOLDS:
            raise SmallClassError(
                f"the class {label!r} is too small to cross-validate: it needs {LEAST_FOLDS} "
                f"{'points' if groups is None else 'groups'} in different folds, and has {fewest}"
            )
        return fewest

    count = min(count, spread(np.arange(len(y)) if groups is None else groups))
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    splits, fold = splitter(count, shuffle=True, random_state=seed), np.zeros(len(y), int)
    for i, (_, held) in enumerate(splits.split(y, y, groups)):
        fold[held] = i
    spread(fold)
    return np.unique(fold, return_inverse=True)[1]
