"""Array types, and the few array idioms that every layer uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
EPS = float(np.finfo(float).eps)


def divide(numerator: Any, denominator: Any, fill: float = 0.0) -> Array:
    """The quotient, with `fill` where the denominator is 0."""
    if np.ndim(denominator) and np.all(denominator):
        return np.divide(numerator, denominator)
    out = np.full(np.broadcast(numerator, denominator).shape, fill, dtype=float)
    return np.divide(numerator, denominator, out=out, where=np.not_equal(denominator, 0))


def row_dot(A: Array, B: Array) -> Array:
    """The inner product of each row of A with that of B."""
    return np.einsum("ij,ij->i", A, B)


def blocks(count: int, width: int, budget: int = 1 << 21) -> list[slice]:
    """Slices of `count` rows, each `width` numbers wide, that hold about `budget` numbers."""
    step = max(1, budget // max(1, width))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def square_root(cov: Array) -> Array:
    """F with F F' = cov, for a stack of covariances that may be singular or badly scaled.

    It is the correlations' symmetric root, which is the same whichever eigenvectors LAPACK picks.
    """
    std = np.sqrt(np.diagonal(cov, axis1=-2, axis2=-1))
    values, vectors = np.linalg.eigh(divide(cov, std[..., :, None] * std[..., None, :]))
    values[values < cov.shape[-1] * EPS * values[..., -1:]] = 0
    return std[..., :, None] * (vectors * np.sqrt(values)[..., None, :] @ vectors.mT)
