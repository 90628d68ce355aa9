"""Nystroem's feature map: phi(x) = k(x, landmarks) whitening.

The features are coordinates along orthonormal functions of the kernel's space. So projecting on
them only shortens a move, which is what lets a guarantee pass through.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import lapack

from rsvm.arrays import EPS, Array, blocks, divide
from rsvm.data import UncertainData
from rsvm.errors import MissingFieldError
from rsvm.kernels.base import Kernel
from rsvm.kernels.rbf import RBF
from rsvm.sets import stated
from rsvm.threads import one_thread

LAWS = ("gaussian", "uniform_box")
DEFAULT_LANDMARKS = 500
DEFAULT_MOMENT_LANDMARKS = 100  # the covariances take m rank^2 numbers
MAX_NUMBERS = 1_000_000_000


@dataclass(frozen=True)
class FeatureMap:
    """The map from points to a kernel's features.

    Parameters
    ----------
    kernel : Kernel
        The kernel, with its gamma, degree and coef0.
    landmarks : ndarray of shape (L, n)
        Training rows.
    whitening : ndarray of shape (L, rank)
        The coefficients of each feature on the landmarks.
    noise : {"gaussian", "uniform_box"}, optional
        The law under which moments pass through.
    linearised : bool, default=False
        Whether covariances are bounded from above, at a cost of L a point, and not exact, at L^2.
    """

    kernel: Kernel
    landmarks: Array
    whitening: Array
    noise: str | None = None
    linearised: bool = False

    @classmethod
    def fit(cls, kernel: Kernel, X: Array, n_landmarks: int | None, noise: str | None) -> Self:
        """Choose landmarks from a seeded pool of rows, by a pivoted Cholesky factorisation."""
        count = n_landmarks or (DEFAULT_MOMENT_LANDMARKS if noise else DEFAULT_LANDMARKS)
        # With every row as a landmark the map is exact, and only rounding is cut off.
        count, cutoff = min(count, len(X)), kernel.cutoff if noise or count < len(X) else 1e-14
        _refuse_size(len(X) * count, "n_landmarks")
        pool = sample(X, max(2 * count, 1000))
        with one_thread():
            K = kernel(pool, pool)
            if not K.diagonal().max() > 0:
                raise ValueError("the kernel is 0 on all the training points")
            unit = divide(1, np.sqrt(K.diagonal()))  # or a polynomial's outliers hide the rest
            K *= unit * unit[:, None]
            # The next pivot is the worst represented row, counted as often as it has neighbours.
            # Without that count, heavy tails would spend every landmark on an outlier.
            neighbours = np.sqrt(np.einsum("ij,ij->i", K, K))
            weighted = K * (neighbours * neighbours[:, None])
            tol = cutoff * neighbours.max() ** 2
            _, order, rank, _ = lapack.dpstrf(weighted.T, tol=tol, overwrite_a=True)
        chosen = order[: max(1, min(rank, count))] - 1
        values, vectors = np.linalg.eigh(K[np.ix_(chosen, chosen)])
        kept = values > cutoff * values[-1]
        whitening = unit[chosen, None] * vectors[:, kept] / np.sqrt(values[kept])
        return cls(kernel, pool[chosen], whitening, noise)

    def unrepresented(self, X: Array) -> Array:
        """For each point, the share of k(x, x) that the features leave out."""
        whole = self.kernel.diagonal(X)
        return divide(whole - (self.transform(X) ** 2).sum(axis=1), whole)

    def extended(self, Z: Array, coefficients: Array) -> Self:
        """A map whose span also holds the functions k(x, Z) coefficients, one for each column."""
        T, functions = self.whitening, replace(self, landmarks=Z, whitening=coefficients)
        within = T.T @ functions.transform(self.landmarks)
        gram = coefficients.T @ functions.transform(Z)
        values, vectors = np.linalg.eigh(gram - within.T @ within)
        kept = np.flatnonzero(values > 1e-6 * gram.diagonal().max())[-T.shape[1] :]
        beyond = np.vstack([-T @ within, coefficients]) @ (vectors[:, kept] / np.sqrt(values[kept]))
        whitening = np.hstack([np.pad(T, [(0, len(Z)), (0, 0)]), beyond])
        landmarks = np.vstack([self.landmarks, Z])
        return replace(self, landmarks=landmarks, whitening=whitening, linearised=bool(self.noise))

    def transform(self, X: Array) -> Array:
        """The features phi(X), of shape (m, rank)."""
        return self._product(X, self.whitening)

    def scores(self, X: Array, W: Array) -> Array:
        """phi(X) W', without holding phi(X)."""
        return self._product(X, self.whitening @ W.T)

    def _product(self, X: Array, coefficients: Array) -> Array:
        out = np.empty((len(X), coefficients.shape[1]))
        for block in blocks(len(X), min(len(self.landmarks), 1000), 1 << 18):
            out[block] = self.kernel(X[block], self.landmarks) @ coefficients
        return out

    def ball_image(self, X: Array, radius: Array) -> UncertainData:
        """Balls that hold the images of the L2 balls around X."""
        return UncertainData(self.transform(X), radius=self.kernel.image_radius(radius))

    def noise_parameters(self, data: UncertainData) -> tuple[Array, Array]:
        """The named law's centres, and its half-widths, deviations or factors of covariances."""
        if self.noise is None:
            raise MissingFieldError("with a kernel, a chance constraint", "law")
        if data.mean_lower is not None or data.correlations_unknown:
            raise ValueError("a kernel needs the exact law, with its means and its correlations")
        if self.noise == "gaussian":
            return data.X, stated.gaussian_factor(data)
        lower, upper = data.box("uniform_box noise")
        return data.X + (lower + upper) / 2, (upper - lower) / 2

    def moment_image(self, data: UncertainData) -> UncertainData:
        """The features' exact means under the named law, and covariances that are not too low."""
        (m, n), T, Z, kernel = data.shape, self.whitening, self.landmarks, self.kernel
        (X, size), uniform = self.noise_parameters(data), self.noise == "uniform_box"
        _refuse_size(m * T.shape[1] ** 2, "n_landmarks, or fewer rows")
        mean, cov = np.empty((m, T.shape[1])), np.empty((m, T.shape[1], T.shape[1]))
        if self.linearised and isinstance(kernel, RBF):
            for i in blocks(m, len(Z) * n, 1 << 18):
                mean[i], cov[i] = kernel.linearised_moments(X[i], size[i], uniform, Z, T)
            return UncertainData(mean).replace(cov=cov)
        moments = kernel.uniform_moments if uniform else kernel.gaussian_moments
        for i in blocks(m, len(Z) * max(len(Z), n), 1 << 16):
            first, second = moments(X[i], size[i], Z)
            mean[i] = first @ T
            np.matmul(T.T, (second.reshape(-1, len(Z)) @ T).reshape(len(first), len(Z), -1), cov[i])
            # Cover the rounding, which whitening magnifies.
            rounding = 4 * EPS * (np.einsum("ijj->ij", second) + kernel.cancellation * first**2)
            np.einsum("ijj->ij", cov[i])[:] += len(Z) * rounding @ T**2
        return UncertainData(mean).replace(cov=cov)


def sample(rows: Array, most: int) -> Array:
    """At most so many of the rows, chosen at random with a fixed seed, in their order."""
    return rows[np.sort(np.random.default_rng(0).permutation(len(rows))[:most])]


def _refuse_size(numbers: int, remedy: str) -> None:
    if numbers > MAX_NUMBERS:
        raise ValueError(
            f"the kernel's features would take {numbers:,} numbers, past the limit of "
            f"{MAX_NUMBERS:,}: use a smaller {remedy}"
        )
