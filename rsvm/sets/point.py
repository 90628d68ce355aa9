"""No uncertainty: U_i = {0}."""

from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.base import Conic, UncertaintySet
from rsvm.sets.derivatives import Derivatives, constant
from rsvm.sets.lifts import Lift


class Point(UncertaintySet):
    """The origin alone, in n dimensions."""

    def __init__(self, n: int) -> None:
        self.n = n

    def support(self, G: Array) -> Array:
        return np.zeros(len(G))

    def conic(self, G: Any) -> Conic:
        return np.zeros(G.shape[0]), []

    def derivatives(self, sign: Array) -> Derivatives:
        return Derivatives(Lift(self.n), constant, np.zeros(len(sign)))

    def clip(self, d: Array) -> Array:
        return np.zeros_like(d)
