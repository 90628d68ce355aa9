"""One model, held to its promise."""

from typing import Any

import numpy as np

from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.sampling import violation_rates
from rsvm.evaluation.verdicts import judge
from rsvm.noise import NoiseLaw
from rsvm.study.datasets.source import Sample
from rsvm.study.seeds import seed_of


def judged(
    model: RobustSVC, sample: Sample, law: NoiseLaw | str, draws: int, *identity: object
) -> dict[str, Any]:
    """The model's claim, and the verdict on it."""
    rates = violation_rates(model, *sample, noise=law, n_samples=draws, seed=seed_of(*identity))
    hits = np.rint(rates.violation.to_numpy() * draws)[None]
    verdict = {key: value[0] for key, value in judge(hits, draws, model.bound_).items()}
    claim = {
        "formulation": model.formulation_,
        "collapsed": model.collapsed_,
        "bound": model.bound_,
    }
    return claim | verdict
