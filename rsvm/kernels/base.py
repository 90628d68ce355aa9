"""What a kernel must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from rsvm.arrays import Array


@dataclass(frozen=True)
class Kernel(ABC):
    """The moments are those of k(X_i, Z): a mean (m, L) and a covariance (m, L, L)."""

    gamma: float
    degree: int
    coef0: float
    # Whitening weaker directions than this share of the strongest would only magnify rounding.
    cutoff: ClassVar[float]
    cancellation: ClassVar[bool]  # whether a covariance is ever a difference of raw moments

    @abstractmethod
    def __call__(self, X: Array, Z: Array) -> Array:
        """The (m, L) matrix of kernel values."""

    @abstractmethod
    def diagonal(self, X: Array) -> Array:
        """The values k(x, x)."""

    @abstractmethod
    def image_radius(self, radius: Array) -> Array:
        """How far a move of at most `radius` can carry the features."""

    @abstractmethod
    def gaussian_moments(self, X: Array, factor: Array, Z: Array) -> tuple[Array, Array]:
        """`factor` holds deviations (m, n), or square roots of covariances (m, n, n)."""

    @abstractmethod
    def uniform_moments(self, X: Array, half_width: Array, Z: Array) -> tuple[Array, Array]:
        """For points that are uniform in boxes centred on X."""
