"""Products and factors of the solver's matrices, which have few rows and a column per point.

At these shapes a call to BLAS costs more than its arithmetic.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled

POINTS_AT_ONCE = 256  # their columns stay in the nearest cache


@compiled
def dot(a: Array, b: Array) -> float:
    """a.b"""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add_product(out: Array, G: Array, alpha: Array) -> None:
    """out += G alpha"""
    for j in range(len(G)):
        total = 0.0
        for i in range(len(alpha)):
            total += G[j, i] * alpha[i]
        out[j] += total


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
    """Add sign G diag(weights) G' to the lower triangle of M, in tiles of four by four."""
    k, m = G.shape
    S, root = np.zeros((k + 3, min(m, POINTS_AT_ONCE))), np.empty(min(m, POINTS_AT_ONCE))
    for start in range(0, m, POINTS_AT_ONCE):
        some = weights[start : start + POINTS_AT_ONCE]
        count = len(some)
        for i in range(count):
            root[i] = np.sqrt(some[i])
        for j in range(k):
            row = G[j, start:]
            for i in range(count):
                S[j, i] = row[i] * root[i]
        for j in range(0, k, 4):
            for h in range(0, j + 1, 4):
                a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
                c0 = c1 = c2 = c3 = d0 = d1 = d2 = d3 = 0.0
                for i in range(count):
                    a, b, c, d = S[j, i], S[j + 1, i], S[j + 2, i], S[j + 3, i]
                    t0, t1, t2, t3 = S[h, i], S[h + 1, i], S[h + 2, i], S[h + 3, i]
                    a0, a1, a2, a3 = a0 + a * t0, a1 + a * t1, a2 + a * t2, a3 + a * t3
                    b0, b1, b2, b3 = b0 + b * t0, b1 + b * t1, b2 + b * t2, b3 + b * t3
                    c0, c1, c2, c3 = c0 + c * t0, c1 + c * t1, c2 + c * t2, c3 + c * t3
                    d0, d1, d2, d3 = d0 + d * t0, d1 + d * t1, d2 + d * t2, d3 + d * t3
                tile = a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3
                for down in range(min(4, k - j)):
                    for across in range(min(4, k - h)):
                        M[j + down, h + across] += sign * tile[4 * down + across]


@compiled
def cholesky(M: Array, ridge: Array, L: Array) -> bool:
    """Factorise M + diag(ridge), with reciprocals on L's diagonal, if it is definite."""
    for j in range(len(M)):
        for i in range(j, len(M)):
            total = M[i, j]
            for h in range(j):
                total -= L[i, h] * L[j, h]
            if i > j:
                L[i, j] = total * L[j, j]
            elif total + ridge[j] > 0:
                L[j, j] = 1 / np.sqrt(total + ridge[j])
            else:
                return False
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
