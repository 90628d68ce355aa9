"""`fit_grid` gives what separate fits give, whatever shares the grid."""

import pickle
import runpy
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from problems import blobs
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline

from rsvm import (
    CollapseWarning,
    RobustSVC,
    RobustSVR,
    UncertainData,
    UncertainScaler,
    fit_grid,
    violation_rates,
)
from rsvm.errors import InseparableError
from rsvm.formulations import FORMULATIONS

pytestmark = pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")
Budget = runpy.run_path(Path(__file__).parents[1] / "docs/examples/budget.py")["Budget"]
DATA, Y = blobs(60, 3)


def assert_as_separate_fits(estimator, data, y, grid, weights=None):
    models = fit_grid(estimator, data, y, grid, weights)
    assert not hasattr(estimator, "fitted_")
    for model, point in zip(models, ParameterGrid(grid), strict=True):
        alone = clone(estimator).set_params(**point).fit(data, y, weights)
        assert model.get_params() == alone.get_params() and model.collapsed_ == alone.collapsed_
        assert model.objective_ == pytest.approx(alone.objective_, rel=2e-8)
        assert not model.gap_ > 1e-8 and model.bound_ == alone.bound_
        np.testing.assert_allclose(
            model.fitted_.scores(data.X), alone.fitted_.scores(data.X), atol=2e-3
        )
        np.testing.assert_allclose(model.slack_, alone.slack_, atol=2e-3)
    return models


@pytest.mark.parametrize("name", FORMULATIONS)
def test_every_formulation(name):
    grid = {"C": [10, 1e-3, 0.3, 1e4], "epsilon": [1e-4, 0.3], "eta": [0.2, 30]}
    assert_as_separate_fits(RobustSVC(name, p=1 if name == "ball_lp" else 2), DATA, Y, grid)


def test_a_fit_without_slack_and_a_hard_margin():
    apart = UncertainData(DATA.X + 4 * Y[:, None], std=0.1)
    assert_as_separate_fits(RobustSVC(), apart, Y, {"C": [100, 1e3, np.inf, 1e-3, 10]})


def test_any_parameter_may_vary():
    grid = [
        {
            "formulation": ["nominal", "interval"],
            "class_weight": [None, {1: 5, -1: 1}, {1: 1, -1: 5}],
        },
        {"formulation": [Budget()], "formulation__gamma": [1, 2], "C": [0.1, 1]},
        {
            "kernel": ["rbf"],
            "noise": ["gaussian"],
            "gamma": [0.1, 1],
            "C": [1, 10],
            "epsilon": [0.1, 0.4],
        },
        {"solver": ["native", "clarabel"]},
    ]
    models = assert_as_separate_fits(RobustSVC(), DATA, Y, grid, np.arange(60) % 3)
    assert [model.solver_ for model in models[-2:]] == ["native", "clarabel"]
    assert models[6].formulation is not models[8].formulation


def test_a_kernels_map_that_depends_on_c():
    data, y = blobs(600, 30)
    assert_as_separate_fits(RobustSVC("ball", kernel="rbf", eta=0.1), data, y, {"C": [0.1, 10]})


def test_several_classes_and_regression():
    grid = {"C": [0.1, 10], "epsilon": [0.1, 0.4]}
    y = np.digitize(DATA.X[:, 0], [-0.5, 0.5])
    assert_as_separate_fits(RobustSVC(), DATA, y, grid | {"multi_class": ["ovo", "ovr"]})
    assert_as_separate_fits(RobustSVR(), DATA, DATA.X @ [1, 2, 0], grid | {"tube": [0.1, 1, 50]})


def test_each_model_is_whole_on_its_own():
    frame = pd.DataFrame(DATA.X, columns=list("abc"))
    model = pickle.loads(pickle.dumps(fit_grid(RobustSVC(), frame, Y, {"C": [1, 2]})[1]))
    assert list(model.feature_names_in_) == list("abc") and model.score(frame, Y) > 0.7
    assert model.fit(DATA.X[:, :2], Y).n_features_in_ == 2


def test_a_pipeline():
    pipeline = make_pipeline(UncertainScaler(), RobustSVC())
    last = fit_grid(pipeline, DATA, Y, {"robustsvc__C": [1, 2]})[1][-1]
    assert last.objective_ == clone(pipeline).set_params(robustsvc__C=2).fit(DATA, Y)[-1].objective_


def test_faults_name_their_point_and_a_collapse_warns_once():
    with pytest.raises(ValueError, match="Invalid parameter 'epsilom'"):
        fit_grid(RobustSVC(), DATA, Y, {"epsilom": [0.1]})
    with pytest.raises(ValueError, match="C must be in"):
        fit_grid(RobustSVC(), DATA, Y, {"C": [1, -1]})
    with pytest.raises(InseparableError, match="'C': inf"):
        fit_grid(RobustSVC(), DATA, Y, {"C": [1, np.inf]})
    with pytest.warns(CollapseWarning, match="2 of the 4 models") as caught:
        fit_grid(RobustSVC(), DATA, Y, {"C": [1, 2], "epsilon": [1e-6, 0.3]})
    assert len(caught) == 1


def test_the_worst_points_of_many_classes_are_built_one_machine_at_a_time():
    rng, y = np.random.default_rng(0), np.arange(400) % 20
    data = UncertainData(rng.normal(size=(400, 30)) + rng.normal(size=(20, 30))[y], std=0.1)
    model = RobustSVC().fit(data, y)
    tracemalloc.start()
    points, pair = model.worst_points_, y < 2
    first, peak = points[0], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert points.shape == (190, 400, 30) and peak < 5 * data.X.nbytes
    assert np.isnan(first[~pair]).all() and np.isnan(points).mean() == 0.9
    np.testing.assert_allclose(first[pair], RobustSVC().fit(data[pair], -y[pair]).worst_points_)
    for key in (-1, (3, slice(5), 2), slice(2, 9, 3), ([1, 0], 7), (..., 0)):
        np.testing.assert_array_equal(points[key], np.asarray(points)[key])
    np.testing.assert_array_equal((points - data.X).reshape(-1), (points[:] - data.X).ravel())


@pytest.mark.parametrize("classes", [2, 12])
def test_the_rates_of_a_kernels_grid_are_each_models_own(classes):
    y, blank = np.arange(len(Y)) % classes, RobustSVC("ball", kernel="rbf", n_landmarks=20)
    models = fit_grid(blank, DATA, y, {"C": [1, 100], "eta": [0, 0.1]})
    assert len({id(model.features_) for model in models}) == 1
    models.insert(1, RobustSVC("nominal", kernel="rbf", gamma=3).fit(DATA, y))
    options = {"noise": "uniform_box", "n_samples": 100}
    together = violation_rates(models, DATA, y, **options).set_index("model")
    assert together.violation.any()
    for k, model in enumerate(models):
        alone = violation_rates(model, DATA, y, **options).drop(columns="model")
        np.testing.assert_array_equal(together.loc[k], alone)
