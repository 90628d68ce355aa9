"""The library among scikit-learn's tools, and a model drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from problems import blobs
from scipy import sparse
from scipy.special import betainc
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, VotingClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rsvm import (
    RobustSVC,
    RobustSVR,
    UncertainData,
    UncertainImputer,
    UncertainScaler,
    collapse_threshold,
    exact_rates,
    flip_bound,
    plot_model,
    violation_rates,
)
from rsvm.formulations import FORMULATIONS

UNITS = np.array([1, 20, 0.1])
RAW, Y = blobs(60, 3)
DATA = UncertainData(RAW.X * UNITS + 5, std=RAW.std * UNITS).with_bounds(np.sqrt(3))


def scaled(*steps, **params):
    return make_pipeline(*steps, UncertainScaler(), RobustSVC(**params))


@pytest.mark.parametrize("noise", ["gaussian", "uniform_box"])
def test_rates_through_a_pipeline_are_those_of_its_last_step(noise):
    pipeline = scaled(epsilon=0.3).fit(DATA, Y)
    alone = pipeline[-1], pipeline[0].transform(DATA), Y
    for rates in (exact_rates, violation_rates):
        through = rates(pipeline, DATA, Y, noise=noise)
        assert through.violation.max() > 0.03
        pd.testing.assert_frame_equal(through, rates(*alone, noise=noise), atol=2e-4)
    np.testing.assert_array_equal(flip_bound(pipeline, DATA), alone[0].flip_bound(alone[1]))
    threshold = collapse_threshold(alone[1], Y, "chebyshev")
    assert collapse_threshold(DATA, Y, scaled()) == threshold > 0


def test_a_ball_is_sampled_before_it_is_scaled():
    data = UncertainData(DATA.X, radius=0.1)
    pipeline = scaled(formulation="nominal").fit(data, Y)
    w, margin = pipeline[-1].coef_[0] / pipeline[0].scale_, Y * pipeline.decision_function(data)
    tau = np.clip(margin / (0.1 * np.linalg.norm(w)), -1, 1)
    expected = betainc(2, 2, (1 - tau) / 2)
    for rates in (exact_rates, violation_rates):
        found = rates(pipeline, data, Y, noise="uniform_ball").misclassification
        np.testing.assert_allclose(found, expected, atol=0.02)


def test_pipelines_searches_and_kernels_mix_in_one_list():
    search = GridSearchCV(scaled(), {"robustsvc__epsilon": [0.3]}, cv=2).fit(DATA, Y)
    curved = scaled(formulation="nominal", kernel="rbf").fit(DATA, Y)
    models = [search, curved, make_pipeline(UncertainImputer(), scaled(epsilon=0.3)).fit(DATA, Y)]
    rates = violation_rates(models, DATA, Y, noise="gaussian", n_samples=4000)
    first, second, third = (rates[rates.model == k] for k in range(3))
    np.testing.assert_allclose(first.violation, third.violation, atol=1e-3)
    moved = DATA.X + DATA.std * np.random.default_rng(0).normal(size=(2000, 60, 3))
    wrong = (curved.predict(moved.reshape(-1, 3)).reshape(2000, 60) != Y).mean(axis=0)
    np.testing.assert_allclose(second.misclassification, wrong, atol=0.05)


def test_error_bars_and_missing_values_together():
    gaps = np.random.default_rng(0).random(DATA.shape) < 0.1
    X, std = (np.where(gaps, np.nan, values) for values in (DATA.X, DATA.std))
    data = UncertainData(X, std=std)
    with pytest.raises(ValueError, match=r"UncertainImputer .* X is NaN at row"):
        RobustSVC().fit(data, Y)
    filled, bare = (UncertainImputer().fit_transform(each) for each in (data, X))
    typical = np.nanpercentile(std, 90, axis=0)
    np.testing.assert_array_equal(filled.X, bare.X)
    np.testing.assert_allclose(filled.std, np.where(gaps, np.hypot(bare.std, typical), std))
    cov = UncertainImputer(widen=False).fit_transform(
        UncertainData(X, cov=std[:, :, None] ** 2 * np.eye(3))
    )
    narrow = UncertainImputer(widen=False).fit_transform(data)
    np.testing.assert_allclose(cov.marginal_std, narrow.std)
    pipeline = scaled(UncertainImputer(), epsilon=0.3)
    assert cross_val_score(pipeline, data, Y, error_score="raise").mean() > 0.8
    bound = flip_bound(pipeline.fit(data, Y), data)
    assert np.median(bound[gaps.any(axis=1)]) > 3 * np.median(bound[~gaps.any(axis=1)])


def test_missing_error_bars_and_bounds():
    std = np.where(np.arange(60)[:, None] == 0, np.nan, DATA.std)
    filled = UncertainImputer().fit_transform(UncertainData(DATA.X, std=std, allow_nan=True))
    np.testing.assert_allclose(filled.std[0], np.percentile(DATA.std[1:], 90, axis=0))
    X = np.array([[1.0], [np.nan], [4]])
    boxed = UncertainImputer().fit_transform(UncertainData(X, lower=X - 1, upper=X + 2))
    assert (boxed.lower[1], boxed.upper[1], boxed.std) == (0, 6, None)


def test_calibration_gives_probabilities_that_come_true():
    data, y = blobs(4000, 3, distance=2)
    calibrated = CalibratedClassifierCV(scaled(epsilon=0.3)).fit(data[:1000], y[:1000])
    assert calibrated.calibrated_classifiers_[0].estimator[-1].formulation_ == "chebyshev"
    truth = 1 / (1 + np.exp(-2 * data.X[1000:].sum(axis=1) / np.sqrt(3)))  # Bayes's rule
    assert np.abs(calibrated.predict_proba(data[1000:])[:, 1] - truth).mean() < 0.03


def test_other_tools_that_carry_the_uncertainty():
    voters = VotingClassifier(
        [(name, scaled(formulation=name)) for name in ("chebyshev", "interval")]
    )
    assert voters.fit(DATA, Y).score(DATA, Y) > 0.8
    assert (cross_val_predict(scaled(formulation="interval"), DATA, Y) == Y).mean() > 0.8


@pytest.mark.parametrize(
    "tool",
    [
        *(scaled(step) for step in (StandardScaler(), PCA(), SelectKBest(k=2))),
        scaled(UncertainImputer(), StandardScaler()),
        scaled(UncertainImputer(), SelectKBest(k=2)),
        scaled(make_column_transformer((UncertainScaler(), [0]))),
        *(kind(RobustSVC()) for kind in (BaggingClassifier, AdaBoostClassifier, RFE)),
        OneVsOneClassifier(RobustSVC()),
    ],
)
def test_tools_that_cannot_carry_it_refuse_it(tool):
    with pytest.raises((TypeError, ValueError), match=r"drop its uncertainty|dim 3"):
        tool.fit(DATA, Y)


def test_so_does_permutation_importance():
    with pytest.raises(TypeError, match="drop its uncertainty"):
        permutation_importance(RobustSVC().fit(DATA, Y), DATA, Y)


@pytest.mark.parametrize(
    "take",
    [UncertainData, UncertainScaler().fit, UncertainImputer().fit, lambda X: RobustSVR().fit(X, Y)],
)
def test_sparse_input_is_refused_by_name(take):
    with pytest.raises(ValueError, match="sparse"):
        take(sparse.csr_array(DATA.X))


def drawn(model, data, y):
    """The sets' corners, and the vertices of the lines at -1, 0 and 1."""
    axes = Figure().subplots()
    assert plot_model(model, data, y, axes) is axes
    sets, lines = axes.collections[:2]
    return [path.vertices for path in sets.get_paths()], [p.vertices for p in lines.get_paths()]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_plot_shows_the_real_sets_boundary_and_margin(kernel):
    X, y = make_moons(60, noise=0.1, random_state=0)
    data = UncertainData(X * [1, 30], lower=X * [1, 30] - [0.02, 2], upper=X * [1, 30] + [0.05, 1])
    pipeline = scaled(kernel=kernel, C=10).fit(data, y)
    sets, lines = drawn(pipeline, data, y)
    np.testing.assert_allclose([corners.min(axis=0) for corners in sets], data.lower, atol=1e-9)
    np.testing.assert_allclose([corners.max(axis=0) for corners in sets], data.upper, atol=1e-9)
    for level, line in zip((-1, 0, 1), lines, strict=True):
        np.testing.assert_allclose(pipeline.decision_function(line), level, atol=0.02)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_every_formulation_is_drawn(name):
    data, y = blobs(20, 2)
    sets, _ = drawn(RobustSVC(name, p=1).fit(data, y), data, y)
    assert len(sets) == (0 if name in ("nominal", "expected_hinge") else 20)


def test_several_classes_are_drawn_and_three_features_are_not():
    data, y = blobs(30, 2)[0], np.arange(30) % 3
    data = data.replace(X=data.X + 4 * np.eye(3)[y, :2], lower=None, upper=None, D=None, d=None)
    axes = plot_model(RobustSVC().fit(data, y), data, y, Figure().subplots())
    assert axes.get_legend_handles_labels()[1] == ["0", "1", "2"] and len(axes.collections) == 4
    with pytest.raises(ValueError, match="two features"):
        plot_model(RobustSVC().fit(RAW, Y), RAW, Y)
