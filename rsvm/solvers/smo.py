"""The plain SVM's dual, by sequential minimal optimisation (Fan, Chen and Lin's choice of pairs).

With beta = y alpha, it maximises beta.(y offset) - beta' K beta / 2, for a sum of 0 and
low <= beta <= high. v = y offset - K beta is the gradient, and at the optimum equals the intercept
on the free rows. Only the rows of K that it touches are computed, which is what makes it fast where
support vectors are few. Its slow tail is cut short by Newton's steps on the free rows.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, compiled_finite
from rsvm.solvers.dense import add_combination, add_product, cholesky, dot, substitute

BARRED, SOLVED = 1e300, 1e-12
MAX_FREE = 400  # a Newton step costs their cube
# gamma, coef0 and the degree, which is 0 for the RBF kernel. All are 0 for the linear one.
Parameters = tuple[float, float, int]


@compiled
def smo(
    X: Array,
    kernel: Parameters,
    y: Array,
    offset: Array,
    cost: Array,
    max_rows: int,
    max_steps: int,
    start: Array,
) -> tuple[Array, float, int]:
    """alpha, the intercept and the steps taken, or 0 steps if a limit was reached.

    The linear kernel is that of X less its mean. `start` is empty, or for that a feasible alpha.
    """
    m = len(y)
    Z, squares = _columns(X, np.zeros(X.shape[1]) if kernel[2] else _mean(X))
    K, slot, used = np.empty((min(m, max_rows), m)), np.full(m, -1), 0
    beta, v, limits, bars = np.zeros(m), np.empty(m), np.empty((2, m)), np.empty((2, m))
    diagonal, scores = squares.copy(), np.empty(m)
    for i in range(m):
        _apply(kernel, diagonal[i : i + 1], squares[i : i + 1], squares[i])
        v[i], limit = y[i] * offset[i], y[i] * cost[i]
        limits[0, i], limits[1, i] = min(limit, 0.0), max(limit, 0.0)
        _place(i, y[i] * start[i] if len(start) else 0.0, beta, limits, bars)
        if bars[0, i] + bars[1, i] == 0:
            if used == len(K):
                return beta, 0.0, 0
            _kernel_row(K[used], Z, squares, i, kernel)
            slot[i], used = used, used + 1
    accuracy, top, bottom, due = 0.03, 0.0, 0.0, 1 if len(start) else m
    if len(start):
        w = np.zeros(len(Z))
        add_product(w, Z, beta)
        add_combination(v, np.negative(w), Z)
    for step in range(1, max_steps):
        i, top, bottom = _most_violating(v, bars)
        if top - bottom < SOLVED * (1 + abs(top)) or accuracy < SOLVED:
            for i in range(m):
                beta[i] *= y[i]
            return beta, (top + bottom) / 2, step
        if top - bottom < accuracy or step >= due:
            accuracy = (top - bottom) / 4 if top - bottom < accuracy else accuracy
            free, tries, blocked = 0, 0, True
            while blocked and tries < 4:
                (free, blocked), tries = _newton(K, slot, beta, v, limits, bars), tries + 1
            # At a large C the pairs zigzag: return once they have cost as much as this did.
            due = max(due, step + 3 + free // 2 + free**3 // (10 * m))
            continue
        j = i
        for turn in range(2):
            if turn:
                j = _best_partner(top, v, bars[0], diagonal[i], diagonal, K[slot[i]], scores)
            if slot[j] < 0:
                if used == len(K):
                    return beta, 0.0, 0
                _kernel_row(K[used], Z, squares, j, kernel)
                slot[j], used = used, used + 1
        first, second = K[slot[i]], K[slot[j]]
        curvature = max(diagonal[i] + diagonal[j] - 2 * first[j], 1e-300)
        rise, fall = limits[1, i] - beta[i], beta[j] - limits[0, j]
        move = min((top - v[j]) / curvature, rise, fall)
        _place(i, limits[1, i] if move == rise else beta[i] + move, beta, limits, bars)
        _place(j, limits[0, j] if move == fall else beta[j] - move, beta, limits, bars)
        for k in range(m):
            v[k] -= move * (first[k] - second[k])
    return beta, 0.0, 0


@compiled
def linear_smo(
    X: Array, y: Array, offset: Array, cost: Array, max_rows: int, max_steps: int, start: Array
) -> tuple[Array, float, Array, int]:
    """w, b, alpha and the steps, for the linear kernel."""
    alpha, at_mean, steps = smo(X, (0.0, 0.0, 0), y, offset, cost, max_rows, max_steps, start)
    w, mean = np.zeros(X.shape[1]), _mean(X)
    for i in range(len(y)):
        if alpha[i] != 0:
            for j in range(len(w)):
                w[j] += alpha[i] * y[i] * (X[i, j] - mean[j])
    return w, at_mean - dot(mean, w), alpha, steps


@compiled
def _mean(X: Array) -> Array:
    mean = np.zeros(X.shape[1])
    add_combination(mean, np.full(len(X), 1 / len(X)), X)
    return mean


@compiled
def _columns(X: Array, centre: Array) -> tuple[Array, Array]:
    """X less the centre, with a column per point; and the columns' squared lengths."""
    m, n = X.shape
    Z, squares = np.empty((n, m)), np.zeros(m)
    for j in range(n):
        for i in range(m):
            Z[j, i] = X[i, j] - centre[j]
        for i in range(m):
            squares[i] += Z[j, i] ** 2
    return Z, squares


@compiled
def _kernel_row(row: Array, Z: Array, squares: Array, i: int, kernel: Parameters) -> None:
    row.fill(0.0)
    add_combination(row, Z[:, i].copy(), Z)
    _apply(kernel, row, squares, squares[i])


@compiled
def _apply(kernel: Parameters, row: Array, squares: Array, own: float) -> None:
    """Turn one point's inner products into the kernel's values, given the squared lengths."""
    gamma, coef0, degree = kernel
    if degree:
        for k in range(len(row)):
            row[k] = (gamma * row[k] + coef0) ** degree
    elif gamma:
        for k in range(len(row)):
            row[k] = np.exp(gamma * min(2 * row[k] - own - squares[k], 0.0))


@compiled
def _place(i: int, value: float, beta: Array, limits: Array, bars: Array) -> None:
    """Set beta_i, and bar it from falling or rising past a limit."""
    beta[i] = value
    bars[0, i], bars[1, i] = BARRED * (value <= limits[0, i]), BARRED * (value >= limits[1, i])


@compiled_finite
def _most_violating(v: Array, bars: Array) -> tuple[int, float, float]:
    """Of the rows that may rise, the largest v with its row; of those that may fall, the least."""
    top, bottom = -BARRED, BARRED
    for k in range(len(v)):
        up, down = v[k] - bars[1, k], v[k] + bars[0, k]
        top, bottom = up if up > top else top, down if down < bottom else bottom
    i = 0
    for k in range(len(v)):
        i = max(i, k * (v[k] - bars[1, k] == top))
    return i, top, bottom


@compiled_finite
def _best_partner(
    top: float, v: Array, bars: Array, own: float, diagonal: Array, row: Array, scores: Array
) -> int:
    """The row that may fall, and whose move gains the most."""
    best, j = 0.0, 0
    for k in range(len(v)):
        gap, curvature = top - v[k] - bars[k], own + diagonal[k] - 2 * row[k]
        gap, curvature = gap if gap > 0 else 0.0, curvature if curvature > 1e-100 else 1e-100
        scores[k] = gap * gap / curvature
    for k in range(len(v)):
        best = scores[k] if scores[k] > best else best
    for k in range(len(v)):
        j = max(j, k * (scores[k] == best))
    return j


@compiled
def _newton(
    K: Array, slot: Array, beta: Array, v: Array, limits: Array, bars: Array
) -> tuple[int, bool]:
    """Move the free rows towards their optimum. Give their count, and whether one was blocked."""
    free, count = np.empty(len(v), np.int64), 0
    for i in range(len(v)):
        free[count], count = i, count + (bars[0, i] + bars[1, i] == 0)
    if not 1 < count <= MAX_FREE:
        return count, False
    # The last free row keeps the sum, so the others' moves are unconstrained.
    k, last = count - 1, free[count - 1]
    M, L, end = np.empty((k, k)), np.empty((k, k)), K[slot[last]]
    ridge, move = np.empty(k), np.zeros(count)
    for a in range(k):
        row = K[slot[free[a]]]
        for c in range(a + 1):
            M[a, c] = row[free[c]] - row[last] - end[free[c]] + end[last]
        ridge[a], move[a] = 1e-14 * count * (row[free[a]] + end[last]), v[free[a]] - v[last]
    if not cholesky(M, ridge, L):
        return count, False
    substitute(L, move[:k])
    move[k] = -dot(move[:k], np.ones(k))
    length, blocked = 1.0, -1
    for a in range(count):
        room = limits[int(move[a] > 0), free[a]] - beta[free[a]]
        if abs(length * move[a]) > abs(room):
            length, blocked = room / move[a], a
    for a in range(count):
        i, shift, row = free[a], length * move[a], K[slot[free[a]]]
        _place(
            i, limits[int(shift > 0), i] if a == blocked else beta[i] + shift, beta, limits, bars
        )
        for c in range(len(v)):
            v[c] -= shift * row[c]
    return count, blocked >= 0
