"""k(x, z) = (gamma x.z + coef0)^degree."""

from functools import cache
from math import comb

import numpy as np
from scipy.special import bernoulli

from rsvm.arrays import Array, row_dot
from rsvm.kernels.base import Kernel

Cumulants = dict[tuple[int, int], Array]


class Polynomial(Kernel):
    """The polynomial kernel."""

    # Far from the origin, all that tells the points apart lies in very weak directions.
    cutoff, cancellation = 1e-14, False

    def __call__(self, X: Array, Z: Array) -> Array:
        return (self.gamma * X @ Z.T + self.coef0) ** self.degree

    def diagonal(self, X: Array) -> Array:
        return (self.gamma * row_dot(X, X) + self.coef0) ** self.degree

    def image_radius(self, radius: Array) -> Array:
        raise ValueError(
            "bounded uncertainty has no guarantee with the poly kernel, whose features can move "
            "further the larger the point is: use the rbf kernel, or chebyshev"
        )

    def gaussian_moments(self, X: Array, factor: Array, Z: Array) -> tuple[Array, Array]:
        loadings = self.gamma * (Z @ factor if factor.ndim == 3 else Z * factor[:, None, :])
        return self._moments(X, Z, loadings, {2: 1.0})

    def uniform_moments(self, X: Array, half_width: Array, Z: Array) -> tuple[Array, Array]:
        B = bernoulli(2 * self.degree)
        uniform = {r: 2**r * B[r] / r for r in range(2, len(B), 2)}
        return self._moments(X, Z, self.gamma * Z * half_width[:, None, :], uniform)

    def _moments(
        self, X: Array, Z: Array, loadings: Array, standard: dict[int, float]
    ) -> tuple[Array, Array]:
        """Two landmarks see noise U and V: `loadings` times independent `standard` variables.

        Their joint cumulants are sums over the variables, and give the moments by recursion.
        """
        orders = range(self.degree + 1)
        powers = [loadings**a for a in orders]
        cumulants: Cumulants = {
            (a, b): standard[a + b]
            * (powers[a] @ powers[b].swapaxes(1, 2) if b else powers[a].sum(2, keepdims=True))
            for a in orders[1:]
            for b in orders
            if a + b in standard
        }

        @cache
        def moment(a: int, b: int) -> Array:
            if (a + b) % 2 or a + b == 0:
                return np.full((1, 1, 1), float(a + b == 0))
            if a < b:
                return moment(b, a).swapaxes(1, 2)
            terms = (
                comb(a - 1, i - 1) * comb(b, j) * cumulant * moment(a - i, b - j)
                for (i, j), cumulant in cumulants.items()
                if i <= a and j <= b
            )
            return sum(terms, start=np.zeros((1, 1, 1)))

        base = (self.gamma * X @ Z.T + self.coef0)[:, :, None]
        c = [comb(self.degree, a) * base ** (self.degree - a) for a in orders]
        mean = np.sum([c[a] * moment(a, 0) for a in orders], axis=0)[:, :, 0]
        cov = np.zeros((len(X), len(Z), len(Z)))
        for a in orders[1:]:
            for b in orders[2 - a % 2 :: 2]:
                cov += c[a] * c[b].swapaxes(1, 2) * (moment(a, b) - moment(a, 0) * moment(0, b))
        return mean, cov
