"""A primal-dual interior-point step (Mehrotra's) in the problem's few real unknowns.

The unknowns are x = (v, b), where the set's lift maps v to w and confines it to B v >= 0. With
the hinge's argument r_i(x) = offset_i - y_i (w.x_i + b) + h_i(-y_i w), the problem is

    minimise  R(w) + sum_i cost_i xi_i    subject to  r_i(x) + s_i = xi_i,  s, xi, B v >= 0.

Let alpha, beta = cost - alpha and lambda be the multipliers of s, xi and B v, and let the columns
of G be the gradients of the r_i. The central path solves, for a falling mu,

    (1) stationarity       grad R + G alpha - B' lambda = 0
    (2) feasibility        r + s - xi = 0
    (3) complementarity    p d = mu weight,  for (p, d) = (s, alpha), (xi, beta), (B v, lambda)

The rows of `pairs` stack the p, the d and the weights, and end with any that the set owns. With
aim = mu weight / d and ratio = p / d, Newton's linearisation of (3) is

    (4) dp = aim - p - ratio dd.

Putting (4) into (2) eliminates s and xi, and putting it into (1) eliminates lambda:

    (5) dalpha = stiffness (G' dx + excess)     stiffness = 1 / (ratio_s + ratio_xi)
                                                excess = r + aim_s - aim_xi
    (6) M dx + G dalpha = -force                M = hess R + sum_i alpha_i hess h_i + B' B / ratio
                                                force = grad R + G alpha - B' aim / ratio

`newton` solves (5) and (6), with one matrix of about n + 1 rows.
"""

from collections.abc import Callable

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, compiled_finite
from rsvm.sets.lifts import add_curvature, faces, subtract_normals
from rsvm.solvers.dense import add_combination, add_product, dot
from rsvm.solvers.newton import tall_factor, tall_solve

# From (force, excess, aim) to dx, dalpha, and the steps of the set's own p and d.
Direction = Callable[[Array, Array, Array], tuple[Array, Array, Array, Array]]
# From the diagonal, the coupling and the stiffness to that, or to None if it is singular.
System = Callable[[Array, Array, Array], Direction | None]


@compiled
def predict_and_correct(
    A: Array,
    G: Array,
    gradient: Array,
    curved: Array,
    dense: Array,
    columns: Array,
    scales: Array,
    compliance: Array,
    penalty: Array,
    B: Array,
    x: Array,
    rows: Array,
    pairs: Array,
    floor: float,
    system: System | None,
    dx: Array,
    steps: Array,
    slope: Array,
) -> float:
    """Move x and the pairs by a share of Newton's step, and give that share: 0 on a stall.

    `dx` and `steps` get the whole step, and `slope` that of each support function along it.

    The predictor aims at mu = 0. If it would leave the share `left` of the complementarity, the
    corrector aims at left^3 of it, but not below `floor`, and takes off the term dp dd that (4)
    neglects. With a `system` of its own for (5) and (6), this function runs as Python.
    """
    ratio, stiffness, force, diagonal, coupling = _linearise(
        A, G, gradient, compliance, penalty, B, x, pairs
    )
    aim, length, left = np.zeros(len(ratio)), 0.0, 0.0
    if system is None:
        factor = tall_factor(diagonal, coupling, curved, dense, columns, scales, G, stiffness)
        if not factor.size:
            return 0.0
    else:
        direction = system(diagonal, coupling, stiffness)
        if direction is None:
            return 0.0
    for stage in range(2):
        if stage:
            left = _correct(aim, pairs, steps, min(1.0, length), floor)
        pushed, excess = _sides(force, rows, B, aim, ratio)
        if system is None:
            found, dalpha = tall_solve(factor, G, stiffness, pushed, excess)
        else:
            own = slice(2 * len(rows) + B.shape[1], None)
            found, dalpha, steps[0, own], steps[1, own] = direction(pushed, excess, aim[own])  # type: ignore[misc]
        for j in range(len(x)):
            dx[j] = found[j]
        _recover(steps, dx, dalpha, B, aim, ratio, pairs)
        length = _reach(pairs, steps)
    length = min(1.0, min(0.9999, max(0.995, 1 - left)) * length)
    if not (length > 1e-12 and dot(dx, dx) < np.inf):
        return 0.0
    move(x, pairs, dx, steps, length)
    slope.fill(0.0)
    add_combination(slope, dx, gradient)
    return length


@compiled
def _linearise(
    A: Array,
    G: Array,
    gradient: Array,
    compliance: Array,
    penalty: Array,
    B: Array,
    x: Array,
    pairs: Array,
) -> tuple[Array, Array, Array, Array, Array]:
    """What predictor and corrector share. G becomes A plus the `gradient`, if that has rows."""
    m, primal, dual = G.shape[1], pairs[0], pairs[1]
    ratio, stiffness = np.empty(len(dual)), np.empty(m)
    for i in range(len(dual)):
        ratio[i] = primal[i] / dual[i]
    of_xi, of_faces = ratio[m:], ratio[2 * m :]
    for i in range(m):
        stiffness[i] = 1 / (ratio[i] + of_xi[i] + (compliance[i] if len(compliance) else 0.0))
    for j in range(len(gradient)):
        for i in range(m):
            G[j, i] = A[j, i] + gradient[j, i]
    force, diagonal, theta = np.empty(len(x)), np.empty(len(x)), np.empty(B.shape[1])
    for j in range(len(x)):
        force[j], diagonal[j] = penalty[0, j] * x[j] + penalty[1, j], penalty[0, j]
    add_product(force, G, dual[:m])
    for f in range(len(theta)):
        theta[f] = 1 / of_faces[f]
    return ratio, stiffness, force, diagonal, add_curvature(diagonal, B, theta)


@compiled
def _sides(force: Array, rows: Array, B: Array, aim: Array, ratio: Array) -> tuple[Array, Array]:
    """The force and the excess for this aim."""
    m, pushed = len(rows), force.copy()
    excess, pulls, of_xi = np.empty(m), np.empty(B.shape[1]), aim[m:]
    for i in range(m):
        excess[i] = rows[i] + aim[i] - of_xi[i]
    for f in range(len(pulls)):
        pulls[f] = aim[2 * m + f] / ratio[2 * m + f]
    subtract_normals(pushed, B, pulls)
    return pushed, excess


@compiled
def _recover(
    steps: Array, dx: Array, dalpha: Array, B: Array, aim: Array, ratio: Array, pairs: Array
) -> None:
    """The steps of the rows' and the faces' pairs, by (4)."""
    m, dfaces, dbeta = len(dalpha), faces(B, dx), steps[1, len(dalpha) :]
    for i in range(m):
        steps[1, i], dbeta[i] = dalpha[i], -dalpha[i]
    for i in range(2 * m):
        steps[0, i] = aim[i] - pairs[0, i] - ratio[i] * steps[1, i]
    for f in range(len(dfaces)):
        i = 2 * m + f
        steps[0, i], steps[1, i] = dfaces[f], (aim[i] - dfaces[f]) / ratio[i] - pairs[1, i]


@compiled_finite
def _reach(pairs: Array, steps: Array) -> float:
    """The length at which a p or a d hits 0."""
    fastest = 1e-9
    for side in range(2):
        for i in range(steps.shape[1]):
            rate = -steps[side, i] / pairs[side, i]
            fastest = rate if rate > fastest else fastest
    return 1 / fastest


@compiled
def _correct(aim: Array, pairs: Array, steps: Array, length: float, floor: float) -> float:
    """Set the corrector's aim from the predictor's steps, and return `left`."""
    before = dot(pairs[0], pairs[1])
    left = max(0.0, 1 - length + length**2 * dot(steps[0], steps[1]) / before)
    target, share = max(min(1.0, left) ** 3 * before, min(floor, before)), min(1.0, 2 * length)
    for i in range(len(aim)):
        aim[i] = (target * pairs[2, i] - share * steps[0, i] * steps[1, i]) / pairs[1, i]
    return left


@compiled
def move(x: Array, pairs: Array, dx: Array, steps: Array, length: float) -> None:
    """Go that far along the step, in place."""
    for j in range(len(x)):
        x[j] += length * dx[j]
    for side in range(2):
        for i in range(pairs.shape[1]):
            pairs[side, i] += length * steps[side, i]


@compiled
def measured(
    A: Array,
    flat_rows: Array,
    penalty: Array,
    x: Array,
    value: Array,
    pairs: Array,
    before: Array,
    slope: Array,
    length: float,
    change: Array,
    rows: Array,
) -> tuple[float, float, float]:
    """The complementarity, the objective and the bend. It fills in the `rows`, and their `change`.

    That is the change since w = 0. The bend is how far the support functions rose above their
    tangents at the values `before`, weighted by alpha.
    """
    m, objective, bend = len(value), 0.0, 0.0
    xi, beta = pairs[0, m:], pairs[1, m:]
    for i in range(len(before)):
        bend += pairs[1, i] * (value[i] - before[i] - length * slope[i] - 1e-14 * abs(before[i]))
    change.fill(0.0)
    add_combination(change, x, A)
    for i in range(m):
        change[i] += value[i]
        objective += (pairs[1, i] + beta[i]) * xi[i]
    for i in range(m):
        rows[i] = flat_rows[i] + change[i]
    for j in range(len(x)):
        objective += (penalty[0, j] * x[j] / 2 + penalty[1, j]) * x[j]
    return dot(pairs[0], pairs[1]), objective, bend
