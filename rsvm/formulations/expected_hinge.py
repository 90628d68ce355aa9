"""The mean hinge loss under Gaussian noise: Tzelepis, Mezaris and Patras's SVM-GSU."""

from rsvm.data import UncertainData
from rsvm.formulations.base import Formulation, Linear, Rows
from rsvm.formulations.nominal import Nominal
from rsvm.kernels import FeatureMap
from rsvm.knobs import Knobs
from rsvm.sets import stated
from rsvm.solvers import Problem, Solution
from rsvm.solvers.expected import solve_expected


class ExpectedHinge(Formulation):
    """It has no set, and promises no rate; but its loss bounds the mean misclassification."""

    name = "expected_hinge"
    noise = "gaussian"

    def fit(self, rows: Rows, knobs: Knobs, solver: str, tol: float) -> Solution:
        data, std = rows.data, rows.data.marginal_std
        if data.is_plain or (std is not None and not std.any()):
            return Nominal().fit(rows, knobs, solver, tol)
        ellipsoid = stated.ellipsoid(data, 1, self.name)
        problem = Problem(data.X, rows.sign, rows.cost, rows.offset, ellipsoid)
        if problem.is_hard:
            raise ValueError(f"{self.name} needs a finite C, as Gaussian noise crosses any margin")
        return solve_expected(problem, tol)

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        if data.is_plain:
            return Nominal().kernelised(features, data, knobs)
        return Linear(self, features.moment_image(data), knobs)
