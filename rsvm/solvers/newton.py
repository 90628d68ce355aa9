"""Solve Newton's equations, on the side of the unknowns or of the rows, whichever is smaller:

M dx + G dalpha = -force,    dalpha = weights (G'dx + excess),    M = diagonal + Hessian
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from rsvm.arrays import Array
from rsvm.sets.derivatives import Hessian
from rsvm.solvers.rows import Rows, gram

# From (force, excess) to (dx, dalpha).
Solve = Callable[[Array, Array], tuple[Array, Array]]


def factorise(
    diagonal: Array, coupling: Array | None, hessian: Hessian, G: Rows, weights: Array
) -> Solve | None:
    """The last variable is b. `coupling` ties the variable before it to all earlier ones."""
    if hessian.diagonal is not None:
        diagonal[: len(hessian.diagonal)] += hessian.diagonal
    rank = len(weights) + (0 if hessian.weights is None else len(hessian.weights))
    wide = len(G) > max(1.5 * rank, 100) and hessian.dense is None and diagonal[:-2].all()
    if wide and isinstance(G, np.ndarray):
        return _wide(diagonal, coupling, hessian, G, weights)
    return _tall(diagonal, coupling, hessian, G, weights)


def _tall(
    diagonal: Array, coupling: Array | None, hessian: Hessian, G: Rows, weights: Array
) -> Solve | None:
    M = gram(G, weights)
    if hessian.dense is not None:
        M[: len(hessian.dense), : len(hessian.dense)] += hessian.dense
    on_diagonal = M.reshape(-1)[:: len(M) + 1]
    on_diagonal += diagonal
    size = on_diagonal.copy()
    if hessian.columns is not None and hessian.weights is not None:
        k = len(hessian.columns)
        M[:k, :k] -= gram(hessian.columns, hessian.weights)
    if coupling is not None:
        M[-2, :-2] += coupling
        M[:-2, -2] += coupling
    # Collinear features at a large C leave the matrix singular to working precision.
    for ridge in (1e-15, 1e-13, 1e-11, 1e-9, 1e-7):
        factor, failed = lapack.dpotrf(M.T, clean=False)
        if not failed:
            break
        on_diagonal += ridge * size
    else:
        return None

    def solve(force: Array, excess: Array) -> tuple[Array, Array]:
        dx = -lapack.dpotrs(factor, force + G @ (weights * excess))[0]
        return dx, weights * (dx @ G + excess)

    return solve


def _wide(
    diagonal: Array, coupling: Array | None, hessian: Hessian, G: Array, weights: Array
) -> Solve | None:
    """Eliminate the weights; solve for the rank-one coefficients and the last two unknowns."""
    if hessian.columns is not None and hessian.weights is not None:
        used = hessian.weights > 0
        columns = np.zeros((len(G), used.sum()))
        columns[: len(hessian.columns)] = hessian.columns[:, used]
        G, weights = np.hstack([G, columns]), np.concatenate([weights, -hessian.weights[used]])
    k, core = len(weights), diagonal[:-2]
    F = np.zeros((k + 2, len(core)))
    F[:k] = G[:-2].T
    if coupling is not None:
        F[k] = coupling
    root = 1 / np.sqrt(core)
    F *= root
    S = -(F @ F.T)
    S[np.diag_indices(k + 2)] += np.concatenate([-1 / weights, diagonal[-2:]])
    S[k:, :k] += G[-2:]
    S[:k, k:] += G[-2:].T
    unit = 1 / np.sqrt(np.abs(S.diagonal()) + 1e-300)
    unit[k:] = 1 / np.maximum(np.abs(S[k:, :k] * unit[:k]).max(axis=1), 1 / unit[k:])
    factor, pivots, _ = lapack.dgetrf((S * unit * unit[:, None]).T, overwrite_a=True)

    def solve(force: Array, excess: Array) -> tuple[Array, Array]:
        scaled = root * force[:-2]
        reduced = F @ scaled
        reduced[: len(excess)] -= excess
        reduced[k:] -= force[-2:]
        u = unit * lapack.dgetrs(factor, pivots, unit * reduced)[0]
        return np.concatenate([-root * (scaled + u @ F), u[k:]]), u[: len(excess)]

    return solve
