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
from rsvm.compiled import compiled, packed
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
        return EntropyBall(box, variance, float(-np.log(knobs.epsilon)))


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
        room, jump, p = map(packed, parameters)
        value, gradient, curvature, columns, tilt, inverse = _expanded(
            packed(size), room, jump, p, self.budget
        )

        def hessian(alpha: Array) -> Hessian:
            weights = alpha * tilt
            return Hessian(curvature.dot(weights), None, columns, weights * inverse)

        return Expansion(value, gradient, hessian)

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


@compiled
def _expanded(
    size: Array, room: Array, jump: Array, p: Array, budget: float
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The values, the gradients, and the parts of the Hessians. `size` has one column, or m."""
    k, m = room.shape
    value, tilt, inverse = np.empty(m), np.empty(m), np.empty(m)
    gradient, curvature, columns = np.empty((k, m)), np.empty((k, m)), np.empty((k, m))
    span, top, low = np.empty(k), np.empty(k), np.empty(k)
    for i in range(m):
        own, at_face, bend = min(i, size.shape[1] - 1), 0.0, 1e-200
        for j in range(k):
            span[j], top[j] = size[j, own] * jump[j, i], p[j, i]
            at_face += size[j, own] * room[j, i]
        tilt[i], log_mass = _tilt(span, top, budget, low)
        for j in range(k):
            gradient[j, i] = room[j, i] - jump[j, i] * low[j]
            curvature[j, i] = jump[j, i] ** 2 * low[j] * (1 - low[j])
            columns[j, i] = curvature[j, i] * size[j, own]
            bend += columns[j, i] * size[j, own]
        # With budget to spare the infimum is at t = 0, where h is the box's support function.
        value[i], inverse[i] = at_face + min((log_mass + budget) / tilt[i], 0.0), 1 / bend
    return value, gradient, curvature, columns, tilt, inverse


@compiled
def _tilted(tilt: float, span: Array, p: Array, low: Array) -> tuple[float, float, float]:
    """The log of the normaliser, the entropy and its slope. `low` gets the lower atoms' masses."""
    log_mass, mass, pulled, slope = 0.0, 1.0, 0.0, 0.0
    for j in range(len(span)):
        exponent = tilt * span[j]
        below = (1 - p[j]) * np.exp(-min(exponent, 200.0))
        low[j], mass = below / (p[j] + below), mass * (p[j] + below)
        pulled, slope = pulled + exponent * low[j], slope + exponent**2 * low[j] * (1 - low[j])
        if mass < 1e-100:  # one logarithm serves many factors
            log_mass, mass = log_mass + np.log(mass), 1.0
    log_mass += np.log(mass)
    return log_mass, max(-pulled - log_mass, 1e-300), slope


@compiled
def _tilt(span: Array, p: Array, budget: float, low: Array) -> tuple[float, float]:
    """The 1 / t at which the tilted laws use up the budget: Newton's method within a bracket."""
    least, corner, square, variance = 1e100, 1.0, 0.0, 0.0
    for j in range(len(span)):
        if span[j] > 0:
            least, corner = min(least, span[j]), corner * p[j]
            square, variance = square + span[j] ** 2, variance + span[j] ** 2 * p[j] * (1 - p[j])
    tilt = 200 / max(least, 1e-100)
    if corner >= np.exp(-budget):
        return tilt, _tilted(tilt, span, p, low)[0]
    left, right, log_mass = np.log(8 * budget / square) / 2, np.log(tilt), 0.0
    x = min(max(np.log(2 * budget / variance) / 2, left), left + 2)
    for _ in range(100):
        tilt = np.exp(x)
        log_mass, entropy, slope = _tilted(tilt, span, p, low)
        left, right = (x, right) if entropy < budget else (left, x)
        if abs(entropy - budget) <= 1e-13 * (1 + budget) or right - left <= 1e-13:
            break
        x -= np.log(entropy / budget) / max(slope / entropy, 1e-100)
        x = x if left < x < right else min((left + right) / 2, left + 6)
    return tilt, log_mass
