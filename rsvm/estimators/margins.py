"""How narrowly a classifier decides for each point, and how far its errors could move that."""

from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array, row_dot
from rsvm.data import UncertainData
from rsvm.estimators.fitted import Fitted
from rsvm.sets import stated


class Margins(NamedTuple):
    """For each point: its class's position, the lead over the nearest rival, and its variance."""

    winners: Array
    lead: Array
    variance: Array


def margins(fitted: Fitted, data: UncertainData) -> Margins:
    """Bounds without moments count as a uniform law. With a kernel, the variance is approximate."""
    assert fitted.classes is not None
    scores, code = fitted.scores(data.X), fitted.classes.code
    winners, rows = fitted.classes.winners(scores), np.arange(len(data))
    contrast = np.zeros(scores.shape)
    if len(code) > 2 and code.all():
        contrast[rows, winners], contrast[rows, scores.argsort(axis=1)[:, -2]] = 1, -1
    else:
        sides = code[winners]
        closest = np.where(sides, sides * scores, np.inf).argmin(axis=1)
        contrast[rows, closest] = sides[rows, closest]
    if data.marginal_std is None:
        widths = 0 if data.lower is None or data.upper is None else data.upper - data.lower
        data = UncertainData(data.X, std=widths / np.sqrt(12))
    lead = row_dot(scores, contrast)
    if fitted.features is None:
        deviations = stated.ellipsoid(data, 1, "a margin").support(contrast @ fitted.coef)
        return Margins(winners, lead, deviations**2)
    # Three points along each axis of the errors integrate a quadratic exactly.
    factor, variance = stated.gaussian_factor(data), np.zeros(len(data))
    if factor.ndim == 3:  # products across axes are left out, and are least for the principal ones
        axes, lengths, _ = np.linalg.svd(factor)
        factor = axes * lengths[:, None, :]
    for j, axis in enumerate(np.eye(data.shape[1]) if factor.any() else ()):
        step = np.sqrt(3) * (factor * axis if factor.ndim == 2 else factor[:, :, j])
        # Past the kernel's reach the score is flat. A longer step is cut, and then extrapolated.
        cut = np.maximum(fitted.features.kernel.gamma * row_dot(step, step), 1)
        step /= np.sqrt(cut)[:, None]
        up, down = (row_dot(fitted.scores(data.X + move), contrast) for move in (step, -step))
        variance += cut * ((up - down) ** 2 / 12 + (up + down - 2 * lead) ** 2 / 18)
    return Margins(winners, lead, variance)
