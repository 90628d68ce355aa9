"""The linear part of the problem's rows, with one column per point and a last row for b."""

from dataclasses import dataclass

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.sets.derivatives import Derivatives
from rsvm.solvers.problem import Problem


@dataclass(frozen=True)
class Factored:
    """The matrix basis @ coordinates, which is never formed."""

    basis: Array
    coordinates: Array
    __array_ufunc__ = None  # so that NumPy leaves x @ self to __rmatmul__

    def __len__(self) -> int:
        return len(self.basis)

    def __matmul__(self, alpha: Array) -> Array:
        return self.basis @ (self.coordinates @ alpha)

    def __rmatmul__(self, x: Array) -> Array:
        return x @ self.basis @ self.coordinates

    def take(self, i: Array, axis: int) -> "Factored":
        """The columns i, as `ndarray.take` gives them."""
        return Factored(self.basis, self.coordinates.take(i, axis))


Rows = Array | Factored


def linear_part(problem: Problem, derivatives: Derivatives) -> Rows:
    """A, such that x @ A is the change in the rows, less their nonlinear support functions."""
    lift, (m, n), radius = derivatives.lift, problem.X.shape, derivatives.radius
    # A split doubles the rows. If the set adds only one direction, they still have rank n + 2.
    factored = radius is not None and lift.copies == 2 and m > 2 * lift.size
    A = np.empty((n + 2 if factored else lift.size + 1, m))
    np.subtract(problem.X.T, problem.centre[:, None], out=A[:n])
    A[:n] *= -problem.y
    A[-1] = -problem.y
    if factored:
        A[n] = radius
        basis = np.zeros((lift.size + 1, n + 2))
        basis[:-1, :n], basis[:-1, n], basis[-1, -1] = lift.spread(np.eye(n)), lift.linear_norm(), 1
        return Factored(basis, A)
    if lift.copies == 2:
        np.negative(A[:n], out=A[n : lift.core])
    A[lift.core : -1] = lift.smoothing  # a price, so that the smoothing vanishes with the gap
    if radius is not None:
        A[:-1] += np.outer(lift.linear_norm(), radius)
    return A


def gram(columns: Rows, weights: Array) -> Array:
    """columns diag(weights) columns', in blocks that stay in the cache."""
    if isinstance(columns, Factored):
        return columns.basis @ gram(columns.coordinates, weights) @ columns.basis.T
    width = min(len(columns), 64)
    if width * len(weights) > 1 << 15:
        total = np.zeros((len(columns), len(columns)))
        for part in blocks(len(weights), width, 1 << 15):
            total += gram(columns[:, part], weights[part])
        return total
    scaled = columns * np.sqrt(weights)
    return scaled @ scaled.T
