"""Kernels: scikit-learn's answers, exact moments, and guarantees under perturbed inputs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import RobustScaler
from sklearn.svm import SVC, SVR

from rsvm import RobustSVC, RobustSVR, UncertainData, violation_rates
from rsvm.kernels import RBF, FeatureMap, Polynomial
from rsvm.noise import LAWS

X, Y = make_moons(200, noise=0.15, random_state=0)


@pytest.mark.parametrize("C", [1, 30])
@pytest.mark.parametrize(
    "params", [{"kernel": "rbf", "gamma": 2}, {"kernel": "poly", "gamma": 0.7, "coef0": 1}]
)
def test_with_all_landmarks_nominal_is_svc(params, C):
    ours, smo = RobustSVC(C=C, n_landmarks=200, **params).fit(X, Y), SVC(C=C, tol=1e-10, **params)
    a, kernel = smo.fit(X, Y).dual_coef_[0], {"metric": params["kernel"], "filter_params": True}
    K = pairwise_kernels(smo.support_vectors_, **kernel, **params)
    assert ours.objective_ == pytest.approx(abs(a).sum() - a @ K @ a / 2, rel=1e-6)
    new = make_moons(100, noise=0.15, random_state=1)[0]
    np.testing.assert_allclose(ours.decision_function(new), smo.decision_function(new), atol=1e-4)


@pytest.mark.parametrize("size", [1e-3, 0.3, 1.2])
@pytest.mark.parametrize("law", ["independent", "correlated", "uniform"])
@pytest.mark.parametrize("kernel", [RBF(0.8, 0, 0), Polynomial(0.5, 3, 1), Polynomial(1, 4, 0)])
def test_moments_match_quadrature(kernel, law, size):
    rng = np.random.default_rng(0)
    x, Z, s = rng.normal(size=(1, 2)), rng.normal(size=(5, 2)), size * np.array([[1, 0.4]])
    rule = (
        np.polynomial.legendre.leggauss if law == "uniform" else np.polynomial.hermite_e.hermegauss
    )
    nodes, weights = rule(150)
    z = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2)
    F = s.T * ([[0.8, 0.6], [0.3, -0.9]] if law == "correlated" else np.eye(2))
    values, weights = kernel(x + z @ F.T, Z), np.outer(weights, weights).ravel()
    moments = kernel.uniform_moments if law == "uniform" else kernel.gaussian_moments
    mean, cov = moments(x, F[None] if law == "correlated" else s, Z)
    np.testing.assert_allclose(mean[0], np.average(values, 0, weights), rtol=1e-10, atol=1e-14)
    expected = np.cov(values.T, aweights=weights, ddof=0)
    np.testing.assert_allclose(cov[0], expected, rtol=1e-8, atol=1e-14)


@pytest.mark.parametrize(
    "name, kernel, noise",
    [
        ("ball", "rbf", "uniform_ball"),
        ("interval", "rbf", "uniform_box"),
        ("chebyshev", "rbf", "gaussian"),
        ("chebyshev", "rbf", "uniform_box"),
        ("chebyshev", "poly", "gaussian"),
        ("chebyshev", "poly", "uniform_box"),
    ],
)
@pytest.mark.parametrize("shape", ["moons", "circles"])
def test_robust_kernel_models_are_accurate_and_keep_their_promise(shape, name, kernel, noise):
    def draw(seed):
        if shape == "moons":
            return make_moons(1000, noise=0.1, random_state=seed)
        return make_circles(1000, noise=0.05, factor=0.5, random_state=seed)

    X, y = draw(0)
    data = LAWS[noise].describe(X, np.broadcast_to(0.05 * X.std(axis=0), X.shape))
    law = noise if name == "chebyshev" else None
    model = RobustSVC(name, kernel=kernel, noise=law, coef0=1).fit(data, y)
    assert model.solver_ == "native" and not model.collapsed_ and model.score(*draw(1)) >= 0.95
    i = model.support_[:40]
    rates = violation_rates(model, data[i], y[i], noise=noise, n_samples=4000)
    assert rates.violation.max() <= model.bound_ and rates.margin_error.any()
    right = model.predict(data[i]) == y[i]
    assert (rates.misclassification <= model.flip_bound(data[i]) + 0.02)[right].all()


def test_a_plain_kernel_model_is_seen_to_violate():
    data = UncertainData(X, std=0.05)
    model = RobustSVC("nominal", kernel="rbf").fit(data, Y)
    assert violation_rates(model, data, Y, noise="gaussian", n_samples=500).violation.max() > 0.4


@pytest.mark.parametrize(
    "params, reason",
    [
        ({"formulation": "chebyshev"}, "name it with noise"),
        ({"formulation": "chebyshev", "noise": "beta_box"}, "noise must be"),
        ({"formulation": "bernstein"}, "independent"),
        ({"formulation": "chernoff"}, "independent"),
        ({"formulation": "gaussian", "noise": "gaussian"}, "no valid form"),
        ({"formulation": "polyhedral"}, "no valid form"),
        ({"formulation": "ball", "kernel": "poly"}, "no guarantee with the poly"),
        ({"kernel": "sigmoid"}, "kernel must"),
        ({"gamma": -1}, "gamma must"),
        ({"n_landmarks": 0}, "n_landmarks must"),
    ],
)
def test_a_pair_without_a_guarantee_is_refused(params, reason):
    with pytest.raises(ValueError, match=reason):
        RobustSVC(**{"kernel": "rbf", **params}).fit(UncertainData(X, std=0.02).with_bounds(), Y)


def awkward(kind, m, n):
    """Robustly scaled training points, their labels, and the same for 3,000 test points."""
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(m + 3000, n))
    y = Z[:, 0] + Z[:, 1] + 0.3 * rng.normal(size=len(Z)) > 0
    X = Z / abs(rng.normal(size=Z.shape)) if kind == "cauchy" else np.exp(kind * Z)
    X = RobustScaler().fit(X[:m]).transform(X)
    return X[:m], y[:m], X[m:], y[m:]


@pytest.mark.parametrize("name", ["nominal", "ball", "chebyshev"])
@pytest.mark.parametrize(
    "case", [(1.5, 2000, 10), (2, 2000, 10), ("cauchy", 1000, 10), (1.5, 800, 30), (2, 400, 3)]
)
def test_skewed_and_heavy_tailed_features_cost_no_accuracy(case, name):
    X, y, *test = awkward(*case)
    law = "gaussian" if name == "chebyshev" else None
    model = RobustSVC(name, kernel="rbf", gamma="auto", noise=law, solver="native")
    model.fit(UncertainData(X, std=1e-3, radius=1e-3), y)
    assert model.score(*test) >= SVC(gamma="auto").fit(X, y).score(*test) - 0.02


@pytest.mark.parametrize(
    "params", [{"gamma": 0.005, "C": 100}, {"kernel": "poly", "degree": 2, "coef0": 1}]
)
def test_nor_does_a_signal_that_lies_in_the_kernels_weak_directions(params):
    X = np.random.default_rng(0).normal(size=(4000, 40))
    y, params = X[:, 0] * X[:, 1] > 0, {"kernel": "rbf"} | params
    ours, theirs = (kind(**params).fit(X[:2000], y[:2000]) for kind in (RobustSVC, SVC))
    assert ours.score(X[2000:], y[2000:]) >= theirs.score(X[2000:], y[2000:]) - 0.02 > 0.6


def test_a_few_noisy_rows_do_not_collapse_the_model():
    X, y, *test = awkward(1.5, 800, 10)
    data = UncertainData(X, std=np.where(np.arange(800) % 50, 0.01, 2)[:, None])
    assert RobustSVC(kernel="rbf", gamma="auto", noise="gaussian").fit(data, y).score(*test) > 0.7


def test_nor_do_they_with_several_classes_or_in_regression():
    X, _, test, _ = awkward(2, 1200, 10)
    target, truth = (np.arcsinh(each[:, :2]).sum(axis=1) for each in (X, test))
    ours, theirs = RobustSVR(kernel="rbf", gamma="auto"), SVR(gamma="auto")
    assert ours.fit(X, target).score(test, truth) >= theirs.fit(X, target).score(test, truth) - 0.02
    y, right = np.digitize(target, [0, 1]), np.digitize(truth, [0, 1])
    ours, theirs = RobustSVC(kernel="rbf", gamma="auto"), SVC(gamma="auto")
    assert ours.fit(X, y).score(test, right) >= theirs.fit(X, y).score(test, right) - 0.02


@pytest.mark.parametrize("law", [None, "gaussian"])
@pytest.mark.parametrize("offset", [10, 100])
def test_nor_does_an_offset_with_the_polynomial_kernel(offset, law):
    (X, y), (test, right) = (
        make_circles(600, noise=0.05, factor=0.5, random_state=k) for k in (0, 1)
    )
    data = UncertainData(X + offset, std=law and 1e-3)
    ours = RobustSVC(kernel="poly", coef0=1, noise=law).fit(data, y)
    theirs = SVC(kernel="poly", coef0=1, max_iter=10**6).fit(X + offset, y)
    assert ours.score(test + offset, right) >= theirs.score(test + offset, right) - 0.02


@pytest.mark.parametrize("size", [0, 0.01, 0.3])
@pytest.mark.parametrize("law", ["gaussian", "correlated", "uniform_box"])
def test_an_extended_map_is_orthonormal_and_understates_no_variance(law, size):
    rng, kernel = np.random.default_rng(0), RBF(0.7, 0, 0)
    X = rng.normal(size=(40, 3))
    small = FeatureMap.fit(kernel, X, 8, "uniform_box" if law == "uniform_box" else "gaussian")
    wide = small.extended(X[10:], rng.normal(size=(30, 2)))
    T, Z = wide.whitening, wide.landmarks
    np.testing.assert_allclose(T.T @ kernel(Z, Z) @ T, np.eye(10), atol=1e-9)
    data = LAWS[small.noise].describe(X, size * rng.uniform(0.2, 1, X.shape))
    if law == "correlated":
        data = UncertainData(X, cov=size**2 * (np.eye(3) / 10 + 1))
    bound, exact = (each.moment_image(data) for each in (wide, replace(wide, linearised=False)))
    np.testing.assert_allclose(bound.X, exact.X, atol=1e-8)
    assert np.linalg.eigvalsh(bound.cov - exact.cov).min() > -1e-10
    assert size != 0.01 or np.median(bound.marginal_std / exact.marginal_std) < 1.5
