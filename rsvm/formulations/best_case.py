"""Bi and Zhang's model (12), in which each point moves to where it fits best.

It is not convex. The convex-concave procedure moves the points along a direction u, solves a plain
SVM, and repeats with u = w / ||w||. That finds a stationary point, so it runs from several starts.
"""

from dataclasses import replace

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import InseparableError
from rsvm.formulations.base import Formulation, Rows
from rsvm.knobs import ETA, Knob, Knobs
from rsvm.sets import Point, stated
from rsvm.solvers import Problem, Solution, solve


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
        if all(solution is None or solution.collapsed for solution in found):
            found += [search.descend(u, rough) for u in _spread(rng, n, 10)]
        if not (ends := [solution for solution in found if solution is not None]):
            raise InseparableError
        best = min(ends, key=lambda solution: solution.objective)
        search.visited.clear()
        polished = search.descend(best.w, tol) or best
        return replace(polished, n_iter=search.n_iter)


def _spread(rng: np.random.Generator, n: int, frames: int) -> Array:
    """Random orthogonal frames and their mirror images, which spread a few directions evenly."""
    axes = [np.linalg.qr(rng.normal(size=(n, min(n, 3))))[0].T for _ in range(frames)]
    return np.concatenate([*axes, *np.negative(axes)])


class _Search:
    def __init__(self, problem: Problem, radius: Array, solver: str) -> None:
        self.problem, self.radius, self.solver = problem, radius, solver
        self.visited: list[Array] = []
        self.n_iter, self.reach = 0, (problem.y * radius)[:, None]
        # Short moves leave the points' centre and scale as they are.
        self.is_near = radius.max() < problem.scale.min() and not problem.is_hard

    def _plain(self, direction: Array, tol: float) -> Solution | None:
        """The plain SVM on the moved points, scored as a model of (12)."""
        problem, u = self.problem, _unit(direction)
        moved = replace(problem, X=problem.X + self.reach * u)
        try:
            plain = solve(moved.like(problem) if self.is_near else moved, self.solver, tol)
        except InseparableError:
            return None
        self.n_iter += 1
        w, length = plain.w, np.sqrt(plain.w.dot(plain.w))
        slack = np.maximum(1 - plain.margin - self.radius * max(length - u @ w, 0), 0)
        return Solution(
            w,
            plain.b,
            problem.regulariser(w) + float(problem.cost[slack > 0] @ slack[slack > 0]),
            alpha=plain.alpha,
            support=plain.support,
            worst_points=problem.X + self.reach * _unit(w),
            solver=plain.solver,
        )

    def descend(self, direction: Array, tol: float) -> Solution | None:
        """Stop at a fixed point, or on joining the path of an earlier start.

        The steps are short but steady, so the direction is extrapolated while that descends.
        """
        path: list[Array] = []
        best, ahead = self._plain(direction, tol), False
        while best is not None and not best.collapsed:
            u = _unit(best.w)
            if any(u @ seen > 1 - 1e-3 for seen in self.visited):
                break
            after = self._plain(2 * u - path[-1] if ahead else u, tol)
            if after is not None and after.objective < best.objective * (1 - tol):
                best, ahead = after, True
                path.append(u)
            elif ahead:
                ahead = False
            else:
                break
        self.visited += path
        return best


def _unit(w: Array) -> Array:
    return w / (np.sqrt(w.dot(w)) or 1)
