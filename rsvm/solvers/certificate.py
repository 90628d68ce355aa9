"""Judge a proposed solution from the problem alone, whichever solver proposed it."""

from dataclasses import dataclass

import numpy as np

from rsvm.arrays import EPS, Array
from rsvm.compiled import compiled, compiled_strictly, packed
from rsvm.sets import Point
from rsvm.solvers.problem import Problem, penalty, saving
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
    if second is None or not second.residual < np.inf:
        return first if first is None or first.residual < np.inf else None
    return first if first is not None and first.residual <= second.residual else second


def certify(
    problem: Problem,
    w: Array,
    shift: float,
    alpha: Array,
    d: Array,
    tol: float,
    solver: str = "",
    n_iter: int = 1,
) -> Certified:
    """`shift` is the score at the centre, less the flat intercept; d_i must lie in U_i.

    An empty d stands for 0.
    """
    X, y, centre, cost, offset = problem.X, problem.y, problem.centre, problem.cost, problem.offset
    q, w, d = problem.regulariser.code, np.array(w, float), packed(d)
    protection, extreme = np.zeros(len(y)), None
    if not isinstance(problem.uncertainty, Point):
        protection[:], extreme = problem.uncertainty.extreme(np.multiply.outer(-y, w))
    projection, at_centre, collapsed = _primal(
        X, centre, y, cost, offset, q, problem.flat_intercept, w, float(shift), protection
    )
    # The model in the user's coordinates, with the slacks that its rounded intercept gives.
    origin = centre.astype(np.longdouble).dot(w)
    b = float(at_centre - origin)
    margin, slack, objective, support, alpha = _rows(
        y, cost, offset, q, w, projection, float(b + origin), protection, packed(alpha)
    )
    # An interior point gives every row a little weight: drop it, if the bound can spare it.
    for weights in (alpha * support, alpha):
        bound, total, imbalance = balance(X, centre, d, y, offset, q, problem.scale, weights)
        if (residual := relative_gap(objective, bound)) <= tol:
            break
    if residual <= LAST_RESORT and (residual - tol) * objective <= EPS * abs(b) * total:
        residual = min(residual, tol)  # what is left is the rounding of a large intercept
    if collapsed and not q and objective:
        residual = max(residual, imbalance)
    if extreme is not None:
        d = np.where((weights > 0)[:, None], d, extreme)
    worst = X + d if d.size else X.view()
    worst.flags.writeable = False
    return Certified(
        w, b, objective, bound, alpha=weights, support=support, worst_points=worst,
        protection=protection, solver=solver, n_iter=n_iter, margin=margin, slack=slack,
        imbalance=imbalance, residual=residual,
    )  # fmt: skip


@compiled_strictly
def _primal(
    X: Array,
    centre: Array,
    y: Array,
    cost: Array,
    offset: Array,
    q: float,
    flat: float,
    w: Array,
    shift: float,
    protection: Array,
) -> tuple[Array, float, bool]:
    """Each w.(x - centre), the score at the centre, and whether w = 0 is no worse.

    It scales `w` and `protection` in place, to 0 in that case.
    """
    m, n = X.shape
    projection, flat_rows, change, size = np.zeros(m), np.empty(m), np.empty(m), 0.0
    for i in range(m):
        total = _projection(X, i, centre, w)
        projection[i], flat_rows[i], size = total, offset[i] - y[i] * flat, max(size, abs(total))
        change[i] = protection[i] - y[i] * (total + shift)
    shift += _to_middle(y, cost, flat_rows, change)
    for i in range(m):
        change[i] = protection[i] - y[i] * (projection[i] + shift)
    collapsed = not saving(flat_rows, cost, change) - penalty(w, q) > 0
    at_centre, stretch = flat + shift, 0.0
    if not collapsed:
        # At a huge C a row that misses by rounding costs more than stretching the whole model.
        for j in range(n):
            size += abs(centre[j] * w[j])
        guard, loss = 8 * EPS * (size + 1), 0.0
        for i in range(m):
            robust = y[i] * (projection[i] + at_centre) - protection[i]
            stretch = max(stretch, offset[i] / robust if robust > 0 and offset[i] > 0 else np.inf)
            loss += cost[i] * max(offset[i] + guard - robust, 0.0)
        stretch *= 1 + guard
        if not penalty(w, q) * (stretch if q else stretch**2) < penalty(w, q) + loss:
            return projection, at_centre, False
    for values in (w, projection, protection):
        for i in range(len(values)):
            values[i] = stretch * values[i] if stretch else 0.0
    return projection, flat if collapsed else stretch * at_centre, collapsed


@compiled
def _projection(X: Array, i: int, centre: Array, w: Array) -> float:
    total = 0.0
    for j in range(len(w)):
        total += (X[i, j] - centre[j]) * w[j]
    return total


@compiled_strictly
def _to_middle(y: Array, cost: Array, flat_rows: Array, change: Array) -> float:
    """Where a whole interval of intercepts is optimal, as at a small C, the step to its middle."""
    up, down, low, high = 0.0, 0.0, -np.inf, np.inf
    for i in range(len(y)):
        row = flat_rows[i] + change[i]
        if row > 0:
            up, down = up + cost[i] * (y[i] > 0), down + cost[i] * (y[i] < 0)
        if (row > 0) == (y[i] > 0):
            high = min(high, y[i] * row)
        else:
            low = max(low, y[i] * row)
    level = abs(up - down) <= 1e-13 * (up + down)
    return (low + high) / 2 if level and high - low < np.inf else 0.0


@compiled_strictly
def _rows(
    y: Array,
    cost: Array,
    offset: Array,
    q: float,
    w: Array,
    projection: Array,
    at_centre: float,
    protection: Array,
    alpha: Array,
) -> tuple[Array, Array, float, Array, Array]:
    """The margins, the slacks, the objective, the support, and alpha within its bounds."""
    m = len(y)
    margin, slack, support, clipped = np.empty(m), np.empty(m), np.empty(m, np.bool_), np.empty(m)
    loss = size = largest = 0.0
    for i in range(m):
        margin[i] = y[i] * (projection[i] + at_centre)
        # Written so that a NaN reaches the objective.
        miss = offset[i] - margin[i] + protection[i]
        slack[i] = 0.0 if miss < 0 else miss
        clipped[i] = 0.0 if alpha[i] < 0 else cost[i] if alpha[i] > cost[i] else alpha[i]
        loss, size = loss + cost[i] * slack[i], size + abs(margin[i]) / m
        largest = max(largest, clipped[i])
    for i in range(m):
        clearance = margin[i] - protection[i] - offset[i]
        support[i] = clipped[i] > largest * max(clearance / (size + 1e-300), 1e-9)
    return margin, slack, penalty(w, q) + loss, support, clipped


@compiled_strictly
def balance(
    X: Array, centre: Array, d: Array, y: Array, offset: Array, q: float, scale: Array, alpha: Array
) -> tuple[float, float, float]:
    """Make alpha feasible in place. Give its bound at the points X + d, its sum and imbalance."""
    m, n = X.shape
    up = down = bound = imbalance = 0.0
    for i in range(m):
        up, down = up + alpha[i] * (y[i] > 0), down + alpha[i] * (y[i] < 0)
    u, spread, total = np.zeros(n), np.zeros(n), 2 * min(up, down)
    for i in range(m):
        if alpha[i] != 0:
            alpha[i] = weight = alpha[i] * (total / 2 / (up if y[i] > 0 else down))
            bound += weight * offset[i]
            for j in range(n):
                z = X[i, j] - centre[j] + (d[i, j] if d.size else 0.0)
                u[j], spread[j] = u[j] + weight * y[i] * z, spread[j] + weight * z * z
    for j in range(n):
        size = max(np.sqrt(total * spread[j]), total * scale[j])
        if size > 0:
            imbalance = max(imbalance, abs(u[j]) / size)
    if not q:
        return bound - penalty(u, q), total, imbalance
    # A linear program's dual is confined to a ball of the dual norm, with a radius of 1/2.
    if not penalty(u, 1.0) < np.inf:
        return np.nan, total, imbalance
    shrink = 1 / max(1.0, 4 * penalty(u, np.inf if q == 1 else 1.0))
    for i in range(m):
        alpha[i] *= shrink
    return shrink * bound, shrink * total, imbalance
