"""Nystroem's feature map: phi(x) = k(x, landmarks) whitening."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from rsvm.arrays import EPS, Array, blocks
from rsvm.data import MissingFieldError, UncertainData
from rsvm.kernels.base import Kernel
from rsvm.sets import stated
from rsvm.threads import one_thread

LAWS = ("gaussian", "uniform_box")
DEFAULT_LANDMARKS = 500
DEFAULT_MOMENT_LANDMARKS = 100  # the covariances take m rank^2 numbers
CUTOFF = 1e-8  # whitening weaker directions than this would magnify the moments' rounding
MAX_NUMBERS = 1_000_000_000


@dataclass(frozen=True)
class FeatureMap:
    kernel: Kernel
    landmarks: Array
    whitening: Array
    noise: str | None = None  # the law under which moments pass through

    @classmethod
    def fit(cls, kernel: Kernel, X: Array, n_landmarks: int | None, noise: str | None) -> Self:
        """Choose landmarks from a seeded pool of rows, each time the worst represented one."""
        count = n_landmarks or (DEFAULT_MOMENT_LANDMARKS if noise else DEFAULT_LANDMARKS)
        # With every row as a landmark the map is exact, and only rounding is cut off.
        count, cutoff = min(count, len(X)), CUTOFF if noise or count < len(X) else 1e-14
        _refuse_size(len(X) * count, "n_landmarks")
        pool = X[np.sort(np.random.default_rng(0).permutation(len(X))[: max(2 * count, 1000)])]
        with one_thread():
            K = kernel(pool, pool)
            _, order, rank, _ = lapack.dpstrf(K.T, tol=cutoff * K.diagonal().max())
        chosen = order[: max(1, min(rank, count))] - 1
        values, vectors = np.linalg.eigh(K[np.ix_(chosen, chosen)])
        if not values[-1] > 0:
            raise ValueError("the kernel is 0 on all the training points")
        kept = values > cutoff * values[-1]
        return cls(kernel, pool[chosen], vectors[:, kept] / np.sqrt(values[kept]), noise)

    def transform(self, X: Array) -> Array:
        return self._product(X, self.whitening)

    def scores(self, X: Array, W: Array) -> Array:
        """phi(X) W', without holding phi(X)."""
        return self._product(X, self.whitening @ W.T)

    def _product(self, X: Array, coefficients: Array) -> Array:
        out = np.empty((len(X), coefficients.shape[1]))
        for block in blocks(len(X), len(self.landmarks), 1 << 17):
            out[block] = self.kernel(X[block], self.landmarks) @ coefficients
        return out

    def ball_image(self, X: Array, radius: Array) -> UncertainData:
        """Balls that hold the images of balls: projecting on the landmarks only shortens a move."""
        return UncertainData(self.transform(X), radius=self.kernel.image_radius(radius))

    def moment_image(self, data: UncertainData) -> UncertainData:
        """The exact mean and covariance of the features under the named law."""
        if self.noise is None:
            raise MissingFieldError(
                "the moments of a kernel's features depend on the whole law of the noise: name it "
                "with noise='gaussian' or noise='uniform_box'; the guarantee is for that law only"
            )
        if data.mean_lower is not None:
            raise ValueError("a kernel needs the exact law, so the means cannot have bounds")
        (m, n), T, Z = data.shape, self.whitening, self.landmarks
        _refuse_size(m * T.shape[1] ** 2, "n_landmarks, or fewer rows")
        moments: Callable[[Array, Array, Array], tuple[Array, Array]]
        if self.noise == "uniform_box":
            lower, upper = data.box("noise='uniform_box'")
            X, size = data.X + (lower + upper) / 2, (upper - lower) / 2
            moments = self.kernel.uniform_moments
        else:
            X, size, moments = data.X, stated.gaussian_factor(data), self.kernel.gaussian_moments
        mean, cov = np.empty((m, T.shape[1])), np.empty((m, T.shape[1], T.shape[1]))
        for block in blocks(m, len(Z) * max(len(Z), n), 1 << 16):
            first, second = moments(X[block], size[block], Z)
            mean[block] = first @ T
            np.matmul(
                T.T, (second.reshape(-1, len(Z)) @ T).reshape(len(first), len(Z), -1), cov[block]
            )
            # Cover the rounding, so that the covariance is never understated.
            rounding = 4 * EPS * (np.einsum("ijj->i", second) + (first**2).sum(axis=1))
            np.einsum("ijj->ij", cov[block])[:] += np.outer(rounding, (T**2).sum(axis=0))
        return UncertainData(mean).replace(cov=cov)


def _refuse_size(numbers: int, remedy: str) -> None:
    if numbers > MAX_NUMBERS:
        raise ValueError(
            f"the kernel's features would take {numbers:,} numbers, past the limit of "
            f"{MAX_NUMBERS:,}: use a smaller {remedy}"
        )
