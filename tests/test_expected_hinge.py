"""The expected hinge, against quadrature, and its certificate against the definition."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from sklearn.datasets import load_iris, make_moons
from sklearn.svm import SVC

from rsvm import CollapseWarning, RobustSVC, RobustSVR, UncertainData, check_formulation
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.trainer import Trainer


def problem(seed, m=40, n=3, kind="std"):
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(m) < rng.choice([0.5, 0.3]) * m, 1.0, -1.0)
    X = rng.normal(size=(m, n)) + rng.choice([0.3, 3]) * y[:, None]
    root = rng.choice([1e-6, 0.1, 1]) * rng.normal(size=(m, n, 2))
    root *= rng.random((m, 1, 1)) < (0.5 if kind == "some exact" else 1)
    root[:, 1:] *= kind != "one noisy feature"
    cov = root @ root.swapaxes(1, 2)
    if kind == "cov":
        return UncertainData(X, cov=cov), y, cov
    return UncertainData(X, std=np.sqrt(cov.diagonal(0, 1, 2))), y, cov * np.eye(n)


def by_quadrature(model, data, y, cov, cost):
    w, losses = model.coef_[0], []
    for d, s in zip(1 - y * model.decision_function(data), np.sqrt(w @ cov @ w), strict=True):
        start = np.clip(-d / s, -12, 12) if s else 0
        mean = quad(lambda z, d=d, s=s: (d + s * z) * np.exp(-z * z / 2), start, 12, epsabs=1e-14)[
            0
        ]
        losses.append(mean / np.sqrt(2 * np.pi) if s else max(d, 0))
    return w @ w / 2 + np.sum(cost * np.array(losses))


@pytest.mark.parametrize("C", [1e-6, 0.1, 10, 1e5])
@pytest.mark.parametrize("kind", ["std", "cov", "some exact", "one noisy feature"])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_is_the_integral_and_the_certificate_bounds_it(seed, kind, C):
    data, y, cov = problem(seed, kind=kind)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    model = RobustSVC("expected_hinge", C=C)
    Trainer(data, y, weights).fit(model)
    objective = by_quadrature(model, data, y, cov, C * weights)
    assert model.objective_ == pytest.approx(objective, rel=1e-8)
    alpha, moves = model.alpha_, model.worst_points_ - data.X
    share = alpha / (C * weights)
    assert abs(alpha @ y) <= 1e-12 * alpha.sum() and 0 <= share.min() <= share.max() <= 1
    for G in np.random.default_rng(0).normal(size=(20, 3)):
        allowed = norm.pdf(norm.ppf(share)) * np.sqrt(G @ cov @ G)
        assert (share * (moves @ G) <= allowed + 1e-12).all()
    u = (alpha * y) @ model.worst_points_
    assert alpha.sum() - u @ u / 2 == pytest.approx(objective, rel=2e-8)


def test_it_minimises_the_mean_loss_over_many_noisy_copies():
    rng, y = np.random.default_rng(0), np.resize([1.0, -1.0], 16)
    X, std = rng.normal(size=(16, 2)) + y[:, None], rng.uniform(0.2, 1.5, (16, 2))
    model = RobustSVC("expected_hinge").fit(UncertainData(X, std=std), y)
    w, b, z = cp.Variable(2), cp.Variable(), norm.ppf((np.arange(400) + 0.5) / 400)
    # By symmetry, the mean over z and -z is convex and rises with s.
    s = cp.Variable(16)
    d = 1 - cp.multiply(y, X @ w + b)
    loss = cp.sum(cp.pos(cp.outer(d, np.ones(400)) + cp.outer(s, z))) / 400
    cone = s >= cp.norm(cp.multiply(std, cp.outer(np.ones(16), w)), axis=1)
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss), [cone]).solve("CLARABEL")
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], [*w.value, b.value], atol=0.01)


@pytest.mark.parametrize("std", [None, 0, 1e-9])
def test_without_noise_it_is_the_plain_svm(std):
    data, y, _ = problem(1)
    model = RobustSVC("expected_hinge").fit(UncertainData(data.X, std=std), y)
    peer = SVC(kernel="linear", tol=1e-9).fit(data.X, y)
    np.testing.assert_allclose(
        model.decision_function(data.X), peer.decision_function(data.X), atol=1e-3
    )


def test_it_shuns_the_noisy_feature_and_collapses_only_if_it_must():
    y = np.resize([1, -1], 40)
    data = UncertainData(np.outer(y, [1, 1]), std=[0.1, 3])
    w = RobustSVC("expected_hinge").fit(data, y).coef_[0]
    assert w[1] < 0.02 * w[0] and not RobustSVC("expected_hinge", C=1e-9).fit(data, y).collapsed_
    rare = np.where(np.arange(40) < 4, 1, -1)
    with pytest.warns(CollapseWarning):
        assert (
            RobustSVC("expected_hinge").fit(UncertainData(rare[:, None], std=30), rare).gap_ < 1e-8
        )
    with pytest.raises(ValueError, match="finite C"):
        RobustSVC("expected_hinge", C=np.inf).fit(data, y)
    with pytest.raises(ValueError, match="needs std or cov"):
        RobustSVC("expected_hinge").fit(UncertainData(data.X, radius=1), y)


def test_it_meets_the_contract():
    check_formulation("expected_hinge")


def test_a_weight_is_a_repeated_row():
    data, y, _ = problem(0)
    counts = np.arange(40) % 3
    rows = np.repeat(np.arange(40), counts)
    weighted = RobustSVC("expected_hinge").fit(data, y, counts)
    repeated = RobustSVC("expected_hinge").fit(data[rows], y[rows])
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=1e-7)


def test_several_classes_kernels_and_regression():
    X, y = load_iris(return_X_y=True)
    for scheme in ("ovo", "ovr"):
        model = RobustSVC("expected_hinge", multi_class=scheme).fit(UncertainData(X, std=0.1), y)
        assert model.score(X, y) > 0.9 and model.gap_ < 1e-8
    X, y = make_moons(120, noise=0.1, random_state=0)
    for kernel in ({"kernel": "rbf", "gamma": 2}, {"kernel": "poly", "coef0": 1}):
        model = fit_quietly(
            RobustSVC("expected_hinge", C=10, **kernel), UncertainData(X, std=0.05), y
        )
        assert model.score(X, y) > 0.97 and model.gap_ < 1e-8
    # Under noise that is still to come, the best slope is shrunk by the share of signal.
    x = np.random.default_rng(0).normal(size=(2000, 1))
    line = RobustSVR("expected_hinge", tube=0).fit(UncertainData(x, std=1), 3 * x[:, 0])
    assert line.coef_.item() == pytest.approx(1.5, abs=0.05)
