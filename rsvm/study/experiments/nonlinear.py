"""Kernel models, held to their promise by perturbing the inputs of the real classifier."""

import warnings
from typing import Any

import pandas as pd

from rsvm.errors import CollapseWarning
from rsvm.estimators.grid import fit_grid
from rsvm.estimators.svc import RobustSVC
from rsvm.study.config import SideStudies
from rsvm.study.experiments.curved import KERNEL_C, SHAPES, curved
from rsvm.study.experiments.judging import judged

RISKS = (0.02, 0.1, 0.4)


def run(config: SideStudies) -> pd.DataFrame:
    """A row for each shape and model, with its verdict and test error."""
    m, draws = config.experiments.nonlinear_points, config.experiments.nonlinear_draws
    cases: list[tuple[str, dict[str, Any]]] = [
        (noise, {"formulation": "chebyshev", "kernel": kernel, "noise": noise})
        for noise in ("gaussian", "uniform_box")
        for kernel in ("rbf", "poly")
    ]
    cases += [("uniform_box", {"formulation": k, "kernel": "rbf"}) for k in ("nominal", "interval")]
    cases += [("uniform_ball", {"formulation": "ball", "kernel": "rbf"})]
    rows = []
    for shape in SHAPES:
        for noise, params in cases:
            sample, test = curved(shape, m, noise, "train"), curved(shape, 2000, noise, "test")
            blank = RobustSVC(C=KERNEL_C, coef0=1, n_landmarks=100, solver=config.solver, **params)
            with warnings.catch_warnings(action="ignore", category=CollapseWarning):
                models = fit_grid(blank, *sample, {"epsilon": RISKS} if "noise" in params else {})
            verdicts = judged(models, sample, noise, draws, "nonlinear", shape, noise)
            rows += [
                {"dataset": shape, "noise": noise, "kernel": model.kernel}
                | verdict
                | {"test_error": 1 - model.score(*test)}
                for model, verdict in zip(models, verdicts, strict=True)
            ]
    return pd.DataFrame(rows)
