"""A plugin that promises a risk: Hoeffding's inequality, which reads only the bounds."""

import numpy as np

from rsvm.formulations import ChanceConstrained
from rsvm.sets import Ellipsoid


class Hoeffding(ChanceConstrained):
    """P(g.d > t) <= exp(-t^2 / (2 sum (g_j s_j)^2)), for half-widths s. Set that to epsilon."""

    name = "hoeffding"
    # The study marks a fit as guaranteed under the laws that have all of these.
    assumptions = frozenset({"moments", "bounded", "independent"})

    def uncertainty_set(self, data, knobs):
        lower, upper = data.box(self.name)
        return Ellipsoid((upper - lower) / 2, np.sqrt(2 * np.log(1 / knobs.epsilon)))
