"""Bi and Zhang's model (12), in which each point moves to where it fits best.

It is not convex. The convex-concave procedure moves the points along a direction u, solves a plain
SVM, and repeats with u = w / ||w||. That finds a stationary point, so it runs from several starts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, packed
from rsvm.data import UncertainData
from rsvm.errors import InseparableError
from rsvm.formulations.base import Formulation, Rows
from rsvm.knobs import ETA, Knob, Knobs
from rsvm.sets import Point, stated
from rsvm.sets.derivatives import NOTHING
from rsvm.solvers import Problem, Solution, solve
from rsvm.solvers.dense import dot
from rsvm.solvers.smo import linear_smo

MAX_RESUMED_ROWS = 400  # the time of SMO grows with their square


class BestCase(Formulation):
    """It has neither a set to withstand, nor a promise, nor a certificate."""

    name = "best_case"
    knobs = ("eta",)

    def declared_knobs(self) -> dict[str, Knob]:
        return super().declared_knobs() | {"eta": replace(ETA, safer=None)}  # no size is safer

    def protection(self, data: UncertainData, knobs: Knobs, G: Array) -> Array:
        return -knobs.eta * stated.radius(data, 2, self.name) * np.linalg.norm(G, axis=1)

    def fit(self, rows: Rows, knobs: Knobs, solver: str, tol: float) -> Solution:
        if not (rows.offset == 1).all():
            raise ValueError("best_case is defined for classification only")
        rng, n, rough = np.random.default_rng(0), rows.data.shape[1], max(tol, 1e-4)
        problem = Problem(rows.data.X, rows.sign, rows.cost, rows.offset, Point(n))
        search = _Search(problem, knobs.eta * stated.radius(rows.data, 2, self.name), solver)
        means = problem.X[problem.y > 0].mean(axis=0) - problem.X[problem.y < 0].mean(axis=0)
        # The first start moves nothing, and so is the plain SVM.
        starts = [np.zeros(n), means, *_spread(rng, n, 3 if n == 2 else 1)]
        found = [search.descend(u, rough) for u in starts]
        if not any(each.u.any() for each in found):
            found += [search.descend(u, rough) for u in _spread(rng, n, 10)]
        best = min(found, key=lambda each: each.objective)
        search.visited.clear()
        if best.u.any() and (polished := search.descend(best.u, tol)).objective < np.inf:
            best = polished
        if (solution := search.solved(best.start, tol)) is None:
            raise InseparableError
        return replace(solution, n_iter=search.n_iter)


def _spread(rng: np.random.Generator, n: int, frames: int) -> Array:
    """Random orthogonal frames and their mirror images, which spread a few directions evenly."""
    axes = [np.linalg.qr(rng.normal(size=(n, min(n, 3))))[0].T for _ in range(frames)]
    return np.concatenate([*axes, *np.negative(axes)])


class _Step(NamedTuple):
    """The plain SVM on points moved along `start`: its objective (12), and its direction."""

    objective: float
    start: Array
    u: Array


class _Search:
    def __init__(self, problem: Problem, radius: Array, solver: str) -> None:
        self.problem, self.radius, self.solver = problem, packed(radius), solver
        self.visited: list[Array] = []
        self.n_iter, self.reach = 0, (problem.y * radius)[:, None]
        # Short moves leave the points' centre and scale as they are.
        self.is_near = radius.max() < problem.scale.min() and not problem.is_hard
        is_small = len(radius) <= MAX_RESUMED_ROWS and not problem.is_hard
        self.resumes, self.alpha = is_small and solver in ("auto", "native"), NOTHING

    def solved(self, u: Array, tol: float) -> Solution | None:
        """The certified plain SVM on the moved points, scored as a model of (12)."""
        problem = self.problem
        moved = replace(problem, X=problem.X + self.reach * u)
        try:
            plain = solve(moved.like(problem) if self.is_near else moved, self.solver, tol)
        except InseparableError:
            return None
        w = plain.w
        return Solution(
            w,
            plain.b,
            _objective(w, plain.margin, u, self.radius, problem.cost),
            alpha=plain.alpha,
            support=plain.support,
            worst_points=problem.X + self.reach * _unit(w),
            solver=plain.solver,
        )

    def _step(self, direction: Array, tol: float) -> _Step:
        """Each plain SVM is near the last, so SMO resumes from that in a few steps."""
        problem, u = self.problem, _unit(direction)
        self.n_iter += 1
        if self.resumes:
            X, y, cost = problem.X, problem.y, problem.cost
            w, objective, gap, alpha = _resumed(X, y, cost, self.radius, u, self.alpha)
            self.resumes = abs(gap) <= tol * objective
            # Near a collapse, only a certificate can tell.
            if self.resumes and objective < 0.999 * problem.flat_objective:
                self.alpha = alpha
                return _Step(objective, u, _unit(w))
        if (solution := self.solved(u, tol)) is None:
            return _Step(np.inf, u, 0 * u)
        return _Step(solution.objective, u, _unit(solution.w))

    def descend(self, direction: Array, tol: float) -> _Step:
        """Stop at a fixed point, or on joining the path of an earlier start.

        The steps are short but steady, so the direction is extrapolated while that descends.
        """
        path: list[Array] = []
        best, ahead = self._step(direction, tol), False
        while best.u.any() and not (self.visited and np.dot(self.visited, best.u).max() > 1 - 1e-3):
            after = self._step(2 * best.u - path[-1] if ahead else best.u, tol)
            if after.objective < best.objective * (1 - tol):
                path.append(best.u)
                best, ahead = after, True
            elif ahead:
                ahead = False
            else:
                break
        self.visited += path
        return best


@compiled
def _resumed(
    X: Array, y: Array, cost: Array, radius: Array, u: Array, start: Array
) -> tuple[Array, float, float, Array]:
    """The plain SVM's w on the moved points, its objective (12), its own duality gap, and alpha."""
    (m, n), moved = X.shape, np.empty(X.shape)
    for i in range(m):
        for j in range(n):
            moved[i, j] = X[i, j] + y[i] * radius[i] * u[j]
    w, b, alpha, steps = linear_smo(moved, y, np.ones(m), cost, m, 1000 + 2 * m, start)
    margin, gap = np.empty(m), dot(w, w) if steps else np.inf
    for i in range(m):
        margin[i] = y[i] * (dot(moved[i], w) + b)
        gap += cost[i] * max(1 - margin[i], 0.0) - alpha[i]
    return w, _objective(w, margin, u, radius, cost), gap, alpha


@compiled
def _objective(w: Array, margin: Array, u: Array, radius: Array, cost: Array) -> float:
    """(12), from the margins of the points moved along u. Along w they get further."""
    square = dot(w, w)
    total, further = square / 2, max(np.sqrt(square) - dot(u, w), 0.0)
    for i in range(len(margin)):
        slack = 1 - margin[i] - radius[i] * further
        if slack > 0:  # a hard margin's cost is infinite
            total += cost[i] * slack
    return total


def _unit(w: Array) -> Array:
    return w / (np.sqrt(w.dot(w)) or 1)
