"""True values given observations with Gaussian errors, under each component of a mixture."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.preprocessing.mixture import Conditional, FactorMixture, Mixture, Prior
from rsvm.stacks import inverse_root

# The variance of a missing value, in squared spreads. A larger one makes a value missing.
UNKNOWN = 1e60


class Observations(NamedTuple):
    """Scaled values (m, n), with their errors' variances (m, n) or covariances (m, n, n)."""

    X: Array
    S: Array

    def take(self, rows: Any) -> "Observations":
        """Those of some rows."""
        return Observations(self.X[rows], self.S[rows])

    @property
    def variances(self) -> Array:
        """The errors', (m, n)."""
        return self.S if self.S.ndim == 2 else self.S.diagonal(0, 1, 2)

    def given(self, prior: Prior) -> Iterator["Noisy | Factored"]:
        """The conditionals, in blocks that fit the processor's cache."""
        (m, n), count = self.X.shape, len(prior.weights)
        if isinstance(prior, Mixture):
            alike = all((part == self.S[0]).all() for part in (self.S[-1], self.S))
            width = n * n if alike else count * n * n
            for block in blocks(m, width, 1 << 21 if alike else max(1 << 18, 32 * width)):
                yield Noisy(self.take(block), prior, alike)
        else:
            for block in blocks(m, count * n, 1 << 17):
                yield Factored(self.take(block), prior)


class Noisy(Conditional):
    """Under full covariances V. With T = V + S, all follows from W, where W'W is T's inverse.

    The rows run along its last axis. Those whose errors are `alike` share one W.
    """

    def __init__(self, rows: Observations, prior: Mixture, alike: bool) -> None:
        V, distinct = prior.covariances, rows.S[:1] if alike else rows.S
        b, n = distinct.shape[:2]
        self.rows, self.prior, S = rows, prior, np.ascontiguousarray(distinct.T)
        T, R = np.empty((n, n, b)), np.zeros((len(V), n, n, b))
        errors = np.einsum("jjb->jb", T) if S.ndim == 2 else T
        for k, covariance in enumerate(V):
            T[:] = covariance[:, :, None]
            errors += S
            inverse_root(T, np.zeros((n, b)), R[k])
        W = R.swapaxes(1, 2)
        z = np.einsum("kijb,kjb->kib", W, rows.X.T - prior.means[:, :, None])
        self.W, self.pull = W, np.einsum("kijb,kib->kjb", W, z)  # T^-1 (x - mean)
        self.shift = (V @ self.pull).swapaxes(1, 2)
        halves = np.log(np.einsum("kjjb->kjb", W)).sum(axis=1) - np.einsum("kib,kib->kb", z, z) / 2
        self.log_density = np.log(prior.weights)[:, None] + halves

    def scatter(self) -> tuple[Array]:
        V, q = self.prior.covariances, self.responsibility
        # The sum of q (shift shift' + V - V T^-1 V).
        inner = (self.pull * q[:, None]) @ self.pull.swapaxes(1, 2)
        shares = q if self.W.shape[-1] > 1 else q.sum(axis=1, keepdims=True)
        for j in range(V.shape[1]):
            row = self.W[:, j, : j + 1]
            inner[:, : j + 1, : j + 1] -= (row * shares[:, None]) @ row.swapaxes(1, 2)
        return (q.sum(axis=1)[:, None, None] * V + V @ inner @ V,)

    def posterior(self) -> tuple[Array, Array, Array]:
        """The means, the covariances, and 0 for what those leave on the diagonal."""
        (b, n), V, q = self.rows.X.shape, self.prior.covariances, self.responsibility
        S, variances = self.rows.S, self.rows.variances
        # The covariance is S T^-1 V, which cancels neither for small errors nor for large ones.
        W = np.ascontiguousarray(self.W.transpose(0, 3, 1, 2))
        gains = (W.swapaxes(2, 3) @ W).reshape(len(V), -1, n) @ V
        gain = np.einsum("kb,kbij->bij", q, gains.reshape(W.shape))
        cov = S[:, :, None] * gain if S.ndim == 2 else S @ gain
        cov = np.where(variances[:, :, None] <= variances[:, None, :], cov, cov.swapaxes(1, 2))
        pull = self.pull.swapaxes(1, 2)
        moves = -pull * S if S.ndim == 2 else -np.einsum("bij,kbj->kbi", S, pull)
        mean, apart = _mixed(self, moves)
        cov += apart.swapaxes(1, 2) @ apart
        return mean, (cov + cov.swapaxes(1, 2)) / 2, np.zeros((b, n))


class Factored(Conditional):
    """Under r factors, with uncorrelated errors: a row costs n r^2, and not n^3."""

    def __init__(self, rows: Observations, prior: FactorMixture) -> None:
        loadings, (count, n, r) = prior.loadings, prior.loadings.shape
        self.rows, self.prior = rows, prior
        precision = 1 / (prior.variances[:, None] + rows.S)
        self.products = (loadings[..., None] * loadings[..., None, :]).reshape(count, n, r * r)
        inner = (precision @ self.products).reshape(count, -1, r, r) + np.eye(r)
        residual, self.spread = rows.X - prior.means[:, None], np.linalg.inv(inner)
        self.factors = (self.spread @ ((precision * residual) @ loadings)[..., None])[..., 0]
        explained = self.factors @ loadings.swapaxes(1, 2)
        # Each value leans on the factors by this share, and on its own observation by the rest.
        self.lean, own = rows.S * precision, prior.variances[:, None] * precision
        self.left, self.variance = residual - explained, own * rows.S
        self.shift = explained + own * self.left
        squares = (precision * self.left**2 - np.log(precision)).sum(axis=2)
        squares += (self.factors**2).sum(axis=2) + np.linalg.slogdet(inner)[1]
        self.log_density = np.log(prior.weights)[:, None] - squares / 2

    def scatter(self) -> tuple[Array, Array, Array]:
        q, (count, n, r) = self.responsibility[..., None], self.prior.loadings.shape
        z = np.concatenate([self.factors, np.ones_like(q)], axis=2)
        spread = self.spread.reshape(count, -1, r * r)
        factors, cross = (q * z).swapaxes(1, 2) @ z, (q * self.shift).swapaxes(1, 2) @ z
        factors[:, :r, :r] += (q * spread).sum(axis=1).reshape(count, r, r)
        leaning = ((q * self.lean).swapaxes(1, 2) @ spread).reshape(count, n, r, r)
        cross[..., :r] += np.einsum("knrs,kns->knr", leaning, self.prior.loadings)
        shared = self.lean**2 * (spread @ self.products.swapaxes(1, 2))
        return factors, cross, (q * (self.shift**2 + self.variance + shared)).sum(axis=1)

    def posterior(self) -> tuple[Array, Array, Array]:
        """The means, and F and d such that the covariance is F'F + diag(d)."""
        q, (b, n) = self.responsibility, self.rows.X.shape
        mean, apart = _mixed(self, -self.lean * self.left)
        roots = np.linalg.cholesky(self.spread).swapaxes(2, 3) * np.sqrt(q)[..., None, None]
        own = roots @ self.prior.loadings.swapaxes(1, 2)[:, None] * self.lean[:, :, None]
        own = np.concatenate([own.swapaxes(0, 1).reshape(b, -1, n), apart], axis=1)
        return mean, own, np.einsum("kb,kbn->bn", q, self.variance)


def _mixed(block: Noisy | Factored, moves: Array) -> tuple[Array, Array]:
    """The true values' mean, and rows (b, K, n) whose scatter is that of the components' means.

    `moves` lead there from the observations. They keep the digits of a precise value, and lose
    those of a vague one.
    """
    q, precise = block.responsibility, block.rows.variances < 1
    means = np.where(precise, moves, block.prior.means[:, None] + block.shift)
    mean = np.einsum("kb,kbn->bn", q, means)
    apart = ((means - mean) * np.sqrt(q)[..., None]).swapaxes(0, 1)
    return mean + precise * block.rows.X, apart
