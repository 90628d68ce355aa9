"""The commands spend the error bars, and say what held-out rows show of new ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from rsvm import Deconvolver, RobustSVC, UncertainData, load_model, read_table
from rsvm.estimators.margins import margins
from rsvm.evaluation.intervals import estimate, least_share
from rsvm.tables.fitting import fit_table
from rsvm.tables.model_file import save_model


def uneven(m, seed, n=5, classes=2):
    rng, y = np.random.default_rng(seed), np.arange(m) % classes
    centres = 1.2 * np.linspace(0, 1, classes)[:, None] * (classes - 1) * np.ones(n)
    true = centres[y] + 0.5 * rng.normal(size=(m, n)) + 0.3 * rng.normal(size=(m, 1))
    std = 0.7 * np.exp(1.3 * rng.normal(size=(m, n)))
    frame = pd.DataFrame(true + std * rng.normal(size=(m, n))).add_prefix("x")
    return frame.join(pd.DataFrame(std).add_prefix("x").add_suffix("_err")).assign(diagnosis=y)


def table_of(frame, folder):
    frame.to_csv(folder / "t.csv", index=False)
    return read_table(folder / "t.csv", label="diagnosis")


@pytest.fixture(scope="module", params=[2, 3])
def trained(request, tmp_path_factory):
    table = table_of(uneven(600, 0, classes=request.param), tmp_path_factory.mktemp("t"))
    model, new = fit_table(table, C=1), uneven(6000, 1, classes=request.param)
    results = model.predict(new)
    return model, results, (results.prediction == new.diagnosis.astype(str)).to_numpy()


def test_deconvolving_wins_where_the_noise_is_uneven(trained):
    model, _, right = trained
    assert model.summary[0].startswith("Model: deconvolved")
    assert "rests on the prior" in " ".join(model.summary)
    assert 1 - right.mean() < 0.8 * (1 - model.scores["plain"])
    assert abs(right.mean() - model.scores["accuracy"]) < 3 * model.scores["standard_error"]


def test_the_probability_is_calibrated_on_new_rows(trained):
    _, results, right = trained
    bins = pd.DataFrame({"said": results.probability, "was": right}).groupby(
        pd.qcut(results.probability, 5), observed=True
    )
    assert (bins.mean().diff(axis=1).was.abs() < 0.06).all() and np.ptp(bins.mean().was) > 0.25


def test_the_statement_on_new_points_holds_on_them(trained):
    model, results, right = trained
    share, said = np.mean(right & (results.flip_bound <= 0.1)), model.scores
    # The folds' models have a fifth fewer rows, and may have other priors.
    assert said["certified_low"] < share < said["certified_low"] + 0.15
    assert f"at least {said['certified_low']:.1%} of new ones" in " ".join(model.summary)


def test_it_counts_points_even_if_the_score_is_balanced(tmp_path):
    def draw(m, seed):
        rng, y = np.random.default_rng(seed), np.arange(m) % 10 == 0
        std = np.where(y, 0.05, 0.8)
        return pd.DataFrame({"x": 3 * y + std * rng.normal(size=m), "x_err": std, "diagnosis": y})

    model = fit_table(table_of(draw(500, 0), tmp_path), C=1, balanced=True, formulation="nominal")
    results = model.predict(new := draw(5000, 1))
    safe = (results.prediction == new.diagnosis.astype(str)) & (results.flip_bound <= 0.1)
    assert model.scores["certified"] == pytest.approx(safe.mean(), abs=0.06)


def test_deconvolving_is_left_out_where_it_would_mislead_or_cannot_run(rsvm):
    frame = uneven(60, 0, n=2)
    boxed = frame.assign(
        **{f"x{j}_{e}": frame[f"x{j}"] + d for j in "01" for e, d in (("lo", -1), ("hi", 1))}
    )
    assert rsvm.fit(boxed.drop(columns="x0_err"), "-C", 1) == 0 and "only bounds" in rsvm.out
    kernel = "--kernel", "rbf", "--noise", "uniform_box", "--n-landmarks", 10, "--gamma", 0.3
    assert rsvm.fit(boxed, "-C", 1, "--epsilon", 0.9, *kernel) == 0 and "deconv" not in rsvm.out
    assert rsvm.fit(frame, "-C", 1, "--deconvolve", "--sigmas", 2) == 0
    assert rsvm.predict(frame).flip_bound.min() > 0
    apart = frame.assign(x0=100.0 * frame.diagnosis + frame.x1 / 100, x0_err=1)
    assert rsvm.fit(apart, "-C", "inf") == 0


def test_its_bound_is_clopper_and_pearsons_and_allows_for_groups():
    hits = np.repeat([1.0, 0.0], [60, 40])
    assert least_share(estimate(hits)) == pytest.approx(beta.ppf(0.05, 60, 41))
    assert least_share(estimate(hits, groups=np.arange(100) // 10)) == pytest.approx(
        beta.ppf(0.05, 6, 5)
    )
    assert least_share(estimate(np.ones(20))) == pytest.approx(0.05 ** (1 / 20))


@pytest.mark.parametrize("options", [{"formulation": "nominal"}, {"kernel": "rbf", "gamma": 0.1}])
def test_a_vaguer_row_is_less_sure(tmp_path, options):
    model = fit_table(table_of(uneven(200, 0), tmp_path), C=1, deconvolve=False, **options)
    row = {f"x{j}": 1.2 for j in range(5)} | {f"x{j}_err": [0.01, 1, 1e6] for j in range(5)}
    results = model.predict(pd.DataFrame(row))
    assert np.ptp(results.score) < 1e-9 and (results.probability.diff()[1:] < 0).all()
    assert results.probability[2] == pytest.approx(0.5, abs=1e-3)


def test_the_variance_of_a_kernels_margin_is_the_sampled_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    model = RobustSVC(kernel="rbf", gamma=0.5).fit(X, (X**2).sum(axis=1) > 1.3)
    cov = 0.01 * np.array([[1, 0.8], [0.8, 1]])
    draws = [model.decision_function(rng.multivariate_normal(x, cov, 20_000)).var() for x in X[:5]]
    found = margins(model.fitted_, UncertainData(X[:5], cov=cov))
    np.testing.assert_allclose(found.variance, draws, rtol=0.1)


def test_a_guarantee_that_rests_on_the_prior_says_so(rsvm):
    frame = uneven(200, 0)
    assert (
        rsvm.fit(frame, "-C", 1, "--epsilon", 0.2, "--no-deconvolve") == 1
        and "collapses" in rsvm.err
    )
    assert rsvm.fit(frame, "-C", 1, "--epsilon", 0.2) == 0
    assert "Model: deconvolved chebyshev" in rsvm.out and "rests on the fitted prior" in rsvm.out
    precise = frame.assign(**{name: 0.3 for name in frame.filter(like="_err")})
    precise.iloc[:, :5] = precise.iloc[:, :5].clip(-1, 2)
    assert rsvm.fit(precise, "-C", 1, "--epsilon", 0.4) == 0 and "prior" not in rsvm.out
    assert rsvm.fit(precise, "-C", 1, "--epsilon", 0.4, "--deconvolve") == 0 and "prior" in rsvm.out
    assert rsvm.fit(frame, "-C", 1, "--formulation", "nominal") == 0 and "deconv" not in rsvm.out


def test_the_prior_is_fitted_inside_the_folds(tmp_path, monkeypatch):
    table, sizes, fit = table_of(uneven(100, 0), tmp_path), [], Deconvolver.fit
    monkeypatch.setattr(Deconvolver, "fit", lambda *a: sizes.append(len(a[1])) or fit(*a))
    fit_table(table, C=1, deconvolve=True)
    assert sizes == [80] * 5 + [60] * 10 + [100]


def test_a_kernel_tunes_gamma_and_needs_no_law(rsvm):
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 120)
    frame = pd.DataFrame({"x": x, "x_err": 0.001, "diagnosis": np.sin(3 * x) > 0})
    assert rsvm.fit(frame, "--kernel", "rbf", "-C", 10) == 0 and "gamma = 4" in rsvm.out
    assert rsvm.predict(frame).probability.mean() > 0.7


@pytest.mark.parametrize(("n", "flags"), [(5, {}), (30, {}), (5, {"formulation": "chebyshev"})])
def test_the_prior_and_the_calibration_survive_the_file(tmp_path, n, flags):
    frame = uneven(80, 0, n)
    frame.iloc[0, 0] = frame.iloc[1, n] = np.nan
    model = fit_table(table_of(frame, tmp_path), C=1, deconvolve=True, **flags)
    save_model(model, path := tmp_path / "m.json")
    results = load_model(path).predict(frame)
    pd.testing.assert_frame_equal(results, model.predict(frame), rtol=1e-9)
    assert results.probability.notna().all() and results.flip_bound.notna().all()
    assert results.note[1] == "the prediction assumes an empty error"
    saved = json.loads(path.read_text())
    saved["deconvolver"]["means"] = [[0.0]]
    path.write_text(json.dumps(saved))
    with pytest.raises(ValueError, match="damaged"):
        load_model(path)


@pytest.mark.xdist_group("compare")
def test_compare_tries_them_all(rsvm):
    uneven(200, 0).to_csv("t.csv", index=False)
    flags = "--formulations", "nominal", "expected_hinge", "-C", 1, "--cores", 1
    assert rsvm.run("compare", "t.csv", "--label", "diagnosis", *flags) == 0
    assert "The error bars pay: the best method that promises nothing, deconvolved" in rsvm.out
    scores = pd.read_csv(Path("results/compare_t/comparison.csv"), index_col="method").accuracy
    assert (
        scores[["expected_hinge", "deconvolved nominal", "deconvolved expected_hinge"]].min() > 0.5
    )
