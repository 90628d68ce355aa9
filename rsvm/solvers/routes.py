"""Choose the route, fall back when it fails, and reduce a hard margin to soft ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rsvm.errors import InseparableError, UncertifiedError
from rsvm.solvers.certificate import LAST_RESORT, Certified, better, certify
from rsvm.solvers.native import solve_native
from rsvm.solvers.problem import Problem

# Clarabel takes about 4 kB for each of the points' values, so these are 1 GB and 8 GB. "auto"
# starts no more than the first as a fallback, and the second for a set without derivatives.
MAX_FALLBACK_VALUES, MAX_VALUES = 200_000, 2_000_000


def solve(problem: Problem, solver: str = "auto", tol: float = 1e-8) -> Certified:
    """The solution, certified to the relative gap `tol`, or at worst to `LAST_RESORT`."""
    if problem.is_hard:
        return _hard_margin(problem, solver, tol)
    if problem.flat_objective == 0:  # a tube that holds every target
        m, n = problem.X.shape
        flat = certify(problem, np.zeros(n), 0, np.zeros(m), np.zeros((m, n)), tol)
        return replace(flat, solver="native", n_iter=1)
    return _accept(_best_effort(problem, solver, tol), tol)


def _best_effort(problem: Problem, solver: str, tol: float) -> Certified | None:
    best = None
    for solution in _attempts(problem, solver, tol):
        if (best := better(best, solution)) is not None and best.residual <= tol:
            break
    return best


def _attempts(problem: Problem, solver: str, tol: float) -> Iterator[Certified | None]:
    most = np.inf
    if solver in ("auto", "native"):
        derivatives = problem.uncertainty.derivatives(-problem.y)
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
        and (large := route(replace(problem, cost=boost * problem.cost)))
    ):
        shift = large.b + problem.centre @ large.w - problem.flat_intercept
        d = large.worst_points - problem.X
        small = certify(problem, large.w / boost, shift / boost, large.alpha / boost, d, tol)
        yield replace(small, solver=large.solver, n_iter=large.n_iter)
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
