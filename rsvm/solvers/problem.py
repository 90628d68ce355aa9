"""The one problem that every convex formulation reduces to:

minimise  R(w) + sum_i cost_i max(0, offset_i - y_i (w.x_i + b) + h_i(-y_i w))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled_strictly, packed
from rsvm.sets import UncertaintySet
from rsvm.sets.derivatives import Derivatives


@dataclass(frozen=True)
class Regulariser:
    """R(w) = ||w||^2 / 2, or ||w||_q / 2 for the linear programs, where q is 1 or infinity."""

    q: float | None = None

    @property
    def code(self) -> float:
        """q as the compiled functions take it, with 0 for the square."""
        return float(self.q or 0)

    def __call__(self, w: Array) -> float:
        return penalty(packed(w), self.code)

    def conic(self, w: Any) -> Any:
        """R(w) as a CVXPY expression."""
        import cvxpy as cp

        return (cp.sum_squares(w) if self.q is None else cp.norm(w, self.q)) / 2


@compiled_strictly
def penalty(w: Array, q: float) -> float:
    """R(w), for a `Regulariser.code`."""
    total = 0.0
    for value in w:
        total = max(total, abs(value)) if q > 1 else total + (abs(value) if q else value**2)
    return total / 2


HALF_SQUARE = Regulariser()


@dataclass(frozen=True)
class Problem:
    """Costs are positive: all finite, or all infinite for a hard margin."""

    X: Array
    y: Array
    cost: Array
    offset: Array
    uncertainty: UncertaintySet
    regulariser: Regulariser = HALF_SQUARE
    polish: float = 1.0  # aim at this share of the tolerance, for more digits in w
    guess: tuple[Array, float, int] | None = None  # of alpha and b, with the steps that it took

    def __post_init__(self) -> None:
        self.__dict__.update(
            {name: packed(vars(self)[name]) for name in ("X", "y", "cost", "offset")}
        )

    @property
    def is_hard(self) -> bool:
        """Whether no slack is allowed."""
        return bool(self.cost[0] == np.inf)

    @cached_property
    def _sorted_sample(self) -> Array:
        return np.sort(np.ascontiguousarray(self.X[:: 1 + len(self.X) // 128].T)).T

    @cached_property
    def centre(self) -> Array:
        """Near the medians. Solvers work with X - centre, so that an offset costs no digits."""
        return self._sorted_sample[len(self._sorted_sample) // 2].copy()

    @cached_property
    def scale(self) -> Array:
        """Each feature's spread, ignoring outliers where that leaves any."""
        sample, quarter = self._sorted_sample, len(self._sorted_sample) // 4
        scale = (sample[-1 - quarter] - sample[quarter]) / 1.35
        if not scale.all():
            scale[scale == 0] = np.ptp(self.X[:, scale == 0], axis=0) / 2
            scale[scale == 0] = scale.max() or 1
        # A kernel's feature may be next to 0 on most rows, and the few others are no outliers.
        if (thin := scale < 0.01 * scale.max()).any():
            spread = 0.3 * np.abs(self.X[:, thin] - self.centre[thin]).mean(axis=0)
            scale[thin] = np.clip(spread, scale[thin], scale.max())
        return scale

    @cached_property
    def flat_intercept(self) -> float:
        """The best b at w = 0: the middle of the weighted medians of the rows' kinks."""
        if self.offset.min() == self.offset.max() > 0:  # in classification, the heavier class's
            up, down = self.cost @ (self.y > 0), self.cost @ (self.y < 0)
            return 0.0 if abs(down / up - 1) < 1e-12 else float(np.sign(up - down) * self.offset[0])
        kinks, which = np.unique(self.y * self.offset, return_inverse=True)
        slope = np.cumsum(np.bincount(which, self.cost)) / self.cost[self.y > 0].sum() - 1
        ends = np.minimum(np.searchsorted(slope, [-1e-12, 1e-12]), len(kinks) - 1)
        return float(kinks[ends].mean())

    @cached_property
    def flat_rows(self) -> Array:
        """Each row's hinge argument at w = 0."""
        return self.offset - self.y * self.flat_intercept

    @cached_property
    def flat_objective(self) -> float:
        """The objective at w = 0."""
        return float(self.cost.dot(np.maximum(self.flat_rows, 0.0)))

    @cached_property
    def derivatives(self) -> Derivatives | None:
        """The sets', if they have them."""
        return self.uncertainty.derivatives(-self.y)

    def at_cost(self, cost: Array) -> "Problem":
        """The problem at a multiple of its costs, which shares all that has been worked out."""
        other = object.__new__(Problem)
        other.__dict__.update(vars(self), cost=cost, guess=None)
        other.__dict__.pop("flat_objective", None)
        return other

    def like(self, other: "Problem") -> "Problem":
        """Itself, with the centre, scale and w = 0 of another whose rows are the same or near."""
        names = ("centre", "scale", "flat_intercept", "flat_rows")
        self.__dict__.update({name: getattr(other, name) for name in names})
        return self

    def gain(self, w: Array, change: Array) -> float:
        """How far a model whose rows are `flat_rows + change` surely improves on w = 0."""
        return saving(self.flat_rows, self.cost, change) - self.regulariser(w)


@compiled_strictly
def hinge_change(row: float, change: float) -> float:
    """max(0, row + change) - max(0, row), with all its digits."""
    return max(change + min(row, 0.0), -max(row, 0.0))


@compiled_strictly
def saving(rows: Array, cost: Array, change: Array) -> float:
    """How far the loss surely falls. At a tiny C the two losses agree to many digits."""
    total = rounding = 0.0
    for i in range(len(rows)):
        loss = cost[i] * hinge_change(rows[i], change[i])
        total, rounding = total - loss, rounding + 1e-14 * abs(loss)
    return total - rounding
