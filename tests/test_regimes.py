"""The regimes: their noise, their tuning, and their intervals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm, ttest_ind, ttest_rel
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.svm import SVC
from studies import REFERENCE, config

from rsvm import UncertainData
from rsvm.errors import ConfigError
from rsvm.evaluation.intervals import estimate, mean_of
from rsvm.reporting.tables import write_table
from rsvm.selection.baselines import NoisyCopies
from rsvm.selection.search import Trial, search
from rsvm.study import export
from rsvm.study.datasets import GEOMETRIES
from rsvm.study.datasets.gaussians import Gaussians
from rsvm.study.experiments import misstated
from rsvm.study.regimes import gains
from rsvm.study.regimes import run as running
from rsvm.study.regimes.methods import methods
from rsvm.study.regimes.scenes import scenes

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
LDA = "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"
ONE = {
    "datasets": [{"geometry": "overlapping", "n": 4}],
    "levels": 1,
    "shapes": ["by_value"],
    "repeats": 1,
}


def study(baselines=None, plugins=(), **regimes):
    none = {"forest": None, "noisy_copies": None}
    return config(
        "quick", regimes=ONE | regimes, baselines=none | (baselines or {}), plugins=plugins
    )


def scene(shape, training="noisy", geometry="overlapping", held_out=4000):
    regimes = study(levels=0.7, shapes=[shape], training=training, held_out=held_out).regimes
    return next(scenes("x", GEOMETRIES[geometry], 0, regimes))


@pytest.mark.parametrize("shape", ["equal", "by_feature", "by_value", "correlated"])
def test_observations_have_the_noise_that_they_state(shape):
    true, noisy = GEOMETRIES["overlapping"].draw("x", 0, (80, 4000, 4000)), scene(shape).observed
    std = noisy.test.data.marginal_std
    z = (noisy.test.data.X - true[2].data.X) / std
    stated = noisy.test.data.cov / 0.49 if shape == "correlated" else np.eye(10)
    np.testing.assert_allclose(np.cov(z.T), stated, atol=0.07)
    assert np.median(std) == pytest.approx(0.7, rel=0.7 if shape == "by_feature" else 0.03)
    assert (np.ptp(std, axis=0).any(), np.ptp(std) > 0) == (shape == "by_value", "by" in shape)
    assert (noisy.train.data.X != true[0].data.X).all()
    exact = scene(shape, "exact")
    np.testing.assert_array_equal(exact.observed.train.data.X, true[0].data.X)
    np.testing.assert_array_equal(exact.observed.test.data.X, noisy.test.data.X)
    np.testing.assert_array_equal(exact.deconvolved.train.data.X, exact.stated.train.data.X)


@pytest.mark.parametrize("geometry", ["overlapping", "imbalanced"])
@pytest.mark.parametrize("shape", ["by_value", "correlated"])
def test_the_bayes_error_is_that_of_the_likelihood_ratio(geometry, shape):
    source, (data, y) = GEOMETRIES[geometry], scene(shape, "noisy", geometry, 40_000).observed.test

    def density(side):
        mean = np.full(10, side * 1.5 / 10**0.5)
        if shape == "correlated":
            return multivariate_normal(mean, np.eye(10) + data.cov).logpdf(data.X)
        return norm(mean, np.hypot(1, data.std)).logpdf(data.X).sum(axis=1)

    odds = density(1) - density(-1) + np.log(source.share / (1 - source.share))
    assert source.bayes_error(data) == pytest.approx(np.mean(np.sign(odds) != y), abs=0.004)


def test_a_row_is_what_scikit_learn_gives_on_the_same_parts():
    settings = study(
        {"lda": {"estimator": LDA}}, methods=["nominal"], training="noisy", grid={"C": [0.5]}
    )
    plain, lda = running.run(settings).itertuples()
    (train, y), _, (test, truth) = next(
        scenes("overlapping_4", Gaussians(4), 0, settings.regimes)
    ).stated
    svc = SVC(kernel="linear", C=0.5, tol=1e-7).fit(train.X, y)
    assert lda.error == pytest.approx(
        1 - LinearDiscriminantAnalysis().fit(train.X, y).score(test.X, truth)
    )
    assert plain.error == pytest.approx(1 - svc.score(test.X, truth)) and np.isnan(lda.certified)
    # Cantelli's bound is 0.1 at three deviations.
    far = truth * svc.decision_function(test.X) >= 3 * np.linalg.norm(test.std * svc.coef_, axis=1)
    assert 0 < plain.certified == pytest.approx(far.mean())


def test_the_test_labels_choose_nothing(monkeypatch):
    settings = study(
        {
            "noisy_copies": {
                "estimator": "rsvm.selection.baselines.NoisyCopies",
                "grid": {"C": [0.01, 1]},
            }
        }
    )
    honest = running.run(settings)

    def flipped(*arguments):
        for each in scenes(*arguments):
            test = each.observed.test
            yield type(each)(
                **vars(each) | {"observed": each.observed._replace(test=test._replace(y=-test.y))}
            )

    monkeypatch.setattr(running, "scenes", flipped)
    other = running.run(settings)
    assert other.settings.tolist() == honest.settings.tolist() and set(honest.status) == {"ok"}
    np.testing.assert_allclose(other.error, 1 - honest.error)


def test_sharing_fits_between_regimes_changes_no_row():
    forest = {
        "forest": {
            "estimator": "sklearn.ensemble.RandomForestClassifier",
            "params": {"n_estimators": 5},
        }
    }
    alone, both = (running.run(study(forest, levels=x, training="exact")) for x in (2, [0.1, 2]))
    assert both[both.level == 2].to_csv(index=False) == alone.to_csv(index=False)


def test_a_baseline_that_accepts_uncertain_data_gets_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_rules.py").write_text(
        "from sklearn.base import BaseEstimator, ClassifierMixin\n"
        "class Mean(ClassifierMixin, BaseEstimator):\n"
        "    def fit(self, X, y):\n"
        "        X -= X.mean(axis=0)\n"
        "        self.w_ = y @ X\n"
        "        return self\n"
        "    def predict(self, X):\n"
        "        X *= 2\n"
        "        return 2 * (X @ self.w_ > 0) - 1\n"
        "class Broken(Mean):\n"
        "    def fit(self, X, y):\n"
        "        raise ValueError('no luck')\n"
    )
    machine = {
        "estimator": "rsvm.RobustSVC",
        "params": {"formulation": "chebyshev"},
        "grid": {"epsilon": [0.5]},
    }
    baselines = {
        "mean": {"estimator": "my_rules.Mean"},
        "broken": {"estimator": "my_rules.Broken"},
        "own": machine,
    }
    rows = running.run(
        study(baselines, methods=["chebyshev"], training="noisy", grid={"C": [1], "epsilon": [0.5]})
    )
    rows = rows.set_index("method")
    assert rows.blind[["mean", "own"]].tolist() == [True, False] and rows.error["mean"] < 0.45
    assert rows.error["own"] == rows.error["chebyshev"] and rows.status["broken"] == "no luck"


def test_a_baseline_that_reads_only_std_does_the_same_in_any_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("weighing.py").write_text(
        "from sklearn.base import BaseEstimator, ClassifierMixin\n"
        "class Weighed(ClassifierMixin, BaseEstimator):\n"
        "    def fit(self, X, y):\n"
        "        self.w_ = y @ (X.X / (1 + X.std**2))\n"
        "        return self\n"
        "    def predict(self, X):\n"
        "        return 2 * (X.X / (1 + X.std**2) @ self.w_ > 0) - 1\n"
    )
    kernel = {"estimator": "rsvm.RobustSVC", "params": {"formulation": "nominal", "kernel": "rbf"}}
    baselines = {
        "weighed": {"estimator": "weighing.Weighed"},
        "rbf": kernel,
        "idle": {"estimator": LDA},
    }
    first, second = (
        running.run(study(baselines, shapes=shapes, methods=["weighed", "rbf"])).sort_values(
            "shape", kind="stable"
        )
        for shapes in (["correlated", "by_value"], ["by_value", "correlated"])
    )
    assert first.to_csv(index=False) == second.to_csv(index=False) and set(first.status) == {"ok"}
    assert set(first.method[~first.blind]) == {"weighed", "rbf"} and "idle" not in set(first.method)


@pytest.mark.parametrize("name", ["007", "NA"])
def test_a_dataset_keeps_a_name_that_looks_like_no_name(name, tmp_path):
    write_table(
        running.run(study(methods=["nominal"])).assign(dataset=name), [tmp_path / "regimes.csv"]
    )
    assert set(gains.errors(export.read(tmp_path, "regimes")).dataset) == {name}


def test_plugins_compete_and_formulations_narrow_the_field():
    names = [each.name for each in methods(study(plugins=[EXAMPLES / "hoeffding.py"]))]
    assert names[0] == "nominal" and {"hoeffding", "deconvolved chebyshev"} < set(names)
    narrow = methods(config(formulations=["interval", "ball"]))
    assert [each.name for each in narrow] == [
        "nominal",
        "interval",
        "deconvolved nominal",
        "noisy_copies",
        "forest",
    ]


def test_a_table_of_three_classes_and_real_error_bars():
    wine = {"file": Path(__file__).parents[1] / "data/public/wine.csv", "label": "cultivar"}
    rows = running.run(
        study(datasets=[wine, {"geometry": "fermi"}], levels=0.1, methods=["chebyshev"])
    )
    assert rows.error.max() < 0.2 and rows.bayes_error.isna().all()
    assert rows["shape"].tolist() == ["by_value"] * 4 + ["stated"] * 2 and rows.level.count() == 4


@pytest.mark.parametrize(
    "change, message",
    [
        (
            {"baselines": {"a": {"estimator": "sklearn.nothing.Here"}}},
            "baselines.a: estimator: cannot import",
        ),
        ({"baselines": {"a": {"estimator": "sklearn.svm.SVR"}}}, "no scikit-learn classifier"),
        ({"baselines": {"a": {"estimator": "os.getcwd"}}}, "no scikit-learn classifier"),
        ({"baselines": {"a": {"estimator": LDA, "grid": {"C": [1]}}}}, "grid.C: unknown key"),
        ({"baselines": {"a": {"estimator": LDA, "grid": {"tol": [1, -1]}}}}, "'tol' parameter"),
        (
            {"baselines": {"a": {"estimator": LDA, "params": {"tol": 1}, "grid": {"tol": [2]}}}},
            "no effect",
        ),
        ({"baselines": {"ball": {"estimator": LDA}}}, "is a formulation's"),
        ({"baselines": {"a": {"estimator": LDA}}, "regimes": {"datasets": []}}, "no effect"),
        (
            {"regimes": {"datasets": [{"geometry": "wine", "noises": ["gaussian"]}]}},
            "`noises` has no effect",
        ),
        ({"regimes": {"datasets": [{"geometry": "wine", "label": "x"}]}}, "`label` has no effect"),
        ({"regimes": {"shapes": ["round"]}}, "regimes.shapes.0"),
        ({"regimes": {"levels": [0]}}, "regimes.levels.0"),
        ({"regimes": {"methods": ["deconvolved forest"]}}, "regimes.methods: unknown name"),
    ],
)
def test_a_bad_config_is_refused_by_name(change, message):
    with pytest.raises(ConfigError, match=message):
        config(**change)


def test_a_baselines_number_that_yaml_reads_as_text():
    baseline = {"estimator": LDA, "grid": {"tol": ["1e-6"], "solver": ["eigen"]}}
    assert study({"a": baseline}).baselines["a"].grid == {"tol": [1e-6], "solver": ["eigen"]}


@pytest.mark.parametrize(
    "best, edges", [((4, 4), []), ((1, 7), []), ((0, 5), ["a"]), ((8, 8), ["a", "b"])]
)
def test_the_search_finds_the_best_and_reports_an_edge(best, edges):
    tried = []

    def attempt(values):
        tried.append(values)
        return Trial(
            np.hypot(values["a"] - best[0], values["b"] - best[1]) + (values["c"] == "x"),
            True,
            None,
        )

    choice = search({"a": [8, *range(8)], "b": range(9), "c": ["x", "y"]}, attempt)
    assert choice.values == {"a": best[0], "b": best[1], "c": "y"} and choice.edges == edges
    assert len(tried) < 40


def test_the_search_is_not_held_by_a_dip_in_the_middle():
    errors = [5, 5, 5, 4, 3, 4, 5, 2, 1]
    choice = search(
        {"a": range(9), "b": range(9)},
        lambda v: Trial(errors[v["a"]] + abs(v["b"] - 6), True, None),
    )
    assert choice.values == {"a": 8, "b": 6}


def test_it_leaves_a_collapse_behind_and_stays_on_a_plateau():
    grid = {"a": range(9)}
    assert search(grid, lambda v: Trial(v["a"] > 6, v["a"] > 6, None)).values == {"a": 7}
    assert search(grid, lambda v: Trial(max(v["a"], 2), True, None)).values == {"a": 2}


def test_noisy_copies_lean_on_the_precise_feature():
    rng, y = np.random.default_rng(0), np.resize([-1, 1], 400)
    data = UncertainData(rng.normal(size=(400, 2)) + y[:, None], std=[0, 2])
    ((precise, vague),) = NoisyCopies(100, random_state=0).fit(data, y).model_.coef_
    assert (precise, vague) == pytest.approx((2, 2 / 5), rel=0.2)  # 2 / variance


def test_the_mean_of_strata_has_welchs_interval():
    a, b = np.array([1.0, 4, 2, 8]), np.array([3.0, 3.5, 2.9, 3.2, 3.3])
    found, welch = mean_of([estimate(a), estimate(b)]), ttest_ind(a, -b, equal_var=False)
    assert (found.mean / found.error, found.units - 1) == pytest.approx(
        (welch.statistic, int(welch.df))
    )


def test_gains_are_paired_and_corrected_for_their_number():
    rng = np.random.default_rng(0)
    keys = pd.MultiIndex.from_product(
        [[0.1, 1], ["nominal", "a", "b"], range(6)], names=["level", "method", "repeat"]
    )
    rows = keys.to_frame(index=False).assign(
        dataset="d", shape="equal", training="exact", error=rng.random(36)
    )
    rows.loc[35, "error"] = np.nan
    table = gains.gains(rows.sample(frac=1, random_state=0)).set_index(["level", "method"])
    limits = ttest_rel(rows.error[6:12], rows.error[:6]).confidence_interval(1 - 0.05 / 4)
    assert tuple(table.loc[(0.1, "a"), ["low", "high"]]) == pytest.approx(limits)
    assert table.loc[(1, "b"), ["error", "difference"]].isna().all()


def test_in_the_reference_no_method_beats_bayes_and_choices_are_seldom_on_the_edge():
    rows = export.read(REFERENCE, "regimes")
    known = rows.dropna(subset="bayes_error").groupby(["method", "training"])
    assert (known.error.mean() > known.bayes_error.mean()).all() and set(rows.status) == {"ok"}
    assert rows.edge.notna().groupby(rows.method).mean().max() < 0.2


def test_at_high_noise_the_robust_model_errs_less_on_heart_and_ionosphere():
    """As Shivaswamy, Bhattacharyya and Smola found."""
    rows = export.read(REFERENCE, "regime_errors").query("training == 'exact' and level == 2")
    rows = rows[rows.dataset.isin(["heart", "ionosphere"])]
    assert len(rows) == 8 and (rows.chebyshev < rows.nominal).all()


def test_a_misstated_error_bar_breaks_a_promise_where_the_closed_form_says():
    table = misstated.run(config(formulations=["chebyshev", "gaussian", "interval"]))
    rows = table[table.noise == "gaussian"]
    kappa = np.where(
        rows.model == "gaussian", norm.isf(rows.epsilon), np.sqrt(1 / rows.epsilon - 1)
    )
    np.testing.assert_allclose(rows.breaks_at, kappa / norm.isf(rows.epsilon), rtol=1e-4)
    exact = norm.sf(kappa / rows.ratio)
    assert ((rows.violation_max_low <= exact) & (exact <= rows.violation_max_high)).all()
    assert not (table.verdict[table.ratio < table.breaks_at] == "violated").any()
    assert set(table.verdict[table.ratio > 1.2 * table.breaks_at]) == {"violated"}
