"""Two unit Gaussians whose means are 3 apart."""

from dataclasses import dataclass

import numpy as np

from rsvm.study.config import Sizes
from rsvm.study.datasets.geometry import PARTS, Points
from rsvm.study.seeds import stream

DISTANCE = 3.0


@dataclass(frozen=True)
class Gaussians:
    """`share` is the positive class's. With a `gap`, each class is folded onto its own side."""

    share: float = 0.5
    gap: float | None = None

    def points(self, n: int, m: int, noise: float, rng: np.random.Generator) -> Points:
        """With a noise size for each point and feature, whose mean is `noise`."""
        y = np.where(np.arange(m) < max(2, round(self.share * m)), 1.0, -1.0)
        u = np.full(n, 1 / np.sqrt(n))
        X = rng.normal(size=(m, n)) + np.outer(y, u) * DISTANCE / 2
        if self.gap is not None:
            margin = y * (X @ u)
            X += np.outer(y * (np.abs(margin) + self.gap / 2 - margin), u)
        return X, y, noise * rng.uniform(0.5, 1.5, (m, 1)) * rng.uniform(0.5, 1.5, (m, n))

    def __call__(self, name: str, n: int, seed: int, sizes: Sizes) -> list[Points]:
        return [
            self.points(n, getattr(sizes, p), sizes.noise, stream(name, seed, p)) for p in PARTS
        ]


overlapping = Gaussians().points
