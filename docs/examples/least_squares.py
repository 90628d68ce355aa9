"""A plugin whose method is no set: it has neither a promise nor a certificate."""

from dataclasses import dataclass

import numpy as np

from rsvm import Formulation, Knob
from rsvm.formulations import Solution


@dataclass
class LeastSquares(Formulation):
    """The mean squared loss under the noise, which adds the noise's variance to the ridge."""

    name = "least_squares"
    trust: float = Knob(1.0, "[0, inf)", grid=(1, 4, 0.25)).field()  # scales the variances

    def fit(self, rows, knobs, solver, tol):
        data, sign, offset, cost = rows
        std = np.zeros(data.shape) if data.marginal_std is None else data.marginal_std
        target, centre = sign * offset, np.average(data.X, axis=0, weights=cost)
        X, ridge = data.X - centre, np.diag(1 + self.trust * cost @ std**2)
        w = np.linalg.solve(X.T * cost @ X + ridge, X.T @ (cost * target))
        return Solution(w, b=np.average(target, weights=cost) - centre @ w)
