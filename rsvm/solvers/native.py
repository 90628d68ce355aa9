"""A primal-dual interior-point method (Mehrotra's) in the problem's few real unknowns.

The unknowns are x = (v, b), where the set's lift maps v to w. Row i reads r_i(x) + s_i = xi_i, and
the nonnegative pairs are (s, alpha), (xi, cost - alpha), the lift's faces with their multipliers,
and any that the set owns. They are stacked as `primal` and `dual`, and all are eliminated.
"""

from dataclasses import replace

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.derivatives import Derivatives, Hessian
from rsvm.solvers.certificate import Solution, certify
from rsvm.solvers.newton import Solve, factorise
from rsvm.solvers.problem import Problem

import os
P_ = lambda k, v: float(os.environ.get(k, v))
FACE, EXTRA, TRUST, VERB, START, DCOST = P_("FACE", .1), P_("EXTRA", .1), P_("TRUST", 1), P_("VERB", 0), P_("START", 1), P_("DCOST", 1)
PT = P_("PT", 1e9)

def solve_native(problem: Problem, derivatives: Derivatives, tol: float) -> Solution | None:
    """The first solution certified to `tol`; if the method stalls, the best that it reached."""
    best, attempts, floor = None, 0, 0.0
    with np.errstate(all="ignore"):
        iterate = Iterate(problem, derivatives)
        for n_iter in range(1, 201):
            try:
                iterate.step(floor)
            except np.linalg.LinAlgError:
                break
            wanted = iterate.wanted_gap(tol)
            floor = 0.05 * wanted
            if VERB: print(n_iter, f"comp {iterate.complementarity:.2e} want {wanted:.2e} step {iterate.last}", iterate.x[-3:])
            if iterate.complementarity <= wanted:
                solution = replace(iterate.certify(tol), solver="native", n_iter=n_iter)
                if VERB: print('   ', solution.objective, solution.gap, solution.doubt, solution.collapsed)
                if best is None or solution.doubt < best.doubt:
                    best = solution
                if best.doubt <= tol or (attempts := attempts + 1) > 20:
                    break
    return best


class Iterate:
    def __init__(self, problem: Problem, derivatives: Derivatives) -> None:
        self.problem, self.derivatives, self.lift = problem, derivatives, derivatives.lift
        lift, y, cost, m = self.lift, problem.y, problem.cost, len(problem.y)
        self.A = np.zeros((lift.size + 1, m))
        self.A[: lift.core] = lift.spread((problem.X - problem.centre).T)
        self.A[-1] = 1
        self.A *= -y
        self.G = self.A
        self.quadratic, self.linear = np.zeros((2, lift.size + 1))
        if problem.regulariser.q is None:
            self.quadratic[: lift.core] = 1
        else:
            self.linear[:-1] = lift.linear_norm() / 2

        # Balanced multipliers, and slacks on the central path for them.
        up, down = cost @ (y > 0), cost @ (y < 0)
        alpha = cost * (min(up, down) / 2 / np.where(y > 0, up, down))
        height = START * (float(np.abs(problem.flat_rows).mean()) or 1.0)
        mu = height * float(alpha.mean())
        unit = np.minimum(height / (problem.scale * np.sqrt(lift.n)), np.sqrt(mu * m / lift.n))
        self.x = np.append(lift.start(unit), 0)
        faces = lift.faces(self.x[:-1])
        share = np.full(len(faces), max(1, FACE * m / max(1, len(faces))))
        if lift.smoothing:
            share[-1] = max(1, EXTRA * m)
            self.x[-2] = faces[-1] = height * EXTRA * 3
            self.A[-2] = DCOST
        own, multipliers = derivatives.start(alpha, mu)
        slack = np.full(m, height)
        self.primal = np.concatenate([slack + np.maximum(-problem.flat_rows, 0), slack + np.maximum(problem.flat_rows, 0), faces, own])
        self.dual = np.concatenate([alpha, cost - alpha, mu * share / faces, multipliers])
        self.weight = np.concatenate([cost / cost.mean(), cost / cost.mean(), share, own * multipliers / mu])
        self.weight /= self.weight.sum()
        self.s, self.xi = slice(0, m), slice(m, 2 * m)
        self.faces, self.own = slice(2 * m, 2 * m + len(faces)), slice(2 * m + len(faces), None)
        self._expand()

    def _expand(self) -> None:
        own = self.primal[self.own], self.dual[self.own]
        self.compliance = self.derivatives.eliminate(self.dual[self.s], *own)
        self.at = self.derivatives.expand(self.x[:-1])
        self.change = self.x @ self.A + self.at.value
        self.complementarity = float(self.primal @ self.dual)

    def step(self, floor: float) -> None:
        """One predictor-corrector step, which aims no lower than a complementarity of `floor`."""
        primal, dual, at = self.primal, self.dual, self.at
        self.ratio = primal / dual
        self.stiffness = 1 / (self.ratio[self.s] + self.ratio[self.xi] + self.compliance)
        if at.gradient is not None and (at.hessian is not None or self.G is self.A):
            if self.G is self.A:
                self.G = self.A.copy()
            np.add(self.A[:-1], at.gradient, out=self.G[:-1])
        diagonal = self.quadratic.copy()
        coupling = self.lift.add_curvature(diagonal, 1 / self.ratio[self.faces])
        hessian = Hessian() if at.hessian is None else at.hessian(dual[self.s])
        solve = factorise(diagonal, coupling, hessian, self.G, self.stiffness)
        self.rows = self.problem.flat_rows + self.change

        _, dprimal, ddual, length = self._direction(solve, np.zeros(len(primal)))
        length = min(1, length)
        left = (primal + length * dprimal) @ (dual + length * ddual) / self.complementarity
        target = max(left**3 * self.complementarity, min(floor, self.complementarity))
        if self.cautious: target = max(target, 0.5 * self.complementarity)
        aim = (target * self.weight - dprimal * ddual * (0 if self.cautious else min(1, 2 * length))) / dual
        dx, dprimal, ddual, length = self._direction(solve, aim)
        length = min(1, max(0.99, 1 - left) * 0.9999 * length)
        if not (length > 1e-12 and np.isfinite(dx).all()):
            raise np.linalg.LinAlgError("the step vanished")

        x, value, full = self.x, at.value, length
        curved = at.hessian is not None and not self.derivatives.has_variables
        if curved:
            slope, allowed = dx[:-1] @ at.gradient, TRUST * self.complementarity
        self.derivatives.advance(length)
        for _ in range(40):
            self.x, self.primal, self.dual = x + length * dx, primal + length * dprimal, dual + length * ddual
            self._expand()
            if not curved:
                break
            error = self.at.value - value - length * slope
            noise = 1e-14 * (dual[self.s] @ np.abs(value))
            if self.dual[self.s] @ error <= allowed * length + noise and (self.dual[self.s] * error / self.weight[self.s]).max() <= PT * allowed + noise*len(error):
                break
            length /= 2
        self.cautious = length < 0.3 * full
        self.last = (round(full,3), round(length,3))

    cautious = False

    def _direction(self, solve: Solve, aim: Array) -> tuple[Array, Array, Array, float]:
        """Newton's step to primal * dual = aim * dual, and the length at which a pair hits 0."""
        s, xi, faces = self.s, self.xi, self.faces
        row_constant, force_constant = self.derivatives.constants(aim[self.own])
        excess = self.rows + aim[s] - aim[xi] + row_constant
        force = self.G @ (self.dual[s] + self.stiffness * excess)
        force += self.quadratic * self.x + self.linear
        force[:-1] += force_constant
        self.lift.add_normals(force, -aim[faces] / self.ratio[faces])
        dx = -solve(force)
        dalpha = self.stiffness * (dx @ self.G + excess)
        dfaces = self.lift.faces(dx[:-1])
        dlambda = (aim[faces] - dfaces) / self.ratio[faces] - self.dual[faces]
        down, dmultipliers = self.derivatives.follow(dx[:-1], dalpha)
        ddual = np.concatenate([dalpha, -dalpha, dlambda, dmultipliers])
        dprimal = aim - self.primal - self.ratio * ddual
        dprimal[faces], dprimal[self.own] = dfaces, down
        steepest = min((dprimal / self.primal).min(), (ddual / self.dual).min())
        return dx, dprimal, ddual, -1 / min(steepest, -1e-9)

    def wanted_gap(self, tol: float) -> float:
        """The complementarity at which a certificate is worth computing."""
        problem, w = self.problem, self.lift.w(self.x)
        alpha = self.dual[self.s]
        objective = problem.regulariser(w) + problem.cost @ self.primal[self.xi]
        if self.complementarity > 1e4 * tol * objective:
            return 0.0
        gain = problem.gain(w, self.change)
        if gain > 0:
            # Close to collapse, or at a tiny C, w is only settled once the gain is.
            return float(tol * min(objective, 100 * gain)) / 2
        if problem.regulariser.q is None and (np.abs(w) > tol * alpha.sum() * problem.scale).any():
            return 0.0
        return float(tol * objective) / 2

    def certify(self, tol: float) -> Solution:
        problem, alpha = self.problem, self.dual[self.s]
        pull = self.A[: self.lift.n] @ alpha
        d = self.derivatives.subgradient(self.at, alpha, pull, self.dual[self.faces]) * -problem.y
        d = problem.uncertainty.clip(d.T) if self.derivatives.has_variables else d.T
        return certify(problem, self.lift.w(self.x).copy(), self.x[-1], alpha, d, tol)
