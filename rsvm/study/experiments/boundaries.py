"""Kernel models' scores on a grid over the plane."""

from typing import Any

import numpy as np
import pandas as pd

from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.study.experiments.shared import KERNEL_C, SHAPES, curved

MODELS: list[dict[str, Any]] = [
    {"formulation": "nominal", "kernel": "rbf"},
    {"formulation": "interval", "kernel": "rbf"},
    {"formulation": "chebyshev", "kernel": "rbf", "noise": "uniform_box"},
    {"formulation": "chebyshev", "kernel": "poly", "noise": "uniform_box"},
]


def run(config: dict[str, Any]) -> pd.DataFrame:
    tables = []
    for shape in SHAPES:
        data, y = curved(shape, 150, "uniform_box", "boundaries")
        axes = np.linspace(data.X.min(axis=0) - 0.25, data.X.max(axis=0) + 0.25, 36).T
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        for params in MODELS:
            model = RobustSVC(C=KERNEL_C, coef0=1, solver=config["solver"], **params)
            scores = fit_quietly(model, data, y).decision_function(grid)
            for kind, X, value in (("grid", grid, scores), ("point", data.X, 2.0 * y - 1)):
                names = {
                    "dataset": shape,
                    "formulation": model.formulation_,
                    "kernel": model.kernel,
                }
                columns = {"kind": kind, "x1": X[:, 0], "x2": X[:, 1], "value": value}
                tables.append(pd.DataFrame(names | columns).round(4))
    return pd.concat(tables)
