"""The clearance that each bound demands of one point, in standard deviations along w."""

import numpy as np
import pandas as pd

from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.formulations.bernstein import kappa_bernstein
from rsvm.noise import LAWS
from rsvm.study.config import SideStudies

BOUNDS = ("chebyshev", "bernstein", "bernstein_box", "chernoff", "interval")


def run(config: SideStudies) -> pd.DataFrame:
    """Uniform noise, with equal weights."""
    law, rows = LAWS["uniform_box"], []
    for n in (2, 10, 50):
        data, G = law.describe(np.zeros((1, n)), np.ones((1, n))), np.full((1, n), n**-0.5)
        for epsilon in np.geomspace(1e-4, 0.45, 121):
            knobs = Knobs(epsilon=epsilon)
            curves = {k: FORMULATIONS[k].protection(data, knobs, G)[0] for k in BOUNDS}
            curves["shortcut"] = np.sqrt(3) * kappa_bernstein(epsilon)  # nu = 1
            curves["quantile"] = law.quantile(data, G, epsilon)[0]
            rows += [(n, epsilon, name, float(value)) for name, value in curves.items()]
    return pd.DataFrame(rows, columns=["n", "epsilon", "curve", "clearance"])
