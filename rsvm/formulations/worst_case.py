"""The worst-case models: (17)-(29)."""

import numpy as np

from rsvm.data import UncertainData
from rsvm.formulations.base import Knobs, Linear, WorstCase
from rsvm.kernels import FeatureMap
from rsvm.sets import Ball, UncertaintySet, stated
from rsvm.sets.ball import dual_exponent
from rsvm.solvers import Regulariser


class Enclosable(WorstCase):
    """A model that passes through a kernel as the ball around its set."""

    def through(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        reach = self.uncertainty_set(data, knobs).reach(2, data.shape)
        return Linear(NormBall(), features.ball_image(data.X, reach), Knobs())


class NormBall(Enclosable):
    name = "ball"
    knobs = ("eta", "p")

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return Ball(knobs.eta * stated.radius(data, knobs.p, self.name), knobs.p, data.shape[1])


class LinearProgramBall(WorstCase):
    name = "ball_lp"
    knobs = ("eta", "p")
    uncertainty_set = NormBall.uncertainty_set

    def accepts(self, knobs: Knobs) -> bool:
        return knobs.p in (1, np.inf)

    def regulariser(self, knobs: Knobs) -> Regulariser:
        if not self.accepts(knobs):
            raise ValueError(f"ball_lp needs p=1 or p=inf; got p={knobs.p:g}")
        return Regulariser(dual_exponent(knobs.p))


class Interval(Enclosable):
    name = "interval"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return stated.box(data, self.name, knobs.eta)


class Polyhedral(WorstCase):
    name = "polyhedral"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return stated.polytope(data, self.name, knobs.eta)
