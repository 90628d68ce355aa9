"""A method, a knob or a dataset is one file, which reaches the commands and the study."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from problems import blobs
from sklearn.linear_model import Ridge
from studies import config, sweep

from rsvm import (
    CollapseWarning,
    RobustSVC,
    check_formulation,
    collapse_threshold,
    load_model,
    violation_rates,
)
from rsvm.formulations import WorstCase
from rsvm.sets import OrthantSet
from rsvm.sets.derivatives import Expansion, Hessian
from rsvm.study.datasets import GEOMETRIES
from rsvm.study.datasets.gaussians import Gaussians

ROOT = Path(__file__).parents[1]
BUDGET, SQUARES = (ROOT / f"docs/examples/{name}.py" for name in ("budget", "least_squares"))
Budget, LeastSquares = runpy.run_path(BUDGET)["Budget"], runpy.run_path(SQUARES)["LeastSquares"]
DATA, Y = blobs(40, 3)


@pytest.fixture
def frame():
    return pd.read_csv(ROOT / "data/examples/wdbc.csv").iloc[::12, :8].reset_index(drop=True)


def test_a_method_that_is_no_set():
    check_formulation(LeastSquares())
    model = RobustSVC(LeastSquares(trust=0), C=2).fit(DATA, Y)
    np.testing.assert_allclose(model.coef_[0], Ridge(0.5).fit(DATA.X, Y).coef_)
    np.testing.assert_allclose(model.slack_, np.maximum(1 - Y * model.decision_function(DATA), 0))
    assert model.bound_ == 1 and np.isnan(model.gap_) and not hasattr(model, "alpha_")
    assert violation_rates(model, DATA, Y, noise="gaussian").violation.max() > 0.4


class Axes(OrthantSet):
    """An ellipsoid with derivatives of its own, which gives its Hessian's parts as it is told."""

    def __init__(self, std, hessian):
        self.std, self.hessian = std, hessian

    def sides(self):
        return [(self.std**2, self.std**2)]

    def expand(self, size, squares):
        length = np.sqrt((squares * size**2).sum(axis=0) + 1e-300)
        gradient = squares * size / length
        return Expansion(
            length, gradient, lambda a: self.hessian(squares @ (a / length), gradient, a / length)
        )

    def conic(self, G):
        raise AssertionError("the native solver must do")


@pytest.mark.parametrize("shape", [(40, 3), (12, 70)])
@pytest.mark.parametrize(
    "hessian",
    [
        lambda diagonal, columns, weights: Hessian(diagonal, None, columns, weights),
        lambda diagonal, columns, weights: Hessian(diagonal, -columns * weights @ columns.T),
        lambda diagonal, columns, weights: Hessian(
            dense=np.diag(diagonal) - columns * weights @ columns.T
        ),
    ],
    ids=["columns", "diagonal and dense", "dense"],
)
def test_a_set_with_derivatives_of_its_own(hessian, shape):
    class Own(WorstCase):
        name = "own"

        def uncertainty_set(self, data, knobs):
            return Axes(data.std, hessian)

    data, y = blobs(*shape)
    expected = RobustSVC("chebyshev", epsilon=0.5, solver="clarabel").fit(data, y).objective_
    assert RobustSVC(Own(), solver="native").fit(data, y).objective_ == pytest.approx(expected)


def test_a_knob_of_ones_own_is_checked_advised_on_and_frozen():
    with pytest.raises(ValueError, match=r"gamma must be in \[0, inf\)"):
        RobustSVC(Budget(-1)).fit(DATA, Y)
    with pytest.warns(CollapseWarning, match="lower eta or lower gamma"):
        RobustSVC(Budget(), eta=20).fit(DATA, Y)
    model = RobustSVC(Budget(1)).fit(DATA, Y)
    before = model.worst_case_margin(DATA, Y)
    model.set_params(formulation__gamma=3)
    np.testing.assert_array_equal(model.worst_case_margin(DATA, Y), before)


def test_its_threshold_is_found():
    class Sized(Budget):
        knobs = ()

    data = DATA.replace(lower=DATA.X - 5, upper=DATA.X + 5)
    gamma = collapse_threshold(data, Y, Sized(), rtol=1e-3)
    assert gamma == pytest.approx(collapse_threshold(DATA.X, Y, "ball", p=1) / 5, rel=2e-3)


def test_fit_tunes_a_plugins_knobs_and_the_model_needs_no_plugin(rsvm, frame):
    plugin = shutil.copy(SQUARES, "mine.py")
    flags = "--plugin", plugin, "--formulation", "least_squares", "-C", 1
    assert rsvm.fit(frame, *flags, "--knob", "trust", "1e9", "5e-1") == 0
    assert "least_squares, C = 1, trust = 0.5" in rsvm.out and "Guarantee: none" in rsvm.out
    assert rsvm.fit(frame, *flags, "--knob", "trust", "much") == 1 and "trust must" in rsvm.err
    assert rsvm.fit(frame, *flags, "-o", plugin) == 1 and "also an input" in rsvm.err
    assert rsvm.fit(frame, "--plugin", plugin) == 0 and "least_squares" in rsvm.out
    budget = "--plugin", BUDGET, "--sigmas", 1, "-C", 1, "--eta", 1, "--folds", 3
    assert rsvm.fit(frame, *budget, "--formulation", "budget") == 0 and "gamma = " in rsvm.out
    assert str(ROOT) not in Path("m.json").read_text()
    result, model = rsvm.predict(frame), load_model("m.json").classifier
    assert (result.prediction == frame.diagnosis).mean() > 0.8 and result.flip_bound.notna().all()
    assert (model.formulation_, model.bound_) == ("budget", 0)


def test_compare_tunes_them_too_and_reruns_when_the_plugin_changes(rsvm, frame):
    frame.to_csv("t.csv", index=False)
    flags = (
        "--label",
        "diagnosis",
        "--plugin",
        "mine.py",
        "--formulations",
        "least_squares",
        "-C",
        1,
    )
    for grid in ("1, 4, 0.25", "7, 2"):
        Path("mine.py").write_text(SQUARES.read_text().replace("1, 4, 0.25", grid))
        assert rsvm.run("compare", "t.csv", *flags, "--cores", 1) == 0
        assert "which promises nothing, is " in rsvm.out
        tried = pd.read_csv("results/compare_t/knobs.csv").knob.tolist()
        assert tried == [f"trust = {value}" for value in grid.split(", ")]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("@dataclass", "", "needs @dataclass"),
        ("return Solution", "Solution", "must give a Solution"),
    ],
)
def test_a_plugin_that_breaks_the_contract_gets_one_line(rsvm, frame, old, new, message):
    Path("mine.py").write_text(SQUARES.read_text().replace(old, new))
    assert rsvm.fit(frame, "--plugin", "mine.py") == 1 and message in rsvm.err


def test_the_study_takes_such_a_method_and_a_new_geometry(monkeypatch):
    monkeypatch.setitem(GEOMETRIES, "rare", Gaussians(share=0.2))
    datasets = [{"geometry": "rare", "noises": ["gaussian", "correlated"]}]
    runs = sweep(plugins=[SQUARES], formulations=["least_squares"], datasets=datasets)[1]
    assert set(runs.model) == {f"least_squares (trust={trust})" for trust in (1, 4, 0.25)}
    assert set(runs.status) == {"ok"} and runs.verdict.isna().all() and runs.test_error.min() < 0.1


def test_a_plain_field_that_yaml_reads_as_text_is_a_number(tmp_path):
    plain = BUDGET.read_text().split("    gamma: float = Knob")
    (path := tmp_path / "plain.py").write_text(
        f"{plain[0]}    gamma: float = 2.0\n{plain[1].partition(chr(10))[2]}"
    )
    knobs = yaml.safe_load("budget: {gamma: [5e-1, 2]}")
    assert config(plugins=[path], knobs=knobs).knobs["budget"]["gamma"] == [0.5, 2]


def test_a_plugin_that_reads_only_std_gets_the_marginals_of_correlated_noise(tmp_path):
    source = (ROOT / "docs/examples/hoeffding.py").read_text()
    source = source.replace("(upper - lower) / 2", "3 * data.std").replace(
        ', "bounded", "independent"', ""
    )
    (path := tmp_path / "own.py").write_text(source)
    datasets = [{"geometry": "separable", "noises": ["correlated", "gaussian"]}]
    runs = sweep(plugins=[path], formulations=["hoeffding"], datasets=datasets)[1]
    assert set(runs.status) == {"ok"} and runs.guaranteed.equals(runs.noise == "gaussian")
