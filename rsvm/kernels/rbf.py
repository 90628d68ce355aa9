"""k(x, z) = exp(-gamma ||x - z||^2)."""

import numpy as np
from scipy.special import erf

from rsvm.arrays import Array, row_dot
from rsvm.kernels.base import Kernel

# Twelve nodes integrate exp(-(a + b u)^2) over [-1, 1] to rounding for b <= NARROW. That avoids
# the cancellation between two values of erf, and turns pairs of landmarks into a matrix product.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
NARROW = 0.7


class RBF(Kernel):
    """The Gaussian kernel."""

    cutoff, cancellation = 1e-8, True

    def __call__(self, X: Array, Z: Array) -> Array:
        centre = Z.mean(axis=0)
        # Two more columns bring the squared lengths into the one product.
        left, right = (np.ones((len(each), X.shape[1] + 2)) for each in (X, Z))
        X, Z = np.subtract(X, centre, out=left[:, 2:]), np.subtract(Z, centre, out=right[:, 2:])
        left[:, 0], right[:, 1] = -row_dot(X, X) / 2, -row_dot(Z, Z) / 2
        right *= 2 * self.gamma
        exponent = left @ right.T
        return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)

    def diagonal(self, X: Array) -> Array:
        return np.ones(len(X))

    def image_radius(self, radius: Array) -> Array:
        return np.sqrt(-2 * np.expm1(-self.gamma * radius**2))

    def _gaussian(self, X: Array, factor: Array, Z: Array) -> tuple[Array, Array, Array]:
        """The scaled offsets from the landmarks, the scaled variances, and log E k."""
        delta = np.sqrt(self.gamma) * (X[:, None, :] - Z)
        if factor.ndim == 3:
            # The kernel ignores rotations, so each point may use its own principal axes.
            axes, factor, _ = np.linalg.svd(factor)
            delta = delta @ axes
        a = (2 * self.gamma * factor**2)[:, None, :]
        return delta, a, -(delta**2 / (1 + a) + np.log1p(a) / 2).sum(axis=2)

    def gaussian_moments(self, X: Array, factor: Array, Z: Array) -> tuple[Array, Array]:
        delta, a, log_mean = self._gaussian(X, factor, Z)
        # log E[k k'] - log E[k] - log E[k'] is a product term plus one term for each landmark.
        own = (np.log1p(a**2 / (1 + 2 * a)) / 4 - (delta * a) ** 2 / (1 + a) / (1 + 2 * a)).sum(2)
        ratio = (delta * (2 * a / (1 + 2 * a))) @ delta.swapaxes(1, 2)
        ratio += own[:, :, None]
        ratio += own[:, None, :]
        product = log_mean[:, :, None] + log_mean[:, None, :]
        if ratio.max() > 500:  # far landmarks: keep expm1 finite, and its product with exp exact
            excess = np.maximum(ratio - 500, 0)
            ratio, product = ratio - excess, product + excess
        return np.exp(log_mean), np.expm1(ratio, out=ratio) * np.exp(product, out=product)

    def uniform_moments(self, X: Array, half_width: Array, Z: Array) -> tuple[Array, Array]:
        root = np.sqrt(self.gamma)
        mean, second = np.ones((len(X), len(Z))), np.ones((len(X), len(Z), len(Z)))
        for x, s, z in zip(root * X.T, root * half_width.T, root * Z.T, strict=True):
            delta = x[:, None] - z
            values = np.exp(-((delta[:, :, None] + s[:, None, None] * NODES) ** 2))
            one, two = values @ WEIGHTS / 2, (values * WEIGHTS / 2) @ values.swapaxes(1, 2)
            if (wide := s * np.sqrt(2) > NARROW).any():
                delta, s = delta[wide], s[wide, None]
                middle = (delta[:, :, None] + delta[:, None, :]) / np.sqrt(2)
                one[wide] = _average(delta, s)
                two[wide] = _average(middle, np.sqrt(2) * s[:, None]) * np.exp(
                    -((z[:, None] - z) ** 2) / 2
                )
            mean *= one
            second *= two
        return mean, second - mean[:, :, None] * mean[:, None, :]

    def linearised_moments(
        self, X: Array, size: Array, uniform: bool, Z: Array, T: Array
    ) -> tuple[Array, Array]:
        """The means of the orthonormal features k(X, Z) T, and bounds on their covariances.

        A function f of norm 1 is its tangent plus a remainder, whose gradient is at most
        sqrt(12) gamma ||d||. By Poincare's inequality the remainder's variance is at most
        12 gamma^2 c E||d||^2, where c is the largest variance, times 12 / pi^2 for uniform noise.
        And Var(A + B) <= 1.25 Var A + 5 Var B.
        """
        root, offsets = np.sqrt(self.gamma), Z - X[:, None, :]
        if uniform:
            # Too narrow a box would cancel in erf, and moves the mean by less than that would.
            half_width = np.maximum(root * size[:, None, :], 1e-5)
            mean, size = _average(root * offsets, half_width).prod(axis=2), size / np.sqrt(3)
        else:
            mean = np.exp(self._gaussian(X, size, Z)[2])
        factor = size if size.ndim == 3 else size[:, :, None] * np.eye(X.shape[1])
        slopes = (2 * self.gamma * self(X, Z)[:, :, None] * offsets).swapaxes(1, 2)
        tangent = factor.swapaxes(1, 2) @ (slopes.reshape(-1, len(Z)) @ T).reshape(*X.shape, -1)
        variances = np.linalg.svd(factor, compute_uv=False) ** 2
        c = variances[:, 0] * (12 / np.pi**2 if uniform else 1)
        remainder = 12 * self.gamma**2 * c * variances.sum(axis=1)
        cov = 1.25 * tangent.swapaxes(1, 2) @ tangent
        np.einsum("ijj->ij", cov)[:] += 5 * remainder[:, None]
        return mean @ T, cov


def _average(a: Array, b: Array) -> Array:
    """The mean of exp(-(a + b u)^2) over u in [-1, 1]."""
    return (erf(a + b) - erf(a - b)) * np.sqrt(np.pi) / (4 * b)
