"""The mean hinge loss under Gaussian noise, by Newton's method, with a dual certificate:

minimise  |w|^2 / 2 + sum_i cost_i (d_i Phi(d_i / s_i) + s_i phi(d_i / s_i)),

where d_i = offset_i - y_i (w.x_i + b), and s_i^2 = w' Sigma_i w. The loss has a kink where s_i = 0:
for an exact row, and for all of them at w = 0. So every score gets a further noise of deviation
delta, and the solution is followed as delta falls.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from rsvm.arrays import Array, divide
from rsvm.compiled import compiled_strictly, packed
from rsvm.errors import UncertifiedError
from rsvm.sets.derivatives import NOTHING, Hessian
from rsvm.solvers.certificate import LAST_RESORT, balance
from rsvm.solvers.newton import Solve, factorise
from rsvm.solvers.problem import Problem, hinge_change
from rsvm.solvers.solution import Solution
from rsvm.threads import one_thread

MAX_STEPS, LEAST_DELTA = 600, 1e-16
ROOT_TWO_PI = math.sqrt(2 * math.pi)


@compiled_strictly
def _losses(rows: Array, change: Array, s: Array, cost: Array) -> tuple[Array, float, float]:
    """t = d / s, Phi(t) and phi(t), for d = rows + change; the loss; and its rise since w = 0.

    The rise is summed from the changes, so that it keeps its digits.
    """
    normal, loss, rise = np.empty((3, len(s))), 0.0, 0.0
    for i in range(len(s)):
        d = rows[i] + change[i]
        size = min(abs(d) / s[i], 50.0) if s[i] else 50.0
        tail, density = math.erfc(size / math.sqrt(2)) / 2, math.exp(-(size**2) / 2) / ROOT_TWO_PI
        normal[0, i], normal[1, i] = (size, 1 - tail) if d > 0 else (-size, tail)
        normal[2, i], excess = density, s[i] * (density - size * tail)  # over the hinge
        loss += cost[i] * (max(d, 0.0) + excess)
        rise += cost[i] * (hinge_change(rows[i], change[i]) + excess)
    return normal, loss, rise


class Point:
    """The smoothed problem at x = (w, shift). `shift` is as in `certify`."""

    def __init__(self, path: "Path", x: Array, delta: float) -> None:
        self.path, self.x, self.delta, w = path, x, delta, x[:-1]
        self.at = path.derivatives.expand(np.concatenate([w, [delta]]))
        self.change = x.dot(path.A)
        normal, _, self.value = path.objective(w, self.change, self.at.value)
        self.t, self.share, self.density = normal

    @cached_property
    def smoothing(self) -> float:
        """About what delta adds to the objective."""
        return float(self.path.problem.cost @ (self.density * self.delta**2 / self.at.value))

    @cached_property
    def gradient(self) -> Array:
        """In x."""
        cost, slopes = self.path.problem.cost, self.at.gradient
        assert slopes is not None
        gradient = self.path.A.dot(cost * self.share)
        gradient[:-1] += self.x[:-1] + slopes[:-1].dot(cost * self.density)
        return gradient

    @cached_property
    def normals(self) -> Array:
        """The gradients in x of each row's d - t s, at fixed t."""
        normals = self.path.A.copy()
        normals[:-1] -= self.t * np.asarray(self.at.gradient)[:-1]
        return normals

    @cached_property
    def solve(self) -> Solve:
        """Newton's equations."""
        cost, n = self.path.problem.cost, len(self.x) - 1
        assert self.at.hessian is not None
        whole = self.at.hessian(weights := cost * self.density)
        # Its last variable is delta, which stays as it is.
        columns, dense = packed(whole.columns[:n]), packed(whole.dense[:n, :n])
        hessian = Hessian(whole.diagonal[:n], dense, columns, whole.weights)
        # Where no row is near its kink, b is free. It then stays where the tails last put it.
        diagonal, weights = np.ones(n + 1), weights / self.at.value
        diagonal[-1] = 1e-9 * (cost.dot(self.share) + 1e-300)
        if (solve := factorise(diagonal, NOTHING, hessian, self.normals, weights)) is None:
            raise np.linalg.LinAlgError
        return solve

    def newton(self) -> Array:
        """The step to the minimum at this delta."""
        return self.solve(self.gradient, np.zeros(len(self.t)))[0]

    def tangent(self) -> Array:
        """How the minimum moves with delta."""
        cost, slopes = self.path.problem.cost, np.asarray(self.at.gradient)
        bend = -slopes[:-1] @ (cost * self.density * slopes[-1] / self.at.value)
        return self.solve(np.append(bend, 0), -self.t * slopes[-1])[0]


class Path:
    """The problem, whose `uncertainty` is the ellipsoid of one standard deviation."""

    def __init__(self, problem: Problem) -> None:
        derivatives = problem.derivatives
        assert derivatives is not None
        self.problem, self.derivatives, self.steps = problem, derivatives, 0
        self.A = packed(
            -problem.y * np.vstack([(problem.X - problem.centre).T, np.ones(len(problem.y))])
        )

    def objective(self, w: Array, change: Array, s: Array) -> tuple[Array, float, float]:
        """As `_losses`, with the regulariser."""
        normal, loss, rise = _losses(self.problem.flat_rows, change, packed(s), self.problem.cost)
        penalty = float(w.dot(w)) / 2
        return normal, penalty + loss, penalty + rise

    def __iter__(self) -> Iterator[Point]:
        """Points near the minimum, for ever smaller deltas."""
        problem = self.problem
        size = float(np.ptp(problem.y * problem.offset)) or 1.0
        point, fall = Point(self, np.zeros(len(self.A)), size), 0.2
        while self.steps < MAX_STEPS and point.delta > LEAST_DELTA * size:
            before = self.steps
            yield (point := self.centred(point))
            # Near the end the path is straight, and one step follows it far.
            fall = max(fall**2, 1e-3) if self.steps - before <= 1 else min(np.sqrt(fall), 0.2)
            delta = fall * point.delta
            ahead = point.x + (delta - point.delta) * point.tangent()
            point = min((Point(self, x, delta) for x in (ahead, point.x)), key=lambda p: p.value)

    def centred(self, point: Point) -> Point:
        """Take Newton steps until one would gain far less than what delta costs."""
        # The certificate needs the last points to be well centred.
        cost, accuracy = self.problem.cost, min(max(100 * point.delta, 1e-8), 1e-3)
        for _ in range(MAX_STEPS // 10):
            step = point.newton()
            slope = float(point.gradient @ step)
            scale = point.smoothing + point.delta * (cost @ point.share) / len(cost)
            self.steps += 1
            if (ahead := self._searched(point, step, slope)) is None:
                break
            point = ahead
            if -slope <= accuracy * scale:
                break
        return point

    def _searched(self, point: Point, step: Array, slope: float) -> Point | None:
        """A point along the step that is lower, by its value or else by convexity."""
        length = 1.0
        while length > 1e-18 and slope < 0:
            trial = Point(self, point.x + length * step, point.delta)
            rise = trial.value - point.value
            if rise <= 0.1 * length * slope or (there := trial.gradient @ step) <= 0:
                return trial
            # To where the tangents at the two ends meet.
            length *= float(np.clip((rise / length - there) / (slope - there), 1e-3, 0.7))
        return None


def solve_expected(problem: Problem, tol: float) -> Solution:
    """The solution, certified to the relative gap `tol`, or at worst to `LAST_RESORT`."""
    path, best = Path(problem), None
    with one_thread(), np.errstate(under="ignore"):
        try:
            for point in path:
                if point.smoothing > 0.01 * (problem.flat_objective + point.value):
                    continue
                found = _certified(point)
                best = found if best is None or found.gap <= max(best.gap, tol) else best
                # At a tiny C, all that w gains may lie within the tolerance.
                gain = problem.flat_objective - found.objective
                if found.gap <= tol and found.gap * found.objective <= 1e-3 * gain:
                    break
        except np.linalg.LinAlgError:
            pass
    if best is None or not best.gap <= max(tol, LAST_RESORT):
        reached = "no answer" if best is None else f"a gap of {best.gap:.1e}"
        raise UncertifiedError(
            f"the fit could not be certified: Newton's method reached {reached}; "
            "scale the features, or choose a less extreme C"
        )
    return replace(best, n_iter=path.steps)


def _certified(point: Point) -> Solution:
    """The model without delta, and a lower bound from the point's multipliers.

    The loss is the largest a d + s phi(Phi^-1(a)) over a in [0, 1]. So with alpha = cost a, the
    hinge's dual bound holds for points that lie up to phi(Phi^-1(a)) / a deviations from x.
    """
    path, problem, w = point.path, point.path.problem, point.x[:-1]
    cost, y, shift = problem.cost, problem.y, point.x[-1]
    deviations = problem.uncertainty.support(np.broadcast_to(w, problem.X.shape))
    _, objective, rise = path.objective(w, point.change, deviations)
    if not rise < -1e-14 * cost @ np.abs(point.change):
        w, shift, objective = np.zeros(len(w)), 0.0, problem.flat_objective
    b = float(problem.flat_intercept + shift - problem.centre @ w)
    # Rounding in d is magnified by 1 / s. The multipliers after one more step are free of it.
    step, change = point.solve(point.gradient, np.zeros(len(y)))
    share = np.clip(point.share + change / cost, 0, 1)
    reach = divide(np.exp(-(ndtri(share) ** 2) / 2) / ROOT_TWO_PI, share)
    slopes = path.derivatives.expand(np.append(point.x[:-1] + step[:-1], point.delta)).gradient
    moves = (np.asarray(slopes)[:-1] * (-y * reach)).T
    alpha, X, moves = cost * share, problem.X, packed(moves)
    bound = balance(X, problem.centre, moves, y, problem.offset, 0.0, problem.scale, alpha)[0]
    support = alpha > 1e-9 * alpha.max()
    return Solution(w, b, objective, bound, alpha, support, problem.X + moves, solver="native")
