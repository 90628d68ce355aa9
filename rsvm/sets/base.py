"""The interface through which the solvers know a set.

Point i may move by any d in U_i, a closed convex set. Its support function is
h_i(g) = max {g.d : d in U_i}, and the worst loss of margin is h_i(-y_i w).
"""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.derivatives import Derivatives

Conic: TypeAlias = tuple[Any, list[Any]]

# A set that is built to touch another's boundary must not fail to contain it by rounding.
TOUCHING = 1e-9


class UncertaintySet(ABC):
    """The closed convex sets U_1, ..., U_m by which the points may move.

    A set of your own needs `support` and `conic`. The other methods are optional.

    Examples
    --------
    >>> import numpy as np
    >>> from rsvm.sets import Ball
    >>> Ball(radius=np.array([1.0, 2.0]), p=2, n=2).support(np.array([[3, 4], [0, 1]]))
    array([5., 2.])
    """

    @abstractmethod
    def support(self, G: Array) -> Array:
        """The support function h_i(g) = max {g.d : d in U_i}.

        Parameters
        ----------
        G : ndarray of shape (m, n)
            A direction for each point.

        Returns
        -------
        ndarray of shape (m,)
            h_i(G_i).
        """

    @abstractmethod
    def conic(self, G: Any) -> Conic:
        """The support function for CVXPY.

        Parameters
        ----------
        G : cvxpy.Expression of shape (m, n)
            A direction for each point.

        Returns
        -------
        expression, constraints : cvxpy.Expression of shape (m,), and list
            A convex expression whose minimum under the constraints is h_i(G_i).
        """

    def derivatives(self, sign: Array) -> Derivatives | None:
        """The functions w -> h_i(sign_i w) for the native solver, if the set has them.

        Parameters
        ----------
        sign : ndarray of shape (m,)
            +1 or -1.

        Returns
        -------
        Derivatives or None
            None sends the fit to a conic solver.
        """
        return None

    def clip(self, d: Array) -> Array:
        """Points of the sets near the rows of d, which a conic solver left slightly outside.

        Parameters
        ----------
        d : ndarray of shape (m, n)
            A perturbation of each point.

        Returns
        -------
        ndarray of shape (m, n)
            By default, d itself.
        """
        return d

    def extreme(self, G: Array) -> tuple[Array, Array | None]:
        """The support function, with its maximisers if those come for free.

        Parameters
        ----------
        G : ndarray of shape (m, n)
            A direction for each point.

        Returns
        -------
        h, d : ndarray of shape (m,), and (m, n) or None
            The values and the maximisers.
        """
        return self.support(G), None

    def contains(self, other: "UncertaintySet", shape: tuple[int, int]) -> bool:
        """Whether each U_i is known to contain the other's. False promises nothing.

        Parameters
        ----------
        other : UncertaintySet
            Such as a noise law's support.
        shape : tuple of int
            (m, n).

        Returns
        -------
        bool
            For all the points together.
        """
        return False

    def bounding_box(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        """The least and the largest value of each coordinate in each set.

        Parameters
        ----------
        shape : tuple of int
            (m, n).

        Returns
        -------
        lower, upper : ndarray of shape (m, n)
            As perturbations.
        """

        def extent(axes: Array) -> Array:
            return np.stack([self.support(np.broadcast_to(e, shape)) for e in axes], axis=1)

        return -extent(-np.eye(shape[1])), extent(np.eye(shape[1]))

    def reach(self, p: float, shape: tuple[int, int]) -> Array:
        """The radius of an Lp ball around each set.

        Parameters
        ----------
        p : float
            The norm.
        shape : tuple of int
            (m, n).

        Returns
        -------
        ndarray of shape (m,)
            Not always the least one.
        """
        lower, upper = self.bounding_box(shape)
        return norm(np.maximum(-lower, upper), p)


def norm(A: Array, p: float) -> Array:
    """Lp norms along the last axis, without overflow at large p."""
    if p in (1, 2, np.inf):
        return np.linalg.norm(A, p, axis=-1)
    peak = np.maximum(np.abs(A).max(axis=-1), 1e-300)
    return peak * np.linalg.norm(A / peak[..., None], p, axis=-1)


def within(inner: Array, outer: Array) -> bool:
    """Whether `inner` nowhere exceeds `outer` by more than rounding."""
    return bool(np.all(inner <= outer + TOUCHING * np.abs(outer)))
