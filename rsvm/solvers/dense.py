"""Products and factors of the solver's matrices, which have few rows and a column per point.

At these shapes a call to BLAS costs more than its arithmetic.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled

POINTS_AT_ONCE = 256  # their columns stay in the nearest cache
PANEL = 128  # columns of a large factor that are worked out together


@compiled
def dot(a: Array, b: Array) -> float:
    """a.b"""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add_product(out: Array, G: Array, alpha: Array) -> None:
    """out += G alpha, four rows at a pass."""
    whole = len(G) // 4 * 4
    for j in range(0, whole, 4):
        a = b = c = d = 0.0
        for i in range(len(alpha)):
            a, b = a + G[j, i] * alpha[i], b + G[j + 1, i] * alpha[i]
            c, d = c + G[j + 2, i] * alpha[i], d + G[j + 3, i] * alpha[i]
        out[j], out[j + 1] = out[j] + a, out[j + 1] + b
        out[j + 2], out[j + 3] = out[j + 2] + c, out[j + 3] + d
    for j in range(whole, len(G)):
        out[j] += dot(alpha, G[j])


@compiled
def add_combination(out: Array, x: Array, G: Array) -> None:
    """out += G' x, over the rows that G has, four at a pass."""
    whole = len(G) // 4 * 4
    for j in range(0, whole, 4):
        a, b, c, d = x[j], x[j + 1], x[j + 2], x[j + 3]
        first, second, third, fourth = G[j], G[j + 1], G[j + 2], G[j + 3]
        for i in range(len(out)):
            out[i] += a * first[i] + b * second[i] + c * third[i] + d * fourth[i]
    for j in range(whole, len(G)):
        a, first = x[j], G[j]
        for i in range(len(out)):
            out[i] += a * first[i]


@compiled
def add_gram(M: Array, G: Array, weights: Array, sign: float) -> None:
    """Add sign G diag(weights) G' to the lower triangle of M.

    A tile of three by three, with its six factors, just fits the sixteen registers of AVX2.
    """
    k, m = G.shape
    # The 8 keeps S's rows from falling on the same lines of the cache.
    S, root = np.zeros((k + 2, min(m, POINTS_AT_ONCE) + 8)), np.empty(min(m, POINTS_AT_ONCE))
    for start in range(0, m, POINTS_AT_ONCE):
        some = weights[start : start + POINTS_AT_ONCE]
        count = len(some)
        for i in range(count):
            root[i] = np.sqrt(some[i])
        for j in range(k):
            row = G[j, start:]
            for i in range(count):
                S[j, i] = row[i] * root[i]
        for j in range(0, k, 3):
            for h in range(0, j + 1, 3):
                a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = 0.0
                for i in range(count):
                    a, b, c = S[j, i], S[j + 1, i], S[j + 2, i]
                    t0, t1, t2 = S[h, i], S[h + 1, i], S[h + 2, i]
                    a0, a1, a2 = a0 + a * t0, a1 + a * t1, a2 + a * t2
                    b0, b1, b2 = b0 + b * t0, b1 + b * t1, b2 + b * t2
                    c0, c1, c2 = c0 + c * t0, c1 + c * t1, c2 + c * t2
                tile = a0, a1, a2, b0, b1, b2, c0, c1, c2
                for down in range(min(3, k - j)):
                    for across in range(min(3, k - h)):
                        M[j + down, h + across] += sign * tile[3 * down + across]


@compiled
def cholesky(M: Array, ridge: Array, L: Array) -> bool:
    """Factorise M + diag(ridge), with reciprocals on L's diagonal, if it is definite.

    A large one goes by panels of columns, each of which takes its Gram matrix off the rest.
    """
    rest, start = M, 0
    while len(rest):
        k = len(rest)
        width = PANEL if k > 3 * PANEL else k
        panel = np.empty((k, width))
        for j in range(width):
            for i in range(j, k):
                total = rest[i, j]
                for h in range(j):
                    total -= panel[i, h] * panel[j, h]
                if i > j:
                    panel[i, j] = total * panel[j, j]
                elif total + ridge[start + j] > 0:
                    panel[j, j] = 1 / np.sqrt(total + ridge[start + j])
                else:
                    return False
        for i in range(k):
            row = L[start + i, start:]
            for j in range(min(i + 1, width)):
                row[j] = panel[i, j]
        if width == k:
            break
        rest, start = rest[width:, width:].copy(), start + width
        add_gram(rest, panel[width:], np.ones(width), -1.0)
    return True


@compiled
def substitute(L: Array, x: Array) -> None:
    """Solve with that factor, in place."""
    for j in range(len(x)):
        total = x[j]
        for h in range(j):
            total -= L[j, h] * x[h]
        x[j] = total * L[j, j]
    for j in range(len(x) - 1, -1, -1):
        x[j] = factor = x[j] * L[j, j]
        for h in range(j):
            x[h] -= L[j, h] * factor
