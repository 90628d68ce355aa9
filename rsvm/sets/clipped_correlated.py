"""An ellipsoid with correlations, cut by a box.

Hold some coordinates at their faces b, and let C be the covariance of the others given those. The
worst point is then d = d0 + t C g, where d0 is the conditional mean, and with rho = b' cov^-1 b,

    h(g) = g.d0 + sqrt((1 - rho) (delta^2 + g' C g)),

at t = sqrt((1 - rho) / (delta^2 + g' C g)).

delta smooths it as it does an ellipsoid. The faces are found by following d from t = 0, along which
each coordinate that reaches or leaves a face is one sweep of the covariance matrix.
"""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled, packed
from rsvm.sets.box import Box
from rsvm.sets.derivatives import Derivatives, Expansion, Hessian
from rsvm.sets.ellipsoid import CorrelatedEllipsoid
from rsvm.sets.intersection import Intersection
from rsvm.sets.lifts import Lift

# The rows of a point's state, by coordinate: its side, or 0 if it is free; its face, or 0; its part
# of g, or 0 if it is held; and the constant and the slope in t of its value, or of its multiplier.
SIDE, HELD, PULL, CONSTANT, SLOPE = range(5)


class ClippedCorrelated(Intersection):
    """The points of `inner` that lie in a box which holds 0."""

    def __init__(self, inner: CorrelatedEllipsoid, box: Box) -> None:
        super().__init__(inner, box)
        n = box.lower.shape[1]
        self.cov = packed(inner.kappa**2 * np.asarray(inner.cov).reshape(-1, n, n))
        self.faces = packed(np.stack([box.lower, box.upper], axis=1))

    def support(self, G: Array) -> Array:
        return _supports(packed(G), self.cov, self.faces)

    def derivatives(self, sign: Array) -> Derivatives:
        def expand(v: Array, points: Array) -> Expansion:
            value, gradient, t, C, u = _expanded(v, packed(sign), points, self.cov, self.faces)

            def hessian(alpha: Array) -> Hessian:
                weights, diagonal = alpha * t, np.zeros(len(v))
                diagonal[-1], dense = weights.sum(), weights.dot(C.reshape(len(C), -1))
                return Hessian(diagonal, dense.reshape(C.shape[1:]), u, weights)

            return Expansion(value, gradient, hessian)

        derivatives = Derivatives(Lift(self.cov.shape[-1], extra=1), expand, np.arange(len(sign)))
        derivatives.trust = 0.003  # the box's edges are nearly kinks, in which a long step jams
        return derivatives


@compiled
def _supports(G: Array, cov: Array, faces: Array) -> Array:
    n = G.shape[1]
    values, M, state = np.empty(len(G)), np.empty((n, n)), np.empty((5, n))
    for i in range(len(G)):
        values[i] = _follow(G[i], 0.0, cov[min(i, len(cov) - 1)], faces[i], M, state)[0]
    return values


@compiled
def _expanded(
    v: Array, sign: Array, points: Array, cov: Array, faces: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """In v = (w, delta): the values, the gradients, and t, C and u of the Hessians.

    Those are t (diag(C, 1) - u u').
    """
    m, n, delta = len(points), len(v) - 1, v[-1]
    values, gradient, ts = np.empty(m), np.empty((n + 1, m)), np.empty(m)
    C, u, g, state = np.empty((m, n, n)), np.empty((n + 1, m)), np.empty(n), np.empty((5, n))
    for k in range(m):
        i, M = points[k], C[k]
        for j in range(n):
            g[j] = sign[i] * v[j]
        values[k], t, square = _follow(g, delta, cov[min(i, len(cov) - 1)], faces[i], M, state)
        inverse = 1 / np.sqrt(square)
        for j in range(n):
            free = state[SIDE, j] == 0
            slope = sign[i] * state[SLOPE, j] * free
            gradient[j, k] = sign[i] * state[CONSTANT if free else HELD, j] + t * slope
            u[j, k] = slope * inverse
            if not free:
                for h in range(n):
                    M[j, h] = M[h, j] = 0.0
        ts[k], u[n, k], gradient[n, k] = t, delta * inverse, t * delta
    return values, gradient, ts, C, u


@compiled
def _follow(
    g: Array, delta: float, cov: Array, faces: Array, M: Array, state: Array
) -> tuple[float, float, float]:
    """h, t and delta^2 + g' C g. It leaves the swept covariance in `M`, and the `state`."""
    n, now, last, least = len(g), 0.0, -1, np.inf
    side = state[SIDE]
    for j in range(n):
        side[j], state[HELD, j], state[PULL, j] = 0.0, 0.0, g[j]
        for h in range(n):
            M[j, h] = cov[j, h]
    for _ in range(20 * n + 20):
        base, left, square = 0.0, 1.0, delta**2
        for j in range(n):
            constant, slope = 0.0, g[j] - state[PULL, j]
            for h in range(n):
                constant += M[j, h] * state[HELD, h]
                slope += M[j, h] * state[PULL, h]
            state[CONSTANT, j], state[SLOPE, j] = constant, slope
            base += g[j] * state[HELD, j] + state[PULL, j] * constant
            left, square = left + state[HELD, j] * constant, square + state[PULL, j] * slope
        left, square = max(left, 0.0), max(square, delta**2, 1e-300)
        value, t, k = base + np.sqrt(left * square), np.sqrt(left / square), -1
        least = min(least, value) if last < 0 else least
        soonest = t
        for j in range(n):
            constant, slope, when = state[CONSTANT, j], state[SLOPE, j], np.inf
            if side[j] * slope < 0:
                when = -constant / slope
            elif not side[j] and slope and M[j, j] > 1e-12 * cov[j, j]:
                when = (faces[int(slope > 0), j] - constant) / slope
            # What has just changed cannot change back at once, though rounding may say so.
            if when < soonest and (
                j != last
                or when > now * (1 + 1e-12)
                or (not side[j] and faces[0, j] == faces[1, j])
            ):
                soonest, k = when, j
        if k < 0:
            return value, t, square
        _sweep(M, k, -1.0 if side[k] else 1.0)
        side[k], now, last = 0.0 if side[k] else np.sign(state[SLOPE, k]), max(now, soonest), k
        state[HELD, k], state[PULL, k] = (
            (faces[int(side[k] > 0), k], 0.0) if side[k] else (0.0, g[k])
        )
    return least, t, square  # the whole ellipsoid's value, which errs on the safe side


@compiled
def _sweep(M: Array, k: int, direction: float) -> None:
    """Condition on coordinate k, or with a direction of -1 undo that."""
    pivot = 1 / M[k, k]
    for j in range(len(M)):
        if j != k:
            factor = M[j, k] * pivot
            for h in range(len(M)):
                M[j, h] -= factor * M[k, h]
            M[j, k] = direction * factor
    for h in range(len(M)):
        M[k, h] *= direction * pivot
    M[k, k] = -pivot
