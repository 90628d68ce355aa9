"""A set whose centre, the mean, may be anywhere in a box."""

from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.base import Conic, UncertaintySet
from rsvm.sets.box import Box
from rsvm.sets.clipped import ClippedEllipsoid
from rsvm.sets.derivatives import Derivatives, Expansion
from rsvm.sets.ellipsoid import CorrelatedEllipsoid, Ellipsoid
from rsvm.sets.orthant import OrthantSet
from rsvm.sets.programs import apply_transposed, propose


class Widened(UncertaintySet):
    """The Minkowski sum of `inner` and the box `means`, as in (39)."""

    def __init__(self, inner: Ellipsoid | CorrelatedEllipsoid | OrthantSet, means: Box) -> None:
        self.inner, self.means = inner, means

    def support(self, G: Array) -> Array:
        return self.inner.support(G) + self.means.support(G)

    def conic(self, G: Any) -> Conic:
        (first, some), (second, more) = self.inner.conic(G), self.means.conic(G)
        return first + second, some + more

    def derivatives(self, sign: Array) -> Derivatives:
        if isinstance(self.inner, OrthantSet):
            inner = self.inner.derivatives(sign)
        else:
            inner = self.inner.derivatives(sign, split=True)
        slopes = np.pad(self.means.slopes(sign), [(0, inner.lift.extra), (0, 0)])

        def expand(v: Array, slopes: Array, *parameters: Array) -> Expansion:
            at = inner.function(v, *parameters)
            assert at.gradient is not None
            return Expansion(at.value + v @ slopes, at.gradient + slopes, at.hessian)

        return Derivatives(inner.lift, expand, slopes, *inner.parameters)

    def clip(self, d: Array) -> Array:
        if not isinstance(self.inner, CorrelatedEllipsoid):
            mean = self.means.clip(d)
            return mean + self.inner.clip(d - mean)
        # With correlations the nearest mean is not the best one, and finding that is a program.
        import cvxpy as cp

        z, share = cp.Variable(d.shape), cp.Variable(d.shape, bounds=[0, 1])
        lower, width = self.means.lower, self.means.upper - self.means.lower
        inner = apply_transposed(self.inner.factor.swapaxes(-1, -2), z)
        unit = width + np.linalg.norm(self.inner.factor, axis=-1) + 1e-300
        miss = cp.multiply(1 / unit, inner + lower + cp.multiply(width, share) - d)
        propose(cp.sum(cp.abs(miss)), [cp.norm(z, 2, axis=1) <= 1])
        z.value = z.value / np.maximum(1, np.linalg.norm(z.value, axis=1, keepdims=True))
        return self.means.clip(lower + width * share.value) + inner.value


def widened(
    inner: Ellipsoid | CorrelatedEllipsoid | OrthantSet, means: Box | None
) -> UncertaintySet:
    """The set around each allowed mean, or the set itself if the means are exact."""
    return inner if means is None else Widened(inner, means)


def cut_by_box(axes: Array, means: Box | None, box: Box) -> UncertaintySet:
    """(means + ellipsoid) within the box: the ellipsoid has the room that the worst mean leaves."""
    room = box if means is None else Box(box.lower - means.lower, box.upper - means.upper)
    return widened(ClippedEllipsoid(axes, room), means)
