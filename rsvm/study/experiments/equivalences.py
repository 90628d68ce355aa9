"""Programs that must have the same optimum, each trained separately."""

from typing import Any

import numpy as np
import pandas as pd

from rsvm.bernstein import nu
from rsvm.data import UncertainData
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations.bernstein import kappa_bernstein
from rsvm.formulations.chebyshev import kappa_chebyshev
from rsvm.noise import LAWS
from rsvm.study.config import SideStudies
from rsvm.study.datasets.gaussians import overlapping
from rsvm.study.seeds import stream


def run(config: SideStudies) -> pd.DataFrame:
    """A row for each identity, with the relative difference between its two sides."""
    n, law, constant = 4, LAWS["uniform_box"], float(nu(0, 0, 1 / 3))
    X, y, std = overlapping(n, 80, 0.1, stream("equivalences"))
    box, isotropic = law.describe(X, std), law.describe(X, np.full(X.shape, 0.1))
    lower, upper = box.box("the polytope")
    D = np.vstack([np.eye(n), -np.eye(n)])
    polytope = UncertainData(X, D=D, d=np.hstack([X + upper, -X - lower]))
    loose, tight = np.exp(-1 / (2 * constant**2)), np.exp(-n / (2 * constant**2))

    def optimum(name: str, data: Any, **params: Any) -> float:
        return RobustSVC(name, **params).fit(data, y).objective_

    pairs = {
        "(24) = (29) under (31)": (optimum("interval", box), optimum("polyhedral", polytope)),
        "(38) = (18) for isotropic noise": (
            optimum("chebyshev", isotropic),
            optimum("ball", X, eta=0.1 * kappa_chebyshev(0.1)),
        ),
        "(43) = (18) for isotropic noise": (
            optimum("bernstein", isotropic),
            optimum("ball", X, eta=0.1 * np.sqrt(3) * constant * kappa_bernstein(0.1)),
        ),
        "(47) = (43) at a large epsilon": (
            optimum("bernstein_box", box, epsilon=loose),
            optimum("bernstein", box, epsilon=loose),
        ),
        "(47) = (24) at a small epsilon": (
            optimum("bernstein_box", box, epsilon=tight),
            optimum("interval", box),
        ),
        "(47), native = Clarabel": (
            optimum("bernstein_box", box, solver="native"),
            optimum("bernstein_box", box, solver="clarabel"),
        ),
    }
    rows = [(name, a, abs(a / b - 1)) for name, (a, b) in pairs.items()]
    return pd.DataFrame(rows, columns=["identity", "objective", "gap"])
