"""The one problem that every convex formulation reduces to:

minimise  R(w) + sum_i cost_i max(0, offset_i - y_i (w.x_i + b) + h_i(-y_i w))
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.sets import UncertaintySet
from rsvm.sets.ball import dual_exponent


@dataclass(frozen=True)
class Regulariser:
    """R(w) = ||w||^2 / 2, or ||w||_q / 2 for the linear programs, where q is 1 or infinity."""

    q: float | None = None

    def __call__(self, w: Array) -> float:
        return float(w @ w if self.q is None else np.linalg.norm(w, self.q)) / 2

    def conic(self, w: Any) -> Any:
        """R(w) as a CVXPY expression."""
        import cvxpy as cp

        return (cp.sum_squares(w) if self.q is None else cp.norm(w, self.q)) / 2

    def dual(self, total: float, u: Array) -> tuple[float, float]:
        """The factor that makes alpha feasible, and its bound, given u = sum alpha_i y_i z_i."""
        if self.q is None:
            return 1.0, total - float(u @ u) / 2
        shrink = 1 / max(1.0, 2 * float(np.linalg.norm(u, dual_exponent(self.q))))
        return shrink, shrink * total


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

    @property
    def is_hard(self) -> bool:
        """Whether no slack is allowed."""
        return bool(np.isinf(self.cost[0]))

    @cached_property
    def _sorted_sample(self) -> Array:
        return np.sort(self.X[:: 1 + len(self.X) // 128], axis=0)

    @cached_property
    def centre(self) -> Array:
        """Near the medians. Solvers work with X - centre, so that an offset costs no digits."""
        return self._sorted_sample[len(self._sorted_sample) // 2]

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
        return float(self.cost @ np.maximum(self.flat_rows, 0))

    def gain(self, w: Array, change: Array) -> float:
        """How far a model whose rows are `flat_rows + change` surely improves on w = 0.

        It is summed from the changes, because at a tiny C the two objectives agree to many digits.
        """
        rows = self.flat_rows
        loss = np.maximum(change + np.minimum(rows, 0), -np.maximum(rows, 0))
        rounding = 1e-14 * self.cost @ np.abs(loss)
        return float(-self.cost @ loss - rounding) - self.regulariser(w)
