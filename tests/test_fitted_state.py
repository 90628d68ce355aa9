"""A fit is whole and frozen, claims no more than it should, and names what would help."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from problems import blobs
from sklearn.datasets import load_iris

from rsvm import (
    CollapseWarning,
    RobustSVC,
    RobustSVR,
    UncertainData,
    UncertainImputer,
    UncertainScaler,
    exact_rates,
)

DATA, Y = blobs(60, 3)
IRIS, SPECIES = load_iris(return_X_y=True)


@pytest.mark.parametrize("name", ["nominal", "best_case"])
def test_a_model_without_a_promise_claims_nothing(name):
    assert RobustSVC(name).fit(DATA, Y).bound_ == 1
    assert RobustSVC(name).fit(IRIS, SPECIES).bound_ == 1
    assert RobustSVR("nominal").fit(DATA, DATA.X[:, 0]).bound_ == 1


def test_setting_parameters_changes_no_answer_of_a_fit():
    data = UncertainData(IRIS, std=0.05)
    model = RobustSVC().fit(data, SPECIES)

    def answers():
        return model.predict(data), model.flip_bound(data), model.bound_, model.slack_

    before = answers()
    model.set_params(multi_class="ovr", epsilon=0.4, formulation="ball", kernel="rbf", p=1)
    np.testing.assert_equal(answers(), before)
    regressor = RobustSVR(tube=0.5).fit(data, SPECIES)
    rates = regressor.worst_case_error(data, SPECIES), regressor.slack_
    regressor.set_params(tube=3)
    np.testing.assert_equal((regressor.worst_case_error(data, SPECIES), regressor.slack_), rates)


def test_a_refit_that_fails_leaves_the_earlier_fit_whole():
    model = RobustSVC(epsilon=0.1).fit(DATA, Y)
    before = model.predict(DATA)
    with pytest.raises(ValueError, match="hard margin"):
        model.set_params(epsilon=0.01, C=np.inf).fit(DATA, np.roll(Y, 1) + 5)
    with pytest.raises(ValueError, match="needs"):
        model.set_params(formulation="bernstein").fit(IRIS, SPECIES)
    assert (model.bound_, model.formulation_, model.n_features_in_) == (0.1, "chebyshev", 3)
    np.testing.assert_array_equal(model.predict(DATA), before)


@pytest.mark.parametrize("transformer", [UncertainImputer(), UncertainScaler()])
def test_so_does_a_transformers(transformer):
    transformer.fit(DATA.X)
    with pytest.raises(ValueError, match="feature 1"):
        transformer.fit([[1, np.nan], [2, np.nan]])
    assert transformer.transform(DATA.X).shape == (60, 3)


def overlapping_pair(m=150):
    """Five classes. The first two hold the same points, so that nothing tells them apart."""
    rng, y = np.random.default_rng(0), np.arange(m) % 5
    X = rng.normal(size=(m, 2)) + 8 * np.array([[0, 0], [0, 0], [1, 0], [0, 1], [1, 1]])[y]
    X[y == 1] = X[y == 0]
    return X, np.array(["ash", "beech", "cedar", "elm", "fir"])[y]


def test_one_collapsed_pair_is_named_and_the_model_is_saved(rsvm):
    X, y = overlapping_pair()
    with pytest.warns(CollapseWarning, match="ash against beech") as caught:
        assert RobustSVC().fit(UncertainData(X, std=0.2), y).score(X, y) == 0.8
    assert "ignores its input" not in str(caught[0].message)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(a_err=0.2, b_err=0.2, diagnosis=y)
    assert rsvm.fit(frame, "--epsilon", 0.1) == 0 and "ash against beech" in rsvm.out
    assert (rsvm.predict(frame).prediction == y).mean() == 0.8


def advice(model, data, y):
    with pytest.warns(CollapseWarning) as caught:
        model.fit(data, y)
    return str(caught[0].message)


def test_a_collapse_names_the_knob_that_would_help():
    data, rare = blobs(571, 3)[0], np.arange(571) == 0
    data = UncertainData(np.where(rare[:, None], 0, data.X), std=0.01)
    said = advice(RobustSVC(), data, rare)
    assert "class_weight" in said and "epsilon" not in said
    said = advice(RobustSVR(tube=100), DATA, Y)
    assert "tube" in said and "epsilon" not in said
    vague = UncertainData(DATA.X, std=5, mean_lower=DATA.X - 4, mean_upper=DATA.X + 4)
    assert "bounds on the means" in advice(RobustSVC(), vague, Y)


def test_bounds_in_a_frame_are_matched_by_label():
    frame = pd.DataFrame(DATA.X, columns=list("abc"), index=np.arange(60) * 7)
    data, floor = UncertainData(frame, std=1), frame - np.linspace(0, 1, 60)[:, None]
    np.testing.assert_array_equal(data.with_bounds(lower=floor.iloc[::-1, ::-1]).lower, floor)
    np.testing.assert_array_equal(data[9::-1].with_bounds(lower=floor[:10]).lower, floor[9::-1])
    groups = pd.Series(np.arange(60) // 3, frame.index)
    ceiling = frame.groupby(groups).max()
    averaged = UncertainData.from_replicates(frame, groups[::-1], lower=-9, upper=ceiling[::-1])
    np.testing.assert_allclose(averaged.X, frame.groupby(groups).mean())
    np.testing.assert_array_equal(averaged.upper, ceiling)


@pytest.mark.parametrize("confidence", [None, 0.9])
def test_the_fields_give_the_same_data_again(confidence):
    rng, y = np.random.default_rng(0), np.arange(20) % 3 == 0
    groups = np.repeat(np.arange(20), 400)
    rows = pd.DataFrame(0.8 * y[groups, None] + rng.uniform(0, 0.2, (8000, 3)), columns=list("abc"))
    data = UncertainData.from_replicates(rows, groups, confidence=confidence, lower=0, upper=1)
    again = UncertainData(**data.fields)
    fits = [RobustSVC(epsilon=0.5).fit(each, y).objective_ for each in (data, again)]
    assert fits[0] == fits[1] and again.feature_names == ("a", "b", "c")
    np.testing.assert_array_equal(again.groups, data.groups)


@pytest.mark.parametrize("uneven", [False, True])
def test_duplicate_rows_keep_their_slacks_in_any_order(uneven):
    rows = np.r_[0:60, 0:60]
    std = DATA.std[rows] * np.where(uneven & (np.arange(120) < 60), 2, 1)[:, None]
    model = RobustSVC().fit(UncertainData(DATA.X[rows], std=std / 5), Y[rows])
    noisy = UncertainData(DATA.X[rows], std=std)
    forwards = exact_rates(model, noisy, Y[rows], noise="gaussian").violation
    backwards = exact_rates(model, noisy[::-1], Y[rows][::-1], noise="gaussian").violation
    assert forwards.max() > 0.2
    np.testing.assert_allclose(backwards[::-1], forwards)


@pytest.mark.parametrize("model", [RobustSVC(), RobustSVR(), UncertainScaler()])
@pytest.mark.parametrize("wrap", [np.asarray, UncertainData])
def test_an_array_after_a_frame_gets_scikit_learns_warning(model, wrap):
    model.fit(pd.DataFrame(DATA.X, columns=list("abc")), Y)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        (model.predict if hasattr(model, "predict") else model.transform)(wrap(DATA.X))


OVERLAP = """
import threading, numpy
from threadpoolctl import threadpool_info
from rsvm.threads import one_thread

entered, left, before = threading.Event(), threading.Event(), threadpool_info()

def second():
    with one_thread():
        entered.set()
        left.wait()

with one_thread():
    (thread := threading.Thread(target=second)).start()
    entered.wait()
left.set()
thread.join()
print(threadpool_info() == before)
"""


def test_blas_gets_its_threads_back_after_fits_that_overlap():
    threads = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", OVERLAP], env=threads) == b"True\n"
