"""The deconvolver, against closed forms, pygmmis, and the true values of simulated data."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pygmmis
import pytest
from scipy.stats import chi2, kstest, multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rsvm import Deconvolver, RobustSVC, UncertainData, UncertainImputer, UncertainScaler
from rsvm.preprocessing.conditionals import Observations
from rsvm.preprocessing.mixture import Mixture, Shrinkage, em_step

COV = np.array([[4, 1.6, 1.2], [1.6, 1, 0.7], [1.2, 0.7, 1]])
MEAN = np.array([10.0, -3, 1e3])


def observe(true, rng, level=0.5):
    std = level * true.std(axis=0) * np.exp(rng.normal(size=true.shape))
    return UncertainData(true + std * rng.normal(size=true.shape), std=std)


def clusters(m, n, count, rng, factors=2):
    own = np.random.default_rng(1)
    centres, loadings = 4 * own.normal(size=(count, n)), own.normal(size=(factors, n))
    k = rng.integers(count, size=m)
    return centres[k] + rng.normal(size=(m, factors)) @ loadings + 0.5 * rng.normal(size=(m, n))


def literal(model, x, S):
    """Bayes's rule for one row, on the values that it has."""
    seen, parts = ~np.isnan(x), []
    for weight, mean, V in zip(model.weights_, model.means_, model.covariances_, strict=True):
        T = (V + S)[np.ix_(seen, seen)]
        gain = V[:, seen] @ np.linalg.inv(T)
        density = multivariate_normal(mean[seen], T).logpdf(x[seen]) if seen.any() else 0
        parts.append((np.log(weight) + density, mean + gain @ (x - mean)[seen], V - gain @ V[seen]))
    log, means, covs = map(np.array, zip(*parts, strict=True))
    q = np.exp(log - log.max()) / np.exp(log - log.max()).sum()
    apart = means - q @ means
    return q @ means, np.tensordot(q, covs, 1) + apart.T * q @ apart


@parametrize_with_checks([Deconvolver()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_one_gaussian_with_equal_errors_has_a_closed_form():
    rng, S = np.random.default_rng(0), np.diag([1.0, 0.25, 0.5])
    X = rng.multivariate_normal(MEAN, COV + S, 5000)
    model = Deconvolver(1, tol=1e-6).fit(data := UncertainData(X, std=np.sqrt(S.diagonal())))
    T = np.cov(X.T, bias=True)
    np.testing.assert_allclose(model.means_[0], X.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(model.covariances_[0], T - S, atol=0.005)
    found = model.transform(data)
    np.testing.assert_allclose(found.X, X - (X - X.mean(0)) @ np.linalg.solve(T, S), atol=0.01)
    np.testing.assert_allclose(found.cov[0], S - S @ np.linalg.solve(T, S), atol=0.002)
    assert Deconvolver().fit(data).n_components_ == 1


@pytest.mark.parametrize(("n", "correlated"), [(4, False), (4, True), (45, False), (45, True)])
def test_the_posterior_is_bayess_rule_with_exact_and_missing_values(n, correlated):
    rng = np.random.default_rng(0)
    true, root = clusters(200, n, 2, rng), rng.normal(size=(200, n, n)) / np.sqrt(n)
    root *= rng.random((200, n, 1)) < 0.8
    root = root if correlated else np.linalg.norm(root, axis=2)[:, :, None] * np.eye(n)
    X, S = true + (root @ rng.normal(size=(200, n, 1)))[..., 0], root @ root.swapaxes(1, 2)
    X[rng.random(X.shape) < 0.15], X[0] = np.nan, np.nan
    model = Deconvolver(2).fit(data := UncertainData(X, cov=S))
    found = model.transform(data)
    for i in range(20):
        mean, cov = literal(model, X[i], S[i])
        np.testing.assert_allclose(found.X[i], mean, atol=1e-8)
        np.testing.assert_allclose(found.cov[i], cov, atol=1e-8)
    exact = (S.diagonal(0, 1, 2) == 0) & ~np.isnan(X)
    assert (found.X[exact] == X[exact]).all() and not found.cov[exact].any()
    UncertainData(found.X, cov=found.cov)  # it is a valid covariance


@pytest.mark.parametrize(("m", "n", "count"), [(300, 5, 1), (300, 5, 4), (60, 80, 1), (60, 80, 3)])
def test_the_likelihood_never_falls(m, n, count):
    rng = np.random.default_rng(0)
    data = observe(clusters(m, n, 3, rng), rng)
    with pytest.warns(ConvergenceWarning, match="not converged in 12 steps"):
        model = Deconvolver(count, max_iter=12, tol=0).fit(data)
    assert np.diff(model.objectives_).min() > 0 and not model.converged_
    assert np.diff(Deconvolver(count).fit(data).objectives_).min() > -1e-9


def test_the_steps_are_those_of_pygmmis():
    rng = np.random.default_rng(0)
    data = observe(clusters(300, 3, 2, rng), rng, 0.2)
    prior = Mixture(np.array([0.4, 0.6]), data.X[[0, 3]], np.tile(9 * np.eye(3), (2, 1, 1)))
    peer = pygmmis.GMM(K=2, D=3)
    peer.amp[:], peer.mean[:], peer.covar[:] = prior.weights, prior.means, prior.covariances
    S = data.std[:, :, None] ** 2 * np.eye(3)
    pygmmis.fit(peer, data.X, covar=S, init_method="none", miniter=200, maxiter=200)
    rows = Observations(data.X, data.std**2)
    for _ in range(200):
        prior = em_step(prior, rows.given(prior), Shrinkage(0))[0]
    for mine, theirs in zip(astuple(prior), (peer.amp, peer.mean, peer.covar), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=2e-3)


def test_with_one_component_and_exact_values_it_is_the_imputer():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((3000, 3)) < 0.3, np.nan, rng.multivariate_normal(MEAN, COV, 3000))
    found = Deconvolver(1, tol=1e-6).fit_transform(X)
    imputed = UncertainImputer(True, prior_rows=0.2, tol=1e-7).fit_transform(X)
    np.testing.assert_allclose(found.X, imputed.X, atol=1e-3)
    np.testing.assert_allclose(found.cov, imputed.cov, atol=1e-3)


@pytest.mark.parametrize(("m", "n", "count"), [(3000, 5, 1), (3000, 5, 3), (1500, 60, 1)])
def test_new_true_values_follow_the_posterior_that_it_states(m, n, count):
    rng = np.random.default_rng(0)
    model = Deconvolver().fit(observe(clusters(m, n, count, rng), rng))
    found = model.transform(observe(true := clusters(4000, n, count, rng), rng))
    miss = true - found.X
    distances = np.einsum("ij,ij->i", miss, np.linalg.solve(found.cov, miss[..., None])[..., 0])
    assert distances.mean() == pytest.approx(n, rel=0.07) and model.n_components_ >= count
    assert (np.abs(miss) < 1.96 * found.marginal_std).mean() == pytest.approx(0.95, abs=0.015)
    assert count > 1 or kstest(distances, chi2(n).cdf).statistic < 0.1


def awkward(kind, rng):
    m, n = {"one row": (1, 3), "few rows": (4, 3), "wide": (8, 30), "very wide": (30, 300)}.get(
        kind, (300, 4)
    )
    true = rng.normal(size=(m, 1)) + 0.5 * rng.normal(size=(m, n))
    std = 0.5 * np.exp(rng.normal(size=(m, n)))
    match kind:
        case "heavy tails":
            true = np.exp(4 * true)
        case "cauchy":
            true = true / np.abs(rng.normal(size=(m, n)))
        case "errors from 0 to 1e9":
            std = rng.choice([0, 1e-9, 1e-3, 1, 1e3, 1e9], (m, n))
        case "mostly 1e9":
            std = np.where(rng.random((m, n)) < 0.93, 1e9, 0.1)
        case "constant":
            true[:, :2], std[:, 0] = 0.1, 0
        case "duplicate":
            true[:, 1], std[:, :2] = true[:, 0], 0
        case "offset":
            true, std = true * [1e-9, 1, 1e9, 1] + [0, 1e9, 0, 0], std * [1e-9, 1, 1e9, 1]
    return true, UncertainData(true + std * rng.normal(size=(m, n)), std=std)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "kind",
    [
        *("heavy tails", "cauchy", "errors from 0 to 1e9", "mostly 1e9", "constant", "duplicate"),
        *("offset", "one row", "few rows", "wide", "very wide"),
    ],
)
def test_awkward_data_comes_no_further_from_the_truth(kind):
    rng = np.random.default_rng(0)
    model = Deconvolver().fit(awkward(kind, rng)[1])
    true, data = awkward(kind, rng)
    found = model.transform(data)
    UncertainData(found.X, cov=found.cov)
    noisy = data.std > 0
    assert (found.X == data.X)[~noisy].all()
    if kind not in ("one row", "few rows"):
        before, after = (np.abs(X - true)[noisy] / data.std[noisy] for X in (data.X, found.X))
        assert after.mean() < 1.05 * before.mean() and after.max() < 8
        assert (np.abs(found.X - true) <= 3 * found.marginal_std).mean() > 0.9


@pytest.mark.parametrize("kind", ["counts", "exact zeros", "relative errors"])
def test_precise_values_that_are_unlike_the_rest_do_not_set_the_scale(kind):
    rng = np.random.default_rng(0)
    true = rng.gamma(1, 5, (2000, 1))
    std = np.sqrt(X := rng.poisson(true) * 1.0)
    if "counts" not in kind:
        true = np.exp(2 * rng.normal(size=true.shape)) if "relative" in kind else true * (X > 0)
        std = 0.2 * true if "relative" in kind else 1.0 * (true > 0)
        X = true + std * rng.normal(size=true.shape)
    found = Deconvolver().fit_transform(UncertainData(X, std=std))
    noisy = std > 0
    before, after = (np.abs(each - true)[noisy] / std[noisy] for each in (X, found.X))
    assert (
        after.mean() < 1.3 * before.mean()
        and np.median(found.marginal_std[noisy] / std[noisy]) > 0.3
    )


def test_one_far_value_does_not_drag_the_others_along():
    rng = np.random.default_rng(0)
    model = Deconvolver().fit(observe(rng.multivariate_normal(MEAN, COV, 500), rng))
    found = model.transform(UncertainData([[1e6, -3, np.nan]], std=1))
    assert (np.abs(found.X[0] - [1e6, -3, 1e3]) < [0.01, 0.5, 0.5]).all()


def test_replicates_are_deconvolved_by_the_error_of_their_mean():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(600), 4)
    true = rng.normal(size=(600, 2))
    data = UncertainData.from_replicates(true[subject] + 2 * rng.normal(size=(2400, 2)), subject)
    found = Deconvolver(1).fit_transform(data)
    # The prior and the mean's error both have the variance 1.
    assert np.median(found.marginal_std**2) == pytest.approx(0.5, abs=0.06)


def test_it_pays_in_a_pipeline_and_keeps_names():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    data = observe(
        rng.normal(size=(400, 6)) * 0.5 + y[:, None] + rng.normal(size=(400, 1)) / 4, rng, 1
    )
    data = UncertainData(pd.DataFrame(data.X, columns=list("abcdef")), std=data.std)
    plain, ours = (
        1 - cross_val_score(make_pipeline(*steps, RobustSVC("nominal")), data, y, cv=3).mean()
        for steps in ([UncertainScaler()], [Deconvolver(), UncertainScaler()])
    )
    assert ours < 0.7 * plain and Deconvolver().fit_transform(data).feature_names == (*"abcdef",)


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (Deconvolver(), UncertainData([[1], [2]], radius=1), "needs std or cov"),
        (Deconvolver(), UncertainData([[1], [2]], std=1, correlations_unknown=True), "covariance"),
        (Deconvolver(), UncertainData([[1]], std=np.nan, allow_nan=True), "UncertainImputer"),
        (Deconvolver(), [[1, np.nan], [2, np.nan]], "feature 1 has no value"),
        (Deconvolver(3), [[1], [2]], "3 components"),
        (Deconvolver(0.5), [[1], [2]], "n_components"),
        (Deconvolver("many"), [[1], [2]], "n_components"),
    ],
)
def test_refusals(model, data, message):
    with pytest.raises(ValueError, match=message):
        model.fit(data)


@pytest.mark.parametrize(("spread", "holds"), [(0.5, True), (0.05, False)])
def test_a_guarantee_about_true_values_rests_on_the_prior(spread, holds):
    rng, y = np.random.default_rng(0), np.resize([-1, 1], 2000)
    true, others = (s * rng.normal(size=(len(y), 3)) + y[:, None] for s in (0.5, spread))
    deconvolver = Deconvolver().fit(observe(others, rng))
    model = RobustSVC("chebyshev", epsilon=0.1).fit(deconvolver.transform(observe(true, rng)), y)
    violated = y * model.decision_function(true) < 1 - model.slack_
    assert not model.collapsed_ and (violated.mean() <= 0.1) == holds


@pytest.mark.parametrize("correlated", [False, True])
def test_rows_with_the_same_errors_fare_as_if_those_differed_by_rounding(correlated):
    rng = np.random.default_rng(0)
    X, S = clusters(300, 3, 2, rng), COV / 4 if correlated else np.diag([0.3, 1, 0])
    same, apart = (
        UncertainData(X, cov=S * (1 + step * np.arange(len(X)))[:, None, None])
        for step in (0, 1e-14)
    )
    models = [Deconvolver(2).fit(data) for data in (same, apart)]
    np.testing.assert_allclose(models[0].covariances_, models[1].covariances_, rtol=1e-6)
    found = models[0].transform(same)
    for i in (0, 150):
        mean, cov = literal(models[0], X[i], S)
        np.testing.assert_allclose(found.X[i], mean, atol=1e-9)
        np.testing.assert_allclose(found.cov[i], cov, atol=1e-9)
