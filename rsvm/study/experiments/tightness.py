"""Laws that nearly attain each bound, and controls on which the checker must say `violated`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from rsvm.arrays import Array
from rsvm.bernstein import nu
from rsvm.data import UncertainData
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations.bernstein import kappa_bernstein
from rsvm.formulations.chebyshev import kappa_chebyshev
from rsvm.noise import LAWS, NoiseLaw
from rsvm.study.config import SideStudies
from rsvm.study.datasets.gaussians import overlapping
from rsvm.study.datasets.source import Sample
from rsvm.study.experiments.judging import judged
from rsvm.study.seeds import stream

RISKS = (0.01, 0.02, 0.05, 0.1)
# An atom on the constraint itself is no violation, so each lies just beyond it.
JUST = 0.999


class CantelliLaw(NoiseLaw):
    """The stated covariance, with mass `risk` as far against w as that allows."""

    name = "cantelli"
    traits = frozenset({"moments"})

    def __init__(self, w: Array, y: Array, risk: float) -> None:
        self.w, self.y, self.risk = w, y, risk

    def sample(self, data: UncertainData, i: int, size: int, rng: np.random.Generator) -> Array:
        assert data.std is not None
        u, kappa = self.y[i] * data.std[i] * self.w, kappa_chebyshev(self.risk)
        u /= np.linalg.norm(u)
        along = np.where(rng.random(size) < self.risk, -kappa, 1 / kappa)
        rest = rng.standard_normal((size, len(u)))
        return data.std[i] * (rest + np.outer(along - rest @ u, u))


def bernstein_extreme(X: Array, half_width: Array, epsilon: float) -> UncertainData:
    """The law {1, -v}, with the largest v whose atom at 1 lies beyond (43)'s clearance."""
    v = brentq(lambda v: kappa_bernstein(epsilon) * nu(0, 0, v) - JUST, 1e-12, 1)
    return UncertainData(X, std=np.sqrt(v) * half_width, lower=X - half_width, upper=X + half_width)


def run(config: SideStudies) -> pd.DataFrame:
    """A row for each case, with its verdict."""
    rows, draws = [], config.experiments.draws

    def fit(name: str, sample: Sample, **knobs: Any) -> RobustSVC:
        return fit_quietly(RobustSVC(name, solver=config.solver, **knobs), *sample)

    def check(case: str, model: RobustSVC, sample: Sample, law: NoiseLaw | str) -> None:
        (verdict,) = judged([model], sample, law, draws, "tightness", case, model.bound_)
        rows.append({"case": case, "n": sample.data.shape[1], **verdict})

    def ordinary(n: int) -> Sample:
        X, y, std = overlapping(n, 30, 0.08, stream("tightness", n))
        return Sample(LAWS["uniform_box"].describe(X, std), y)

    plane, line, wide = ordinary(2), ordinary(1), ordinary(10)
    for epsilon in RISKS:
        model = fit("chebyshev", plane, epsilon=epsilon)
        check("extremal", model, plane, CantelliLaw(model.coef_[0], plane.y, JUST * epsilon))
        extreme = Sample(bernstein_extreme(line.data.X, line.data.box("")[1], epsilon), line.y)
        check("extremal", fit("bernstein", extreme, epsilon=epsilon), extreme, "two_point")
        for name in ("chebyshev", "bernstein"):
            model = fit(name, wide, epsilon=epsilon)
            check("ordinary", model, wide, "uniform_box")
            check("comonotone", model, wide, "comonotone")
    check("no set", fit("interval", plane, eta=0), plane, "uniform_box")
    check("undersized set", fit("interval", plane, eta=0.5), plane, "uniform_box")
    check("full set", fit("interval", plane), plane, "uniform_box")
    return pd.DataFrame(rows)
