"""Bernstein's bound before it is relaxed to a quadratic.

    h(g) = inf over t > 0 of  t (sum_j H_j(g_j / t) + ln(1 / epsilon))

H_j is the log of (41): the cumulant function of the law with mass p at the face that g_j points
to, a distance `room` away, and the rest a distance `jump` below that face. The set holds the means
of all laws within a relative entropy of ln(1 / epsilon) of those laws.
"""

from typing import Any

import numpy as np
from scipy.special import rel_entr

from rsvm.arrays import Array, divide
from rsvm.data import UncertainData
from rsvm.formulations.bernstein import Bernstein
from rsvm.knobs import Knobs
from rsvm.sets import Box, Conic, OrthantSet, Point, UncertaintySet, stated
from rsvm.sets.derivatives import Expansion, Hessian


class Chernoff(Bernstein):
    """Bernstein's assumptions and promise, with the least set that (41) allows."""

    name = "chernoff"

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet:
        box, std = self.support_box(data), data.marginal_std
        if stated.mean_box(data) is not None:
            raise ValueError(
                "chernoff needs exact means, as its worst mean is not an endpoint: "
                "with mean_lower and mean_upper use bernstein_box"
            )
        if knobs.epsilon == 1:
            return Point(data.shape[1])
        variance = np.minimum(-box.lower * box.upper, np.inf if std is None else std**2)
        return EntropyBall(box, variance, -np.log(knobs.epsilon))


class EntropyBall(OrthantSet):
    """The means of the laws within a relative entropy `budget` of the extremal ones."""

    def __init__(self, box: Box, variance: Array, budget: float) -> None:
        self.budget, random = budget, variance > 0
        self.room = (box.upper * random, -box.lower * random)
        up, down = self.room
        self.jump = (up + divide(variance, up), down + divide(variance, down))
        self.p = (divide(variance, variance + up**2, 1), divide(variance, variance + down**2, 1))
        for p in self.p:
            p[~random] = 1

    def sides(self) -> list[tuple[Array, Array]]:
        return [self.room, self.jump, self.p]

    def expand(self, size: Array, *parameters: Array) -> Expansion:
        room, jump, p = parameters
        span = size * jump
        tilt = _tilt(span, p, self.budget)
        low, log_mass = _tilted(tilt * span, p)
        value = (size * room).sum(axis=0) + (log_mass.sum(axis=0) + self.budget) / tilt
        curvature = jump**2 * low * (1 - low)

        def hessian(alpha: Array) -> Hessian:
            columns = curvature * size
            weights = divide(alpha * tilt, (columns * size).sum(axis=0) + 1e-200)
            return Hessian(curvature @ (alpha * tilt), None, columns, weights)

        # With budget to spare the infimum is at t = 0, where h is the box's support function.
        gradient = room - jump * low
        at_face = (size * room).sum(axis=0)
        return Expansion(np.minimum(value, at_face), gradient, hessian)

    def conic(self, G: Any) -> Conic:
        import cvxpy as cp

        t = cp.Variable(G.shape[0], nonneg=True)
        T, H = cp.outer(t, np.ones(G.shape[1])), cp.Variable(G.shape)
        constraints = []
        for side, sign in enumerate((1, -1)):
            room, jump, p = (parameter[side] for parameter in self.sides())
            size, masses = cp.Variable(G.shape, nonneg=True), []
            for atom, mass in ((room, p), (room - jump, 1 - p)):
                exponent = cp.multiply(atom, size) - H + cp.multiply(np.log(mass + (mass == 0)), T)
                masses.append(cp.Variable(G.shape))
                constraints.append(cp.ExpCone(exponent, T, masses[-1]))
                masses[-1] = cp.multiply(mass > 0, masses[-1])
            constraints += [size >= sign * G, masses[0] + masses[1] <= T]
        return cp.sum(H, axis=1) + self.budget * t, constraints

    def clip(self, d: Array) -> Array:
        d = np.clip(d, -self.room[1], self.room[0])
        room, jump, p = (np.where(d > 0, up, down) for up, down in self.sides())
        low = np.minimum(divide(room - np.abs(d), jump), 1 - p)
        entropy = (rel_entr(low, 1 - p) + rel_entr(1 - low, p)).sum(axis=1, keepdims=True)
        # The entropy is convex and 0 at d = 0, so it falls at least in proportion.
        return d * self.budget / np.maximum(entropy, self.budget)


def _tilted(exponent: Array, p: Array) -> tuple[Array, Array]:
    """The tilted mass of the lower atom, and the log of the tilt's normaliser."""
    low = (1 - p) * np.exp(-np.minimum(exponent, 200))
    mass = p + low
    return low / mass, np.log(mass)


def _tilt(span: Array, p: Array, budget: float) -> Array:
    """The 1 / t at which the tilted laws use up the budget: Newton's method within a bracket."""
    moving = span > 0
    least = np.where(moving, span, np.inf).min(axis=0)
    high = np.log(200 / np.clip(least, 1e-100, 1e100))
    tilt = high.copy()
    k = np.flatnonzero(-(np.log(p) * moving).sum(axis=0) > budget)
    span, p, high = span[:, k], p[:, k], high[k]
    low = np.log(8 * budget / (span**2).sum(axis=0)) / 2
    x = np.clip(np.log(2 * budget / (span**2 * p * (1 - p)).sum(axis=0)) / 2, low, low + 2)
    for _ in range(100):
        if not len(k):
            break
        tilt[k], exponent = x, np.exp(x) * span
        lower_atom, log_mass = _tilted(exponent, p)
        pulled = exponent * lower_atom
        entropy = np.maximum(-(pulled + log_mass).sum(axis=0), 1e-300)
        slope = (pulled * (exponent - pulled)).sum(axis=0) / entropy
        miss = np.log(entropy / budget)
        low, high = np.where(miss < 0, x, low), np.where(miss < 0, high, x)
        x = x - miss / np.maximum(slope, 1e-100)
        x = np.where((low < x) & (x < high), x, np.minimum((low + high) / 2, low + 6))
        going = (np.abs(entropy - budget) > 1e-13 * (1 + budget)) & (high - low > 1e-13)
        if not going.all():
            k, x, low, high = k[going], x[going], low[going], high[going]
            span, p = span[:, going], p[:, going]
    return np.exp(tilt)
