"""`rsvm inspect`, and the layouts that it prints."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import norm

from rsvm import load_model, read_table

RNG, Y = np.random.default_rng(0), np.arange(40) % 2
X, Z = RNG.normal(size=(2, 40)) + 3 * Y + 10
S = RNG.uniform(0.1, 0.3, 40)
FRAME = pd.DataFrame({"x": X, "x_err": S, "z": Z, "z_err": S, "diagnosis": Y})


@pytest.fixture
def read(rsvm):
    def reader(features, rest="", **columns):
        pd.DataFrame(columns | {"kind": Y}).to_csv("t.csv", index=False)
        Path("l.yaml").write_text(f"label: kind\nfeatures: {features}\n{rest}", encoding="utf-8")
        return read_table("t.csv", layout="l.yaml")

    return reader


@pytest.mark.parametrize(
    ("entry", "stated"),
    [
        ("", S),
        ("scale: 2.5 sigma", 2.5 * S),
        ("scale: 99%", norm.ppf(0.995) * S),
        ("scale: variance, unit: m, error_unit: mm2", 1e6 * S**2),
        ("scale: 2 sigma, error_unit: '% of value'", 200 * S / X),
        ("error_unit: fraction of value", S / X),
    ],
)
def test_a_layout_states_what_no_rule_guesses(read, entry, stated):
    data = read(f"{{NO: {{value: 01, errors: q, {entry}}}}}", **{"01": X, "q": stated}).data
    assert data.feature_names == ("NO",)
    np.testing.assert_allclose([data.X[:, 0], data.std[:, 0]], [X, S])


def test_bounds_replicates_correlations_and_limits(read):
    data = read("{w: {bounds: [a, b]}, c: }", a=X - 1, b=X + 3, c=Z).data
    np.testing.assert_allclose([data.X.T, data.lower.T], [[X + 1, Z], [X - 1, Z]])
    np.testing.assert_allclose(read("{w: {replicates: [a, b]}}", a=X, b=Z).data.X.T, [(X + Z) / 2])
    features = "{a: {errors: s, correlations: {b: q}}, b: {errors: s}}"
    np.testing.assert_allclose(read(features, a=X, b=Z, s=S, q=0.5).data.cov[:, 0, 1], S**2 / 2)
    flags = np.array([">", "<", *[""] * 38])
    data = read(
        "{a: {errors: s, flag: f, range: [-4, 30]}}", "limits: range", a=X, s=S, f=flags
    ).data
    np.testing.assert_allclose(data.X[:3, 0], [(X[0] + 30) / 2, (X[1] - 4) / 2, X[2]])
    np.testing.assert_allclose(data.std[:3, 0], [(30 - X[0]) / 2, (X[1] + 4) / 2, S[2]])
    with pytest.raises(ValueError, match=r"row 2.*both ends of the feature's range"):
        read("{a: {errors: s, flag: f}}", "limits: range", a=X, s=S, f=flags)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("{a: {eror: b}}", "eror"),
        ("{a: {errors: c}}", "no column 'c'"),
        ("{a: {errors: b, scale: 2}}", "'2' is no scale"),
        ("{a: {scale: 2 sigma}}", "a scale, but no errors"),
        ("{a: {errors: b, correlations: {c: b}}}", "'c'"),
        ("{a: {errors: kind}}", "'kind' is part of a feature"),
        ("{a: {errors: b}, a: {}}", "'a' stands twice"),
        ("{a: b}", "written as"),
        ("{a: {errors: b", "not valid YAML"),
        ("{a: !!python/object/apply:os.getcwd [x]}", "written as"),
        ("{}", "no column can be a feature"),
    ],
)
def test_a_wrong_layout_is_refused(read, features, message):
    with pytest.raises(ValueError, match=message):
        read(features, a=X, b=S)


def test_an_undecided_column_stays_so_until_the_layout_places_it(rsvm):
    FRAME.rename(columns={"z_err": "y_err"}).to_csv("t.csv", index=False)
    assert rsvm.run("inspect", "t.csv", "--label", "diagnosis") == 0 and "--error" in rsvm.err
    layout = yaml.safe_load(rsvm.out)
    assert [*layout["undecided"]] == ["y_err"] and [*layout["left_out"]] == ["z"]
    Path("l.yaml").write_text(rsvm.out)
    with pytest.raises(ValueError, match="'y_err' looks like an uncertainty"):
        read_table("t.csv", layout="l.yaml")
    assert read_table("t.csv", layout="l.yaml", errors={"z": "y_err"}).data.shape == (40, 2)
    assert read_table("t.csv", layout="l.yaml", ignore=["y_err"]).data.shape == (40, 1)
    layout["features"]["z"] = {"errors": "y_err"}
    Path("l.yaml").write_text(yaml.safe_dump(layout))
    np.testing.assert_allclose(read_table("t.csv", layout="l.yaml").data.std.T, [S, S])


def test_a_layout_carries_the_options_and_any_name(rsvm):
    names = {"x": "a: b #1", "x_err": "a: b #1 err", "z": "null", "z_err": "null_err"}
    frame = FRAME.rename(columns=names).assign(ward=np.arange(40) // 2)
    frame.iloc[0, 0] = -1
    frame.to_csv("t.csv", index=False)
    flags = "--label diagnosis --missing -1 --split-by ward --sigmas 3 --drop-incomplete"
    assert rsvm.run("inspect", "t.csv", *flags.split()) == 0
    Path("l.yaml").write_text(rsvm.out)
    table = read_table("t.csv", layout="l.yaml")
    assert table.data.feature_names == ("a: b #1", "null") and table.groups.max() == 19
    np.testing.assert_allclose(table.data.upper[:, 1], (Z + 3 * S)[1:])
    assert rsvm.run("fit", "t.csv", "--layout", "l.yaml", "-o", "l.yaml") == 1


def test_predict_takes_a_layout_for_a_table_of_another_shape(rsvm):
    rsvm.fit(FRAME, "-C", 1, "--epsilon", 0.2)
    other = pd.DataFrame({"B": Z, "A": X, "A2": 2 * S, "Bv": S**2})
    x, z = "x: {value: A, errors: A2, scale: 2 sigma}", "z: {value: B, errors: Bv, scale: variance}"
    Path("l.yaml").write_text(f"features: {{{z}, {x}}}")
    pd.testing.assert_frame_equal(rsvm.predict(other, "--layout", "l.yaml"), rsvm.predict(FRAME))
    for features, message in ((x, "lacks the model's features z"), (f"{x}, z: ", "differ in what")):
        Path("l.yaml").write_text(f"features: {{{features}}}")
        other.assign(z=Z).to_csv("new.csv")
        assert rsvm.run("predict", "m.json", "new.csv", "--layout", "l.yaml") == 1
        assert message in rsvm.err


def test_options_add_to_a_layouts_feature(read):
    read("{a: {errors: w}}", a=X, w=S, low=X - 1, high=X + 1)
    data = read_table("t.csv", layout="l.yaml", bounds={"a": ("low", "high")}, exact=["a"]).data
    np.testing.assert_allclose([data.std[:, 0], data.upper[:, 0]], [S, X + 1])


def test_predict_heeds_what_the_new_table_says(rsvm):
    rsvm.fit(FRAME, "-C", 1, "--epsilon", 0.2)
    assert rsvm.predict(FRAME[:2].assign(x_flag=["<", ""])).score.isna().tolist() == [True, False]
    Path("new.csv").write_text("# errors are 2 sigma\n" + FRAME.to_csv(index=False))
    assert rsvm.run("predict", "m.json", "new.csv") == 1 and "1 sigma in training" in rsvm.err
    flags = "--label", "diagnosis", "--confidence", "1 sigma", "-C", 1, "-o", "m.json"
    assert rsvm.run("fit", "new.csv", *flags) == 0 and len(rsvm.predict("new.csv")) == 40


def test_repeated_names_keep_their_features_in_another_order(rsvm):
    frame = FRAME.assign(z_err=3 * S)
    swapped = frame.iloc[:, [2, 3, 0, 1]].set_axis(["z", "2s", "x", "2s"], axis=1)
    rsvm.fit(frame.set_axis(["x", "2s", "z", "2s", "diagnosis"], axis=1), "-C", 1, "--epsilon", 0.2)
    results = load_model("m.json").predict(swapped.assign(c=1j, s=pd.arrays.SparseArray(S)))
    np.testing.assert_allclose(results.flip_bound, rsvm.predict("t.csv").flip_bound)
    assert load_model("m.json").predict(swapped[:0]).empty
    rsvm.fit(frame.set_axis(["x", "2s", "z", "2s.1", "diagnosis"], axis=1), "-C", 1)
    with pytest.raises(ValueError, match="stands beside another column"):
        load_model("m.json").predict(swapped.set_axis(["z", "2s", "x", "2s.1"], axis=1))


def test_predict_gives_a_limit_no_score_unless_it_is_a_range(rsvm):
    new = FRAME[:2].assign(x=["<9", "11"])
    rsvm.fit(FRAME, "-C", 1, "--epsilon", 0.2)
    results = rsvm.predict(new)
    assert results.score.isna().tolist() == [True, False] and "limit" in results.note[0]
    rsvm.fit(FRAME, "-C", 1, "--epsilon", 0.2, "--limits", "range")
    ranged = FRAME[:2].assign(x=[4.5, 11], x_err=[4.5, S[1]])
    pd.testing.assert_frame_equal(rsvm.predict(new), rsvm.predict(ranged))


def test_the_flip_bound_allows_for_a_stated_correlation(rsvm):
    frame = FRAME.assign(x_z_corr=0.9)
    rsvm.fit(frame, "-C", 1, "--epsilon", 0.2)
    pipeline, results = load_model("m.json").pipeline, rsvm.predict(frame)
    a, b = pipeline[-1].coef_[0] / pipeline[-2].scale_
    variance = S**2 * (a * a + b * b + 2 * 0.9 * a * b)
    np.testing.assert_allclose(results.flip_bound, variance / (variance + results.score**2))


@pytest.mark.parametrize("errors", [{}, {"x_err": 0, "z_err": 0}])
@pytest.mark.parametrize("flags", [(), ("--epsilon", 0.4)])
def test_no_guarantee_without_stated_uncertainty_even_with_gaps(rsvm, errors, flags):
    frame = FRAME[["x", "z", "diagnosis"]].assign(z=FRAME.z.mask(FRAME.index < 2), **errors)
    assert rsvm.fit(frame, "-C", 1, *flags) == 0
    assert "Guarantee: none" in rsvm.out and "probability" not in rsvm.out


def test_a_class_that_is_listed_takes_in_its_other_spellings(rsvm):
    FRAME.assign(diagnosis=["bll", "fsrq", "BLL", "psr"] * 10).to_csv("t.csv", index=False)
    for classes, sizes in ((["bll", "fsrq"], [20, 10]), (["bll", "BLL"], [10, 10])):
        y = read_table("t.csv", label="diagnosis", classes=classes).y
        assert [(y == label).sum() for label in classes] == sizes and len(y) == sum(sizes)
