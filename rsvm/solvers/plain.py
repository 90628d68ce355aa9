"""Short cuts for rows without uncertainty. Each only proposes, and the certificate judges."""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled
from rsvm.sets.derivatives import NO_MATRIX, NOTHING
from rsvm.solvers.certificate import Certified, certify
from rsvm.solvers.native import solve_native
from rsvm.solvers.problem import Problem
from rsvm.solvers.smo import linear_smo

# With this many features, a Newton step costs as much as several rows of the kernel matrix.
LEAST_SMO_FEATURES, MAX_SMO_ROWS = 32, 4_000
# With this many rows, and so many for each feature, a sample shows where the margin lies.
LEAST_MERGED_ROWS, LEAST_ROWS_PER_FEATURE = 20_000, 500
SAMPLE, ROUGH = 1 / 8, 1e-4
SHARES = (0.11, 0.02, 0.025, 0.05)  # of the rows, that count as near at each attempt


def solve_plain(problem: Problem, tol: float) -> Certified | None:
    """The solution, if the problem's shape has a short cut and that leads to it."""
    m, n = problem.X.shape
    found: Certified | None
    if problem.guess is not None:
        alpha, b, steps = problem.guess
        w = (alpha * problem.y) @ (problem.X - problem.centre)
        found = _judged(problem, w, b + problem.centre @ w, alpha, steps, tol)
    elif n >= LEAST_SMO_FEATURES and m <= min(MAX_SMO_ROWS, 20 * n):
        found = _by_smo(problem, tol)
    elif m >= max(LEAST_MERGED_ROWS, LEAST_ROWS_PER_FEATURE * n):
        found = _by_merging(problem, tol)
    else:
        return None
    return found if found is not None and found.residual <= tol else None


def _judged(
    problem: Problem, w: Array, at_centre: float, alpha: Array, steps: int, tol: float
) -> Certified:
    return certify(
        problem, w, at_centre - problem.flat_intercept, alpha, NO_MATRIX, tol, "native", steps
    )


def _by_smo(problem: Problem, tol: float) -> Certified | None:
    """It gives up after about half of the time that the interior-point method would take."""
    X, n = problem.X, problem.X.shape[1]
    w, b, alpha, steps = linear_smo(
        X, problem.y, problem.offset, problem.cost, 3 * n, 60 * n, NOTHING
    )
    return _judged(problem, w, b + problem.centre @ w, alpha, steps, tol) if steps else None


def _by_merging(problem: Problem, tol: float) -> Certified | None:
    """Solve for the rows near the margin alone, as a sample and then each solution place it.

    Rows that surely violate it have a linear loss, so each class's are one row: their mean, with
    their total cost. Rows that surely clear it have none.
    """
    whole = X, y, cost, offset = problem.X, problem.y, problem.cost, problem.offset
    sample = np.flatnonzero(np.random.default_rng(0).random(len(y)) < SAMPLE)
    found = _solved(problem, [X[sample], y[sample], cost[sample] / SAMPLE, offset[sample]], None)
    near, over, steps = np.zeros(len(y), bool), np.zeros(len(y), bool), 0
    for attempt, share in enumerate(SHARES):
        if found is None or found.collapsed:
            return None
        rows, steps = offset - y * (X @ found.w + found.b), steps + found.n_iter
        # Once an attempt has failed, its rows stay in, with those that it misplaced.
        kept = (near | (over != (rows > 0))) & (attempt > 1)
        near, over = kept | (np.abs(rows) <= np.quantile(np.abs(rows[sample]), share)), rows > 0
        i, groups, sums = np.flatnonzero(near), *_summed(X, y, cost, offset, over & ~near)
        totals = sums[groups, -1]
        means = sums[groups] / totals[:, None]
        merged = means[:, :-2], 2.0 * groups - 1, totals, means[:, -2]
        parts = [
            np.concatenate([each.take(i, axis=0), more])
            for each, more in zip(whole, merged, strict=True)
        ]
        found = _solved(problem, parts, tol if attempt else None)
        if found is not None and attempt:
            shares = np.bincount(groups, found.alpha[len(i) :] / totals, 2)
            alpha = cost * over * np.where(y > 0, shares[1], shares[0])
            alpha[i] = found.alpha[: len(i)]
            at_centre = found.b + problem.centre @ found.w
            judged = _judged(problem, found.w, at_centre, alpha, steps + found.n_iter, tol)
            if judged.residual <= tol * max(problem.polish, 0.01):
                return judged
    return None


@compiled
def _summed(X: Array, y: Array, cost: Array, offset: Array, rows: Array) -> tuple[Array, Array]:
    """These rows' classes, 0 or 1; and by class, their sums of cost (x, offset, 1)."""
    n = X.shape[1]
    sums = np.zeros((2, n + 2))
    for i in range(len(y)):
        if rows[i]:
            k = int(y[i] > 0)
            for j in range(n):
                sums[k, j] += cost[i] * X[i, j]
            sums[k, n], sums[k, n + 1] = sums[k, n] + cost[i] * offset[i], sums[k, n + 1] + cost[i]
    return np.arange(int(sums[0, -1] == 0), 1 + (sums[1, -1] > 0)), sums


def _solved(problem: Problem, rows: list[Array], tol: float | None) -> Certified | None:
    """For other X, y, costs and offsets; roughly, without a `tol`."""
    X, y, cost, offset = rows
    if len(np.unique(y)) < 2:
        return None
    fewer = Problem(X, y, cost, offset, problem.uncertainty, polish=problem.polish if tol else 1)
    assert fewer.derivatives is not None
    return solve_native(fewer, fewer.derivatives, tol or ROUGH) if fewer.flat_objective else None
