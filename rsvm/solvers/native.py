"""The native solver: follow the central path until a certificate holds."""

import numpy as np

from rsvm.arrays import EPS, Array
from rsvm.compiled import compiled
from rsvm.sets.derivatives import Derivatives
from rsvm.solvers import collapse
from rsvm.solvers.certificate import Certified, better, certify
from rsvm.solvers.interior_point import Iterate
from rsvm.solvers.problem import Problem
from rsvm.threads import one_thread

# These limits only end a run that has stalled. Success is decided by the certificate alone.
MAX_STEPS, MAX_CERTIFICATES = 150, 16
# Below this many numbers in the rows, dropping some saves less than it costs.
WORTH_SCREENING = 8000

# glibc returns freed blocks to the system until it has seen one this large. Every step would then
# fault its temporaries in again, which slows a mid-sized fit.
np.empty(30 << 20, np.uint8)


def solve_native(problem: Problem, derivatives: Derivatives, tol: float) -> Certified | None:
    """The first solution that is certified to `tol`; if the method stalls, the best it reached."""
    with np.errstate(all="ignore"), one_thread():
        iterate = Iterate(problem, derivatives)
        best = _follow_path(problem, derivatives, iterate, tol, screen=True)
        if iterate.is_screened and best is not None and best.residual > tol:
            # A dropped row may matter after all: take the rows near that answer.
            iterate = Iterate(problem, derivatives)
            iterate.keep(best.margin - best.protection - problem.offset < iterate.height)
            best = better(best, _follow_path(problem, derivatives, iterate, tol, screen=False))
        if (iterate.is_screened or iterate.is_curved) and (best is None or best.residual > tol):
            # Long steps can also run into a kink that the optimum just avoids.
            iterate = Iterate(problem, derivatives)
            iterate.trust /= 10
            best = better(best, _follow_path(problem, derivatives, iterate, tol, screen=False))
    return best


def _follow_path(
    problem: Problem, derivatives: Derivatives, iterate: Iterate, tol: float, screen: bool
) -> Certified | None:
    flat = problem.flat_objective
    best, attempts, wanted = None, 0, 0.0
    next_collapse_test = flat / 2 if iterate.is_curved else 0.0
    for n_iter in range(1, MAX_STEPS + 1):
        before = iterate.complementarity
        # Holding the complementarity up lets Newton's method finish on the curved sets.
        stalled = not iterate.step(floor=0.02 * wanted) or n_iter == MAX_STEPS
        gap, objective = iterate.complementarity, iterate.objective
        wanted, proposal = _wanted_gap(problem, iterate, objective, tol), None
        if stalled or gap <= wanted:
            proposal = iterate.proposal(derivatives)
        elif objective < 0.9 * flat:
            if screen and gap < objective and iterate.size > WORTH_SCREENING:
                _drop_inactive(problem, iterate, gap / before)
        elif gap < next_collapse_test and not iterate.is_screened:
            next_collapse_test = gap / 10
            if balanced := collapse.balance(problem, iterate, tol):
                proposal = np.zeros(iterate.lift.n), 0.0, *balanced
        if proposal is None:
            continue
        solution, attempts = certify(problem, *proposal, tol, "native", n_iter), attempts + 1
        best = better(best, solution)
        dropped_too_much = iterate.is_screened and np.delete(solution.slack, iterate.points).any()
        if solution.residual <= tol or stalled or dropped_too_much or attempts == MAX_CERTIFICATES:
            break
        # A kink nearby is spoiling the multipliers.
        iterate.trust = min(iterate.trust, max(iterate.trust / 4, 0.003))
        if problem.regulariser.q and solution.w.any():
            # At a huge C rounding alone breaks the dual's constraint: aim just inside it.
            iterate.penalty[1] *= 1 - min(
                0.1, 0.1 * tol * objective / problem.regulariser(solution.w)
            )
    return best


def _drop_inactive(problem: Problem, iterate: Iterate, fall: float) -> None:
    """Drop rows that clear the margin by much more than they have yet to move.

    That is a guess, from the last step as a geometric series. The certificate sees every row.
    """
    if fall > 0.8:
        return
    ratio = max(fall, 0.3) / (1 - max(fall, 0.3))
    rows, earlier = iterate.rows, iterate.earlier_rows
    kept = _may_count(rows, earlier, iterate.pairs, 2.5 * ratio, 0.1 * iterate.height)
    if len(iterate.x) < np.count_nonzero(kept) < 0.75 * len(kept):
        sides = problem.y[iterate.points[kept]]
        if sides.min() < sides.max():
            iterate.keep(kept)


@compiled
def _may_count(rows: Array, earlier: Array, pairs: Array, steps: float, spare: float) -> Array:
    """The rows that so many more `steps` like the last would bring within `spare` of the margin."""
    m, usual = len(rows), 0.0
    kept, s, xi = np.empty(m, np.bool_), pairs[0], pairs[0, m:]
    for i in range(m):
        usual += abs(rows[i] - earlier[i]) / m
    for i in range(m):
        # Until it converges, a polytope's row errs low and its slack errs high.
        kept[i] = max(rows[i], xi[i] - s[i]) > -steps * (abs(rows[i] - earlier[i]) + usual) - spare
    return kept


def _wanted_gap(problem: Problem, iterate: Iterate, objective: float, tol: float) -> float:
    """The complementarity at which a certificate is worth computing, or 0 if that is far off."""
    if iterate.complementarity > 1e3 * tol * objective:
        return 0.0
    if objective < 0.99 * problem.flat_objective or iterate.is_screened:
        return 0.9 * tol * objective * problem.polish
    w = iterate.lift.w(iterate.x)
    if (gain := problem.gain(w, iterate.change)) > 0:
        # Close to collapse, or at a tiny C, w is settled only once the gain is.
        return 0.9 * tol * min(objective, 100 * gain)
    balanced = np.abs(w) <= tol * iterate.alpha.sum() * problem.scale
    if problem.regulariser.q or balanced.all():
        return 0.9 * tol * objective
    # At the very edge, a drifting intercept hides the gain; the certificate centres it.
    return iterate.complementarity if iterate.complementarity < EPS * objective else 0.0
