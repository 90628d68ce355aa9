"""Choose the route, fall back when it fails, and reduce a hard margin to soft ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rsvm.errors import InseparableError, UncertifiedError
from rsvm.sets import Point
from rsvm.solvers.certificate import LAST_RESORT, Certified, better, certify
from rsvm.solvers.native import solve_native
from rsvm.solvers.plain import solve_plain
from rsvm.solvers.problem import Problem

# Clarabel takes about 4 kB for each of the points' values, so these are 1 GB and 8 GB. "auto"
# starts no more than the first as a fallback, and the second for a set without derivatives.
MAX_FALLBACK_VALUES, MAX_VALUES = 200_000, 2_000_000


def solve(
    problem: Problem, solver: str = "auto", tol: float = 1e-8, earlier: Certified | None = None
) -> Certified:
    """The solution, certified to the relative gap `tol`, or at worst to `LAST_RESORT`.

    `earlier` is that at another C, which may serve again.
    """
    if problem.is_hard:
        return _hard_margin(problem, solver, tol)
    if earlier is not None and (again := _again(problem, earlier, tol)):
        return again
    if problem.flat_objective == 0:  # a tube that holds every target
        m, n = problem.X.shape
        return certify(problem, np.zeros(n), 0, np.zeros(m), np.zeros((m, n)), tol, "native")
    return _accept(_best_effort(problem, solver, tol), tol)


def _again(problem: Problem, earlier: Certified, tol: float) -> Certified | None:
    """A collapse holds at every C, and a model without slack at every C above its multipliers."""
    if not earlier.objective:
        return None
    if earlier.collapsed and not problem.regulariser.q:
        found = _scaled(problem, earlier, problem.flat_objective / earlier.objective, tol)
    elif not np.count_nonzero(earlier.slack) and (earlier.alpha <= problem.cost).all():
        found = _scaled(problem, earlier, 1, tol)
    else:
        return None
    return found if found.residual <= tol else None


def _scaled(problem: Problem, other: Certified, factor: float, tol: float) -> Certified:
    """A multiple of another cost's solution, judged for this problem."""
    shift = other.b + problem.centre @ other.w - problem.flat_intercept
    scaled = factor * other.w, factor * shift, factor * other.alpha
    return certify(
        problem, *scaled, other.worst_points - problem.X, tol, other.solver, other.n_iter
    )


def _best_effort(problem: Problem, solver: str, tol: float) -> Certified | None:
    best = None
    for solution in _attempts(problem, solver, tol):
        if (best := better(best, solution)) is not None and best.residual <= tol:
            break
    return best


def _attempts(problem: Problem, solver: str, tol: float) -> Iterator[Certified | None]:
    most = np.inf
    if solver in ("auto", "native"):
        if isinstance(problem.uncertainty, Point) and not problem.regulariser.q:
            yield solve_plain(problem, tol)
        derivatives = problem.derivatives
        most = MAX_VALUES if derivatives is None else MAX_FALLBACK_VALUES
        if derivatives is not None:
            yield from _at_two_costs(
                problem, lambda p: solve_native(p, derivatives, tol), tol, False
            )
        elif solver == "native":
            raise ValueError("this set has no derivatives for solver='native': use solver='auto'")
    if solver != "native" and problem.X.size <= most:
        from rsvm.solvers.conic import solve_conic  # importing CVXPY takes a second

        name = "clarabel" if solver == "auto" else solver
        yield from _at_two_costs(problem, lambda p: solve_conic(p, name, tol, most), tol, True)


def _at_two_costs(
    problem: Problem, route: Callable[[Problem], Certified | None], tol: float, larger_first: bool
) -> Iterator[Certified | None]:
    """At a tiny C the solution may be too small to resolve, but it is proportional to C."""
    if not larger_first:
        yield route(problem)
    boost = 0.01 / (problem.cost.sum() * (problem.scale @ problem.scale))
    if (
        boost > 1
        and not problem.regulariser.q
        and (large := route(problem.at_cost(boost * problem.cost)))
    ):
        yield _scaled(problem, large, 1 / boost, tol)
    if larger_first:
        yield route(problem)


def _accept(solution: Certified | None, tol: float) -> Certified:
    if solution is None or not solution.residual <= max(tol, LAST_RESORT):
        reached = "no answer" if solution is None else f"a gap of {solution.residual:.1e}"
        raise UncertifiedError(
            f"the fit could not be certified: the solvers reached {reached}; "
            "scale the features, or choose a less extreme C. If the problem is large, "
            "solver='clarabel' goes on where 'auto' stops, and may take gigabytes"
        )
    return solution


def _hard_margin(problem: Problem, solver: str, tol: float) -> Certified:
    """Raise C until no slack is left, or the multipliers show that the classes' hulls meet."""
    power = 2 if problem.regulariser.q is None else 1
    cost, solution = 1e3 / problem.scale.max() ** power, None
    while cost < 1e22 / problem.scale.min() ** power:
        soft = replace(problem, cost=np.full(len(problem.y), cost))
        solution = _best_effort(soft, solver, tol)
        if solution is not None and not solution.slack.any():
            break
        if solution is not None and solution.imbalance < 1e-9 and solution.lower_bound > cost / 2:
            raise InseparableError(int(solution.slack.argmax()))
        cost, solution = cost * 1e4, None
    return _accept(solution, tol)
