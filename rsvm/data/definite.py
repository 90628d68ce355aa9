"""Whether covariances are positive semidefinite, by Cholesky's method."""

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.compiled import compiled, packed
from rsvm.stacks import factorise

# Rounding can leave a singular covariance this far, relative to its diagonal, from being PSD.
TOLERANCE = 1e-8
# So many small matrices are taken side by side. For a few, loading Numba would not pay.
LANES, LEAST_MATRICES, MAX_SMALL = 40, 256, 50


def plainly_psd(stack: Array) -> bool:
    """Whether all are finite, exactly symmetric, and PSD but for rounding."""
    m, n, _ = stack.shape
    test = _side_by_side if m >= LEAST_MATRICES and n <= MAX_SMALL else _by_lapack
    return all(test(packed(stack[i])) for i in blocks(m, n * n, 1 << 18))


def _by_lapack(stack: Array) -> bool:
    if not np.array_equal(stack, stack.mT):
        return False
    padded = stack.copy()
    diagonal = np.einsum("ijj->ij", padded)
    diagonal += TOLERANCE * diagonal + 1e-300
    try:
        return bool(np.isfinite(np.einsum("ijj->", np.linalg.cholesky(padded))))
    except np.linalg.LinAlgError:
        return False


@compiled
def _side_by_side(stack: Array) -> bool:
    m, n, _ = stack.shape
    passes = True
    for start in range(0, m, LANES):
        count = min(LANES, m - start)
        K = np.empty((n, n, count))
        for p in range(count):
            one = stack[start + p]
            for i in range(n):
                for j in range(i):
                    K[i, j, p], passes = one[i, j], passes & (one[i, j] == one[j, i])
                K[i, i, p] = one[i, i] * (1 + TOLERANCE) + 1e-300
        passes &= factorise(K, np.zeros((n, count)))
    return passes
