"""A point near the central path: where it starts, and how it moves. `step` has the equations."""

from functools import partial
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, packed
from rsvm.sets.derivatives import FLAT, NO_MATRIX, NOTHING, Derivatives, Hessian
from rsvm.sets.lifts import faces
from rsvm.solvers.newton import factorise, is_wide
from rsvm.solvers.problem import Problem
from rsvm.solvers.step import Direction, measured, move, predict_and_correct


class Iterate:
    """x = (v, b) and the `pairs`, with the rows, the complementarity and the objective they give.

    A step changes all of its arrays in place.
    """

    def __init__(self, problem: Problem, derivatives: Derivatives) -> None:
        self.problem, self.derivatives, self.trust = problem, derivatives, derivatives.trust
        self.lift = lift = derivatives.lift
        self.points, self.flat_rows = np.arange(len(problem.y)), problem.flat_rows
        # x @ A is the change in the rows, less their nonlinear support functions.
        A = np.empty((lift.size + 1, len(problem.y)))
        _linear_part(A, problem.X, problem.centre, problem.y, lift.copies, lift.smoothing)
        self.penalty = np.zeros((2, lift.size + 1))  # R's quadratic and linear coefficients
        if problem.regulariser.q is None:
            self.penalty[0, : lift.core] = 1
        else:
            self.penalty[1, :-1] = lift.linear_norm() / 2
        if derivatives.radius is not None:
            A[:-1] += np.outer(lift.linear_norm(), derivatives.radius)
        self.compliance = NOTHING
        self.A = self.G = A  # G adds the gradients of the h_i
        self._start()

    @property
    def own(self) -> Array:
        """The pairs that the set owns."""
        return self.pairs[:, 2 * len(self.points) + self.lift.B.shape[1] :]

    @property
    def is_curved(self) -> bool:
        """Whether the rows are nonlinear in x, so that a step may need shortening."""
        return self.at.hessian is not None and not self.derivatives.has_variables

    @property
    def size(self) -> int:
        """About how many numbers a step touches."""
        return self.A.size + self.pairs.shape[1]

    @property
    def is_screened(self) -> bool:
        """Whether rows far from the margin have been dropped."""
        return len(self.points) < len(self.problem.y)

    def _start(self) -> None:
        """w = 0, with balanced multipliers and slacks of the size of the rows."""
        problem, lift, rows = self.problem, self.lift, self.flat_rows
        alpha, leverage, self.height, mu, unit = _opening(
            self.A, problem.scale, problem.cost, problem.y, rows
        )
        self.x, self.dx = np.zeros(lift.size + 1), np.zeros(lift.size + 1)
        self.v = self.x[:-1]
        self.v[:] = lift.start(unit, self.height)
        own, multipliers = self.derivatives.start(alpha, mu)
        inside = faces(lift.B, self.x)
        pairs = _paired(
            rows, problem.cost, alpha, leverage, self.height, mu, inside, lift.smoothing,
            own, multipliers,
        )  # fmt: skip
        self._hold(pairs)

    def _hold(self, pairs: Array) -> None:
        """Take these pairs, and make the arrays that each step fills in."""
        m = len(self.points)
        self.pairs, self.alpha, self.steps = pairs, pairs[1, :m], np.empty((2, pairs.shape[1]))
        self.rows, self.earlier_rows = np.empty(m), np.empty(m)
        self.change, self.slope = np.empty(m), np.empty(m)
        self._expand()

    def keep(self, kept: Array) -> None:
        """Go on with the rows of this mask alone."""
        if kept.all():
            return
        own, i = np.tile(kept, self.own.shape[1] // len(kept)), np.flatnonzero(kept)
        inside = np.ones(self.lift.B.shape[1], bool)
        pairs = self.pairs.compress(np.concatenate([kept, kept, inside, own]), axis=1)
        pairs[2] /= pairs[2].sum()
        self.points, self.flat_rows = self.points[i], self.flat_rows[i]
        self.A = self.G = self.A.take(i, axis=1)
        self.derivatives = self.derivatives.take(i)
        self._hold(pairs)

    def _expand(self, before: Array = NOTHING, length: float = 0.0) -> float:
        """Evaluate the rows r, and the sets' derivatives, at x. Give the step's bend, if any."""
        if self.derivatives.has_variables:
            self.compliance = self.derivatives.eliminate(self.alpha, *self.own[:2])
        self.at = self.derivatives.expand(self.v)
        self.complementarity, self.objective, bend = measured(
            self.A, self.flat_rows, self.penalty, self.x, self.at.value, self.pairs,
            before, self.slope, length, self.change, self.rows,
        )  # fmt: skip
        return bend

    def step(self, floor: float) -> bool:
        """Move towards a complementarity of `floor` or more. False on a stall."""
        before, value = self.complementarity, self.at.value if self.is_curved else NOTHING
        if not (length := self._advance(floor)):
            return False
        self.derivatives.advance(length)
        self.rows, self.earlier_rows = self.earlier_rows, self.rows
        del self.at  # its gradients are as large as the data
        # (2) is linearised too: shorten the step until the sets' curvature barely spoils it.
        for _ in range(40):
            bend = self._expand(value, length)
            if not len(value) or bend <= self.trust * max(self.complementarity, 0.3 * before):
                return True
            # Leave four times the gap; or, if the step was short already, halve it.
            left = self.complementarity / before
            shorter = length * max(0.5, (1 - 4 * left) / max(1 - left, 1e-9))
            move(self.x, self.pairs, self.dx, self.steps, shorter - length)
            length = shorter
        self._expand()
        return True

    def _advance(self, floor: float) -> float:
        """`predict_and_correct` from here."""
        at = self.at
        gradient, hessian = NO_MATRIX, at.hessian(self.alpha) if at.hessian else FLAT
        if at.gradient is not None and (at.hessian or self.G is self.A):
            gradient, self.G = packed(at.gradient), self.A.copy() if self.G is self.A else self.G
        run: Any = predict_and_correct
        system = None
        if self.derivatives.has_variables or is_wide(self.G, hessian):
            run, system = predict_and_correct.python, partial(self._system, hessian)
        return run(
            self.A, self.G, gradient, *hessian.parts, self.compliance, self.penalty, self.lift.B,
            self.x, self.rows, self.pairs, floor, system, self.dx, self.steps, self.slope,
        )  # fmt: skip

    def _system(
        self, hessian: Hessian, diagonal: Array, coupling: Array, stiffness: Array
    ) -> Direction | None:
        """(5) and (6) on either side, with the set's own variables eliminated."""
        if (solve := factorise(diagonal, coupling, hessian, self.G, stiffness)) is None:
            return None

        def direction(force: Array, excess: Array, aim: Array) -> tuple[Array, Array, Array, Array]:
            row_constant, force_constant = self.derivatives.constants(aim)
            force[:-1] += force_constant
            dx, dalpha = solve(force, excess + row_constant)
            return dx, dalpha, *self.derivatives.follow(dx[:-1], dalpha)

        return direction

    def proposal(self, whole: Derivatives) -> tuple[Array, float, Array, Array]:
        """w, the intercept's shift, and alpha and a worst perturbation for all of the rows."""
        problem, v, m = self.problem, self.v, len(self.points)
        multipliers = self.pairs[1, 2 * m : 2 * m + self.lift.B.shape[1]]
        alpha, pull = np.zeros(len(problem.y)), self.A.dot(self.alpha)[:-1]
        alpha[self.points] = self.alpha
        if whole.has_variables:
            d = np.zeros(problem.X.shape)
            d[self.points] = self.derivatives.subgradient(self.at, self.alpha, pull, multipliers).T
            d = problem.uncertainty.clip(-problem.y[:, None] * d)
        else:
            at = self.at if whole is self.derivatives else whole.expand(v)
            moves = whole.subgradient(at, alpha, pull, multipliers)
            d = np.multiply(moves.T, -problem.y[:, None], order="C")
        return whole.settled(self.lift.w(v)), float(self.x[-1]), alpha, d


@compiled
def _linear_part(A: Array, X: Array, centre: Array, y: Array, copies: int, price: bool) -> None:
    """A column per point, and a last row for b. At a `price`, a smoothing falls with the gap."""
    m, n = X.shape
    for start in range(0, m, 64):  # a transposition, in pieces that stay in the cache
        for j in range(n):
            for i in range(start, min(start + 64, m)):
                A[j, i] = (centre[j] - X[i, j]) * y[i]
    for j in range(n, len(A)):
        for i in range(m):
            A[j, i] = -A[j - n, i] if j < copies * n else price if j < len(A) - 1 else -y[i]


@compiled
def _opening(
    A: Array, scale: Array, cost: Array, y: Array, rows: Array
) -> tuple[Array, Array, float, float, Array]:
    """alpha, the leverages, the rows' mean size, mu, and a moderate size for each weight."""
    m, n = len(y), len(scale)
    alpha, leverage, unit = np.empty(m), np.zeros(m), np.empty(n)
    for j in range(n):
        weight = 1 / (9 * n * scale[j] ** 2)
        for i in range(m):
            leverage[i] += weight * A[j, i] ** 2
    up = down = height = 0.0
    for i in range(m):
        # An outlier's margin will be huge, so it starts with as much more slack and less weight.
        leverage[i] = np.sqrt(max(leverage[i], 1.0))
        alpha[i] = cost[i] / (3.5 * leverage[i])
        up, down = up + alpha[i] * (y[i] > 0), down + alpha[i] * (y[i] < 0)
        height += abs(rows[i]) / m
    for i in range(m):
        alpha[i] *= min(up, down) / (up if y[i] > 0 else down)
    gap = 2 * height * min(up, down)
    for j in range(n):
        unit[j] = min(height / scale[j], np.sqrt(gap)) / np.sqrt(n)
    return alpha, leverage, height, gap / m, unit


@compiled
def _paired(
    rows: Array,
    cost: Array,
    alpha: Array,
    leverage: Array,
    height: float,
    mu: float,
    inside: Array,
    smoothing: bool,
    own: Array,
    multipliers: Array,
) -> Array:
    """The first pairs, given the faces' values `inside` and the set's `own`."""
    m, count = len(rows), len(inside)
    pairs, total = np.ones((3, 2 * m + count + len(own))), 0.0
    for i in range(m):
        pairs[0, i], pairs[1, i] = 2 * height * leverage[i] + max(-rows[i], 0.0), alpha[i]
        pairs[0, m + i], pairs[1, m + i] = height + max(rows[i], 0.0), cost[i] - alpha[i]
    for f in range(count):
        # A face is a kink of every row at once, so its barrier counts as many rows'.
        share, i = m / 2 if smoothing and f == count - 1 else max(1.0, m / 2 / count), 2 * m + f
        pairs[0, i], pairs[1, i], pairs[2, i] = inside[f], mu * share / inside[f], share
    for k in range(len(own)):
        i = 2 * m + count + k
        pairs[0, i], pairs[1, i], pairs[2, i] = own[k], multipliers[k], own[k] * multipliers[k] / mu
    for i in range(pairs.shape[1]):
        total += pairs[2, i]
    for i in range(pairs.shape[1]):
        pairs[2, i] /= total
    return pairs
