"""Solve Newton's equations, on the side of the unknowns or of the rows, whichever is smaller:

M dx + G dalpha = -force,    dalpha = weights (G'dx + excess),    M = diagonal + Hessian
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack

from rsvm.arrays import Array
from rsvm.compiled import compiled
from rsvm.sets.derivatives import Hessian
from rsvm.solvers.dense import add_combination, add_gram, add_product, cholesky, substitute

# From (force, excess) to (dx, dalpha).
Solve = Callable[[Array, Array], tuple[Array, Array]]


def is_wide(G: Array, hessian: Hessian) -> bool:
    """Whether the side of the rows is the smaller."""
    if len(G) <= 100 or hessian.dense.size:
        return False
    return len(G) > 1.5 * (G.shape[1] + len(hessian.weights))


def factorise(
    diagonal: Array, coupling: Array, hessian: Hessian, G: Array, weights: Array
) -> Solve | None:
    """The last variable is b. `coupling`, unless empty, ties the one before to all earlier ones."""
    if is_wide(G, hessian):
        whole = diagonal.copy()
        whole[: len(hessian.diagonal)] += hessian.diagonal
        if whole[:-2].all():
            return _wide(whole, coupling, hessian, G, weights)
    factor = tall_factor(diagonal, coupling, *hessian.parts, G, weights)
    return partial(tall_solve, factor, G, weights) if factor.size else None


@compiled
def tall_factor(
    diagonal: Array,
    coupling: Array,
    curved: Array,
    dense: Array,
    columns: Array,
    scales: Array,
    G: Array,
    weights: Array,
) -> Array:
    """That of M + G diag(weights) G', for the parts of a `Hessian`; empty if there is none."""
    k = len(G)
    M, L, size, ridge = np.zeros((k, k)), np.empty((k, k)), np.empty(k), np.zeros(k)
    add_gram(M, G, weights, 1.0)
    for j in range(len(dense)):
        for h in range(j + 1):
            M[j, h] += dense[j, h]
    for j in range(k):
        size[j] = M[j, j] = M[j, j] + diagonal[j] + (curved[j] if j < len(curved) else 0.0)
    add_gram(M, columns, scales, -1.0)
    for j in range(len(coupling)):
        M[k - 2, j] += coupling[j]
    # Collinear features at a large C leave the matrix singular to working precision.
    for share in (1e-15, 1e-13, 1e-11, 1e-9, 1e-7):
        if cholesky(M, ridge, L):
            return L
        for j in range(k):
            ridge[j] += share * size[j]
    return np.empty((0, 0))


@compiled
def tall_solve(
    factor: Array, G: Array, weights: Array, force: Array, excess: Array
) -> tuple[Array, Array]:
    """dx and dalpha."""
    dx, dalpha = np.empty(len(G)), np.empty(len(weights))
    for j in range(len(G)):
        dx[j] = -force[j]
    for i in range(len(weights)):
        dalpha[i] = -weights[i] * excess[i]
    add_product(dx, G, dalpha)
    substitute(factor, dx)
    for i in range(len(weights)):
        dalpha[i] = 0
    add_combination(dalpha, dx, G)
    for i in range(len(weights)):
        dalpha[i] = weights[i] * (dalpha[i] + excess[i])
    return dx, dalpha


def _wide(diagonal: Array, coupling: Array, hessian: Hessian, G: Array, weights: Array) -> Solve:
    """Eliminate the weights; solve for the rank-one coefficients and the last two unknowns."""
    if hessian.weights.size:
        used = hessian.weights > 0
        columns = np.zeros((len(G), used.sum()))
        columns[: len(hessian.columns)] = hessian.columns[:, used]
        G, weights = np.hstack([G, columns]), np.concatenate([weights, -hessian.weights[used]])
    k, core = len(weights), diagonal[:-2]
    F = np.zeros((k + 2, len(core)))
    F[:k] = G[:-2].T
    if coupling.size:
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
