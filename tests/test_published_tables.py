"""Twenty made-up tables in layouts that people publish, against pandas' reading of their cells."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from rsvm import UncertainData, load_model, read_table

CASES = Path(__file__).parent / "cases" / "tables"
Z90, Z95 = norm.ppf([0.95, 0.975])
FIT = ("-C", 1, "--balanced")
NAMED = {"header": None, "names": ["j", "j_err", "k", "k_err", "kind"], "sep": r"\s+"}

# The values and the deviations by feature, as pandas evaluates them; then how pandas and rsvm read.
RIGHT = {
    "infix_err.csv": ({"psfMag_g": "psfMagErr_g", "psfMag_r": "psfMagErr_r"}, {}, {}),
    "value_suffix.csv": ({f"{e} Concentration": f"`{e} Error 1s`" for e in ("Cu", "Zn")}, {}, {}),
    "two_sigma.csv": ({"Sr": "Sr_2SE / 2", "Nd": "Nd_2sigma / 2"}, {}, {}),
    "variance.csv": ({"flux": "flux_var ** 0.5", "size": "size_ivar ** -0.5"}, {}, {}),
    "val_err.csv": ({"speed_val": "speed_err", "tilt": "tilt_error"}, {}, {}),
    "units.ecsv": (
        {"ra": "ra_error / 3.6e6", "dec": "dec_error / 3.6e6"},
        {"comment": "#", "sep": " "},
        {},
    ),
    "vizier.tsv": (
        {"Jmag": "e_Jmag", "Kmag": "e_Kmag"},
        {"skiprows": [0, 1, 2, 4, 5], "sep": "\t"},
        {},
    ),
    "ipac.tbl": ({"j": "j_err", "k": "k_err"}, {"skiprows": 5, **NAMED}, {}),
    "savetxt.txt": ({"j": "j_err", "k": "k_err"}, {"skiprows": 1, **NAMED}, {}),
    "duplicate_headers.csv": ({"ratio A": "`2s` / 2", "ratio B": "`2s.1` / 2"}, {}, {}),
    "label_is_id.csv": ({"age": "age_err"}, {}, {"label": "Sample_ID"}),
    "moe.csv": ({"rent": f"rent_moe / {Z90}", "E_JOBS": f"M_JOBS / {Z90}"}, {}, {"confidence": 90}),
    "ci.csv": ({"rate": f"(rate_ci_hi - rate) / {Z95}"}, {}, {"confidence": 0.95}),
}
OTHERS = {
    "plusminus.csv": {},
    "wide_replicates.csv": {},
    "corr.csv": {},
    "code_column.csv": {},
    "minus_inf.csv": {},
    "limit_flag.csv": {"limits": "drop"},
    "below_detection.csv": {"limits": "range"},
}
OPTIONS = {name: case[2] for name, case in RIGHT.items()} | OTHERS


def read(name, **options):
    return read_table(CASES / name, **{"label": "kind"} | options)


def test_every_case_is_here():
    assert {path.name for path in CASES.iterdir()} == OPTIONS.keys() and len(OPTIONS) == 20


@pytest.mark.parametrize("name", RIGHT)
def test_values_and_deviations(name):
    deviations, written, options = RIGHT[name]
    frame, table = pd.read_csv(CASES / name, **written), read(name, **options)
    assert table.data.feature_names == tuple(deviations) and table.data.lower is None
    np.testing.assert_allclose(table.data.X, frame[list(deviations)], rtol=1e-12)
    np.testing.assert_allclose(table.data.std.T, [frame.eval(e) for e in deviations.values()])
    assert table.y.tolist() == frame.iloc[:, -1].astype(str).tolist()


def test_a_label_that_is_named_like_an_id_groups_nothing():
    table = read("label_is_id.csv", label="Sample_ID")
    assert table.groups is None and "--split-by" not in " ".join(table.notes)


def test_a_scale_in_the_name_holds_for_columns_that_are_paired_by_hand():
    table = read("two_sigma.csv", errors={"Sr": "Nd_2sigma", "Nd": "Sr_2SE"})
    np.testing.assert_allclose(table.data.std, read("two_sigma.csv").data.std[:, ::-1])


def test_errors_in_the_cells():
    frame, data = pd.read_csv(CASES / "plusminus.csv"), read("plusminus.csv").data
    for j, name in enumerate(["speed", "width"]):
        halves = frame[name].str.split("±", expand=True).astype(float)
        assert data.X[:, j].tolist() == halves[0].tolist()
        assert data.std[:, j].tolist() == halves[1].tolist()
    assert data.shape == (40, 2)


def test_replicates_in_columns_are_those_in_rows():
    frame, table = pd.read_csv(CASES / "wide_replicates.csv"), read("wide_replicates.csv")
    long = np.column_stack([frame.filter(like=k).to_numpy().ravel() for k in ("glucose", "urea")])
    expected = UncertainData.from_replicates(long, np.repeat(np.arange(40), 3))
    assert table.data.feature_names == ("glucose", "urea") and table.y.tolist() == [*frame.kind]
    np.testing.assert_allclose(table.data.X, expected.X)
    np.testing.assert_allclose(table.data.cov, expected.cov)


def test_a_correlation_enters_the_covariance():
    frame, data = pd.read_csv(CASES / "corr.csv"), read("corr.csv").data
    a, b, r = frame.pmra_error, frame.pmdec_error, frame.pmra_pmdec_corr
    np.testing.assert_allclose(data.cov.T, [[a * a, r * a * b], [r * a * b, b * b]])


def test_codes_are_no_features():
    assert read("code_column.csv").data.feature_names == ("noise",)


def test_minus_infinity_in_a_value_and_its_error_is_no_value():
    frame, table = pd.read_csv(CASES / "minus_inf.csv"), read("minus_inf.csv")
    np.testing.assert_equal(table.rows.values[:, 1], frame.bend.replace(-np.inf, np.nan).to_numpy())
    np.testing.assert_equal(table.data.X, read("minus_inf.csv", missing=["-inf"]).data.X)


def test_limits_are_dropped_or_become_ranges():
    frame = pd.read_csv(CASES / "limit_flag.csv")
    kept = read("limit_flag.csv", limits="drop").data
    assert kept.X[:, 0].tolist() == frame.flux[frame.l_flux.isna()].tolist()
    frame, data = (
        pd.read_csv(CASES / "below_detection.csv"),
        read("below_detection.csv", limits="range").data,
    )
    below = (frame.Pb == "<0.7").to_numpy()
    assert below.any() and {*data.X[below, 0], *data.std[below, 0]} == {0.35}
    assert data.X[~below, 0].tolist() == frame.Pb[~below].astype(float).tolist()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("moe.csv", "'rent_moe'.*--confidence.*M_JOBS"),
        ("ci.csv", "'rate_ci_lo'.*--confidence"),
        ("limit_flag.csv", "row 6, column 'flux'.*--limits"),
        ("below_detection.csv", "row 4, column 'Pb'.*--limits"),
    ],
)
def test_what_is_not_stated_is_asked(rsvm, name, message):
    with pytest.raises(ValueError, match=message):
        read(name)
    # A layout that was not edited settles nothing.
    assert rsvm.run("inspect", CASES / name, "--label", "kind") == 0
    Path("layout.yaml").write_text(rsvm.out, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        read_table(CASES / name, layout="layout.yaml")


@pytest.mark.parametrize("name", OPTIONS)
def test_each_goes_through_inspect_fit_and_predict(rsvm, name):
    options = {"label": "kind"} | OPTIONS[name]
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    assert rsvm.run("inspect", CASES / name, *flags) == 0
    Path("layout.yaml").write_text(layout := rsvm.out, encoding="utf-8")
    assert rsvm.run("inspect", CASES / name, "--layout", "layout.yaml") == 0 and rsvm.out == layout
    assert rsvm.run("fit", CASES / name, *flags, *FIT, "-o", "direct.json") == 0
    assert rsvm.run("fit", CASES / name, "--layout", "layout.yaml", *FIT, "-o", "m.json") == 0
    assert Path("direct.json").read_bytes() == Path("m.json").read_bytes()
    results, table = rsvm.predict(CASES / name), read(name, **options)
    assert results.equals(rsvm.predict(CASES / name, "--layout", "layout.yaml"))
    predicted = results.prediction.dropna()
    assert len(results) == 40 and len(predicted) == len(table.y)
    assert predicted.astype(str).tolist() == [*load_model("m.json").pipeline.predict(table.rows)]
