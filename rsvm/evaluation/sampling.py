"""Rates of the three events, by Monte Carlo or on real replicates."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rsvm import noise as laws
from rsvm.arrays import EPS, Array, divide
from rsvm.data import UncertainData, as_uncertain, checks
from rsvm.evaluation.counting import batch_sizes, count_events, point_stream
from rsvm.evaluation.events import (
    TOLERANCE,
    Planes,
    as_models,
    clopper_pearson,
    is_plane,
    rate_table,
)

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM


def violation_rates(
    models: Any,
    data: UncertainData,
    y: ArrayLike,
    *,
    noise: str | laws.NoiseLaw,
    n_samples: int = 10_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Perturb each point `n_samples` times, with the same draws for all `models`.

    Returns a row per model and point, with the three rates and a 95% interval for `violation`.
    Where a point has several constraints, an event counts if it occurs for any of them.
    """
    for name, value, least in (("n_samples", n_samples, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}")
    listed, data = as_models(models), as_uncertain(data)
    source = laws.resolve(noise).source(data)
    hits = np.zeros((3, len(listed), len(data)))
    flat = np.array([is_plane(model) for model in listed])
    if flat.any():
        planes = Planes.of([model for model in listed if is_plane(model)], data, y)
        hits[:, flat] = count_events(planes, source, n_samples, seed)
    judges = {k: _Judge(listed[k], data, y) for k in np.flatnonzero(~flat)}
    for i in range(len(data) if judges else 0):
        rng = point_stream(seed, i)
        for size in batch_sizes(n_samples, data.shape[1]):
            points = data.X[i] + source.perturbations(rng, i, size)
            for k, judge in judges.items():
                hits[:, k, i] += judge.count(i, points)
    return rate_table(hits / n_samples, *clopper_pearson(hits[0], n_samples))


def replicate_rates(
    models: Any, data: UncertainData, y: ArrayLike, X: ArrayLike, groups: ArrayLike
) -> pd.DataFrame:
    """The same rates on replicates `X` that were left out of `UncertainData.from_replicates`.

    `groups` names each replicate's subject. A subject without any has NaN.
    """
    if getattr(data, "groups", None) is None:
        raise ValueError("data must come from UncertainData.from_replicates")
    points, subject = UncertainData(X).X, pd.Index(data.groups).get_indexer(np.asarray(groups))
    if points.shape != (len(subject), data.shape[1]):
        raise ValueError(f"X has shape {points.shape}, not {(len(subject), data.shape[1])}")
    checks.refuse(subject < 0, "groups names a subject that is not in data")
    judges = [_Judge(model, data, y) for model in as_models(models)]
    hits, draws = np.zeros((3, len(judges), len(data))), np.bincount(subject, minlength=len(data))
    for i, rows in pd.Series(subject).groupby(subject).indices.items():
        hits[:, :, i] = np.transpose([judge.count(i, points[rows]) for judge in judges])
    return rate_table(divide(hits, draws, fill=np.nan), *clopper_pearson(hits[0], draws))


class _Judge:
    """Evaluates the real model, kernel and all, on perturbed inputs."""

    def __init__(self, model: RobustSVM, data: UncertainData, y: ArrayLike) -> None:
        self.model, self.constraints, self.y = model, model.constraints(data, y), np.ravel(y)

    def count(self, i: int, points: Array) -> tuple[float, float, float]:
        model, (sign, offset, slack, *_) = self.model, self.constraints
        scores = model.scores(points)
        margin = sign[i] * scores
        size = np.abs(offset[i]) + slack[i]
        rounding = 1e-8 * np.minimum(size, 1) + 8 * EPS * size  # a kernel's whitening costs digits
        tolerance = TOLERANCE * margin[:256].std(axis=0) + rounding
        violation = (margin < offset[i] - slack[i] - tolerance).any(axis=1).sum()
        margin_error = (margin < offset[i] - tolerance).any(axis=1).sum()
        if not hasattr(model, "classes_"):
            return violation, margin_error, np.nan
        return violation, margin_error, (model.classes_[model.winners(scores)] != self.y[i]).sum()
