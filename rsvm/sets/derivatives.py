"""What the native solver asks of a set. Arrays here have one column per point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.lifts import Lift

NOTHING, NO_MATRIX = np.empty(0), np.empty((0, 0))


class Hessian:
    """diag(diagonal) + dense - columns diag(weights) columns', over the first entries of v.

    A part that is not given is kept as an empty array.
    """

    def __init__(
        self,
        diagonal: Array | None = None,
        dense: Array | None = None,
        columns: Array | None = None,
        weights: Array | None = None,
    ) -> None:
        self.diagonal = NOTHING if diagonal is None else diagonal
        self.dense = NO_MATRIX if dense is None else dense
        self.columns = NO_MATRIX if columns is None else columns
        self.weights = NOTHING if weights is None else weights

    @property
    def parts(self) -> tuple[Array, Array, Array, Array]:
        """All four, as the compiled loops take them."""
        return self.diagonal, self.dense, self.columns, self.weights


FLAT = Hessian()


@dataclass
class Expansion:
    """The support functions at one v.

    `gradient` has a row for each entry of v, or is None if all are 0. `hessian(alpha)` is the
    alpha-weighted sum of the Hessians, and is None if the functions are linear in v.
    """

    value: Array
    gradient: Array | None = None
    hessian: Callable[[Array], Hessian] | None = None


def constant(v: Array, value: Array) -> Expansion:
    """The expansion of functions that do not depend on v."""
    return Expansion(value)


def linear(v: Array, slopes: Array) -> Expansion:
    """The expansion of functions that are linear in v."""
    return Expansion(v @ slopes, slopes)


class Derivatives:
    """Support functions that are smooth in the variables of `lift`.

    A set with nonnegative variables of its own overrides the other methods too, to eliminate
    them from the Newton system point by point; see `polytope_multipliers`.
    """

    has_variables = False
    trust = 0.15  # the share of the gap that their curvature may spoil in one step
    radius: Array | None = None  # see `NormMultiple`

    def __init__(self, lift: Lift, function: Callable[..., Expansion], *parameters: Array) -> None:
        """`function(v, *parameters)` expands; each parameter's last axis runs over the points."""
        self.lift, self.function, self.parameters = lift, function, parameters

    def expand(self, v: Array) -> Expansion:
        """The values, gradients and Hessians at v."""
        return self.function(v, *self.parameters)

    def take(self, i: Array) -> "Derivatives":
        """The same for the points i alone, in the same memory order."""
        taken = [a.take(i, axis=-1) if a.flags.c_contiguous else a.T[i].T for a in self.parameters]
        return Derivatives(self.lift, self.function, *taken)

    def start(self, alpha: Array, mu: float) -> tuple[Array, Array]:
        """The set's own variables and their multipliers, which the solver then updates."""
        return NOTHING, NOTHING

    def eliminate(self, alpha: Array, own: Array, multipliers: Array) -> Array:
        """Prepare `expand` for this iterate; return how far each h_i yields per unit of alpha_i."""
        return NOTHING

    def constants(self, aim: Array) -> tuple[Array | float, Array | float]:
        """What steering the own variables to `aim` adds to the rows, and to stationarity."""
        return 0.0, 0.0

    def follow(self, dv: Array, dalpha: Array) -> tuple[Array, Array]:
        """The steps of the own variables and of their multipliers."""
        return NOTHING, NOTHING

    def advance(self, step: float) -> None:
        """Move any other state along the last direction."""

    def settled(self, w: Array) -> Array:
        """The weights to certify, given an iterate's."""
        return w

    def subgradient(self, at: Expansion, alpha: Array, pull: Array, multipliers: Array) -> Array:
        """sign_i d_i for a worst d_i in U_i, given the pull A alpha of the rows' linear part."""
        if at.gradient is None:
            return np.broadcast_to(0.0, (self.lift.n, len(alpha)))
        return self.lift.subgradient(at.gradient, alpha, pull[: self.lift.n], multipliers)


class NormMultiple(Derivatives):
    """h_i = radius_i times the lift's linear norm, which joins the rows' linear part."""

    def __init__(self, lift: Lift, radius: Array) -> None:
        super().__init__(lift, constant, np.zeros(len(radius)))
        self.radius = radius

    def subgradient(self, at: Expansion, alpha: Array, pull: Array, multipliers: Array) -> Array:
        """All points move the same way, so one point with the total radius stands for them."""
        assert self.radius is not None
        norm, total = self.lift.linear_norm(), np.atleast_1d(alpha @ self.radius)
        own = (pull - total * norm)[: self.lift.n]
        return self.lift.subgradient(norm[:, None], total, own, multipliers) * self.radius
