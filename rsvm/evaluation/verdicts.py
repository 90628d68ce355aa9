"""Judge a promise that is made to every point, by the worst point."""

import numpy as np

from rsvm.arrays import Array
from rsvm.evaluation.intervals import clopper_pearson

# A study of 100,000 fits then raises a false alarm less than once in a hundred runs.
ALPHA = 1e-7


def judge(hits: Array, draws: int, bound: Array | float) -> dict[str, Array]:
    """From violations by model and point. The intervals hold jointly over a model's points.

    A bound of 1 claims nothing, and gets no verdict.
    """
    worst = hits.max(axis=1)
    low, high = clopper_pearson(worst, draws, ALPHA / hits.shape[1])
    holds = np.where(bound == 0, worst == 0, high <= bound)
    verdict = np.select([low > bound, holds], ["violated", "holds"], "undecided")
    return {
        "violation_max": worst / draws,
        "violation_max_low": low,
        "violation_max_high": high,
        "verdict": np.where(np.less(bound, 1), verdict, np.array(None)),
    }
