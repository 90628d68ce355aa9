"""k(x, z) = exp(-gamma ||x - z||^2)."""

import numpy as np
from scipy.special import erf

from rsvm.arrays import Array
from rsvm.kernels.base import Kernel

# Twelve nodes integrate exp(-(a + b u)^2) over [-1, 1] to rounding for b <= NARROW. That avoids
# the cancellation between two values of erf, and turns pairs of landmarks into a matrix product.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)
NARROW = 0.7


class RBF(Kernel):
    def __call__(self, X: Array, Z: Array) -> Array:
        centre = Z.mean(axis=0)
        X, Z = X - centre, Z - centre
        exponent = X @ (2 * self.gamma * Z.T)
        exponent -= self.gamma * np.einsum("ij,ij->i", X, X)[:, None]
        exponent -= self.gamma * np.einsum("ij,ij->i", Z, Z)
        return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)

    def image_radius(self, radius: Array) -> Array:
        return np.sqrt(-2 * np.expm1(-self.gamma * radius**2))

    def gaussian_moments(self, X: Array, factor: Array, Z: Array) -> tuple[Array, Array]:
        delta = np.sqrt(self.gamma) * (X[:, None, :] - Z)
        if factor.ndim == 3:
            # The kernel ignores rotations, so each point may use its own principal axes.
            axes, factor, _ = np.linalg.svd(factor)
            delta = delta @ axes
        a = (2 * self.gamma * factor**2)[:, None, :]
        log_mean = -(delta**2 / (1 + a) + np.log1p(a) / 2).sum(axis=2)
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


def _average(a: Array, b: Array) -> Array:
    """The mean of exp(-(a + b u)^2) over u in [-1, 1]."""
    return (erf(a + b) - erf(a - b)) * np.sqrt(np.pi) / (4 * b)
