"""Both routes on hard and random problems, and the certificate that judges them."""

import os
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from problems import CONVEX, blobs, hard_cases, random_problem

from rsvm import RobustSVC, UncertainData
from rsvm.errors import InseparableError, UncertifiedError
from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.sets import Ellipsoid
from rsvm.solvers import Problem, conic, dense, native, routes
from rsvm.solvers.certificate import certify

pytestmark = pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")
RANDOM_CASES = int(os.environ.get("RSVM_RANDOM_CASES", 150))


@pytest.mark.parametrize("solver", ["auto", "clarabel"])
@pytest.mark.parametrize("case", hard_cases(), ids=lambda case: case["name"])
def test_hard_cases(case, solver):
    model = RobustSVC(**case["params"], solver=solver).fit(UncertainData(**case["data"]), case["y"])
    assert model.objective_ == pytest.approx(case["objective"], rel=1e-6)
    assert model.collapsed_ == case["collapsed"]
    assert model.solver_ == {"auto": "native"}.get(solver, solver)


@pytest.mark.parametrize("seed", range(RANDOM_CASES))
def test_native_agrees_with_conic(seed):
    kind, params, data, y, weights = random_problem(seed)
    ours, reference = RobustSVC(**params), RobustSVC(**params, solver="clarabel")
    try:
        ours.fit(data, y, weights)
    except InseparableError:
        with pytest.raises((InseparableError, UncertifiedError)):
            reference.fit(data, y, weights)
        return
    assert ours.gap_ <= 1e-6
    try:
        reference.fit(data, y, weights)
    except UncertifiedError:
        pytest.skip(f"Clarabel cannot certify this case of {kind}")
    assert ours.objective_ == pytest.approx(reference.objective_, rel=2e-6)
    assert ours.collapsed_ == reference.collapsed_


def fitted(name, data, y, **params):
    return RobustSVC(name, **{"p": 1 if name == "ball_lp" else 2, **params}).fit(data, y)


@pytest.mark.parametrize("shape", [(40, 3), (1500, 8), (12, 130)])
@pytest.mark.parametrize("name", CONVEX)
def test_the_certificate_can_be_checked_by_hand(name, shape):
    """The larger shape drops rows on the way, and the wide one factorises the other side."""
    shape = (12, 40) if name == "polyhedral" and shape[1] > 100 else shape
    data, y = blobs(*shape, noise=0.3 / np.sqrt(shape[1]))
    model = fitted(name, data, y, C=0.7)
    w, alpha, z = model.coef_[0], model.alpha_, model.worst_points_
    uncertainty = FORMULATIONS[name].uncertainty_set(data, model.fitted_.knobs)
    slack = np.maximum(
        1 - y * model.decision_function(data) + uncertainty.support(np.outer(-y, w)), 0
    )
    np.testing.assert_allclose(model.slack_, slack, atol=1e-10)
    assert alpha.min() >= 0 and alpha.max() <= 0.7 and abs(alpha @ y) < 1e-10
    for G in np.random.default_rng(0).normal(size=(3, *shape)):
        assert ((G * (z - data.X)).sum(axis=1) <= uncertainty.support(G) + 1e-9).all()
    u = (alpha * y) @ z
    if name == "ball_lp":
        assert abs(u).sum() <= 0.5 + 1e-12
        primal, dual = abs(w).max() / 2 + 0.7 * slack.sum(), alpha.sum()
    else:
        primal, dual = w @ w / 2 + 0.7 * slack.sum(), alpha.sum() - u @ u / 2
    assert model.objective_ == pytest.approx(primal, rel=1e-10)
    assert -1e-12 <= 1 - dual / primal <= 1.1e-8
    assert model.solver_ == "native" and not model.collapsed_
    worst = y * model.decision_function(z)
    np.testing.assert_allclose(worst, model.worst_case_margin(data, y), atol=1e-3)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_shifts_and_permutations_change_nothing(name):
    data, y = blobs(50, 3, seed=1)
    model, order = fitted(name, data, y), np.random.default_rng(0).permutation(50)
    other = fitted(name, data[order].standardised(np.array([1e4, -3, 0]), np.ones(3)), y[order])
    assert other.objective_ == pytest.approx(model.objective_, rel=1e-7)
    np.testing.assert_allclose(other.coef_, model.coef_, atol=1e-3)


@pytest.mark.parametrize("name", CONVEX[1:])
def test_a_larger_set_never_lowers_the_objective(name):
    data, y = blobs(40, 4, seed=2)
    sizes = [(0, 0.5), (0.3, 0.3), (1, 0.1), (3, 0.01), (30, 1e-5)]
    objectives = [fitted(name, data, y, eta=eta, epsilon=e).objective_ for eta, e in sizes]
    assert (np.diff(objectives) > -1e-6).all() and objectives[-1] > objectives[0]


def test_an_unbounded_polytope_confines_the_weights():
    data, y = blobs(30, 2)
    D = np.array([[1.0, 0], [-1, 0]])
    strip = UncertainData(data.X, D=D, d=data.X @ D.T + 0.1)
    alone = RobustSVC("ball", eta=0.1).fit(data.X[:, :1], y)
    model = RobustSVC().fit(strip, y)
    assert model.objective_ == pytest.approx(alone.objective_, rel=1e-6)
    assert abs(model.coef_[0, 1]) < 1e-8


def test_the_certificate_rejects_a_wrong_answer():
    data, y = blobs()
    problem = Problem(data.X, 1.0 * y, np.ones(30), np.ones(30), Ellipsoid(data.std))
    right = routes.solve(problem)
    shift = right.b + problem.centre @ right.w - problem.flat_intercept
    d = right.worst_points - data.X
    assert certify(problem, right.w, shift, right.alpha, d, 1e-8).residual <= 1e-8
    assert certify(problem, 1.01 * right.w, shift, right.alpha, d, 1e-8).residual > 1e-5
    assert certify(problem, 0 * right.w, 0, np.full(30, 1.0), d, 1e-8).residual > 0.1
    tiny = replace(problem, cost=np.full(30, 1e-12))  # w = 0 is within any gap here, but is wrong
    assert certify(tiny, 0 * right.w, 0, tiny.cost, d, 1e-8).residual > 0.1


def test_an_uncertified_fit_falls_back_and_then_raises(monkeypatch):
    data, y = blobs()
    expected = RobustSVC().fit(data, y).objective_
    monkeypatch.setattr(native, "MAX_STEPS", 3)
    model = RobustSVC().fit(data, y)
    assert model.solver_ == "clarabel" and model.objective_ == pytest.approx(expected, rel=1e-7)
    with pytest.raises(UncertifiedError):
        RobustSVC(solver="native").fit(data, y)
    monkeypatch.setitem(conic.TIGHT, "CLARABEL", {"max_iter": 2})
    with pytest.raises(UncertifiedError, match="could not be certified"):
        RobustSVC().fit(data, y)


@pytest.mark.parametrize("k", [1, 7, 385, 600])
def test_the_factor_solves_with_a_ridge_and_notices_an_indefinite_matrix(k):
    rng = np.random.default_rng(k)
    G, ridge, L = rng.normal(size=(k, k // 2)), rng.uniform(1, 2, k), np.empty((k, k))
    M, x = G @ G.T, rng.normal(size=k)
    expected = np.linalg.solve(M + np.diag(ridge), x)
    assert dense.cholesky(np.tril(M), ridge, L)
    dense.substitute(L, x)
    np.testing.assert_allclose(x, expected, atol=1e-10)
    ridge[-1] = -M[-1, -1] - 1
    assert not dense.cholesky(np.tril(M), ridge, L)


def test_rows_dropped_by_mistake_are_noticed(monkeypatch):
    data, y = blobs(2000, 6)
    expected = RobustSVC().fit(data, y).objective_

    def careless(problem, iterate, *_):
        if not iterate.is_screened:
            iterate.keep(iterate.points < 1000)

    monkeypatch.setattr(native, "_drop_inactive", careless)
    assert RobustSVC(solver="native").fit(data, y).objective_ == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("name", CONVEX)
def test_every_problem_compiles_for_mosek(name):
    data, y = blobs()
    formulation, knobs = FORMULATIONS[name], Knobs(p=1 if name == "ball_lp" else 3)
    parts = formulation.uncertainty_set(data, knobs), formulation.regulariser(knobs)
    problem = Problem(data.X, 1.0 * y, np.ones(30), np.ones(30), *parts)
    _, chain, _ = conic.build(problem, np.ones(3), 1.0).program.get_problem_data("MOSEK")
    assert chain.solver.name() == "MOSEK"


def test_mosek_without_a_licence_says_so_in_one_line(monkeypatch, tmp_path):
    monkeypatch.setenv("MOSEKLM_LICENSE_FILE", str(tmp_path / "none.lic"))
    with pytest.raises(RuntimeError, match=r"^MOSEK found no valid licence[^\n]*$"):
        RobustSVC(solver="mosek").fit(*blobs())


@pytest.mark.parametrize("spread", [0, 1e-16, 1e-11, 1e11])
def test_a_polytope_does_not_depend_on_how_far_the_points_are_spread(spread):
    data, y = blobs(30, 3)
    X, s = data.X * [1, 1, spread] + [0, 0, 0.3], np.array([0.1, 0.2, 0.3])
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    D, G = np.vstack([turn, -turn]), np.random.default_rng(1).normal(size=X.shape)
    turned = UncertainData(X, D=D, d=X @ D.T + np.tile(s, 2))
    h = FORMULATIONS["polyhedral"].uncertainty_set(turned, Knobs()).support(G)
    np.testing.assert_allclose(h, abs(G @ turn.T) @ s, rtol=1e-9 + 1e-14 * spread)
    if spread < 1:
        box = UncertainData(X @ turn.T, lower=X @ turn.T - s, upper=X @ turn.T + s)
        objectives = [RobustSVC().fit(data, y).objective_ for data in (turned, box)]
        assert objectives[0] == pytest.approx(objectives[1], rel=1e-7)


@pytest.mark.parametrize("solver", ["native", "clarabel"])
def test_the_weights_are_right_where_they_barely_move_the_objective(solver):
    data, y = blobs(40, 3)
    usual = RobustSVC(C=1e-5).fit(data[9:], np.maximum(y[9:], np.arange(31) // 24 * 2 - 1))
    tiny = RobustSVC(solver=solver).fit(
        data[9:].standardised(np.zeros(3), np.full(3, 1e6)),
        np.maximum(y[9:], np.arange(31) // 24 * 2 - 1),
    )
    np.testing.assert_allclose(tiny.coef_ * 10, usual.coef_, rtol=5e-3)


def test_a_polytope_with_many_features_takes_the_sparse_route():
    data, y = blobs(8, 120, noise=0.03)
    box = UncertainData(data.X, D=data.D[:240], d=data.d[:, :240])
    model = RobustSVC().fit(box, y)
    assert model.solver_ == "clarabel"
    assert model.objective_ == pytest.approx(
        RobustSVC("interval").fit(data, y).objective_, rel=1e-6
    )


@pytest.mark.parametrize("shape, full", [((2000, 150), False), ((400, 80), True)])
def test_no_fallback_starts_what_would_take_gigabytes(monkeypatch, shape, full):
    data, y = blobs(*shape, noise=0.02)
    cov = np.broadcast_to(np.eye(shape[1]) + 1, (*shape, shape[1])) / 1e4 if full else None
    monkeypatch.setattr(native, "MAX_STEPS", 2)
    monkeypatch.setattr("cvxpy.Problem.get_problem_data", lambda *a, **k: pytest.fail("started"))
    with pytest.raises(RuntimeError, match="solver='clarabel'"):
        RobustSVC().fit(UncertainData(data.X, cov=cov), y)


@pytest.mark.parametrize("ratio, sides", [(1e7, 2), (1e9, 2), (1e9, 1)])
@pytest.mark.parametrize("seed", range(6))
def test_an_oblique_polytope_with_one_very_long_side(ratio, sides, seed):
    n, (data, y) = 3 + seed % 3, blobs(60, 3 + seed % 3, seed=seed)
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(n, n)))[0]
    room, Z, D = np.full((2, n), 0.05), data.X @ turn.T, np.vstack([turn, -turn])
    room[:sides, 0] *= ratio
    model = RobustSVC(solver="native").fit(
        UncertainData(data.X, D=D, d=data.X @ D.T + room.ravel()), y
    )
    box = RobustSVC("interval").fit(UncertainData(Z, lower=Z - room[1], upper=Z + room[0]), y)
    w, G = model.coef_[0], np.outer(-y, turn @ model.coef_[0])
    loss = 1 - y * model.decision_function(data.X) + np.maximum(G * room[0], -G * room[1]).sum(1)
    assert w @ w / 2 + np.maximum(loss, 0).sum() == pytest.approx(box.objective_, rel=1e-6)
    assert model.objective_ == pytest.approx(box.objective_, rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_correlated_ellipsoid_in_a_box(seed):
    rng, (m, n) = np.random.default_rng(seed), (40, 2 + seed % 5)
    data, y = blobs(m, n, seed=seed)
    F = (
        0.1
        * rng.normal(size=(m if seed % 2 else 1, n, n - (seed % 3 == 0)))
        * (np.arange(n) != seed)[:, None]
    )
    reach = rng.uniform(1, 3, (2, m, n)) * np.linalg.norm(F, axis=2)
    data = UncertainData(
        data.X, cov=np.squeeze(F @ F.mT), lower=data.X - reach[0], upper=data.X + reach[1]
    )
    knobs, G = Knobs(epsilon=[0.3, 0.1, 0.02, 1e-4][seed % 4]), rng.normal(size=(m, n))
    ours = FORMULATIONS["chebyshev_box"].uncertainty_set(data, knobs)
    z = cp.Variable(F.shape[2])
    for i in range(3):
        d = np.sqrt(1 / knobs.epsilon - 1) * F[i % len(F)] @ z
        limits = [cp.norm(z) <= 1, d >= -reach[0, i], d <= reach[1, i]]
        assert ours.support(G)[i] == pytest.approx(
            cp.Problem(cp.Maximize(G[i] @ d), limits).solve("CLARABEL"), abs=1e-6
        )
    # On a flat ellipsoid the native solver can stall at a kink, and "auto" then hands over.
    native, conic = (
        RobustSVC("chebyshev_box", epsilon=knobs.epsilon, solver=k).fit(data, y)
        for k in ("auto" if F.shape[2] < n else "native", "clarabel")
    )
    assert native.objective_ == pytest.approx(conic.objective_, rel=1e-6)
