"""A short cut to the certificate of collapse, which the central path approaches only slowly.

Fix multipliers alpha that are optimal at w = 0. Then F(v) = sum_i alpha_i (A_i.v + h_i(v)) is
homogeneous. If it is ever negative, these multipliers prove nothing. Otherwise F minus the faces'
logarithms has a minimum, and there the subgradients z_i give sum_i alpha_i y_i z_i = 0.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.derivatives import Expansion
from rsvm.sets.lifts import add_curvature, faces, subtract_normals
from rsvm.solvers.interior_point import Iterate
from rsvm.solvers.newton import factorise
from rsvm.solvers.problem import Problem


def balance(problem: Problem, iterate: Iterate, tol: float) -> tuple[Array, Array] | None:
    """alpha and perturbations d that certify collapse, if any lie near this iterate."""
    alpha = _flat_multipliers(problem, iterate.alpha)
    if alpha is None:
        return None
    lift, derivatives = iterate.lift, iterate.derivatives
    pull = (iterate.A @ alpha)[:-1]
    allowed = np.minimum(
        0.1 * tol * alpha.sum() * problem.scale,
        np.sqrt(0.1 * tol * problem.flat_objective / lift.n),
    )

    def inside(v: Array) -> Array:
        return faces(lift.B, np.concatenate([v, [0.0]]))

    def evaluate(v: Array) -> tuple[Expansion, float, float]:
        at = derivatives.expand(v)
        F = float(pull @ v + alpha @ at.value)
        return at, F, F - float(np.log(inside(v)).sum())

    v = iterate.v.copy()
    if pull @ v + alpha @ iterate.at.value <= 0:
        return None
    v[: lift.bounded.start] = 0  # Newton's method overshoots from anywhere but near the tip
    if (F := evaluate(v)[1]) <= 0:
        return None
    v *= len(inside(v)) / F
    at, F, merit = evaluate(v)
    intercept = np.eye(len(v) + 1, 1, -len(v))  # one row that pins b, which plays no part
    for _ in range(12):
        multipliers = 1 / inside(v)
        subgradient = derivatives.subgradient(at, alpha, pull, multipliers)
        if (np.abs(pull[: lift.n] + subgradient @ alpha) <= allowed).all():
            return alpha, (subgradient * -problem.y).T
        assert at.gradient is not None and at.hessian is not None
        force, diagonal = np.append(pull + at.gradient @ alpha, 0), np.zeros(len(v) + 1)
        subtract_normals(force, lift.B, multipliers)
        coupling = add_curvature(diagonal, lift.B, multipliers**2)
        solve = factorise(diagonal, coupling, at.hessian(alpha), intercept, np.ones(1))
        if solve is None:
            return None
        dv, length = solve(force, np.zeros(1))[0][:-1], 1.0
        while length > 1e-3:
            if inside(trial := v + length * dv).min() > 0:
                at, F, lower = evaluate(trial)
                if F <= 0:
                    return None
                if lower <= merit + 0.3 * length * (force[:-1] @ dv) + 1e-10:
                    break
            length /= 2
        else:
            return None
        v, merit = trial, lower
    return None


def _flat_multipliers(problem: Problem, alpha: Array) -> Array | None:
    """Full on the rows that w = 0 violates; on those it just meets, scaled to balance."""
    full, free = problem.cost * (problem.flat_rows > 0), alpha * (problem.flat_rows == 0)
    excess = float(full @ problem.y)
    if abs(excess) <= 1e-13 * full.sum():
        return full
    free *= problem.y * excess < 0
    if (total := free.sum()) >= abs(excess):
        return full + free * (abs(excess) / total)
    room = (problem.cost - free) * (free > 0)
    return full + free + room * ((abs(excess) - total) / room.sum()) if room.any() else None
