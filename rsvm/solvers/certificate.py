"""Judge a proposed solution from the problem alone, whichever solver proposed it."""

from dataclasses import dataclass

import numpy as np

from rsvm.arrays import EPS, Array, divide
from rsvm.solvers.problem import Problem
from rsvm.solvers.solution import Solution, relative_gap

# When no route reaches `tol`, the best answer stands only if it is certified to this gap.
LAST_RESORT = 1e-6


@dataclass(frozen=True, kw_only=True)
class Certified(Solution):
    """A model, its recomputed objective, and a dual point (alpha, worst_points) to bound it."""

    alpha: Array
    worst_points: Array
    protection: Array  # h_i(-y_i w)
    margin: Array  # y_i (w.x_i + b)
    slack: Array
    imbalance: float  # ||sum alpha_i y_i z_i||, free of C and of the features' units
    residual: float  # the gap; for a collapsed model, at least the imbalance


def better(first: Certified | None, second: Certified | None) -> Certified | None:
    """The one with the smaller residual, if either has one."""
    usable = [s for s in (first, second) if s is not None and np.isfinite(s.residual)]
    return min(usable, key=lambda solution: solution.residual, default=None)


def certify(
    problem: Problem, w: Array, shift: float, alpha: Array, d: Array, tol: float
) -> Certified:
    """`shift` is the score at the centre, less the flat intercept; d_i must lie in U_i."""
    X, y, centre = problem.X, problem.y, problem.centre
    protection, extreme = problem.uncertainty.extreme(np.outer(-y, w))
    z = X - centre
    projection = z @ w
    shift += _to_middle(problem, problem.flat_rows + protection - y * (projection + shift))
    collapsed = not problem.gain(w, protection - y * (projection + shift)) > 0
    if collapsed:
        w, projection, protection, shift = 0 * w + 0.0, 0 * projection, np.zeros(len(y)), 0.0
    w, b, margin, protection, slack = _primal(problem, w, shift, projection, protection)
    objective = problem.regulariser(w) + float(problem.cost @ slack)

    z += d
    alpha = np.clip(alpha, 0, problem.cost)
    clearance = margin - protection - problem.offset
    support = alpha > alpha.max() * np.maximum(clearance / (np.abs(margin).mean() + 1e-300), 1e-9)
    # An interior point gives every row a little weight: drop it, if the bound can spare it.
    for weights in (alpha * support, alpha):
        alpha, bound, u = balanced(problem, weights, z)
        if relative_gap(objective, bound) <= tol:
            break
    size = np.sqrt(alpha.sum() * np.einsum("i,ij,ij->j", alpha, z, z))
    imbalance = float(divide(np.abs(u), np.maximum(size, alpha.sum() * problem.scale)).max())
    residual = relative_gap(objective, bound)
    if residual <= LAST_RESORT and (residual - tol) * objective <= EPS * abs(b) * alpha.sum():
        residual = min(residual, tol)  # what is left is the rounding of a large intercept
    if collapsed and problem.regulariser.q is None and objective:
        residual = max(residual, imbalance)
    if extreme is not None:
        d = np.where((alpha > 0)[:, None], d, extreme)
    worst = np.add(X, d, out=z)
    return Certified(
        w, b, objective, bound, alpha=alpha, support=support, worst_points=worst,
        protection=protection, margin=margin, slack=slack, imbalance=imbalance, residual=residual,
    )  # fmt: skip


def _to_middle(problem: Problem, rows: Array) -> float:
    """Where a whole interval of intercepts is optimal, as at a small C, the step to its middle."""
    violated = problem.cost * (rows > 0)
    if abs(violated @ problem.y) > 1e-13 * violated.sum():
        return 0.0
    kinks, above = problem.y * rows, (rows > 0) == (problem.y > 0)
    return 0.0 if above.all() or not above.any() else (kinks[above].min() + kinks[~above].max()) / 2


def _primal(
    problem: Problem, w: Array, shift: float, projection: Array, protection: Array
) -> tuple[Array, float, Array, Array, Array]:
    """The model in the user's coordinates, with the slacks that its rounded intercept gives."""
    y, offset, centre = problem.y, problem.offset, problem.centre.astype(np.longdouble)
    at_centre = problem.flat_intercept + shift
    robust = y * (projection + at_centre) - protection
    if robust.min() > 0 and offset.min() > 0:
        # At a huge C a row that misses by rounding costs more than stretching the whole model.
        guard = 8 * EPS * float(np.abs(centre) @ np.abs(w) + np.abs(projection).max() + 1)
        stretch = float((offset / robust).max()) * (1 + guard)
        loss = problem.cost @ np.maximum(offset + guard - robust, 0)
        if problem.regulariser(stretch * w) < problem.regulariser(w) + loss:
            w, projection, protection = stretch * w, stretch * projection, stretch * protection
            at_centre *= stretch
    b = float(at_centre - centre @ w)
    margin = y * (projection + float(b + centre @ w))
    return w, b, margin, protection, np.maximum(offset - margin + protection, 0)


def balanced(problem: Problem, alpha: Array, z: Array) -> tuple[Array, float, Array]:
    """Feasible multipliers near alpha, their lower bound, and sum alpha_i y_i z_i."""
    positive = problem.y > 0
    up, down = alpha @ positive, alpha @ ~positive
    alpha = alpha * np.where(positive, *(min(up, down) / (side or 1) for side in (up, down)))
    u = (alpha * problem.y) @ z
    shrink, bound = problem.regulariser.dual(float(alpha @ problem.offset), u)
    return shrink * alpha, bound, shrink * u
