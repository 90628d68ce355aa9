"""What several experiments need."""

from typing import Any

import numpy as np

from rsvm.data import UncertainData
from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.sampling import violation_rates
from rsvm.noise import LAWS, NoiseLaw
from rsvm.study.datasets import Sample
from rsvm.study.seeds import seed_of, stream
from rsvm.study.verdict import judge

SHAPES = ("moons", "circles")
KERNEL_C = 10.0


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


def curved(shape: str, m: int, noise: str, *identity: object) -> Sample:
    """Moons or circles, with noise of about a twentieth of each feature's deviation."""
    from sklearn.datasets import make_circles, make_moons

    rng = stream(shape, *identity)
    seed = int(rng.integers(2**31))
    if shape == "moons":
        X, y = make_moons(m, noise=0.1, random_state=seed)
    else:
        X, y = make_circles(m, noise=0.05, factor=0.5, random_state=seed)
    data: UncertainData = LAWS[noise].describe(
        X, 0.05 * X.std(axis=0) * rng.uniform(0.5, 1.5, X.shape)
    )
    return Sample(data, y)
