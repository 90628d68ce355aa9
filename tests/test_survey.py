"""Each formulation against the survey's program, written out point by point."""

import cvxpy as cp
import numpy as np
import pytest
from problems import blobs
from scipy.linalg import sqrtm
from scipy.stats import norm
from sklearn.base import clone
from sklearn.svm import SVC

from rsvm import RobustSVC, UncertainData
from rsvm.bernstein import nu

M, N, C, ETA, EPSILON = 16, 3, 2.0, 0.8, 0.15
DATA, Y = blobs(M, N, seed=3)
X, L, U = DATA.X, DATA.lower, DATA.upper
KAPPA_C, KAPPA_B = np.sqrt((1 - EPSILON) / EPSILON), np.sqrt(2 * np.log(1 / EPSILON))
SOLVERS = pytest.mark.parametrize("solver", ["native", "clarabel"])


def literal(rows, regulariser=lambda w: cp.sum_squares(w) / 2):
    """`rows(i, w, b, xi_i)` gives the constraints of point i."""
    w, b, xi = cp.Variable(N), cp.Variable(), cp.Variable(M, nonneg=True)
    constraints = [row for i in range(M) for row in rows(i, w, b, xi[i])]
    program = cp.Problem(cp.Minimize(regulariser(w) + C * cp.sum(xi)), constraints)
    program.solve(solver="CLARABEL")
    assert np.linalg.norm(w.value) > 0.1 and xi.value.max() > 0.01
    return program.value


def optimum(name, solver, data=DATA, **params):
    model = RobustSVC(name, C=C, eta=ETA, epsilon=EPSILON, solver=solver, **params).fit(data, Y)
    return pytest.approx(model.objective_, rel=1e-6)


@SOLVERS
def test_nominal_is_6(solver):
    assert literal(lambda i, w, b, xi: [Y[i] * (w @ X[i] + b) >= 1 - xi]) == optimum(
        "nominal", solver
    )


def ball_rows(q):
    return lambda i, w, b, xi: [
        Y[i] * (w @ X[i] + b) - ETA * DATA.radius[i] * cp.norm(w, q) >= 1 - xi
    ]


@SOLVERS
@pytest.mark.parametrize("p, q", [(1, np.inf), (1.5, 3), (2, 2), (5, 1.25), (np.inf, 1)])
def test_ball_is_17(solver, p, q):
    assert literal(ball_rows(q)) == optimum("ball", solver, p=p)


@SOLVERS
@pytest.mark.parametrize("p, q", [(1, np.inf), (np.inf, 1)])
def test_ball_lp_is_19_and_21(solver, p, q):
    assert literal(ball_rows(q), lambda w: cp.norm(w, q) / 2) == optimum("ball_lp", solver, p=p)


@SOLVERS
def test_interval_is_24(solver):
    c, s = X + ETA * ((L + U) / 2 - X), ETA * (U - L) / 2

    def rows(i, w, b, xi):
        return [Y[i] * (w @ c[i] + b) >= 1 - xi + cp.norm1(np.diag(s[i]) @ w)]

    assert literal(rows) == optimum("interval", solver)


@SOLVERS
def test_polyhedral_is_29(solver):
    D, d = DATA.D, X @ DATA.D.T + ETA * (DATA.d - X @ DATA.D.T)

    def rows(i, w, b, xi):
        z = cp.Variable(len(D), nonneg=True)
        return [d[i] @ z - Y[i] * b <= -1 + xi, D.T @ z + Y[i] * w == 0]

    assert literal(rows) == optimum("polyhedral", solver)


def covariances(rank):
    F = 0.15 * np.random.default_rng(0).normal(size=(M, N, rank))
    return F, F @ F.swapaxes(1, 2)


@SOLVERS
@pytest.mark.parametrize("name, kappa", [("chebyshev", KAPPA_C), ("gaussian", norm.isf(EPSILON))])
@pytest.mark.parametrize("rank", [None, 1, 4])
def test_ellipsoids_are_38(solver, name, kappa, rank):
    roots, data = [np.diag(s) for s in DATA.std], DATA
    if rank:
        roots, cov = covariances(rank)
        data = UncertainData(X, cov=cov)

    def rows(i, w, b, xi):
        return [Y[i] * (w @ X[i] + b) >= 1 - xi + kappa * cp.norm(roots[i].T @ w)]

    assert literal(rows) == optimum(name, solver, data)


def with_means(width):
    """The data with bounds on its means, and the matrices of (40)."""
    lo, hi = X - width * DATA.std, X + width / 2 * DATA.std
    c, s = (L + U) / 2, (U - L) / 2
    second = np.max(
        [DATA.std**2 + 2 * (X - c) * (mu - X) + (X - c) ** 2 for mu in (lo, hi)], axis=0
    )
    data = UncertainData(X, std=DATA.std, lower=L, upper=U, mean_lower=lo, mean_upper=hi)
    return data, lo, hi, s * nu((lo - c) / s, (hi - c) / s, second / s**2)


@SOLVERS
@pytest.mark.parametrize("width", [0, 0.5])
def test_bernstein_is_43(solver, width):
    data, lo, hi, Sigma = with_means(width)

    def rows(i, w, b, xi):
        z = cp.Variable(N)
        return [
            1 - xi - Y[i] * b + cp.sum(z) + KAPPA_B * cp.norm(np.diag(Sigma[i]) @ w) <= 0,
            *(z >= cp.multiply(-Y[i] * mu[i], w) for mu in (lo, hi)),
        ]

    assert literal(rows) == optimum("bernstein", solver, data)


def rows_of_47(lo, hi, roots):
    def rows(i, w, b, xi):
        z, z_tilde, a = cp.Variable(N), cp.Variable(N), cp.Variable(N)
        return [
            1 - xi - Y[i] * b + cp.sum(z_tilde) + cp.sum(z) + cp.norm(roots[i] @ a) <= 0,
            *(z >= cp.multiply(mu[i], a) for mu in (lo, hi)),
            *(z_tilde >= cp.multiply(-end[i], Y[i] * w + a) for end in (L, U)),
        ]

    return rows


@SOLVERS
@pytest.mark.parametrize("width", [0, 0.5])
def test_the_box_models_are_47(solver, width):
    data, lo, hi, Sigma = with_means(width)
    for name, axes in (("bernstein_box", KAPPA_B * Sigma), ("chebyshev_box", KAPPA_C * DATA.std)):
        assert literal(rows_of_47(lo, hi, list(map(np.diag, axes)))) == optimum(name, solver, data)


@pytest.mark.parametrize("width", [0, 0.3])
def test_correlations_with_a_box_or_uncertain_means(width):
    cov, (_, lo, hi, _) = covariances(4)[1], with_means(width)
    data = UncertainData(X, cov=cov, lower=L, upper=U, mean_lower=lo, mean_upper=hi)
    roots = [KAPPA_C * sqrtm(one) for one in cov]
    assert literal(rows_of_47(lo, hi, roots)) == optimum("chebyshev_box", "auto", data)

    def rows(i, w, b, xi):
        worst = cp.sum(cp.maximum(*(cp.multiply(-Y[i] * mu[i], w) for mu in (lo, hi))))
        return [1 - xi - Y[i] * b + worst + cp.norm(roots[i] @ w) <= 0]

    assert literal(rows) == optimum("chebyshev", "native", data)
    assert literal(rows) == optimum("chebyshev", "clarabel", data)


@pytest.mark.parametrize("cost, distance", [(1e-6, 2), (0.003, 2), (0.1, 2), (10, 2), (np.inf, 9)])
def test_nominal_matches_smo(cost, distance):
    data, y = blobs(120, 4, distance=distance)
    ours, smo = RobustSVC(C=cost).fit(data.X, y), SVC(kernel="linear", C=min(cost, 1e4), tol=1e-10)
    smo.fit(data.X, y)
    np.testing.assert_allclose(ours.coef_, smo.coef_, atol=1e-4)
    np.testing.assert_allclose(ours.intercept_, smo.intercept_, atol=1e-4)
    np.testing.assert_array_equal(ours.predict(data.X), smo.predict(data.X))
    assert list(ours.support_) == sorted(smo.support_)
    np.testing.assert_allclose(ours.alpha_[smo.support_], abs(smo.dual_coef_[0]), atol=2e-3)


def test_the_corrected_dual_30_meets_the_primal_and_the_printed_one_is_0():
    data, y = blobs(M, N, distance=8)
    lam, mu = cp.Variable(M, nonneg=True), cp.Variable((M, N))
    value = cp.Maximize(cp.sum(lam) - cp.sum_squares(y @ mu) / 2)
    facets = cp.multiply(lam[:, None], data.d) + mu @ data.D.T
    model = RobustSVC("polyhedral", C=np.inf).fit(data, y)
    corrected = cp.Problem(value, [facets >= 0, lam @ y == 0]).solve("CLARABEL")
    assert corrected == pytest.approx(model.objective_, rel=1e-6)
    np.testing.assert_allclose(-y @ mu.value, model.coef_[0], atol=1e-4)
    assert abs(cp.Problem(value, [facets == 0, lam @ y == 0]).solve("CLARABEL")) < 1e-7


@pytest.mark.parametrize("seed", range(8))
def test_best_case_lies_in_its_bracket(seed):
    data, y = blobs(14, 2, seed, noise=0.35, distance=1 + seed % 3)
    K, r = 48, data.radius

    def plain(radius, angle):
        moved = data.X + np.outer(y * radius, [np.cos(angle), np.sin(angle)])
        smo = SVC(kernel="linear", tol=1e-9).fit(moved, y)
        return (smo.coef_**2).sum() / 2 + np.maximum(1 - y * smo.decision_function(moved), 0).sum()

    angles = 2 * np.pi * np.arange(K) / K
    lower, upper = (min(plain(r * s, a) for a in angles) for s in (1 / np.cos(np.pi / K), 1))
    model = RobustSVC("best_case").fit(data, y)
    assert lower - 1e-5 <= model.objective_ <= upper + 1e-5
    w = model.coef_[0]
    slack = np.maximum(1 - y * model.decision_function(data) - r * np.linalg.norm(w), 0)
    assert model.objective_ == pytest.approx(w @ w / 2 + slack.sum(), rel=1e-9)
    assert np.isnan(model.gap_)


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
@pytest.mark.parametrize("m, n", [(60, 2), (150, 8), (30, 50)])
def test_best_case_ends_where_a_search_by_the_conic_solver_does(m, n, C):
    data, y = blobs(m, n, seed=n, noise=0.2)
    ours, conic = (RobustSVC("best_case", C=C, solver=k).fit(data, y) for k in ("auto", "clarabel"))
    assert ours.objective_ == pytest.approx(conic.objective_, rel=1e-4)
    far = clone(ours).fit(UncertainData(data.X + 1e6, radius=data.radius), y)
    assert far.objective_ == pytest.approx(ours.objective_, rel=1e-4)
