"""A fitted model's constraints on a set of points."""

from typing import NamedTuple, Self

import numpy as np

from rsvm.arrays import Array


class Constraints(NamedTuple):
    """sign * score >= offset - slack, with a row per point and a column per constraint.

    A sign of 0 means that the point takes no part. `clearance` is how far noise may lower the
    left side before the constraint fails.
    """

    sign: Array
    offset: Array
    slack: Array
    clearance: Array
    worst_margin: Array

    @classmethod
    def of(cls, sign: Array, offset: Array, margin: Array, demand: Array) -> Self:
        idle = sign == 0
        return cls(
            sign,
            offset,
            slack=np.where(idle, 0, np.maximum(offset - margin + demand, 0)),
            clearance=np.where(idle, np.inf, np.maximum(margin - offset, demand)),
            worst_margin=np.where(idle, np.inf, margin - demand),
        )


class Training(NamedTuple):
    """The training points, and the constraints that they were trained with."""

    X: Array
    constraints: Constraints

    def positions(self, X: Array, sign: Array, offset: Array) -> Array:
        """Each point's place among the training points, or -1 if it has none, or several."""
        ours, theirs = (self.X, *self.constraints[:2]), (X, sign, offset)
        if all(map(np.array_equal, ours, theirs)):
            return np.arange(len(X))
        rows = np.vstack([np.hstack(ours), np.hstack(theirs)])
        keys = rows.view(np.dtype((np.void, rows[0].nbytes)))[:, 0]
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        copies = np.bincount(group[: len(self.X)], minlength=len(first))
        return np.where(copies == 1, first, -1)[group[len(self.X) :]]
