"""The short cuts for rows without uncertainty, against libsvm and the interior-point method."""

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

from rsvm import RobustSVC, RobustSVR, fit_grid
from rsvm.estimators import landmarks, plain_functions
from rsvm.solvers import plain, routes
from rsvm.solvers.smo import smo

pytestmark = pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")


def classes(m, n, seed, share=0.5, apart=3):
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(m) < share * m, 1, -1)
    return rng.normal(size=(m, n)) + apart / 2 * y[:, None] / np.sqrt(n) + 100 * seed, y, rng


def assert_as_without(monkeypatch, name, model, *arguments):
    """Whether that short cut gave the answer, which must be the interior-point method's."""
    taken, short_cut = [], getattr(plain, name)
    monkeypatch.setattr(plain, name, lambda *given: taken.append(short_cut(*given)) or taken[-1])
    w, objective = model.fit(*arguments).coef_, model.objective_
    monkeypatch.setattr(routes, "solve_plain", lambda *_: None)
    assert model.fit(*arguments).objective_ == pytest.approx(objective, rel=1e-8)
    # The objective is strongly convex in w, so the two gaps bound the distance.
    assert np.linalg.norm(w - model.coef_) <= 2 * np.sqrt(2e-8 * objective)
    return taken[0] is not None and taken[0].residual <= 1e-8


@pytest.mark.parametrize("C", [1e-6, 0.01, 1, 1e4])
@pytest.mark.parametrize("m, n, share", [(90, 40, 0.5), (60, 300, 0.2), (400, 35, 0.3)])
def test_few_rows_of_many_features(monkeypatch, m, n, share, C):
    X, y, rng = classes(m, n, m % 7, share, apart=5)
    X[-1], X[:, 0] = X[0], 1  # a point in both classes, and a constant feature
    taken = assert_as_without(monkeypatch, "_by_smo", RobustSVC(C=C), X, y, rng.uniform(0.5, 2, m))
    assert taken or m > 3 * n or not 0.01 <= C <= 1


def test_a_tube_of_many_features(monkeypatch):
    X, _, rng = classes(50, 60, 0)
    assert assert_as_without(monkeypatch, "_by_smo", RobustSVR(), X, X @ rng.normal(size=60))


@pytest.mark.parametrize(
    "C, share, apart",
    [(1e-3, 0.5, 3), (10, 0.5, 1), (1, 0.1, 3), (1, 0.5, 12), (1, 1e-4, 3), (1, 0.3, 0)],
)
def test_very_many_rows(monkeypatch, C, share, apart):
    X, y, rng = classes(30_000, 5, 1, share, apart)
    taken = assert_as_without(
        monkeypatch, "_by_merging", RobustSVC(C=C), X, y, rng.uniform(0.5, 2, len(y))
    )
    assert taken or share < 0.01 or not apart


@pytest.mark.parametrize(
    ("noise", "C"), [(0.1, 1e-3), (0.1, 1), (0.1, 1e3), (0.5, 1e-3), (0.5, 30)]
)
def test_the_rbf_machine_is_libsvms_and_its_certificate_holds_for_the_kernel(noise, C):
    X, y = make_moons((400, 200), noise=noise, random_state=0)
    model, svc = (
        RobustSVC(kernel="rbf", gamma=1, C=C).fit(X, y),
        SVC(gamma=1, C=C, tol=1e-7).fit(X, y),
    )
    np.testing.assert_allclose(
        model.decision_function(X + 0.1), svc.decision_function(X + 0.1), atol=0.01
    )
    beta = model.alpha_ * (2 * y - 1)
    bound = model.alpha_.sum() - beta @ rbf_kernel(X, gamma=1) @ beta / 2
    assert model.objective_ == pytest.approx(bound, rel=2e-8) and model.alpha_.max() <= C


@pytest.mark.parametrize("kinds", [(RobustSVC, SVC), (RobustSVR, SVR)])
@pytest.mark.parametrize(
    "params",
    [
        {"kernel": "rbf", "gamma": 0.1},
        {"kernel": "poly", "gamma": 0.1},
        {"kernel": "poly", "gamma": 0.2, "degree": 4, "coef0": 1},
    ],
)
def test_so_are_polynomials_of_many_features_and_tubes(kinds, params):
    X, y, rng = classes(300, 10, 0)
    target = y if kinds[1] is SVC else np.sin(X[:, 0]) + 0.3 * rng.normal(size=300)
    weights = rng.choice([1, 3], 300)
    model = kinds[0](**params).fit(X, target, weights)
    peer = kinds[1](tol=1e-7, **params).fit(X, target, weights)
    assert model.coef_.size == 1
    np.testing.assert_allclose(model.intercept_, peer.intercept_, atol=1e-4)
    scores = "decision_function" if kinds[1] is SVC else "predict"
    np.testing.assert_allclose(
        *(getattr(each, scores)(X + 0.1) for each in (model, peer)), atol=1e-3
    )


def test_a_polynomial_far_from_the_origin_and_a_tube_that_holds_all_go_on_landmarks():
    X, y, _ = classes(150, 10, 0)
    assert RobustSVC(kernel="poly").fit(X + 30, y).coef_.size > 100
    assert RobustSVR(kernel="rbf", tube=2).fit(X, y).collapsed_


def test_noisy_classes_at_a_large_cost_are_solved_exactly():
    """libsvm keeps the kernel in single precision, which is too coarse a yardstick here."""
    X, y = make_moons((400, 200), noise=0.5, random_state=0)
    model = RobustSVC(kernel="rbf", gamma=1, C=1e3).fit(X, y)
    beta = model.alpha_ * (2 * y - 1)
    scores = rbf_kernel(X, gamma=1) @ beta
    loss = np.maximum(1 - (2 * y - 1) * (scores + model.intercept_), 0).sum()
    primal, dual = beta @ scores / 2 + 1e3 * loss, abs(beta).sum() - beta @ scores / 2
    assert abs(beta.sum()) < 1e-6 and abs(beta).max() <= 1e3
    assert [primal, dual] == pytest.approx([model.objective_] * 2, rel=1e-7)


def test_an_rbf_machine_that_does_not_settle_is_solved_on_landmarks(monkeypatch):
    X, y = make_moons((400, 200), noise=0.5, random_state=0)
    monkeypatch.setattr(plain_functions, "smo", lambda X, *given: smo(X, *given[:5], 10, given[6]))
    model = RobustSVC(kernel="rbf", gamma=1, C=1e3).fit(X, y)
    svc = SVC(gamma=1, C=1e3, tol=1e-7).fit(X, y)
    beta, kernel = svc.dual_coef_[0], rbf_kernel(svc.support_vectors_, gamma=1)
    assert model.coef_.size > 1
    assert model.objective_ == pytest.approx(abs(beta).sum() - beta @ kernel @ beta / 2, rel=1e-4)


def test_in_place_of_many_landmarks_libsvm_serves_at_a_moderate_cost(monkeypatch):
    X, y, _ = classes(1200, 4, 0)
    monkeypatch.setattr(landmarks, "MAX_SMO_ROWS", 1000)
    quick, slow = fit_grid(RobustSVC(kernel="rbf", gamma=0.1), X, y, {"C": [1, 100]})
    assert quick.coef_.size == 21 and slow.coef_.size > 250
    svc = SVC(gamma=0.1, tol=1e-7).fit(X, y)
    beta, kernel = svc.dual_coef_[0], rbf_kernel(svc.support_vectors_, gamma=0.1)
    assert quick.objective_ == pytest.approx(abs(beta).sum() - beta @ kernel @ beta / 2, rel=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_ten_digits(kernel):
    X, y = load_digits(return_X_y=True)
    model, svc = (
        each.fit(X[:900], y[:900])
        for each in (RobustSVC(kernel=kernel), SVC(kernel=kernel, tol=1e-7))
    )
    np.testing.assert_allclose(
        model.decision_function(X[900:]), svc.decision_function(X[900:]), atol=1e-4
    )
    np.testing.assert_array_equal(model.support_, np.sort(svc.support_))
    assert model.gap_ <= 1e-8


def test_points_that_are_in_both_classes_collapse():
    X = np.repeat(np.arange(5.0), 2)[:, None]
    assert RobustSVC(kernel="rbf").fit(X, np.arange(10) % 2).collapsed_
