"""What fitting one problem gives."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from rsvm.arrays import Array


@dataclass(frozen=True)
class Solution:
    """A hyperplane, with whatever else its method can say of it.

    Parameters
    ----------
    w : ndarray of shape (n,)
        The weights. Exactly 0 marks a collapse.
    b : float
        The intercept.
    objective : float, optional
        The value that the method minimised.
    lower_bound : float, optional
        A certificate: no hyperplane has a lower objective.
    alpha : ndarray of shape (m,), optional
        The rows' multipliers.
    support : ndarray of bool of shape (m,), optional
        The rows on which the hyperplane rests. By default, all.
    worst_points : ndarray of shape (m, n), optional
        Where the rows lie in the dual solution.
    protection : ndarray of shape (m,), optional
        `Formulation.protection` at w, if the method has it at hand.
    solver : str, optional
        What solved it.
    n_iter : int, default=1
        In how many steps.
    """

    w: Array
    b: float
    objective: float = np.nan
    lower_bound: float = np.nan
    alpha: Array | None = None
    support: Array | None = None
    worst_points: Array | None = None
    protection: Array | None = None
    solver: str = ""
    n_iter: int = 1

    @property
    def collapsed(self) -> bool:
        """Whether it ignores its input."""
        return not np.count_nonzero(self.w)

    @property
    def gap(self) -> float:
        """The relative duality gap, or NaN without a certificate."""
        certified = not isnan(self.lower_bound)
        return relative_gap(self.objective, self.lower_bound) if certified else np.nan


def relative_gap(objective: float, bound: float) -> float:
    """The distance as a share of the objective. A bound above it is a fault, so it counts."""
    if not abs(objective) < np.inf:
        return np.inf
    return abs(objective - bound) / objective if objective else 0.0
