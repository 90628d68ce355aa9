"""The clearance that each bound demands of one point, in standard deviations along w."""

import numpy as np
import pandas as pd

from rsvm.evaluation.bounds import BOUNDS, Noise
from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.formulations.bernstein import kappa_bernstein
from rsvm.noise import LAWS
from rsvm.selection.grids import label
from rsvm.study.config import Roster
from rsvm.study.train import models

RISKS = np.geomspace(1e-4, 0.45, 61)
WIDTH = np.sqrt(3)  # of uniform noise, in its deviations


def run(config: Roster) -> pd.DataFrame:
    """Uniform noise with equal weights, for the survey's bounds and the plugins'."""
    bounds = {name: FORMULATIONS[name] for name in BOUNDS if name != "gaussian"}
    for model in models(config, {}):
        if model.formulation.name not in FORMULATIONS and model.formulation.bound(Knobs()) < 1:
            bounds[label(model)] = model.formulation
    tables = []
    for n in (2, 10, 50):
        noise = Noise(WIDTH, n)
        yardsticks = {
            "shortcut": [WIDTH * kappa_bernstein(epsilon) for epsilon in RISKS],  # nu = 1
            "quantile": [LAWS["uniform_box"].quantile(*noise.point, risk)[0] for risk in RISKS],
        }
        table = pd.DataFrame({"epsilon": RISKS, **yardsticks})
        table = table.melt("epsilon", var_name="curve", value_name="clearance")
        tables.append(pd.concat([noise.clearances(bounds, RISKS), table]).assign(n=n))
    return pd.concat(tables)[["n", "epsilon", "curve", "clearance"]]
