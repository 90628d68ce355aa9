"""Judge a proposed solution from the problem alone, whichever solver proposed it."""

from dataclasses import dataclass

import numpy as np

from rsvm.arrays import EPS, Array, divide
from rsvm.solvers.problem import Problem

# When no route reaches `tol`, the best answer stands only if it is certified to this gap.
LAST_RESORT = 1e-6


@dataclass(frozen=True)
class Solution:
    """A model, its recomputed objective, and a dual point (alpha, worst_points) to bound it."""

    w: Array
    b: float
    margin: Array  # y_i (w.x_i + b)
    demand: Array  # h_i(-y_i w)
    slack: Array
    objective: float
    alpha: Array
    support: Array
    worst_points: Array
    bound: float
    imbalance: float  # ||sum alpha_i y_i z_i||, free of C and of the features' units
    collapsed: bool
    doubt: float  # the gap; for a collapsed model, at least the imbalance
    solver: str = ""
    n_iter: int = 0

    @property
    def gap(self) -> float:
        return relative_gap(self.objective, self.bound)


def better(first: Solution | None, second: Solution | None) -> Solution | None:
    usable = [s for s in (first, second) if s is not None and np.isfinite(s.doubt)]
    return min(usable, key=lambda solution: solution.doubt, default=None)


def relative_gap(objective: float, bound: float) -> float:
    """A bound above the objective shows a fault too, so it counts."""
    if not np.isfinite(objective):
        return np.inf
    return abs(objective - bound) / objective if objective else 0.0


def certify(
    problem: Problem, w: Array, shift: float, alpha: Array, d: Array, tol: float
) -> Solution:
    """`shift` is the score at the centre, less the flat intercept; d_i must lie in U_i."""
    X, y, centre = problem.X, problem.y, problem.centre
    demand, extreme = problem.uncertainty.extreme(np.outer(-y, w))
    z = X - centre
    projection = z @ w
    shift += _to_middle(problem, problem.flat_rows + demand - y * (projection + shift))
    collapsed = not problem.gain(w, demand - y * (projection + shift)) > 0
    if collapsed:
        w, projection, demand, shift = 0 * w + 0.0, 0 * projection, np.zeros(len(y)), 0.0
    w, b, margin, demand, slack = _primal(problem, w, shift, projection, demand)
    objective = problem.regulariser(w) + float(problem.cost @ slack)

    z += d
    alpha = np.clip(alpha, 0, problem.cost)
    clearance = margin - demand - problem.offset
    support = alpha > alpha.max() * np.maximum(clearance / (np.abs(margin).mean() + 1e-300), 1e-9)
    # An interior point gives every row a little weight: drop it, if the bound can spare it.
    for weights in (alpha * support, alpha):
        alpha, bound, u = _dual(problem, weights, z)
        if relative_gap(objective, bound) <= tol:
            break
    size = np.sqrt(alpha.sum() * np.einsum("i,ij,ij->j", alpha, z, z))
    imbalance = float(divide(np.abs(u), np.maximum(size, alpha.sum() * problem.scale)).max())
    doubt = relative_gap(objective, bound)
    if doubt <= LAST_RESORT and (doubt - tol) * objective <= EPS * abs(b) * alpha.sum():
        doubt = min(doubt, tol)  # what is left is the rounding of a large intercept
    if collapsed and problem.regulariser.q is None and objective:
        doubt = max(doubt, imbalance)
    if extreme is not None:
        d = np.where((alpha > 0)[:, None], d, extreme)
    worst = np.add(X, d, out=z)
    return Solution(
        w, b, margin, demand, slack, objective, alpha, support, worst, bound, imbalance, collapsed,
        doubt,
    )  # fmt: skip


def _to_middle(problem: Problem, rows: Array) -> float:
    """Where a whole interval of intercepts is optimal, as at a small C, the step to its middle."""
    violated = problem.cost * (rows > 0)
    if abs(violated @ problem.y) > 1e-13 * violated.sum():
        return 0.0
    kinks, above = problem.y * rows, (rows > 0) == (problem.y > 0)
    return 0.0 if above.all() or not above.any() else (kinks[above].min() + kinks[~above].max()) / 2


def _primal(
    problem: Problem, w: Array, shift: float, projection: Array, demand: Array
) -> tuple[Array, float, Array, Array, Array]:
    """The model in the user's coordinates, with the slacks that its rounded intercept gives."""
    y, offset, centre = problem.y, problem.offset, problem.centre.astype(np.longdouble)
    at_centre = problem.flat_intercept + shift
    robust = y * (projection + at_centre) - demand
    if robust.min() > 0 and offset.min() > 0:
        # At a huge C a row that misses by rounding costs more than stretching the whole model.
        guard = 8 * EPS * float(np.abs(centre) @ np.abs(w) + np.abs(projection).max() + 1)
        stretch = float((offset / robust).max()) * (1 + guard)
        loss = problem.cost @ np.maximum(offset + guard - robust, 0)
        if problem.regulariser(stretch * w) < problem.regulariser(w) + loss:
            w, projection, demand = stretch * w, stretch * projection, stretch * demand
            at_centre *= stretch
    b = float(at_centre - centre @ w)
    margin = y * (projection + float(b + centre @ w))
    return w, b, margin, demand, np.maximum(offset - margin + demand, 0)


def _dual(problem: Problem, alpha: Array, z: Array) -> tuple[Array, float, Array]:
    """Feasible multipliers near alpha, their lower bound, and sum alpha_i y_i z_i."""
    positive = problem.y > 0
    up, down = alpha @ positive, alpha @ ~positive
    alpha = alpha * np.where(positive, *(min(up, down) / (side or 1) for side in (up, down)))
    u = (alpha * problem.y) @ z
    shrink, bound = problem.regulariser.dual(float(alpha @ problem.offset), u)
    return shrink * alpha, bound, shrink * u
