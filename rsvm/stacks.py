"""Cholesky's method for many small matrices at once. A stack has the shape (n, n, m).

The matrices run along the last axis, so that each step is vectorised over them. LAPACK would spend
most of its time on the calls.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled


@compiled
def factorise(K: Array, floor: Array) -> bool:
    """Overwrite the lower triangles with their factors, whose diagonals hold reciprocals.

    A pivot is raised to its `floor` (n, m). The answer is whether all are finite, and above it.
    """
    n, _, m = K.shape
    is_definite = True
    for j in range(n):
        for h in range(j, n):
            _take_products(K[h, j], K[h], K[j], 0, j)
        for i in range(m):
            is_definite &= (K[j, j, i] > floor[j, i]) & (K[j, j, i] < np.inf)
            K[j, j, i] = 1 / np.sqrt(max(K[j, j, i], floor[j, i]))
        for h in range(j + 1, n):
            for i in range(m):
                K[h, j, i] *= K[j, j, i]
    return is_definite


@compiled
def inverse_root(K: Array, floor: Array, R: Array) -> None:
    """Make R, which is 0, upper triangular with R R' = K^-1. K is overwritten."""
    factorise(K, floor)
    for j in range(len(K)):
        for i in range(K.shape[2]):
            R[j, j, i] = K[j, j, i]
        for h in range(j):
            _take_products(R[h, j], R[h], K[j], h, j)
            for i in range(K.shape[2]):
                R[h, j, i] *= K[j, j, i]


@compiled
def _take_products(out: Array, A: Array, B: Array, start: int, stop: int) -> None:
    pairs = start + (stop - start) // 2 * 2
    for k in range(start, pairs, 2):
        for i in range(len(out)):
            out[i] -= A[k, i] * B[k, i] + A[k + 1, i] * B[k + 1, i]
    if pairs < stop:
        for i in range(len(out)):
            out[i] -= A[pairs, i] * B[pairs, i]
