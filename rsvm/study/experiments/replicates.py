"""Moments estimated from k replicates, held to their promise under the true law."""

from typing import Any

import numpy as np
import pandas as pd

from rsvm.data import UncertainData
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.counting import count_events
from rsvm.evaluation.events import Planes
from rsvm.evaluation.verdicts import judge
from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.noise import LAWS
from rsvm.sets import stated
from rsvm.study.config import SideStudies
from rsvm.study.datasets.gaussians import overlapping
from rsvm.study.seeds import seed_of, stream

M, N, NOISE, EPSILON, CONFIDENCE = 100, 5, 0.25, 0.1, 0.95
DRAWS = 5000


def run(config: SideStudies) -> pd.DataFrame:
    """A row for each number of replicates, repeat and way to estimate the moments."""
    tables = [
        _repeat(k, seed, config.solver)
        for k in config.experiments.replicates
        for seed in range(config.experiments.repeats)
    ]
    return pd.concat(tables)


def _repeat(k: int, seed: int, solver: str) -> pd.DataFrame:
    """The noise is skewed, so its true bounds do not give its mean away."""
    law, rng = LAWS["beta_box"], stream("replicates", seed)
    X, y, std = overlapping(N, M, NOISE, rng)
    test_X, test_y, _ = overlapping(N, 2000, NOISE, rng)
    truth = law.describe(X, std)
    source = law.source(truth)
    bounds: dict[str, Any] = {"lower": truth.lower, "upper": truth.upper}
    draws = np.array([X[i] + source.perturbations(rng, i, k) for i in range(M)])
    rows, groups = draws.reshape(-1, N), np.repeat(np.arange(M), k)
    own = UncertainData(draws.mean(axis=1), std=draws.std(axis=1, ddof=1), **bounds)
    confident = UncertainData.from_replicates(rows, groups, confidence=CONFIDENCE, **bounds)
    methods = [
        ("plug-in", "chebyshev", own),
        ("plug-in", "bernstein_box", own),
        ("pooled", "chebyshev", UncertainData.from_replicates(rows, groups)),
        ("confidence", "bernstein", confident),
        ("confidence", "bernstein_box", confident),
    ]
    models = [
        fit_quietly(RobustSVC(name, epsilon=EPSILON, solver=solver), data, y)
        for _, name, data in methods
    ]
    # The slacks come from the estimates, and the noise is about the true means.
    margin = y * np.array([model.decision_function(X) for model in models])
    clearance = margin - 1 + np.array([model.slack_ for model in models])
    W = np.concatenate([model.coef_ for model in models])
    planes = Planes(W, np.broadcast_to(y, margin.shape), margin, clearance)
    hits = count_events(planes, source, DRAWS, seed_of("replicates", k, seed))[0]
    G = np.outer(-y, np.ones(N))  # towards the other class
    reach = [
        FORMULATIONS[name].protection(data, Knobs(epsilon=EPSILON), G) for _, name, data in methods
    ]
    return pd.DataFrame(
        {
            "k": k,
            "seed": seed,
            "moments": [method[0] for method in methods],
            "formulation": [method[1] for method in methods],
            "collapsed": [model.collapsed_ for model in models],
            "reach": np.mean(reach / stated.box(truth, law.name).support(G), axis=1),
            "bound": EPSILON,
            **judge(hits, DRAWS, EPSILON),
            "test_error": [1 - model.score(test_X, test_y) for model in models],
        }
    )
