"""What a fit knows of its training points. A model file does not keep it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.by_machine import ByMachine
from rsvm.estimators.fitted import Constraints, Fitted, sides
from rsvm.solvers import Solution


@dataclass(frozen=True)
class Training:
    """The points, their constraints, and the solutions. `held` marks the constraints solved for."""

    X: Array
    constraints: Constraints
    held: Array
    solutions: tuple[Solution, ...]

    def each(self, name: str) -> list[Any]:
        """A field of each machine's solution."""
        return [getattr(solution, name) for solution in self.solutions]

    @cached_property
    def support(self) -> Array:
        """The points on which any machine rests."""
        masks = [
            np.ones(count, bool) if mask is None else mask
            for mask, count in zip(self.each("support"), self._counts, strict=True)
        ]
        points = np.nonzero(self.held.T)[1][np.concatenate(masks)]
        return np.unique(points).astype(np.int32)

    @property
    def _counts(self) -> list[int]:
        counts = self.held.sum(axis=0)
        return [counts.sum()] if len(self.solutions) == 1 else list(counts)

    @property
    def worst_points(self) -> "Array | ByMachine":
        """By constraint and point, with NaN where a point has no such constraint."""
        many = len(self.solutions) > 1 and self.solutions[0].worst_points is not None
        if many and not self.held.all():
            return ByMachine(self.each("worst_points"), self.held.T)
        points = gather(self.solutions, self.held, "worst_points", np.nan)
        return points[0] if len(points) == 1 else points

    def recall(self, fitted: Fitted, data: UncertainData, y: Array) -> Constraints:
        """The constraints on these points.

        Training points, in any order, keep those that they were trained with, whatever uncertainty
        `data` now states, so that a model can be held to its promise under another law.
        """
        ours = self.X, *self.constraints[:2]
        theirs = data.X, *sides(fitted.classes, fitted.tube, data, y)[1:]
        if all(map(np.array_equal, ours, theirs)):
            return self.constraints
        rows = np.vstack([np.hstack(ours), np.hstack(theirs)]) + 0.0  # -0 is 0
        keys = np.ascontiguousarray(rows).view(np.dtype((np.void, rows[0].nbytes)))[:, 0]
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        trained, asked = np.split(group, [len(self.X)])
        i = np.where(first[asked] < len(self.X), first[asked], -1)
        size = self.constraints.protection.sum(axis=1)
        uneven = np.unique(trained[size != size[first[trained]]])
        for key in np.intersect1d(uneven, asked):
            copies, here = np.flatnonzero(trained == key), np.flatnonzero(asked == key)
            i[here] = copies[_match(size[copies], _size(fitted, data[here], y[here]))]
        found = Constraints(*(values[i] for values in self.constraints))
        if (new := i < 0).any():
            for values, fresh in zip(found, fitted.constraints(data[new], y[new]), strict=True):
                values[new] = fresh
        return found


def gather(solutions: tuple[Solution, ...], held: Array, name: str, fill: float = 0.0) -> Array:
    """A field of the solutions, by constraint and training point."""
    values = [getattr(solution, name) for solution in solutions]
    if values[0] is None:
        raise AttributeError(f"this formulation gives no {name}_")
    joined = np.asarray(values[0]) if len(values) == 1 else np.concatenate(values)
    shape = (*held.T.shape, *joined.shape[1:])
    if len(joined) == held.size:
        return joined.reshape(shape)
    out = np.full(shape, fill)
    out[held.T] = joined
    return out


def _size(fitted: Fitted, data: UncertainData, y: Array) -> Array:
    try:
        return fitted.constraints(data, y).protection.sum(axis=1)
    except ValueError:  # the other law's data need not state what the formulation reads
        return np.zeros(len(y))


def _match(trained: Array, now: Array) -> Array:
    """Tell copies of one point apart by their sets: by rank if all are here, else by size."""
    if len(trained) == len(now):
        return trained.argsort(kind="stable")[now.argsort(kind="stable").argsort()]
    return np.abs(trained - now[:, None]).argmin(axis=1)
