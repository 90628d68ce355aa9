"""The plain SVM: (1), (6) and (11)."""

from rsvm.data import UncertainData
from rsvm.formulations.base import Formulation, Linear
from rsvm.kernels import FeatureMap
from rsvm.knobs import Knobs
from rsvm.sets import Point, UncertaintySet


class Nominal(Formulation):
    """It ignores the uncertainty, and promises nothing."""

    name = "nominal"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        return Point(data.shape[1])

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        return Linear(self, UncertainData(features.transform(data.X)), knobs)
