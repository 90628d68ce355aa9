"""From observations to a fitted prior: where EM starts, when it stops, and how many components."""

import warnings
from typing import Any, NamedTuple, cast

import numpy as np

from rsvm.arrays import Array
from rsvm.preprocessing.conditionals import Observations
from rsvm.preprocessing.mixture import FactorMixture, Mixture, P, Prior, Shrinkage, em_step

COUNTS = (1, 2, 4, 8)
ROWS_PER_COMPONENT = 10
# Past these, more rows cost much time and barely change the prior, or the choice.
MAX_ROWS, MAX_CHOOSING_ROWS = 10_000, 2_000
# A covariance is full up to the first count of features, and up to the second if rows abound.
FEW_FEATURES, MAX_FULL_FEATURES, MAX_FACTORS = 24, 50, 16
JITTER = 1e-7  # or one far outlier would make a covariance singular
CLIP = 4  # spreads: an outlier must not decide where EM starts


class Fit(NamedTuple):
    """A prior, and the objective per row before each step that led to it."""

    prior: Prior
    objectives: list[float]
    converged: bool


def fit_prior(
    rows: Observations, count: int | None, tol: float, max_iter: int, rng: np.random.Generator
) -> Fit:
    """With so many components, or else as many as give a held-out quarter the best likelihood."""
    m = len(rows.X)
    rough = max(3 * tol, min(m, MAX_CHOOSING_ROWS) / 2000)  # enough to tell which count is best
    if count is not None or m < 2 * ROWS_PER_COMPONENT:
        start = _start(rows)
        if count and count > 1:
            start = _split(improved(start, rows, rough, max_iter).prior, rows, count, rng)
        return improved(start, rows, tol, max_iter)
    order = rng.permutation(m)[:MAX_CHOOSING_ROWS]
    held, kept = map(rows.take, np.split(order, [len(order) // 4]))
    one = improved(_start(kept), kept, rough, max_iter).prior
    best, score, misses = one, _likelihood(one, held), 0
    for count in COUNTS[1:]:
        # Two components may gain nothing where four would.
        if misses > (best is one) or count * ROWS_PER_COMPONENT > m:
            break
        prior = improved(_split(one, kept, count, rng), kept, rough, max_iter).prior
        # More components must gain over a standard error. No one outlier decides that.
        gain, misses = np.clip((found := _likelihood(prior, held)) - score, -20, 20), misses + 1
        if gain.mean() > gain.std() / np.sqrt(len(gain)) + 1e-3:
            best, score, misses = prior, found, 0
    return improved(best, rows, tol, max_iter)


def improved(prior: P, rows: Observations, tol: float, max_iter: int) -> Fit:
    """By EM, until a step gains less than `tol` for each feature.

    EM creeps where the errors are large. So each step is longer than the last for as long as that
    gains (Salakhutdinov and Roweis's adaptive overrelaxation).
    """
    m, n = rows.X.shape
    objectives: list[float] = []
    # Few rows for their features need more imagined ones. Components borrow from each other.
    plain = 1.0 if isinstance(prior, FactorMixture) else max(0.2, n * n / (3 * m))
    shrinkage = Shrinkage(plain, 2 * n * (len(prior.weights) > 1), JITTER)
    trial, stride, least = prior, 1.0, tol * n / min(m, MAX_CHOOSING_ROWS)
    while len(objectives) < max_iter:
        ahead, likelihood = em_step(trial, rows.given(trial), shrinkage)
        objective = (likelihood + trial.log_prior(shrinkage)) / m
        gain = objective - objectives[-1] if objectives else np.inf
        if stride > 1 and not gain > 0:
            trial, stride = prior, 1.0
            continue
        prior = ahead
        objectives.append(objective)
        if gain < least and stride == 1:
            return Fit(prior, objectives, True)
        # A long step that gains little may have overshot. A plain one will tell.
        stride = 1.0 if gain < stride * least or len(objectives) == 1 else min(2 * stride, 16)
        trial = prior if stride == 1 else cast(P, prior.beyond(cast(Any, trial), stride))
    return Fit(prior, objectives, False)


def _likelihood(prior: Prior, rows: Observations) -> Array:
    return np.concatenate([block.log_likelihood for block in rows.given(prior)])


def _start(rows: Observations) -> Prior:
    """One component, as if the features were independent while each is shrunk."""
    (m, n), trust = rows.X.shape, 1 / (1 + rows.variances)
    Z = np.clip(rows.X * trust, -CLIP, CLIP)
    mean, unexplained = Z.mean(axis=0), (1 - trust).mean(axis=0) + 1e-3
    Z = (Z - mean) / np.sqrt(m)
    if n <= FEW_FEATURES or (n <= MAX_FULL_FEATURES and m >= 2 * n * n) or rows.S.ndim == 3:
        return Mixture(np.ones(1), mean[None], (Z.T @ Z + np.diag(unexplained))[None])
    # Factors, for as long as they stand out from what is left, by Marchenko and Pastur's edge.
    size = np.sqrt((Z**2).sum(axis=0) + 1e-3)
    _, lengths, axes = np.linalg.svd(Z / size, full_matrices=False)
    left = np.cumsum(lengths[::-1] ** 2)[::-1] / (n - np.arange(len(lengths)))
    outstanding = np.logical_and.accumulate(lengths**2 > (1 + np.sqrt(n / m)) ** 2 * left)
    r = int(np.clip(outstanding.sum(), 1, MAX_FACTORS))
    loadings = (axes[:r] * lengths[:r, None] * size).T
    variances = size**2 - (loadings**2).sum(axis=1) + unexplained
    return FactorMixture(np.ones(1), mean[None], loadings[None], variances[None])


def _split(one: Prior, rows: Observations, count: int, rng: np.random.Generator) -> Prior:
    """Components at the clusters of the true values' means under one."""
    from scipy.cluster.vq import kmeans2

    shifts = np.concatenate([block.shift[0] for block in rows.given(one)])
    Z = np.clip(one.means + shifts, -CLIP, CLIP) + 1e-6 * rng.normal(size=shifts.shape)
    with warnings.catch_warnings(action="ignore"):  # an empty cluster does no harm
        means, cluster = kmeans2(Z, count, minit="++", rng=rng)
    weights = (np.bincount(cluster, minlength=count) + 1) / (len(Z) + count)

    def each(part: Array) -> Array:
        return np.repeat(part, count, axis=0)

    if isinstance(one, FactorMixture):
        return FactorMixture(weights, means, each(one.loadings), each(one.variances))
    Z -= means[cluster]
    unexplained = np.median(rows.variances / (1 + rows.variances), axis=0) / 2 + 1e-3
    return Mixture(weights, means, each((Z.T @ Z / len(Z) + np.diag(unexplained))[None]))
