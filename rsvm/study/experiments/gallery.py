"""Each formulation on one small problem in the plane, with the outlines of its sets."""

from typing import Any

import numpy as np
import pandas as pd

from rsvm.arrays import Array
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.noise import LAWS
from rsvm.sets import UncertaintySet
from rsvm.study import datasets
from rsvm.study.grid import settings

GRID = {"eta": [1.0], "epsilon": [0.15], "p": [2.0, 1.0]}
SIZES = {"train": 14, "validation": 10, "test": 10, "noise": 0.22}
ANGLES = np.linspace(0, 2 * np.pi, 49)


def run(config: dict[str, Any]) -> pd.DataFrame:
    data, y = datasets.generate("gallery", "separable", 2, LAWS["uniform_box"], 0, SIZES)["train"]
    rows, shown = [], set()
    for setting in settings(config, GRID):
        if setting.formulation.name in shown:
            continue
        shown.add(setting.formulation.name)
        model = RobustSVC(setting.formulation, C=10).set_params(**setting.knobs)
        try:
            fit_quietly(model, data, y)
        except ValueError:
            continue  # a user's formulation may need what this data lacks
        outlines = _outlines(setting.formulation.uncertainty_set(data, model.knobs), len(data))
        parts = [("point", i, data.X[i]) for i in range(len(y))]
        parts += [("worst", i, model.worst_points_[i]) for i in model.support_]
        parts += [("outline", i, data.X[i] + d) for i in range(len(y)) for d in outlines[:, i]]
        names = (setting.formulation.name, setting.label, *model.coef_[0], model.intercept_[0])
        rows += [(*names, kind, i, y[i], *np.round(x, 4)) for kind, i, x in parts]
    columns = ["formulation", "model", "w1", "w2", "b", "kind", "point", "label", "x1", "x2"]
    return pd.DataFrame(rows, columns=columns)


def _outlines(uncertainty: UncertaintySet, m: int) -> Array:
    """Corners (angles, m, 2): where each supporting line meets the next."""
    normals = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    h = np.array([uncertainty.support(np.broadcast_to(g, (m, 2))) for g in normals])
    pairs = np.stack([normals[:-1], normals[1:]], axis=1)
    return np.linalg.solve(pairs, np.stack([h[:-1], h[1:]], axis=1)).swapaxes(1, 2)
