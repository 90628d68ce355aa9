import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from rsvm import RobustSVC, UncertainImputer, UncertainScaler

COV = np.array([[4, 1.6, 1.2, 0], [1.6, 1, 0.7, 0.1], [1.2, 0.7, 1, 0.2], [0, 0.1, 0.2, 9]])
MEAN = np.array([10.0, -3, 0, 1e3])


def gaussian(m, share=0.3):
    rng = np.random.default_rng(0)
    X = rng.multivariate_normal(MEAN, COV, m)
    return X, np.where(rng.random(X.shape) < share, np.nan, X)


def test_em_removes_the_bias_of_values_missing_at_random():
    X, _ = gaussian(20_000)
    X[X[:, 0] > 10.5, 1] = np.nan
    imputer = UncertainImputer(tol=1e-5).fit(X)
    assert abs(np.nanmean(X[:, 1]) - MEAN[1]) > 0.4
    np.testing.assert_allclose(imputer.mean_, MEAN, atol=0.06)
    np.testing.assert_allclose(imputer.covariance_, COV, atol=0.1, rtol=0.05)


def test_moments_are_the_schur_complement():
    _, X = gaussian(200)
    imputer = UncertainImputer(full_covariance=True).fit(X)
    data, mean, S = imputer.transform(X), imputer.mean_, imputer.covariance_
    for x, filled, cov in zip(X, data.X, data.cov, strict=True):
        a, o = np.isnan(x), ~np.isnan(x)
        gain = S[a][:, o] @ np.linalg.inv(S[o][:, o])
        np.testing.assert_allclose(filled[a], mean[a] + gain @ (x[o] - mean[o]))
        np.testing.assert_allclose(cov[a][:, a], S[a][:, a] - gain @ S[o][:, a], atol=1e-12)
        assert (filled[o] == x[o]).all() and not cov[o].any()


def test_std_understates_no_direction_unless_asked_to():
    _, X = gaussian(300, share=0.5)
    cov = UncertainImputer(full_covariance=True).fit_transform(X).cov

    def least_excess(imputer):
        std = imputer.fit_transform(X).std
        return np.linalg.eigvalsh(std[:, :, None] ** 2 * np.eye(4) - cov).min()

    assert least_excess(UncertainImputer()) > -1e-12
    assert least_excess(UncertainImputer(widen=False)) < -0.1


def test_digits_with_most_pixels_missing():
    truth, rng = load_digits().data[:400], np.random.default_rng(0)
    missing = (rng.random(truth.shape) < 0.75) & (np.arange(400) % 2 == 0)[:, None]
    data = UncertainImputer(widen=False).fit_transform(np.where(missing, np.nan, truth))
    error = ((data.X - truth)[missing] ** 2).mean()
    assert error < 0.8 * truth.var(axis=0).mean()
    assert 0.7 < error / (data.std[missing] ** 2).mean() < 1.3
    assert not data.X[:, 0].any() and not data.std[:, 0].any()  # a constant pixel


def test_pipeline_keeps_names_and_classifies():
    truth, X = gaussian(200, share=0.1)
    frame = pd.DataFrame(X, columns=list("abcd"))
    assert UncertainImputer().fit_transform(frame).feature_names == tuple("abcd")
    pipeline = make_pipeline(UncertainImputer(), UncertainScaler(), RobustSVC(epsilon=0.4))
    assert cross_val_score(pipeline, frame, truth[:, 0] > 10, cv=3).mean() > 0.85


def test_refusals():
    with pytest.raises(ValueError, match="feature 1 has no value"):
        UncertainImputer().fit([[1, np.nan], [2, np.nan]])
    wide = np.eye(1000)
    with pytest.raises(ValueError, match="limit"):
        UncertainImputer(full_covariance=True).fit_transform(wide)
