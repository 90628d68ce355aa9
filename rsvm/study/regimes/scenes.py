"""What the methods meet: one split of a dataset, under each regime of noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.noise.gaussian import with_common_error
from rsvm.preprocessing.deconvolver import Deconvolver
from rsvm.preprocessing.scaler import UncertainScaler
from rsvm.sets import stated
from rsvm.study.config import Regimes
from rsvm.study.datasets.source import PARTS, Sample, Source
from rsvm.study.seeds import stream


class Parts(NamedTuple):
    """The points that train a method, tune it, and score it."""

    train: Sample
    validation: Sample
    test: Sample

    def scaled(self) -> "Parts":
        """By the training part's medians and quartiles, as `rsvm fit` would."""
        scaler = UncertainScaler("robust").fit(self.train.data)
        return Parts(*(Sample(scaler.transform(data), y) for data, y in self))


@dataclass(frozen=True)
class Prior:
    """A deconvolver of these points, which is fitted only if a method asks for it."""

    points: UncertainData

    @cached_property
    def deconvolver(self) -> Deconvolver:
        """The fitted transformer."""
        return Deconvolver().fit(self.points)


@dataclass(frozen=True)
class Scene:
    """One regime. With `exact` training, the training points are true values with noise to come."""

    level: float
    shape: str
    training: str
    observed: Parts
    prior: Prior

    @cached_property
    def stated(self) -> Parts:
        """The values as they are, with their error bars."""
        return self.observed.scaled()

    @cached_property
    def deconvolved(self) -> Parts:
        """The true values' posteriors. An exact point keeps its value, and gets the covariance."""
        train, *others = (Sample(self.prior.deconvolver.transform(x), y) for x, y in self.observed)
        if self.training == "exact":
            train = Sample(train.data.replace(X=self.observed.train.data.X), train.y)
        return Parts(train, *others).scaled()


def scenes(name: str, source: Source, repeat: int, config: Regimes) -> Iterator[Scene]:
    """All share their points and their standard draws, so any two are compared in pairs."""
    true = source.draw(name, repeat, (config.train, config.held_out, config.held_out))
    if source.states_uncertainty:
        yield Scene(np.nan, "stated", "noisy", Parts(*true), Prior(true[0].data))
        return
    true[1:] = [_repeated(sample, config.held_out) for sample in true[1:]]
    exact = Prior(UncertainData(true[0].data.X))
    for shape, level in product(config.shapes, config.levels):
        centres = [
            _with_errors(x.X, shape, level, (name, repeat), p)
            for p, (x, _) in zip(PARTS, true, strict=True)
        ]
        observed = Parts(
            *(
                Sample(_observed(data, stream(name, repeat, part, "noise")), sample.y)
                for part, data, sample in zip(PARTS, centres, true, strict=True)
            )
        )
        if "exact" in config.training:
            parts = observed._replace(train=Sample(centres[0], true[0].y))
            yield Scene(level, shape, "exact", parts, exact)
        if "noisy" in config.training:
            yield Scene(level, shape, "noisy", observed, Prior(observed.train.data))


def _repeated(sample: Sample, least: int) -> Sample:
    """A small table's held-out rows are each observed several times."""
    i = np.tile(np.arange(len(sample.y)), -(-least // len(sample.y)))
    return Sample(sample.data[i], sample.y[i])


def _with_errors(
    X: Array, shape: str, level: float, identity: tuple[str, int], part: str
) -> UncertainData:
    """Error bars whose median is `level`."""
    if shape == "by_value":
        return UncertainData(X, std=level * stream(*identity, part, shape).lognormal(size=X.shape))
    rng, n = stream(*identity, shape), X.shape[1]
    if shape == "correlated":
        return UncertainData(X, cov=with_common_error(level * rng.choice([-1, 1], n)))
    return UncertainData(X, std=level * (rng.lognormal(size=n) if shape == "by_feature" else 1))


def _observed(data: UncertainData, rng: np.random.Generator) -> UncertainData:
    return data.replace(X=data.X + stated.gaussian_noise(data, rng.standard_normal(data.shape)))
