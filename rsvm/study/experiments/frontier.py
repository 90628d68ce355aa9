"""Which bound wins, for centred noise of relative variance v = (std / half-width)^2."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from rsvm.data import UncertainData
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.evaluation.bounds import crossing
from rsvm.study.config import SideStudies
from rsvm.study.datasets.gaussians import overlapping
from rsvm.study.seeds import stream

RISKS = (0.002, 0.005, 0.015, 0.04, 0.07, 0.13, 0.18, 0.23, 0.33, 0.45)
BRACKET = (1e-3, 0.45)


def run(config: SideStudies) -> pd.DataFrame:
    """The closed form, trained models on a grid, and the epsilon at which their objectives meet."""
    X, y, std = overlapping(10, 200, 0.03, stream("frontier"))

    def advantage(v: float, epsilon: float) -> float:
        """How much lower Bernstein's objective is than Chebyshev's, as a share of that."""
        data = UncertainData(X, std=std).with_bounds(sigmas=v**-0.5)
        chebyshev, bernstein = (
            fit_quietly(RobustSVC(name, epsilon=epsilon, solver=config.solver), data, y).objective_
            for name in ("chebyshev", "bernstein")
        )
        return 1 - bernstein / chebyshev

    rows = [("closed_form", v, crossing(v), 0.0) for v in np.geomspace(0.005, 1, 60)]
    for v in config.experiments.variances:
        rows += [("trained", v, epsilon, advantage(v, epsilon)) for epsilon in RISKS]
        if advantage(v, BRACKET[0]) > 0 > advantage(v, BRACKET[1]):
            rows.append(
                ("trained_crossing", v, brentq(partial(advantage, v), *BRACKET, xtol=1e-8), 0)
            )
            rows.append(("closed_form", v, crossing(v), 0))
    table = pd.DataFrame(rows, columns=["kind", "v", "epsilon", "advantage"])
    return table.drop_duplicates().sort_values(["kind", "v", "epsilon"])
