"""Each formulation on one small problem in the plane, with the outlines of its sets."""

from contextlib import suppress

import pandas as pd

from rsvm.estimators.base import fit_quietly
from rsvm.noise import LAWS
from rsvm.reporting.plane import plane_table
from rsvm.selection.grids import label
from rsvm.study.config import Roster, Sizes
from rsvm.study.datasets.gaussians import Gaussians
from rsvm.study.generate import generate
from rsvm.study.train import models

GRID = {"C": [10.0], "eta": [1.0], "epsilon": [0.15], "p": [2.0, 1.0]}
SIZES = Sizes(train=14, validation=10, test=10, noise=[0.22])


def run(config: Roster) -> pd.DataFrame:
    """Each formulation's first model, as `plot_model` draws it."""
    (draw,), tables = generate("gallery", Gaussians(2, gap=1), LAWS["uniform_box"], 1, SIZES), {}
    sample = draw.parts["train"]
    for model in models(config, GRID):
        if (name := model.formulation.name) not in tables:
            with suppress(ValueError):  # a user's formulation may need what this data lacks
                table = plane_table(fit_quietly(model, *sample), *sample).round(4)
                tables[name] = table.assign(formulation=name, model=label(model))
    return pd.concat(tables.values())
