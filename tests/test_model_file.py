import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from rsvm import load_model, read_table
from rsvm.tables.fitting import fit_table
from rsvm.tables.model_file import save_model

VERSION_1 = Path(__file__).parent / "files/version_1/wdbc.json"


@pytest.fixture
def iris(tmp_path):
    X, y = load_iris(return_X_y=True)
    frame = pd.DataFrame(X[::2], columns=list("abcd")).assign(y=y[::2])
    frame = frame.assign(**{f"{name}_err": 0.05 for name in "abcd"})
    frame.loc[3, "a"] = np.nan
    frame.to_csv(tmp_path / "iris.csv", index=False)
    return tmp_path / "iris.csv"


@pytest.mark.parametrize(
    "options",
    [
        {"epsilon": 0.3},
        {"formulation": "nominal", "multi_class": "ovr", "balanced": True},
        {"formulation": "ball", "p": np.inf, "eta": 0.1},
        {"formulation": "interval", "eta": 0.1, "kernel": "rbf", "n_landmarks": 20},
        {"epsilon": 0.3, "kernel": "rbf", "gamma": 0.5, "noise": "gaussian", "n_landmarks": 15},
        {"epsilon": 0.3, "kernel": "poly", "degree": 2, "coef0": 1, "noise": "uniform_box"},
    ],
)
def test_three_classes_survive_the_file_exactly(iris, options):
    table = read_table(iris, label="y", sigmas=2)
    model = fit_table(table, C=10, **options)
    save_model(model, path := iris.with_suffix(".json"))
    json.loads(path.read_text(), parse_constant=pytest.fail)
    before, after = model.predict(iris), load_model(path).predict(pd.read_csv(iris))
    pd.testing.assert_frame_equal(before, after, rtol=1e-9)
    assert (after.prediction == table.y).mean() > 0.85
    assert after.flip_bound.between(0, 1).all() and after.flip_bound.min() < 0.1


def test_version_1_opens_and_means_what_it_says():
    saved = json.loads(VERSION_1.read_text())
    new = pd.DataFrame(
        {"radius": [12, 20, 15], "radius_se": 0.3, "texture": [15, 25, np.nan], "texture_se": 1}
    )
    result = load_model(VERSION_1).predict(new)
    rules = {name: np.array(values) for name, values in saved["preparation"].items()}
    X, mean, cov = (
        new[["radius", "texture"]].to_numpy(copy=True),
        rules["mean"],
        rules["covariance"],
    )
    X[2, 1] = mean[1] + cov[0, 1] / cov[0, 0] * (15 - mean[0])
    score = (X - rules["centre"]) / rules["scale"] @ saved["coef"][0] + saved["intercept"][0]
    np.testing.assert_allclose(result.score, score)
    assert saved["version"] == 1 and result.prediction[:2].tolist() == ["benign", "malignant"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "upgrade"),
        ({"format": "other"}, "not a model file"),
        ({"coef": [[1.0]]}, "damaged.*coef"),
        ({"intercept": [float("nan")]}, "damaged.*intercept"),
        ({"classes": ["a", "a"]}, "damaged.*classes"),
    ],
)
def test_other_files_are_refused(tmp_path, change, message):
    text = json.dumps(json.loads(VERSION_1.read_text()) | change)
    (path := tmp_path / "m.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_model(path)
    path.write_text(text[:-9])
    with pytest.raises(ValueError, match="not complete JSON"):
        load_model(path)


@pytest.mark.parametrize(
    "expected", sorted(VERSION_1.parent.glob("*.predicted.csv")), ids=lambda path: path.name[:-14]
)
def test_version_1_predicts_what_the_release_that_wrote_it_did(expected, tmp_path):
    stem = str(expected).removesuffix(".predicted.csv")
    save_model(model := load_model(f"{stem}.json"), tmp_path / "again.json")
    for each in (model, load_model(tmp_path / "again.json")):
        each.predict(f"{stem}.csv").to_csv(tmp_path / "now.csv", index=False)
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / "now.csv"), pd.read_csv(expected), rtol=1e-7, atol=1e-12
        )


def test_a_wide_model_is_small_and_still_fills_gaps(rsvm):
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = (rng.normal(size=(120, 3)) + y[:, None]) @ rng.normal(size=(3, 1000))
    frame = pd.DataFrame(X + 0.3 * rng.normal(size=X.shape)).add_prefix("x").assign(diagnosis=y)
    frame.to_csv("t.csv", index=False)
    model = fit_table(read_table("t.csv", label="diagnosis"), C=1, formulation="nominal")
    save_model(model, "m.json")
    assert Path("m.json").stat().st_size < 2e6
    gaps = frame.drop(columns="diagnosis").mask(rng.random(X.shape) < 0.3).iloc[:10]
    found = load_model("m.json").predict(gaps)
    pd.testing.assert_frame_equal(found, model.predict(gaps))
    # The model has fitted these rows' own noise, which no filling can restore.
    assert (found.score / model.predict(frame.iloc[:10]).score).between(0.5, 1.2).all()


def test_a_wide_model_of_replicates_is_small(rsvm):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(12), 2)
    X = rng.normal(size=(12, 600))[subject] + 2 * (subject % 2)[:, None]
    frame = pd.DataFrame(X + 0.1 * rng.normal(size=X.shape)).add_prefix("x").assign(who=subject)
    frame.assign(diagnosis=subject % 2).to_csv("t.csv", index=False)
    table = read_table("t.csv", label="diagnosis", replicates="who")
    save_model(model := fit_table(table, C=1, epsilon=0.3, deconvolve=False), "m.json")
    assert Path("m.json").stat().st_size < 2e6  # a whole pool would take 9 MB
    pd.testing.assert_frame_equal(load_model("m.json").predict(frame), model.predict(frame))
