"""Two unit Gaussians whose means are 3 apart."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, ndtr

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.study.datasets.source import PARTS, Counts, Facts, Sample, Source
from rsvm.study.seeds import stream

DISTANCE = 3.0


@dataclass(frozen=True)
class Gaussians(Source):
    """`share` is the positive class's. With a `gap`, each class is folded onto its own side."""

    n: int = 10
    share: float = 0.5
    gap: float | None = None

    def points(self, m: int, noise: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """X, the labels, and a deviation for each point and feature, whose mean is `noise`."""
        y = np.where(np.arange(m) < self._positives(m), 1.0, -1.0)
        u = np.full(self.n, 1 / np.sqrt(self.n))
        X = rng.normal(size=(m, self.n)) + np.outer(y, u) * DISTANCE / 2
        if self.gap is not None:
            margin = y * (X @ u)
            X += np.outer(y * (np.abs(margin) + self.gap / 2 - margin), u)
        return X, y, noise * rng.uniform(0.5, 1.5, (m, 1)) * rng.uniform(0.5, 1.5, X.shape)

    def _positives(self, m: int) -> int:
        return max(2, round(self.share * m))

    def draw(self, name: str, seed: int, counts: Counts) -> list[Sample]:
        drawn = (
            self.points(m, 1, stream(name, seed, p)) for p, m in zip(PARTS, counts, strict=True)
        )
        return [Sample(UncertainData(X, std=std), y) for X, y, std in drawn]

    def facts(self) -> Facts:
        about = f"Two unit Gaussians whose means are {DISTANCE:g} apart"
        about += f", folded to leave a gap of {self.gap:g}" if self.gap else ""
        return Facts(about, self.n, f"{self.share:.0%} against {1 - self.share:.0%}")

    def bayes_error(self, observed: UncertainData) -> float:
        """An observation is Gaussian too, with the covariance I + S."""
        if self.gap is not None:
            return np.nan
        apart = np.full(self.n, DISTANCE / np.sqrt(self.n))
        if observed.cov is None:
            solved = apart / (1 + np.asarray(observed.std) ** 2)
        else:
            solved = np.linalg.solve(np.eye(self.n) + observed.cov, apart)
        d, share = np.sqrt(solved @ apart), self._positives(len(observed)) / len(observed)
        shift = logit(share) / d
        return float(np.mean(share * ndtr(-d / 2 - shift) + (1 - share) * ndtr(shift - d / 2)))


def overlapping(
    n: int, m: int, noise: float, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The `points` of two equal classes."""
    return Gaussians(n).points(m, noise, rng)
