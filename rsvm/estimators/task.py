"""A training set, as the rows of each machine. No formulation, knob or cost has a part in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.fitted import Classes, sides
from rsvm.estimators.inputs import checked_data, checked_targets, checked_weights
from rsvm.formulations import Rows

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM


class Machine(NamedTuple):
    """One hyperplane's rows, each with the training point behind it and its cost at C = 1."""

    points: Array
    sign: Array
    offset: Array
    weight: Array

    def rows(self, data: UncertainData, C: float) -> Rows:
        """What a formulation fits."""
        whole = len(self.points) == len(data) and (self.points[1:] > self.points[:-1]).all()
        return Rows(data if whole else data[self.points], self.sign, self.offset, C * self.weight)


@dataclass(frozen=True)
class Task:
    """`sign` and `offset` are those of `Constraints`, and `held` marks the ones to solve for."""

    data: UncertainData  # with a copy of the points, which the models keep
    weights: Array
    classes: Classes | None
    tube: float
    sign: Array
    offset: Array
    held: Array
    machines: list[Machine]

    @classmethod
    def of(cls, model: RobustSVM, X: Any, y: Any, sample_weight: Any) -> Task:
        """From checked inputs. The model learns the features' count and names."""
        data = checked_data(model, X, reset=True)
        data = data.replace(X=np.array(data.X, order="C"))
        y, weights = checked_targets(y, len(data)), checked_weights(sample_weight, len(data))
        classes, tube, scaled = model._targets(y, weights)
        data, sign, offset = sides(classes, tube, data, y, ignored=weights == 0)
        held = (sign != 0) & (weights > 0)[:, None]
        parts: list[Any] = [np.nonzero(held.T)[::-1]]  # a tube's two sides are one machine's
        if classes is not None:
            parts = [(np.flatnonzero(column), k) for k, column in enumerate(held.T)]
        machines = [Machine(i, sign[i, k], offset[i, k], scaled[i]) for i, k in parts]
        return cls(data, weights, classes, tube, sign, offset, held, machines)

    @property
    def heaviest(self) -> float:
        """The largest weight of a row, by which C is multiplied."""
        return float(max(machine.weight.max() for machine in self.machines))
