"""Rates of the three events, by Monte Carlo or on real replicates."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rsvm import noise as laws
from rsvm.arrays import EPS, Array, divide
from rsvm.data import UncertainData, checks
from rsvm.evaluation.counting import batch_sizes, count_events, point_stream
from rsvm.evaluation.events import TOLERANCE, Planes, rate_table
from rsvm.evaluation.intervals import clopper_pearson
from rsvm.evaluation.pipelines import Scorer, Unwrapped, unwrap_all


def violation_rates(
    models: Any,
    data: UncertainData,
    y: ArrayLike,
    *,
    noise: str | laws.NoiseLaw,
    n_samples: int = 10_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Perturb each point many times, and count how often each model's constraints fail.

    All models get the same draws. Where a point has several constraints, an event counts if it
    occurs for any of them.

    Parameters
    ----------
    models : RobustSVC, RobustSVR or Pipeline, or a list of them
        Fitted. In a pipeline, the noise is added before the last steps that only scale.
    data : UncertainData of shape (m, n)
        The points, with the parameters of the noise. A training point keeps the slack of the fit.
    y : array-like of shape (m,)
        Their labels or targets.
    noise : str or NoiseLaw
        "gaussian", "uniform_box", "uniform_ball", "beta_box", "two_point" or "comonotone".
    n_samples : int, default=10_000
        The draws for each point.
    seed : int, default=0
        Of the draws.

    Returns
    -------
    DataFrame
        A row for each `model` and `point`. `violation` is the rate of a margin below 1 - xi, with
        a 95% interval from `violation_low` to `violation_high`; `margin_error` that of a margin
        below 1; and `misclassification` that of the wrong class.

    Examples
    --------
    >>> from rsvm import RobustSVC, UncertainData, violation_rates
    >>> data, y = UncertainData([[-1.0], [1.0]], std=0.1), [0, 1]
    >>> models = [RobustSVC(name, C=10).fit(data, y) for name in ("nominal", "chebyshev")]
    >>> rates = violation_rates(models, data, y, noise="gaussian", n_samples=100_000)
    >>> rates.groupby("model").violation.max().round(2).tolist()
    [0.5, 0.0]
    """
    for name, value, least in (("n_samples", n_samples, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}")
    listed, law = unwrap_all(models, data), laws.resolve(noise)
    hits = np.zeros((3, len(listed), len(listed[0].data)))
    for data in {id(model.data): model.data for model in listed}.values():
        source, here = law.source(data), [k for k, each in enumerate(listed) if each.data is data]
        if flat := [k for k in here if listed[k].is_plane]:
            planes = Planes.stack([listed[k].plane(y) for k in flat])
            hits[:, flat] = count_events(planes, source, n_samples, seed)
        judges = {k: _Judge(listed[k], y) for k in here if not listed[k].is_plane}
        scorer = Scorer({k: listed[k] for k in judges})
        for i in range(len(data) if judges else 0):
            rng = point_stream(seed, i)
            for size in batch_sizes(n_samples, data.shape[1]):
                points = data.X[i] + source.perturbations(rng, i, size)
                for k, scores in scorer(points):
                    hits[:, k, i] += judges[k].count(i, scores)
    return rate_table(hits / n_samples, *clopper_pearson(hits[0], n_samples))


def replicate_rates(
    models: Any, data: UncertainData, y: ArrayLike, X: ArrayLike, groups: ArrayLike
) -> pd.DataFrame:
    """Count the events of `violation_rates` on real replicates.

    Parameters
    ----------
    models : RobustSVC, RobustSVR or Pipeline, or a list of them
        Fitted.
    data : UncertainData of shape (m, n)
        From `UncertainData.from_replicates`.
    y : array-like of shape (m,)
        The subjects' labels or targets.
    X : array-like of shape (rows, n)
        Replicates that were left out of `data`.
    groups : array-like of shape (rows,)
        The subject of each.

    Returns
    -------
    DataFrame
        The columns of `violation_rates`, with NaN for a subject without any replicate.
    """
    if getattr(data, "groups", None) is None:
        raise ValueError("data must come from UncertainData.from_replicates")
    rows = UncertainData(checks.aligned(X, None, data.column_labels), groups=groups)
    points, subject = rows.X, pd.Index(data.groups).get_indexer(rows.groups)
    if points.shape != (len(subject), data.shape[1]):
        raise ValueError(f"X has shape {points.shape}, not {(len(subject), data.shape[1])}")
    checks.refuse(subject < 0, "groups names a subject that is not in data")
    judges = [_Judge(model, y) for model in unwrap_all(models, data)]
    hits, draws = np.zeros((3, len(judges), len(data))), np.bincount(subject, minlength=len(data))
    scorer = Scorer({k: judge.model for k, judge in enumerate(judges)})
    for i, own in pd.Series(subject).groupby(subject).indices.items():
        for k, scores in scorer(points[own]):
            hits[:, k, i] = judges[k].count(i, scores)
    return rate_table(divide(hits, draws, fill=np.nan), *clopper_pearson(hits[0], draws))


class _Judge:
    """Counts the events from the real model's scores of perturbed inputs."""

    def __init__(self, model: Unwrapped, y: ArrayLike) -> None:
        self.model, self.y, found = model, np.ravel(y), model.constraints(y)
        self.sides = found.sign, found.offset, found.slack

    def count(self, i: int, scores: Array) -> tuple[float, float, float]:
        (sign, offset, slack), classes = self.sides, self.model.estimator.fitted_.classes
        margin = sign[i] * scores
        size = np.abs(offset[i]) + slack[i]
        rounding = 1e-8 * np.minimum(size, 1) + 8 * EPS * size  # a kernel's whitening costs digits
        tolerance = TOLERANCE * margin[:256].std(axis=0) + rounding
        violation = (margin < offset[i] - slack[i] - tolerance).any(axis=1).sum()
        margin_error = (margin < offset[i] - tolerance).any(axis=1).sum()
        if classes is None:
            return violation, margin_error, np.nan
        return violation, margin_error, (classes.labels[classes.winners(scores)] != self.y[i]).sum()
