"""The conic route, through CVXPY: the reference, and the way for sets without derivatives."""

import warnings
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from rsvm.arrays import Array, divide
from rsvm.solvers.certificate import Certified, better, certify
from rsvm.solvers.problem import Problem

# The defaults stop too early for a certificate.
TIGHT: dict[str, dict[str, float]] = {
    "CLARABEL": {
        "tol_gap_abs": 1e-12,
        "tol_gap_rel": 1e-12,
        "tol_feas": 1e-12,
        "max_iter": 400,
        "accept_unknown": True,
    },
    "ECOS": {"abstol": 1e-11, "reltol": 1e-11, "feastol": 1e-11, "max_iters": 400},
    "OSQP": {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iter": 200_000},
    "PIQP": {"eps_abs": 1e-11, "eps_rel": 1e-11},
    "QOCO": {"abstol": 1e-11, "reltol": 1e-11},
    "SCS": {"eps_abs": 1e-10, "eps_rel": 1e-10},
}


class Program(NamedTuple):
    """A CVXPY problem, with the variables and constraints from which a solution is read."""

    program: cp.Problem
    w: Any
    shift: Any
    rows: Any
    directions: Any


def build(problem: Problem, unit: Array, size: float) -> Program:
    """The program in w / unit, with its objective divided by `size`.

    Each row gets its own copy of the direction -y_i w, whose multiplier is alpha_i d_i.
    """
    (m, n), y = problem.X.shape, problem.y
    scaled, shift, xi = cp.Variable(n), cp.Variable(), cp.Variable(m, nonneg=True)
    copies, w = cp.Variable((m, n)), cp.multiply(unit, scaled)
    h, constraints = problem.uncertainty.conic(cp.multiply(copies, unit[None, :]))
    rows = problem.flat_rows - cp.multiply(y, (problem.X - problem.centre) @ w + shift) + h <= xi
    directions = cp.outer(-y, scaled) == copies
    objective = problem.regulariser.conic(w) / size + (problem.cost / size) @ xi
    program = cp.Problem(cp.Minimize(objective), [rows, directions, *constraints])
    return Program(program, w, shift, rows, directions)


def solve_conic(problem: Problem, solver: str, tol: float, most: float) -> Certified | None:
    """The best of up to three scalings, unless the program would cost more than `most` values.

    The last scaling uses the objective that the others found.
    """
    name = solver.upper()
    if name not in cp.installed_solvers():
        known = ", ".join(["auto", "native", *map(str.lower, cp.installed_solvers())])
        extra = "; install the extra rsvm[mosek]" if name == "MOSEK" else ""
        raise ValueError(f"solver {solver!r} is not installed (choose from {known}){extra}")
    best: Certified | None = None
    for attempt in range(3):
        size = float(problem.cost.mean())
        if attempt == 2 and best is not None and 0 < best.objective < np.inf:
            size = best.objective
        unit = np.minimum(1 / problem.scale, np.sqrt(size) if attempt else np.inf)
        program = build(problem, unit, size)
        stored = (getattr(each.value, "size", 1) for each in program.program.constants())
        if max(stored, default=0) > 10 * most:  # a covariance's entry costs a tenth of a value
            break
        best = better(best, _attempt(problem, program, name, unit, size, tol))
        if best is not None and best.residual <= tol:
            break
    return best


def _attempt(
    problem: Problem, built: Program, name: str, unit: Array, size: float, tol: float
) -> Certified | None:
    program, w, shift, rows, directions = built
    try:
        program.get_problem_data(name)
    except cp.SolverError:
        raise ValueError(f"solver {name.lower()!r} lacks the cones of this formulation") from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the certificate judges the accuracy
            program.solve(solver=name, **TIGHT.get(name, {}))
    except cp.SolverError:
        return None
    except Exception as error:
        if name == "MOSEK" and "licens" in str(error).lower():
            raise RuntimeError(
                "MOSEK found no valid licence: install one, or use solver='auto', which needs none"
            ) from None
        raise
    if w.value is None or rows.dual_value is None:
        return None
    alpha = np.maximum(np.ravel(rows.dual_value), 0)
    d = problem.uncertainty.clip(divide(directions.dual_value / unit, alpha[:, None]))
    source = name.lower(), program.solver_stats.num_iters or 1
    return certify(problem, w.value, float(shift.value), size * alpha, d, tol, *source)
