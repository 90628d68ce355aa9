"""The survey's programs as well-vectorised CVXPY models, written without any part of rsvm."""

import cvxpy as cp
import numpy as np
from scipy import sparse

SOLVERS = ["PIQP", "ECOS", "CLARABEL", "QOCO", "HIGHS"]


def nu(variance):
    """(42) for a centred law."""
    L = -np.log(variance)
    return np.sqrt(variance * np.sinh(L) / L)


def root(cov):
    try:
        return np.linalg.cholesky(cov)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(cov)
        return vectors * np.sqrt(np.maximum(values, 0))[:, None, :]


def program(name, X, y, fields, C=1.0, eta=1.0, epsilon=0.1, p=2):
    m, n = X.shape
    w, b, xi = cp.Variable(n), cp.Variable(), cp.Variable(m, nonneg=True)
    room = cp.multiply(y, X @ w + b) - 1 + xi
    regulariser, q = cp.sum_squares(w) / 2, np.inf if p == 1 else 1 + 1 / (p - 1)
    kappa = np.sqrt((1 - epsilon) / epsilon)
    if "lower" in fields:
        s = (fields["upper"] - fields["lower"]) / 2
    if name.startswith("bernstein"):
        axes = np.sqrt(-2 * np.log(epsilon)) * s * nu((fields["std"] / s) ** 2)

    if name == "nominal":
        constraints = [room >= 0]
    elif name in ("ball", "ball_lp"):
        t = cp.Variable()
        constraints = [room >= eta * fields["radius"] * t, cp.norm(w, q) <= t]
        regulariser = t / 2 if name == "ball_lp" else regulariser
    elif name == "interval":
        constraints = [room >= eta * s @ cp.abs(w)]
    elif name == "polyhedral":
        D, z = fields["D"], cp.Variable(fields["d"].shape, nonneg=True)
        depth = eta * (fields["d"] - X @ D.T)
        constraints = [room >= cp.sum(cp.multiply(depth, z), axis=1), z @ D == cp.outer(-y, w)]
    elif name == "chebyshev_box" and "cov" in fields:
        a, t = cp.Variable((m, n)), cp.Variable(m)
        roots = sparse.block_diag(kappa * root(fields["cov"]).swapaxes(1, 2), "csr")
        image = cp.reshape(roots @ cp.vec(a, order="C"), (m, n), order="C")
        box = cp.sum(cp.multiply(s, cp.abs(cp.outer(np.ones(m), w) - a)), axis=1)
        constraints = [room >= t + box, cp.SOC(t, image, axis=1)]
    elif name == "chebyshev" and "cov" in fields:
        t, roots = cp.Variable(m), kappa * root(fields["cov"]).swapaxes(1, 2)
        image = cp.reshape(sparse.csr_array(roots.reshape(m * n, n)) @ w, (m, n), order="C")
        constraints = [room >= t, cp.SOC(t, image, axis=1)]
    elif name in ("chebyshev", "bernstein"):
        axes = kappa * fields["std"] if name == "chebyshev" else axes
        constraints = [cp.SOC(room, axes_times(axes, w), axis=1)]
    elif name in ("bernstein_box", "chebyshev_box"):
        axes = kappa * fields["std"] if name == "chebyshev_box" else axes
        a, t = cp.Variable((m, n)), cp.Variable(m)
        box = cp.sum(cp.multiply(s, cp.abs(cp.outer(np.ones(m), w) - a)), axis=1)
        constraints = [room >= t + box, cp.SOC(t, cp.multiply(axes, a), axis=1)]
    elif name == "chernoff":  # centred, so both sides have the law with an atom at s
        V, t, H = fields["std"] ** 2, cp.Variable(m, nonneg=True), cp.Variable((m, n))
        T, size, p = cp.outer(t, np.ones(n)), cp.Variable((m, n)), V / (V + s**2)
        top, rest = cp.Variable((m, n)), cp.Variable((m, n))
        constraints = [
            size >= cp.outer(np.ones(m), w),
            size >= -cp.outer(np.ones(m), w),
            cp.ExpCone(cp.multiply(s, size) - H, T, top),
            cp.ExpCone(-cp.multiply(V / s, size) - H, T, rest),
            cp.multiply(p, top) + cp.multiply(1 - p, rest) <= T,
            room >= cp.sum(H, axis=1) - np.log(epsilon) * t,
        ]
    return cp.Problem(cp.Minimize(regulariser + C * cp.sum(xi)), constraints)


def axes_times(axes, w):
    """The matrix axes_ij w_j, as one sparse map of w."""
    m, n = axes.shape
    stacked = sparse.csr_array((axes.ravel(), np.tile(np.arange(n), m), np.arange(m * n + 1)))
    return cp.reshape(stacked @ w, (m, n), order="C")


def regression(X, target, std, tube=0.1, epsilon=0.1):
    """Chebyshev's tube, with half of the risk on each side."""
    m, n = X.shape
    w, b, t, xi = cp.Variable(n), cp.Variable(), cp.Variable(m), cp.Variable((2, m), nonneg=True)
    error, kappa = X @ w + b - target, np.sqrt(2 / epsilon - 1)
    sides = [error + t <= tube + xi[0], t - error <= tube + xi[1]]
    cones = cp.SOC(t, axes_times(kappa * std, w), axis=1)
    return cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + cp.sum(xi)), [*sides, cones])
