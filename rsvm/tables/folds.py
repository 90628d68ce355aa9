"""The points that are cross-validated, and their folds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from rsvm.arrays import Array
from rsvm.tables.options import FitOptions
from rsvm.tables.table import Table

# Past these, more points cost much time and barely narrow a score's interval.
MAX_POINTS, MAX_KERNEL_POINTS = 20_000, 2_000
LEAST_PER_CLASS = 50
LEAST_FOLDS = 3  # one to score, one to choose and one to train on


class TooFewError(ValueError):
    """A class is too small to be cross-validated."""


@dataclass(frozen=True)
class Folds:
    """By point of `table`: its fold, and its weight in a score. The weights sum to 1."""

    table: Table
    fold: Array
    weight: Array
    description: str

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    @classmethod
    def of(cls, whole: Table, options: FitOptions) -> Folds:
        most = MAX_POINTS if options.kernel == "linear" else MAX_KERNEL_POINTS
        sizes = np.unique(whole.y, return_counts=True)[1]
        table = whole if len(whole.y) <= most else _sample(whole, most, options.seed)
        _, k, sampled = np.unique(table.y, return_inverse=True, return_counts=True)
        weight = ((1 if options.balanced else sizes) / sampled)[k]
        fold = _assign(table, options)
        description = f"{fold.max() + 1} folds"
        if table.groups is not None:
            description += " that keep each group whole"
        if table is not whole:
            description += f", on a random {len(k):,} of the {len(whole.y):,} points"
        return cls(table, fold, weight / weight.sum(), description)

    def mean(self, values: Array) -> tuple[float, float]:
        """The weighted mean, and its standard error if groups are drawn independently."""
        mean, groups = float(self.weight @ values), self.table.groups
        parts: Array = self.weight * (values - mean)
        if groups is not None:
            parts = np.bincount(np.unique(groups, return_inverse=True)[1], parts)
        return mean, float(np.sqrt(parts @ parts * len(parts) / (len(parts) - 1)))

    @property
    def units(self) -> int:
        """How many independent things were scored."""
        return len(self.fold if self.table.groups is None else np.unique(self.table.groups))

    @property
    def guess(self) -> Array:
        """Where the best constant prediction is right."""
        k = np.unique(self.table.y, return_inverse=True)[1]
        return (k == np.bincount(k, self.weight).argmax()).astype(float)


def _sample(table: Table, most: int, seed: int) -> Table:
    """Each class in proportion, but no rare class lost. The weights restore the proportions."""
    rng, kept = np.random.default_rng(seed), np.zeros(len(table.y), bool)
    for label in np.unique(table.y):
        members = np.flatnonzero(table.y == label)
        share = max(LEAST_PER_CLASS, round(most * len(members) / len(kept)))
        kept[rng.permutation(members)[:share]] = True
    return table.subset(kept[table.rows.points()[1]])


def _assign(table: Table, options: FitOptions) -> Array:
    y, groups = table.y, table.groups
    spread = _spread(y, np.arange(len(y)) if groups is None else groups, table)
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    splits = splitter(min(options.folds, spread), shuffle=True, random_state=options.seed)
    fold = np.zeros(len(y), int)
    for i, (_, held) in enumerate(splits.split(y, y, groups)):
        fold[held] = i
    _spread(y, fold, table)
    return np.unique(fold, return_inverse=True)[1]


def _spread(y: Array, parts: Array, table: Table) -> int:
    """The fewest parts that any class occupies."""
    count, label = min((len(np.unique(parts[y == label])), str(label)) for label in np.unique(y))
    if count < LEAST_FOLDS:
        unit = "rows" if table.layout.replicates is None else "subjects"
        raise TooFewError(
            f"the class {label!r} of {table.layout.label!r} is too small to cross-validate: "
            f"it needs {LEAST_FOLDS} {unit if table.groups is None else 'groups'} in different "
            f"folds, and has {count}; leave it out with --classes"
        )
    return count
