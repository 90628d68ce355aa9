"""The worst-case models: (17)-(29)."""

from dataclasses import replace

import numpy as np

from rsvm.data import UncertainData
from rsvm.formulations.base import Linear, WorstCase
from rsvm.kernels import FeatureMap
from rsvm.knobs import NORM, Knob, Knobs
from rsvm.sets import Ball, UncertaintySet, stated
from rsvm.sets.ball import dual_exponent
from rsvm.solvers import Regulariser


class Enclosable(WorstCase):
    """A model that passes through a kernel as the ball around its set."""

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        uncertainty = self.uncertainty_set(data, knobs)
        assert uncertainty is not None
        reach = uncertainty.reach(2, data.shape)
        return Linear(NormBall(), features.ball_image(data.X, reach), Knobs())


class NormBall(Enclosable):
    """(17) and (18): an Lp ball."""

    name = "ball"
    knobs = ("eta", "p")

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return Ball(knobs.eta * stated.radius(data, knobs.p, self.name), knobs.p, data.shape[1])


class LinearProgramBall(WorstCase):
    """(19) to (22): an L1 or L-infinity ball, with the dual norm as the regulariser."""

    name = "ball_lp"
    knobs = ("eta", "p")
    uncertainty_set = NormBall.uncertainty_set

    def declared_knobs(self) -> dict[str, Knob]:
        return super().declared_knobs() | {"p": replace(NORM, default=np.inf, choices=(1, np.inf))}

    def regulariser(self, knobs: Knobs) -> Regulariser:
        return Regulariser(dual_exponent(knobs.p))


class Interval(Enclosable):
    """(24): the box."""

    name = "interval"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return stated.box(data, self.name, knobs.eta)


class Polyhedral(WorstCase):
    """(29): the polytope."""

    name = "polyhedral"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return stated.polytope(data, self.name, knobs.eta)
