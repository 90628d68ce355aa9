"""A primal-dual interior-point step (Mehrotra's) in the problem's few real unknowns.

The unknowns are x = (v, b), where the set's lift maps v to w and confines it to B v >= 0. With
the hinge's argument r_i(x) = offset_i - y_i (w.x_i + b) + h_i(-y_i w), the problem is

    minimise  R(w) + sum_i cost_i xi_i    subject to  r_i(x) + s_i = xi_i,  s, xi, B v >= 0.

Let alpha, beta = cost - alpha and lambda be the multipliers of s, xi and B v, and let the columns
of G be the gradients of the r_i. The central path solves, for a falling mu,

    (1) stationarity       grad R + G alpha - B' lambda = 0
    (2) feasibility        r + s - xi = 0
    (3) complementarity    p d = mu weight,  for (p, d) = (s, alpha), (xi, beta), (B v, lambda)

`primal` stacks the p and `dual` the d, followed by any pairs that the set owns. With
aim = mu weight / d and ratio = p / d, Newton's linearisation of (3) is

    (4) dp = aim - p - ratio dd.

Putting (4) into (2) eliminates s and xi, and putting it into (1) eliminates lambda:

    (5) dalpha = stiffness (G' dx + excess)     stiffness = 1 / (ratio_s + ratio_xi)
                                                excess = r + aim_s - aim_xi
    (6) M dx + G dalpha = -force                M = hess R + sum_i alpha_i hess h_i + B' B / ratio
                                                force = grad R + G alpha - B' aim / ratio

`newton` solves (5) and (6), with one matrix of about n + 1 rows.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.derivatives import Derivatives, Hessian
from rsvm.solvers.newton import Solve, factorise
from rsvm.solvers.problem import Problem
from rsvm.solvers.rows import Factored, linear_part


class Iterate:
    """A point near the central path: x, and the pairs in `primal` and `dual`."""

    trust = 0.15  # the share of the remaining gap that the sets' curvature may spoil in one step

    def __init__(self, problem: Problem, derivatives: Derivatives) -> None:
        self.problem, self.derivatives = problem, derivatives
        self.lift = lift = derivatives.lift
        self.points, self.flat_rows = np.arange(len(problem.y)), problem.flat_rows
        # G adds the gradients of the h_i to the linear part A.
        self.A = self.G = linear_part(problem, derivatives)
        self.quadratic, self.linear = np.zeros((2, lift.size + 1))
        if problem.regulariser.q is None:
            self.quadratic[: lift.core] = 1
        else:
            self.linear[:-1] = lift.linear_norm() / 2
        self._start()
        self._expand()

    @property
    def is_curved(self) -> bool:
        """Whether the rows are nonlinear in x, so that a step may need shortening."""
        return self.at.hessian is not None and not self.derivatives.has_variables

    @property
    def size(self) -> int:
        """About how many numbers a step touches."""
        return len(self.x) * len(self.points) + len(self.dual)

    @property
    def is_screened(self) -> bool:
        """Whether rows far from the margin have been dropped."""
        return len(self.points) < len(self.problem.y)

    @property
    def objective(self) -> float:
        """The primal objective, with the iterate's own slacks."""
        cost = self.dual[self.s] + self.dual[self.xi]
        return self.problem.regulariser(self.lift.w(self.x)) + float(cost @ self.primal[self.xi])

    def _start(self) -> None:
        """w = 0, with balanced multipliers and slacks of the size of the rows."""
        problem, lift, rows, m = self.problem, self.lift, self.flat_rows, len(self.points)
        # An outlier's margin will be huge, so it starts with as much more slack and less weight.
        features = (self.A.coordinates if isinstance(self.A, Factored) else self.A)[: lift.n]
        distance = np.einsum("ji,ji,j->i", features, features, 1 / (lift.n * problem.scale**2))
        leverage = np.sqrt(np.maximum(distance / 9, 1))
        alpha, positive = problem.cost / (3.5 * leverage), problem.y > 0
        up, down = alpha @ positive, alpha @ ~positive
        alpha *= min(up, down) / np.where(positive, up, down)
        self.height = height = float(np.abs(rows).sum()) / m
        gap = height * float(alpha.sum())
        unit = np.minimum(height / problem.scale, np.sqrt(gap)) / np.sqrt(lift.n)
        self.x = np.append(lift.start(unit, height), 0)
        faces = lift.faces(self.x[:-1])
        # A face is a kink of every row at once, so its barrier counts as many rows'.
        share = np.full(len(faces), max(1, 0.5 * m / max(1, len(faces))))
        if lift.smoothing:
            share[-1] = m / 2
        own, multipliers = self.derivatives.start(alpha, gap / m)
        s, xi = 2 * height * leverage + np.maximum(-rows, 0), height + np.maximum(rows, 0)
        self.primal = np.concatenate([s, xi, faces, own])
        self.dual = np.concatenate(
            [alpha, problem.cost - alpha, gap / m * share / faces, multipliers]
        )
        self.weight = np.concatenate([np.ones(2 * m), share, own * multipliers * (m / gap)])
        self._lay_out(m, len(faces))

    def _lay_out(self, m: int, faces: int) -> None:
        self.s, self.xi = slice(0, m), slice(m, 2 * m)
        self.faces, self.own = slice(2 * m, 2 * m + faces), slice(2 * m + faces, None)
        self.weight /= self.weight.sum()

    def keep(self, kept: Array) -> None:
        """Go on with the rows of this mask alone."""
        if kept.all():
            return
        m, faces, i = len(kept), self.faces.stop - self.faces.start, np.flatnonzero(kept)
        own = np.tile(kept, (len(self.primal) - self.own.start) // m)
        pairs = np.flatnonzero(np.concatenate([kept, kept, np.ones(faces, bool), own]))
        self.primal, self.dual = self.primal[pairs], self.dual[pairs]
        self.weight = self.weight[pairs]
        self.points, self.flat_rows = self.points[i], self.flat_rows[i]
        self.A = self.G = self.A.take(i, axis=1)
        self.derivatives = self.derivatives.take(i)
        self._lay_out(len(i), faces)
        self._expand()

    def _expand(self) -> None:
        """Evaluate the rows r, and the sets' derivatives, at x."""
        own = self.primal[self.own], self.dual[self.own]
        self.compliance = self.derivatives.eliminate(self.dual[self.s], *own)
        self.at = self.derivatives.expand(self.x[:-1])
        self.change = self.x @ self.A + self.at.value
        self.rows = self.flat_rows + self.change
        self.complementarity = float(self.primal @ self.dual)

    def step(self, floor: float) -> bool:
        """Predict and correct, towards a complementarity of `floor` or more. False on a stall.

        The predictor aims at mu = 0. If it would leave the share `left` of the complementarity, the
        corrector aims at left^3 of it, and takes off the term dp dd that (4) neglects.
        """
        primal, dual, before = self.primal, self.dual, self.complementarity
        solve = self._factorise()
        if solve is None:
            return False
        _, dprimal, ddual, length = self._direction(solve, np.zeros(len(primal)))
        length, second_order = min(1, length), dprimal * ddual
        left = max(0, 1 - length + length**2 * second_order.sum() / before)
        target = max(min(1, left) ** 3 * before, min(floor, before))
        aim = (target * self.weight - second_order * min(1, 2 * length)) / dual
        dx, dprimal, ddual, length = self._direction(solve, aim)
        length = min(1, min(0.9999, max(0.995, 1 - left)) * length)
        if not (length > 1e-12 and np.isfinite(dx @ dx)):
            return False

        self.derivatives.advance(length)
        x, value, slope = self.x, self.at.value, None
        if self.is_curved and self.at.gradient is not None:
            slope = dx[:-1] @ self.at.gradient
        # (2) is linearised too: shorten the step until the sets' curvature barely spoils it.
        for _ in range(40):
            self.x, self.primal = x + length * dx, primal + length * dprimal
            self.dual = dual + length * ddual
            self._expand()
            if slope is None:
                break
            error = self.at.value - value - length * slope - 1e-14 * np.abs(value)
            if self.dual[self.s] @ error <= self.trust * self.complementarity:
                break
            # Leave four times the gap; or, if the step was short already, halve it.
            left = self.complementarity / before
            length *= max(0.5, (1 - 4 * left) / max(1 - left, 1e-9))
        return True

    def _factorise(self) -> Solve | None:
        """Form the matrices of (5) and (6), which predictor and corrector share."""
        at, self.ratio = self.at, self.primal / self.dual
        stiffness = 1 / (self.ratio[self.s] + self.ratio[self.xi] + self.compliance)
        if at.gradient is not None and (at.hessian is not None or self.G is self.A):
            assert isinstance(self.A, np.ndarray) and isinstance(self.G, np.ndarray)
            if self.G is self.A:
                self.G = self.A.copy()
            np.add(self.A[:-1], at.gradient, out=self.G[:-1])
        self.force = self.G @ self.dual[self.s] + self.quadratic * self.x + self.linear
        diagonal = self.quadratic.copy()
        coupling = self.lift.add_curvature(diagonal, 1 / self.ratio[self.faces])
        hessian = Hessian() if at.hessian is None else at.hessian(self.dual[self.s])
        return factorise(diagonal, coupling, hessian, self.G, stiffness)

    def _direction(self, solve: Solve, aim: Array) -> tuple[Array, Array, Array, float]:
        """Solve (5) and (6), recover the pairs by (4), and find the length at which one hits 0."""
        s, faces, ratio = self.s, self.faces, self.ratio
        row_constant, force_constant = self.derivatives.constants(aim[self.own])
        excess = self.rows + aim[s] - aim[self.xi] + row_constant
        force = self.force.copy()
        force[:-1] += force_constant
        dfaces = dlambda = aim[faces]
        if len(dfaces):  # most problems have none, and small ones are bound by the cost per call
            self.lift.add_normals(force, -aim[faces] / ratio[faces])
        dx, dalpha = solve(force, excess)
        if len(dfaces):
            dfaces = self.lift.faces(dx[:-1])
            dlambda = (aim[faces] - dfaces) / ratio[faces] - self.dual[faces]
        down, dmultipliers = self.derivatives.follow(dx[:-1], dalpha)
        ddual = np.concatenate([dalpha, -dalpha, dlambda, dmultipliers])
        dprimal = aim - self.primal - ratio * ddual
        dprimal[faces], dprimal[self.own] = dfaces, down
        rates = np.minimum(dprimal / self.primal, ddual / self.dual)
        return dx, dprimal, ddual, -1 / min(float(rates[rates.argmin()]), -1e-9)

    def proposal(self, whole: Derivatives) -> tuple[Array, float, Array, Array]:
        """w, the intercept's shift, and alpha and a worst perturbation for all of the rows."""
        problem, v, multipliers = self.problem, self.x[:-1], self.dual[self.faces]
        alpha, pull = np.zeros(len(problem.y)), (self.A @ self.dual[self.s])[:-1]
        alpha[self.points] = self.dual[self.s]
        if whole.has_variables:
            d = np.zeros(problem.X.shape)
            d[self.points] = self.derivatives.subgradient(
                self.at, self.dual[self.s], pull, multipliers
            ).T
            d = problem.uncertainty.clip(-problem.y[:, None] * d)
        else:
            at = self.at if whole is self.derivatives else whole.expand(v)
            d = (whole.subgradient(at, alpha, pull, multipliers) * -problem.y).T
        return self.lift.w(v).copy(), float(self.x[-1]), alpha, d
