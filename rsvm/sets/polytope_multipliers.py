"""A polytope's part of the Newton system, eliminated for all points in a batch.

By (28), h(g) = min room.z over z >= 0 with D'z = g. With p = alpha d as the multiplier of that
equation, z's multiplier is kappa = alpha room - D p. Eliminating z and kappa leaves one matrix
K = D' diag(z / kappa) D per point, whose inverse acts as the Hessian.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, packed
from rsvm.sets.derivatives import Derivatives, Expansion, Hessian
from rsvm.sets.lifts import Lift
from rsvm.stacks import inverse_root

MAX_KINDS = 32  # of points, by their class and their far facets


class Multipliers(Derivatives):
    """The derivatives of a polytope, whose own variables are the z of (28)."""

    has_variables = True

    def __init__(self, D: Array, room: Array, unit: Array, sign: Array, far: float) -> None:
        """Facets further than `far` are brought in to that distance."""
        self.is_far = room > far
        self.lift, self.sign = Lift(D.shape[-1]), sign
        self.D, self.room = D, packed(np.minimum(room, far).T)
        self.scale = np.outer(unit, sign)
        self.unit, self.units = unit, np.outer(unit, unit)
        if D.ndim == 2:
            self.outer = np.einsum("kj,kl->jlk", D, D).reshape(-1, len(D))

    def take(self, i: Array) -> "Multipliers":
        D = self.D if self.D.ndim == 2 else self.D[i]
        fewer = Multipliers(D, self.room.T[i], self.unit, self.sign[i], np.inf)
        fewer.p = self.p.take(i, axis=1)
        return fewer

    def _apply(self, d: Array) -> Array:
        return self.D.dot(d) if self.D.ndim == 2 else (self.D @ d.T[:, :, None])[:, :, 0].T

    def _adjoint(self, z: Array) -> Array:
        return self.D.T.dot(z) if self.D.ndim == 2 else (z.T[:, None, :] @ self.D)[:, 0].T

    def _solve(self, g: Array) -> Array:
        return _solved(self.root, packed(g))

    def start(self, alpha: Array, mu: float) -> tuple[Array, Array]:
        self.p = np.zeros(self.scale.shape)
        kappa = alpha * (self.room + 0.15)
        return (mu / len(kappa) / kappa).ravel(), kappa.ravel()

    def eliminate(self, alpha: Array, own: Array, multipliers: Array) -> Array:
        n, m = self.p.shape
        kappa = multipliers.reshape(-1, m)
        self.alpha, self.z = alpha, own.reshape(-1, m)
        self.theta = self.z / kappa
        if self.D.ndim == 2:
            K = self.outer.dot(self.theta).reshape(n, n, m)
        else:
            K = (self.D.swapaxes(1, 2) * self.theta.T[:, None, :]) @ self.D
            K = np.ascontiguousarray(K.transpose(1, 2, 0))
        self.root = _root(K)
        self.residual = alpha * self.room - self._apply(self.p) - kappa
        # A flat polytope has no interior: widening it in step with the gap keeps z bounded.
        self.residual += 0.03 * np.minimum(self.z, 1) * kappa
        # The weighted least-squares point of the facets, as a correction to the current one.
        d = self.p / alpha
        self.d = d + self._solve(self._adjoint(self.theta * (self.room - self._apply(d))))
        self.clearance = self.room - self._apply(self.d)
        return _column_dots(self.theta * self.clearance, self.clearance)

    def expand(self, v: Array) -> Expansion:
        self.g = self.scale * v[:, None]
        flat = self.root.reshape(len(v), -1)
        gradient = self.scale * self.d

        def hessian(alpha: Array) -> Hessian:
            return Hessian(dense=flat.dot(flat.T) * self.units)

        return Expansion(v.dot(gradient), gradient, hessian)

    def constants(self, aim: Array) -> tuple[Array, Array]:
        self.aim = aim.reshape(self.z.shape)
        z = self.aim - self.theta * self.residual
        self.unbalanced = self.g - self._adjoint(z)
        force = self.p - self.alpha * self.d + self._solve(self.unbalanced)
        return _column_dots(self.clearance, z), np.vecdot(self.scale, force)

    def follow(self, dv: Array, dalpha: Array) -> tuple[Array, Array]:
        shift = self._solve(self.unbalanced + self.scale * dv[:, None])
        self.dp = shift + self.d * dalpha
        dkappa = self.residual + self.clearance * dalpha - self._apply(shift)
        return (self.aim - self.z - self.theta * dkappa).ravel(), dkappa.ravel()

    def advance(self, step: float) -> None:
        self.p += step * self.dp

    def settled(self, w: Array) -> Array:
        """Without its rounding errors along the far sides, which their length would magnify."""
        if not self.is_far.any():
            return w
        from scipy.optimize import nnls

        kinds = np.unique(np.column_stack([self.is_far, self.sign]), axis=0, return_index=True)[1]
        for i in kinds[:MAX_KINDS]:
            near = (self.D if self.D.ndim == 2 else self.D[i])[~self.is_far[i]]
            if len(near):
                z, miss = nnls(near.T, g := self.scale[:, i] * w)
                w = z @ near / self.scale[:, i] if miss <= 1e-8 * np.linalg.norm(g) else w
        return w

    def subgradient(self, at: Expansion, alpha: Array, pull: Array, multipliers: Array) -> Array:
        return self.scale * self.p / alpha


@compiled
def _column_dots(A: Array, B: Array) -> Array:
    out = np.zeros(A.shape[1])
    for k in range(len(A)):
        for i in range(len(out)):
            out[i] += A[k, i] * B[k, i]
    return out


@compiled
def _root(K: Array) -> Array:
    """R with R_i R_i' = K_i^-1. On a face K is singular: the pivots are kept above rounding."""
    n, _, m = K.shape
    R, largest, floor = np.zeros(K.shape), np.zeros(m), np.empty((n, m))
    for j in range(n):
        for i in range(m):
            largest[i] = max(largest[i], K[j, j, i])
    for j in range(n):
        for i in range(m):
            floor[j, i] = 1e-14 * K[j, j, i] + 1e-30 * largest[i] + 1e-200
    inverse_root(K, floor, R)
    return R


@compiled
def _solved(R: Array, g: Array) -> Array:
    """R_i R_i' g_i for each point."""
    half, out = np.zeros(g.shape), np.zeros(g.shape)
    for j in range(len(g)):
        for k in range(j, len(g)):
            for i in range(g.shape[1]):
                half[k, i] += R[j, k, i] * g[j, i]
    for j in range(len(g)):
        for k in range(j, len(g)):
            for i in range(g.shape[1]):
                out[j, i] += R[j, k, i] * half[k, i]
    return out
