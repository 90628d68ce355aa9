"""A plugin: a formulation and a noise law of your own. Name this file under `plugins`."""

from dataclasses import dataclass

import numpy as np

from rsvm import Knob, NoiseLaw, UncertainData, UncertaintySet
from rsvm.formulations import WorstCase


class BudgetSet(UncertaintySet):
    """|d_j| <= s_j, and the shares |d_j| / s_j sum to at most gamma."""

    def __init__(self, s, gamma):
        self.s, self.gamma = s, gamma

    def support(self, G):
        largest_first = -np.sort(-np.abs(G) * self.s, axis=1)
        return largest_first @ np.clip(self.gamma - np.arange(G.shape[1]), 0, 1)

    def conic(self, G):
        import cvxpy as cp

        price = cp.Variable((G.shape[0], 1), nonneg=True)
        excess = cp.pos(cp.multiply(self.s, cp.abs(G)) - price @ np.ones((1, G.shape[1])))
        return self.gamma * price[:, 0] + cp.sum(excess, axis=1), []

    def contains(self, other, shape):
        """Optional. Without it, the study never marks a fit as guaranteed."""
        lower, upper = other.bounding_box(shape)
        shares = np.maximum(-lower, upper) / np.maximum(self.s, 1e-300) - 1e-9
        return bool((shares <= 1).all() and (shares.sum(axis=1) <= self.gamma).all())


@dataclass
class Budget(WorstCase):
    """At most `gamma` features are at their worst at once."""

    name = "budget"
    # A field is a knob of its own, and `eta` comes with WorstCase.
    gamma: float = Knob(2.0, "[0, inf)", grid=(1, 2, 4), safer="higher").field()

    def uncertainty_set(self, data, knobs):
        lower, upper = data.box(self.name)
        return BudgetSet(knobs.eta * np.maximum(-lower, upper), self.gamma)


class Triangular(NoiseLaw):
    """Independent coordinates, with a density that peaks at the centre of the box."""

    name = "triangular"
    traits = frozenset({"moments", "bounded", "independent"})

    def describe(self, X, std):
        return UncertainData(X, std=std).with_bounds(sigmas=np.sqrt(6))

    def sample(self, data, i, size, rng):
        return (data.upper[i] - data.X[i]) * rng.triangular(-1, 0, 1, (size, data.shape[1]))
