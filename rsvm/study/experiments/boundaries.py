"""Kernel models in the plane, as `plot_model` draws them."""

from typing import Any

import pandas as pd

from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.reporting.plane import plane_table
from rsvm.study.config import SideStudies
from rsvm.study.experiments.curved import KERNEL_C, curved

MODELS: list[dict[str, Any]] = [
    {"formulation": "nominal", "kernel": "rbf"},
    {"formulation": "interval", "kernel": "rbf"},
    {"formulation": "chebyshev", "kernel": "rbf", "noise": "uniform_box"},
    {"formulation": "chebyshev", "kernel": "poly", "noise": "uniform_box"},
]


def run(config: SideStudies) -> pd.DataFrame:
    """The picture of each model, on moons that are few and vague enough for their sets to show."""
    tables, sample = [], curved("moons", 40, "uniform_box", "boundaries", level=0.1)
    for params in MODELS:
        model = RobustSVC(C=KERNEL_C, coef0=1, solver=config.solver, **params)
        table = plane_table(fit_quietly(model, *sample), *sample, sides=24, cells=36).round(4)
        tables.append(table.assign(formulation=model.formulation_, kernel=model.kernel))
    return pd.concat(tables)
