import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler

from rsvm import RobustSVC, UncertainData, load_model
from rsvm.cli import main
from rsvm.formulations import FORMULATIONS
from rsvm.formulations.chebyshev import Chebyshev

WDBC = Path(__file__).parents[1] / "data" / "examples" / "wdbc.csv"
FIXED = ("-C", 1, "--epsilon", 0.2)


@pytest.fixture
def frame():
    return pd.read_csv(WDBC).iloc[::5, :8].reset_index(drop=True)


def test_fit_and_predict_agree_with_the_library_and_cantelli(rsvm, frame):
    assert rsvm.fit(frame, *FIXED) == 0
    assert "radius, texture, perimeter" in rsvm.err and "1 - 0.2" in rsvm.out
    scaler = RobustScaler().fit(X := frame.iloc[:, 2::2].to_numpy())
    data = UncertainData(scaler.transform(X), std=frame.iloc[:, 3::2].to_numpy() / scaler.scale_)
    model = RobustSVC(epsilon=0.2).fit(data, frame.diagnosis)
    assert f"Not covered: {(model.slack_ >= 1).mean():.1%}" in rsvm.out
    result = rsvm.predict(frame.iloc[:, ::-1].rename(columns=str.upper))
    score, variance = model.decision_function(data), data.std**2 @ model.coef_[0] ** 2
    assert result.ID.equals(frame.id) and (result.prediction == model.predict(data)).all()
    np.testing.assert_allclose(result.score, score, atol=1e-6)
    np.testing.assert_allclose(result.flip_bound, variance / (variance + score**2), atol=1e-6)


def test_predict_keeps_every_row_and_says_why_not(rsvm, frame):
    rsvm.fit(frame, *FIXED)
    new = frame.iloc[[0] * 4].assign(id=["007", "=1+1", "-3", "x"]).reset_index(drop=True)
    new.loc[1, "radius"] = new.loc[2, "radius_se"] = np.nan
    new.iloc[3, 2:] = np.nan
    result = rsvm.predict(new, "--keep", "diagnosis")
    assert result.id.tolist() == ["007", "'=1+1", "-3", "x"] and "diagnosis" in result
    assert result.score[2] == result.score[0] and result.flip_bound[1:3].gt(0).all()
    assert result.prediction.isna().tolist() == [False] * 3 + [True]
    assert result.note.notna().tolist() == [False] + [True] * 3
    bare = rsvm.predict(new.drop(columns="texture_se"))
    assert bare.score.equals(result.score) and bare.flip_bound.isna().all()
    assert "lacks texture_se" in bare.note[0]
    new.drop(columns="texture").to_csv("new.csv")
    assert rsvm.run("predict", "m.json", "new.csv") == 1 and "'texture'" in rsvm.err


def test_a_plain_table_claims_no_flip_bound(rsvm, frame):
    plain = frame.filter(regex="^(?!.*_se)")
    assert rsvm.fit(plain) == 0 and "Guarantee: none" in rsvm.out
    plain = plain.assign(radius=plain.radius.mask(plain.index == 0))
    assert rsvm.predict(plain).flip_bound.notna().tolist() == [True] + [False] * (len(plain) - 1)


def test_collapse_names_the_nearest_knob_and_keeps_the_old_file(rsvm, frame):
    Path("m.json").write_text("old")
    assert rsvm.fit(frame, "-C", 1, "--epsilon", 1e-4) == 1
    assert Path("m.json").read_text() == "old"
    nearest = float(re.search(r"works is --epsilon ([\d.]+)", rsvm.err)[1])
    assert rsvm.fit(frame, "-C", 1, "--epsilon", nearest * 0.85) == 1
    assert rsvm.fit(frame, "-C", 1, "--epsilon", nearest) == 0


def test_the_plain_svm_competes_unless_a_knob_is_required(rsvm, frame):
    frame.iloc[:, 3::2] *= 20
    assert rsvm.fit(frame, "-C", 1) == 0 and "The plain SVM wins" in rsvm.out
    assert rsvm.fit(frame, "-C", 1, "--formulation", "chebyshev") == 0
    assert load_model("m.json").classifier.epsilon > 0.5  # every stronger guarantee collapses
    assert rsvm.fit(frame, "--epsilon", 0.999) == 0
    model = load_model("m.json").classifier
    assert (model.formulation_, model.epsilon) == ("chebyshev", 0.999)


@pytest.mark.parametrize("name", FORMULATIONS)
def test_every_formulation_fits_and_predicts(rsvm, frame, name):
    values = {"eta": 0.2, "epsilon": 0.3, "p": "inf"}
    knobs = [word for knob in FORMULATIONS[name].knobs for word in (f"--{knob}", values[knob])]
    assert rsvm.fit(frame, "--formulation", name, "--sigmas", 2, "-C", 1, *knobs) == 0
    result = rsvm.predict(frame)
    assert (result.prediction == frame.diagnosis).mean() > 0.8
    assert result.flip_bound.between(0, 1).all()


def test_a_new_registry_entry_needs_no_other_change(rsvm, frame, monkeypatch):
    monkeypatch.setitem(FORMULATIONS, "mine", type("Mine", (Chebyshev,), {"name": "mine"})())
    assert rsvm.fit(frame, "--formulation", "mine", "-C", 1) == 0 and "Model: mine" in rsvm.out


def test_replicates_share_their_subjects_prediction(rsvm, frame):
    rows = frame.filter(regex="^(?!.*_se)").loc[np.tile(frame.index, 2)]
    rows["radius"] += np.random.default_rng(0).normal(size=len(rows))
    assert rsvm.fit(rows, "--replicates", "id", "--features", "radius", "texture", *FIXED) == 0
    result = rsvm.predict(rows)
    assert result.id.tolist() == rows.id.tolist()
    assert (result.groupby("id").score.nunique() == 1).all()
    assert 0 < rsvm.predict(rows[:1]).flip_bound[0] < 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--formulation", "interval"], "--sigmas"),
        (["--knob", "gamma", 1], "no formulation takes --knob gamma"),
        (["--plugin", "t.csv"], "t.csv: NameError"),
        (["--formulation", "nominal", "--epsilon", 0.1], "does not take --epsilon"),
        (["--eta", 1], "no formulation with --eta"),
        (["--epsilon", 2], "epsilon"),
        (["-C", "nan"], "C"),
        (["--gamma", 1], "--kernel"),
        (["--kernel", "rbf", "--epsilon", 0.1], "--noise gaussian"),
        (["--formulation", "ball", "--sigmas", 2, "--deconvolve"], "does not apply"),
        (["--classes", "benign", "other"], "'other'"),
        (["--features", "diagnosis"], "is the label"),
        (["--error", "radius"], "--error takes"),
        (["--encoding", "nonsense"], "--encoding"),
        (["-o", "t.csv"], "also an input"),
    ],
)
def test_bad_options_get_one_line(rsvm, frame, flags, message):
    assert rsvm.fit(frame, *flags) == 1
    assert message in rsvm.err and rsvm.err.count("\n") == 1 and not Path("m.json").exists()


def test_a_missing_file_gets_one_line(rsvm):
    assert rsvm.run("predict", "no.json", "t.csv") == 1
    assert rsvm.err == "rsvm: error: no.json: No such file or directory\n"


def test_study_passes_its_flags_through(monkeypatch):
    seen = []
    monkeypatch.setattr("rsvm.cli.study.run_workflow", lambda words: seen.append(words) or 3)
    assert main(["study", "-n", "--help"]) == 3 and seen == [["-n", "--help"]]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "rsvm.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "compare" in done.stdout and "numpy" not in done.stderr
