"""The estimators as scikit-learn users meet them."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from problems import blobs
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import parametrize_with_checks

from rsvm import (
    CollapseWarning,
    RobustSVC,
    RobustSVR,
    UncertainData,
    UncertainImputer,
    UncertainScaler,
    violation_rates,
)
from rsvm.formulations import FORMULATIONS
from rsvm.noise import LAWS

DATA, Y = blobs(60, 3)


@pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")
@parametrize_with_checks(
    [RobustSVC(), RobustSVC(multi_class="ovr"), RobustSVR(), UncertainScaler(), UncertainImputer()]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (0.5, 2.5), (7, 3)])
def test_any_two_labels(labels):
    y = np.array(labels)[(Y > 0).astype(int)]
    expected = np.array(labels)[(RobustSVC().fit(DATA, Y).predict(DATA) > 0).astype(int)]
    model = RobustSVC().fit(DATA, pd.Series(y))
    np.testing.assert_array_equal(model.predict(DATA), expected)
    assert model.score(DATA, y) == np.mean(expected == y) > 0.8


def test_model_selection_keeps_the_uncertainty():
    pipeline = make_pipeline(UncertainScaler(), RobustSVC())
    search = GridSearchCV(pipeline, {"robustsvc__epsilon": [0.1, 0.3]}, error_score="raise")
    assert search.fit(DATA, Y).best_estimator_[-1].formulation_ == "chebyshev"
    assert cross_val_score(RobustSVC("polyhedral"), DATA, Y, error_score="raise").mean() > 0.8
    train, _, rows, _ = train_test_split(DATA, np.arange(60), random_state=0)
    np.testing.assert_array_equal(train.std, DATA.std[rows])
    restored = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(restored.predict(DATA), search.predict(DATA))


def test_auto_uses_what_is_there():
    fields = DATA.fields
    for name, drop in [
        ("chebyshev", ["std"]),
        ("polyhedral", ["D", "d"]),
        ("interval", ["lower", "upper"]),
        ("ball", ["radius"]),
        ("nominal", []),
    ]:
        assert RobustSVC().fit(UncertainData(**fields), Y).formulation_ == name
        fields = {key: value for key, value in fields.items() if key not in drop}


BOX = UncertainData(DATA.X, lower=DATA.lower, upper=DATA.upper)
CORRELATED = UncertainData(DATA.X, cov=np.eye(3) / 100 + 0.001, lower=DATA.lower, upper=DATA.upper)


@pytest.mark.parametrize(
    "params, data, y, message",
    [
        ({}, DATA, np.ones(60), "one class"),
        ({}, DATA, Y[1:], "inconsistent numbers"),
        ({}, DATA, np.where(np.arange(60) == 4, np.nan, Y), "NaN at row 4"),
        ({}, DATA, [None, *map(str, Y[1:])], "missing .* row 0"),
        ({"C": 0}, DATA, Y, "C must"),
        ({"C": np.nan}, DATA, Y, "C must"),
        ({"eta": -1}, DATA, Y, "eta must"),
        ({"epsilon": 0}, DATA, Y, "epsilon must"),
        ({"epsilon": 1.5}, DATA, Y, "epsilon must"),
        ({"p": 0.5}, DATA, Y, "p must"),
        ({"formulation": "gaussian", "epsilon": 0.6}, DATA, Y, r"epsilon must be in \(0, 0.5\]"),
        ({"formulation": "ball_lp"}, DATA, Y, "p=1 or p=inf"),
        ({"formulation": "chebychev"}, DATA, Y, "chebyshev"),
        ({"formulation": "chebyshev"}, BOX, Y, "needs std or cov"),
        ({"formulation": "ball"}, UncertainData(DATA.X, std=1), Y, "needs radius"),
        ({"formulation": "bernstein"}, CORRELATED, Y, "correlations"),
        (
            {"formulation": "chernoff"},
            DATA.replace(mean_lower=DATA.X - 0.01, mean_upper=DATA.X),
            Y,
            "exact means",
        ),
        ({"solver": "gurobi"}, DATA, Y, "not installed"),
        ({"C": np.inf}, DATA, Y, "hard margin .* row"),
        ({"C": np.inf, "formulation": "nominal"}, DATA, Y, "hard margin .* row"),
        ({"C": np.inf, "formulation": "ball_lp", "p": 1}, DATA, Y, "hard margin .* row"),
    ],
)
def test_bad_input_is_named(params, data, y, message):
    with pytest.raises(ValueError, match=message):
        RobustSVC(**params).fit(data, y)


def test_features_in_another_order_are_refused():
    data = UncertainData(pd.DataFrame(DATA.X, columns=list("abc")), std=0.1)
    with pytest.raises(ValueError, match="in the same order"):
        RobustSVC().fit(data, Y).predict(data[["b", "a", "c"]])


@pytest.mark.parametrize("name, knob", [("ball", "lower eta"), ("chebyshev", "raise epsilon")])
def test_a_collapse_names_its_knob(name, knob):
    with pytest.warns(CollapseWarning, match=knob):
        model = RobustSVC(name, eta=50, epsilon=1e-4).fit(DATA[1:], Y[1:])
    assert model.collapsed_ and not model.coef_.any() and model.objective_ == 2 * 29
    assert set(model.predict(DATA)) == {-1}


def test_weights_are_repeats():
    weights = np.random.default_rng(0).integers(0, 4, 60)
    rows = np.repeat(np.arange(60), weights)
    weighted, repeated = RobustSVC().fit(DATA, Y, weights), RobustSVC().fit(DATA[rows], Y[rows])
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=1e-7)
    np.testing.assert_allclose(weighted.slack_[rows], repeated.slack_, atol=1e-4)
    assert not weighted.alpha_[weights == 0].any()
    ours = RobustSVC(class_weight={1: 5}).fit(DATA.X, Y)
    smo = SVC(kernel="linear", class_weight={1: 5}, tol=1e-10).fit(DATA.X, Y)
    np.testing.assert_allclose(ours.coef_, smo.coef_, atol=1e-4)


def flips(model, data, noise, draws=4000):
    rng, law = np.random.default_rng(0), LAWS[noise]
    moved = (data.X[i] + law.sample(data, i, draws, rng) for i in range(len(data)))
    return np.array(
        [np.mean(model.predict(x) != k) for x, k in zip(moved, model.predict(data), strict=True)]
    )


@pytest.mark.parametrize("name", ["nominal", "interval", "chebyshev", "bernstein"])
@pytest.mark.parametrize("noise", ["two_point", "beta_box"])
def test_flip_bound_bounds_the_flips(name, noise):
    data = LAWS[noise].describe(DATA.X, 2 * DATA.std)
    model = RobustSVC(name, epsilon=0.3, eta=0.3).fit(data, Y)
    bound, sampled = model.flip_bound(data), flips(model, data, noise)
    assert sampled.max() > 0.1 and np.median(bound) < 0.1
    assert (sampled <= bound + 3 * np.sqrt(bound / 4000)).all()


def test_flip_bound_is_cantellis_and_needs_uncertainty():
    data = UncertainData(DATA.X, std=DATA.std)
    model = RobustSVC().fit(data, Y)
    variance = data.std**2 @ model.coef_[0] ** 2
    expected = variance / (variance + model.decision_function(data) ** 2)
    np.testing.assert_allclose(model.flip_bound(data), expected)
    with pytest.raises(ValueError, match="needs a std"):
        model.flip_bound(DATA.X)


IRIS, SPECIES = load_iris(return_X_y=True)


def test_several_classes_match_scikit_learn():
    smo, ours = SVC(kernel="linear", tol=1e-10), RobustSVC().fit(IRIS, SPECIES)
    np.testing.assert_allclose(ours.coef_, smo.fit(IRIS, SPECIES).coef_, atol=1e-3)
    np.testing.assert_allclose(ours.decision_function(IRIS), smo.decision_function(IRIS), atol=1e-3)
    rest = OneVsRestClassifier(smo).fit(IRIS, SPECIES).decision_function(IRIS)
    ours = RobustSVC(multi_class="ovr").fit(IRIS, SPECIES)
    np.testing.assert_allclose(ours.decision_function(IRIS), rest, atol=2e-3)


@pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")
@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
@pytest.mark.parametrize("name", FORMULATIONS)
def test_each_machine_keeps_the_uncertainty(name, scheme):
    data, params = LAWS["uniform_box"].describe(IRIS, IRIS / 50), {"p": 1}
    model = RobustSVC(name, multi_class=scheme, **params).fit(data, SPECIES)
    rows = (2 if scheme == "ovo" else 3) > SPECIES
    first = RobustSVC(name, **params).fit(data[rows], SPECIES[rows] == 0)
    np.testing.assert_allclose(model.coef_[0], first.coef_[0], atol=1e-6)
    np.testing.assert_allclose(model.slack_[0, rows], first.slack_, atol=1e-6)


@pytest.mark.parametrize("scheme, machines", [("ovo", 2), ("ovr", 3)])
def test_the_combined_classifier_keeps_the_union_bound(scheme, machines):
    rng, y = np.random.default_rng(0), np.arange(90) % 3
    data = UncertainData(rng.normal(size=(90, 3)) + 3 * np.eye(3)[y], std=0.4)
    model = RobustSVC("gaussian", epsilon=0.05, multi_class=scheme).fit(data, y)
    rates = violation_rates(model, data, y, noise="gaussian", n_samples=20_000)
    assert model.bound_ == pytest.approx(0.05 * machines)
    assert 0.06 < rates.violation.max() <= model.bound_  # more than one machine's risk
    covered = model.slack_.max(axis=0) < 1
    assert covered.sum() > 50 and (rates.misclassification <= rates.violation)[covered].all()
    bound = model.flip_bound(data)
    assert (flips(model, data, "gaussian") <= bound + 4 * np.sqrt(bound / 4000) + 1e-3).all()


TARGET = DATA.X @ [1, -2, 0.5] + 3 + np.random.default_rng(0).normal(size=60) / 3


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_regression_matches_svr(kernel):
    ours = RobustSVR(tube=0.2, C=2, kernel=kernel).fit(DATA.X, TARGET)
    smo = SVR(epsilon=0.2, C=2, kernel=kernel, tol=1e-10).fit(DATA.X, TARGET)
    np.testing.assert_allclose(ours.predict(DATA.X), smo.predict(DATA.X), atol=1e-4)
    assert list(ours.support_) == list(smo.support_)


def test_each_side_of_the_tube_gets_half_the_risk():
    model = RobustSVR("gaussian", tube=0.3, epsilon=0.2).fit(DATA, TARGET)
    rates = violation_rates(model, DATA, TARGET, noise="gaussian", n_samples=40_000).violation
    sides = (model.slack_ > 1e-6).sum(axis=0)
    assert set(sides) >= {1, 2}
    np.testing.assert_allclose(rates[sides == 2], 0.2, atol=0.01)
    assert rates[sides == 1].between(0.09, 0.21).all()


@pytest.mark.parametrize("name", ["ball", "interval", "polyhedral", "bernstein_box", "chernoff"])
def test_regression_with_every_kind_of_set(name):
    model = RobustSVR(name, tube=0.5).fit(DATA, TARGET)
    conic = RobustSVR(name, tube=0.5, solver="clarabel").fit(DATA, TARGET)
    assert model.objective_ == pytest.approx(conic.objective_, rel=1e-6)
    excess = np.maximum(model.worst_case_error(DATA, TARGET) - 0.5, 0)
    np.testing.assert_allclose(model.slack_.max(axis=0), excess, atol=1e-9)


def test_a_tube_that_holds_everything_is_flat():
    with pytest.warns(CollapseWarning):
        model = RobustSVR(tube=100).fit(DATA, TARGET)
    assert model.objective_ == 0 and np.ptp(model.predict(DATA)) == 0


def test_importing_the_package_loads_nothing_heavy():
    code = "import rsvm, sys; print({'numpy', 'sklearn', 'cvxpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_violations_in_regression_ignore_an_offset():
    rates = [
        violation_rates(RobustSVR("nominal").fit(DATA, y), DATA, y, noise="gaussian").violation
        for y in (TARGET, TARGET + 1.7e9)
    ]
    assert rates[0].max() > 0.4
    np.testing.assert_allclose(*rates, atol=0.002)


@pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")
@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_a_nearly_exact_point_does_not_flip_among_several_classes(scheme):
    X, y = make_blobs(120, centers=4, cluster_std=2.5, random_state=0)
    model = RobustSVC(C=10, multi_class=scheme).fit(UncertainData(X, std=0.3), y)
    assert np.mean(model.flip_bound(UncertainData(X, std=1e-6)) < 1e-3) > 0.97
    data = UncertainData(X, std=0.3)
    assert (flips(model, data, "gaussian") <= model.flip_bound(data)).all()


def test_the_claim_is_that_of_the_fit():
    model = RobustSVC(epsilon=0.1).fit(DATA, Y).set_params(epsilon=0.02)
    assert model.bound_ == 0.1 and model.fit(DATA, Y).bound_ == 0.02
