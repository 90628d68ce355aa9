"""Models, held to their promises."""

from typing import Any

import numpy as np

from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.sampling import violation_rates
from rsvm.evaluation.verdicts import judge
from rsvm.noise import NoiseLaw
from rsvm.study.datasets.source import Sample
from rsvm.study.seeds import seed_of


def judged(
    models: list[RobustSVC], sample: Sample, law: NoiseLaw | str, draws: int, *identity: object
) -> list[dict[str, Any]]:
    """Each model's claim, and the verdict on it."""
    rates = violation_rates(models, *sample, noise=law, n_samples=draws, seed=seed_of(*identity))
    hits = np.rint(rates.violation.to_numpy() * draws).reshape(len(models), -1)
    verdicts = judge(hits, draws, np.array([model.bound_ for model in models]))
    return [
        {"formulation": model.formulation_, "collapsed": model.collapsed_, "bound": model.bound_}
        | {key: values[k] for key, values in verdicts.items()}
        for k, model in enumerate(models)
    ]
