"""Reading tables: as people save them, and as they get them wrong."""

import bz2
import gzip
import lzma
import zipfile
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rsvm import UncertainData, read_table
from rsvm.reading import limits
from rsvm.reading.choice import refuse_too_many
from rsvm.reading.options import TableOptions
from rsvm.reading.preparation import preparation

CLEAN = """\
name,größe,größe_err,mass,mass_err,kind
a#1,1.5,0.1,1234.5,10,sûr
b,2.25,0.2,-20,2.5,non
c,3e-2,0,7,1,sûr
d,4,0.4,2000,3,non
"""
X = [[1.5, 1234.5], [2.25, -20], [0.03, 7], [4, 2000]]
STD = [[0.1, 10], [0.2, 2.5], [0, 1], [0.4, 3]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def reader(content, name="t.csv", label="kind", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, label=label, **options)

    return reader


def assert_clean(table):
    assert [name.lower() for name in table.data.feature_names] == ["größe", "mass"]
    assert table.data.X.tolist() == X and table.data.std.tolist() == STD
    assert table.y.tolist() == ["sûr", "non"] * 2


SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": GERMAN,
    "thousands": GERMAN.replace("1234", "1.234").replace("2000", "2.000"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"').replace("2000", '"2,000"'),
    "aligned": CLEAN.replace(",", "   "),
    "spaces": CLEAN.replace(",", " , "),
    "title": 'Each kind, "as measured\nkind,two of them\n\n' + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# kind: the class\n" + CLEAN.replace("\nc,", "\n# checked\nc,"),
    "header in a comment": "# " + CLEAN,
    "header also in a comment": "# columns: " + CLEAN.split("\n")[0] + "\n" + CLEAN,
    "empty rows": CLEAN.replace("\nb", "\n\n,,,,,\n  \nb"),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "letter case": CLEAN.replace("mass_err,kind", "Mass ERR,KIND"),
    "minus sign": CLEAN.replace("-20", "\N{MINUS SIGN}20").replace(",7,", ",+7,"),
    "totals": CLEAN + "Total,7.78,0.7,3221.5,16.5,4\n",
    "footer": CLEAN + "\nSource: our own lab\n",
    "units": CLEAN.replace("\na#", "\n,cm,cm,kg,kg,\na#"),
    "id with a hash": CLEAN.replace("\nb", "\n#2"),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_forms_read_alike(read, way):
    assert_clean(read(SAVED[way]))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert_clean(read(packed, f"t.csv.{suffix}"))
    with pytest.raises(ValueError, match="damaged"):
        read(packed[:-20], f"t.csv.{suffix}")
    with pytest.raises(ValueError, match="not what its name says"):
        read(CLEAN, f"t.csv.{suffix}")


def test_parquet_zip_and_workbooks(read, tmp_path):
    read(CLEAN)
    frame = pd.read_csv(tmp_path / "t.csv")
    assert_clean(read(frame.assign(blob=b"\xff", parts=[[1]] * 4).to_parquet(), "t.parquet"))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    assert_clean(read_table(tmp_path / "t.zip", label="kind"))
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in (["A title"], [], list(frame), *frame.to_numpy().tolist()):
        sheet.append(row)
    book.save(path)
    assert_clean(read_table(path, label="kind"))
    book.copy_worksheet(sheet)["B4"] = "broken"
    book.save(path)
    with pytest.raises(ValueError, match="--sheet"):
        read_table(path, label="kind")
    assert_clean(read_table(path, label="kind", sheet="data"))
    with pytest.raises(ValueError, match="row 4, column 'größe'"):
        read_table(path, label="kind", sheet="data Copy")


BAD = {
    "row 3, column 'mass': 'heavy' is not a number": CLEAN.replace("-20", "heavy"),
    "row 6, column 'mass': 'inf' is infinite": "title\n\n" + CLEAN.replace(",7,", ",inf,"),
    "row 5, column 'mass_err': '-1' is negative": CLEAN.replace("b,", '"b\nb",').replace(
        ",1,", ",-1,"
    ),
    "row 3, column 'mass'.*--missing=-999": CLEAN.replace("-20", "-999"),
    "row 4 has 5 cells": CLEAN.replace(",7,1", ",7"),
    "row 4 has 7 cells": CLEAN.replace(",7,1", ",7,5,1"),
    "row 3 has a quote": CLEAN.replace("2.5,non", '2.5,"non'),
    "duplicate column name 'mass'": CLEAN.replace("name", "mass"),
    "row 2, column 'x': '1.234' is ambiguous": "x;kind\n1.234;a\n12;b\n",
    "row 2, column 'x': '1,234' is ambiguous": "x\tkind\n1,234\ta\n12\tb\n",
    "row 4, column 'x': '2.5' is not a number with a decimal": "x;kind\n1,5;a\n3,5;b\n2.5;b\n",
    "row 3, column 'x': 'oops'": "x,z,kind\n1.5,1,a\noops,2,b\n2.5,2,b\n",
    "row 2, column 'x': '12%'": "x,z,kind\n12%,1,a\n13%,2,b\n",
    "row 3, column 'kind': 'NA' may be a class": CLEAN.replace("non", "NA"),
    "'1.0' may be the same class as '1'": "x,kind\n1,0\n2,1\n4,1.0\n",
    "one class only": CLEAN.replace("non", "sûr"),
    "did you mean 'kinds'": CLEAN.replace("kind", "kinds"),
    "ambiguous, with the columns x_std, x_se": "x,x_std,x_se,kind\n1,1,1,a\n2,1,1,b\n",
    "one side of an error bar": "x,x_err1,kind\n1,1,a\n2,1,b\n",
    "differ in their units": "x (kg),x_err (m),kind\n1,1,a\n2,1,b\n",
    "row 3, column 'x_lo'.*above the upper": "x_lo,x_hi,kind\n1,2,a\n3,2,b\n",
    "row 2, column 'x_hi'.*below": "x,x_lo,x_hi,kind\n5,1,2,a\n2,1,2,b\n",
    "no rows": "x,kind\n",
    "is empty": "",
    "no header": "\n\n",
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_names_its_place_and_cause(read, message):
    with pytest.raises(ValueError, match=message):
        read(BAD[message])


def test_options_settle_ambiguities(read):
    text = "x;kind\n1.234;NA\n-999;01\n5;01\n"
    options = {"classes": ["NA", "01"], "missing": ["-999"]}
    assert read(text, decimal=",", **options).data.X.tolist() == [[1234], [5]]
    table = read(text, decimal=".", **options)
    assert table.data.X.tolist() == [[1.234], [5]] and table.y.tolist() == ["NA", "01"]
    russian = "x,kind\n1,да\n2,нет\n".encode("cp1251")
    assert read(russian, encoding="windows-1251").y.tolist() == ["да", "нет"]


@pytest.mark.parametrize(
    "header",
    [
        f"x,{name}"
        for name in ("x_err", "X_STD", "x_sigma", "x_se", "e_x", "sig_x", "xErr", "x (SD)")
    ]
    + ["x_mean,x_se", "mean x,x error", "x (kg),x_err (kg)", "x [m],x_err"],
)
def test_error_names(read, header):
    data = read(f"flag,{header},kind\n0,1,0.5,a\n1,2,0.25,b\n").data
    assert data.X.tolist() == [[1], [2]] and data.std.tolist() == [[0.5], [0.25]]
    assert data.lower is None


@pytest.mark.parametrize("pair", ["x_err1,x_err2", "x_err_hi,x_err_lo", "E_x,e_x"])
def test_asymmetric_errors_take_the_larger_side(read, pair):
    data = read(f"x,{pair},kind\n1,0.5,-0.1,a\n2,0.2,-0.3,b\n").data
    assert data.std.tolist() == [[0.5], [0.3]]


@pytest.mark.parametrize("pair", ["x_lo,x_hi", "x_MIN,X_max", "x_lower,x_upper", "LB_x,UB_x"])
def test_bounds_with_and_without_the_value(read, pair):
    for text, points in (
        (f"{pair},kind\n0,4,a\n1,2,b\n", [[2], [1.5]]),
        (f"{pair},x,kind\n0,4,1,a\n1,2,2,b\n", [[1], [2]]),
    ):
        data = read(text).data
        assert data.X.tolist() == points and data.std is None
        assert (data.lower.tolist(), data.upper.tolist()) == ([[0], [1]], [[4], [2]])


def test_other_names_are_mapped_and_mixed_kinds_keep_their_uncertainty(read):
    text = "v,dv,from,to,z,kind\n1,0.5,0,4,7,a\n2,0.25,1,2,8,b\n"
    data = read(
        text, errors={"v": "dv"}, bounds={"w": ("from", "to")}, features=["z", "v", "w"]
    ).data
    assert data.X.tolist() == [[7, 1, 2], [8, 2, 1.5]]
    assert data.std.tolist() == [[0, 0.5, 2], [0, 0.25, 0.5]] and data.lower is None


def test_ids_and_counters_are_no_features(read):
    rows = "".join(
        f"{i},{i * i},{i + 7},0{i % 3},t{i},{i % 4}.5,{'ab'[i > 5]}\n" for i in range(12)
    )
    table = read(",PatientID,n,zip,remark,NO,kind\n" + rows)
    assert table.data.feature_names == ("NO",) and table.data.is_plain
    assert "left out n: a counter" in table.notes


def test_empty_cells_are_never_exact(read):
    text = "x,x_err1,x_err2,z,z_err,kind\n1,.1,-.1,2,.1,a\n2,,,4,.1,b\n3,9,,,,a\n5,.3,-.3,9,.1,b\n"
    table = read(text)
    assert table.data.std[1, 0] == pytest.approx(np.percentile([0.1, 9, 0.3], 90))
    assert table.data.std[2, 0] == 9
    assert 4 < table.data.X[2, 1] < 9 and table.data.std[2, 1] > 1
    assert len(read(text, drop_incomplete=True).y) == 3
    boxed = read("x,x_lo,x_hi,z,kind\n1,0,3,1,a\n5,,5.5,2,b\n,,,3,b\n", features=["x", "z"]).data
    assert boxed.lower[:, 0].tolist() == [0, 3, 0] and boxed.upper[:, 0].tolist() == [3, 5.5, 5.5]


def test_a_feature_whose_errors_are_all_empty(read):
    text = "x,x_err,t,t_err,kind\n1,.1,10,,a\n2,.1,30,,b\n"
    assert read(text).data.feature_names == ("x",)
    assert read(text, features=["t"]).data.std.tolist() == [[10], [10]]


def test_replicates_match_the_library(read):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(6), [3, 2, 3, 1, 3, 3])
    frame = pd.DataFrame(rng.normal(size=(15, 2)), columns=["u", "v"])
    frame = frame.assign(who=subject, kind=subject % 2, sex=subject // 3)
    frame["take"] = frame.groupby("who").cumcount() + 1
    table = read(frame.to_csv(index=False), replicates="who")
    expected = UncertainData.from_replicates(frame[["u", "v"]], subject)
    np.testing.assert_allclose(table.data.X, expected.X)
    np.testing.assert_allclose(table.data.cov, expected.cov)
    assert table.y.tolist() == ["0", "1"] * 3 and table.ids.tolist() == list("012345")
    steps = preparation(table.layout)[:-1].fit(table.rows)
    np.testing.assert_allclose(steps.transform(table.rows[subject == 3]).cov, expected.cov[[3]])
    frame.loc[1, "kind"] = 1
    with pytest.raises(ValueError, match=r"row 3, column 'kind'.*same subject"):
        read(frame.to_csv(index=False), replicates="who")


def test_limits(read, monkeypatch):
    with pytest.raises(ValueError, match="2,001 features pass the limit"):
        read("".join(f"x{j}," for j in range(2001)) + f"kind\n{'1,' * 2001}a\n{'2,' * 2001}b\n")
    with pytest.raises(ValueError, match="60 classes"):
        read("x,kind\n" + "".join(f"1,{i}.5\n" for i in range(60)))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="decompressed bytes"):
        read(gzip.compress(b"1" * 100_000), "t.csv.gz")


def test_correlations_and_flags_do_not_count_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FEATURES", 5)
    names = ["iron", "zinc", "lead", "tin", "gold"]
    values = {name: [1.5, 2.5] for name in names} | {"kind": ["a", "b"]}
    flags = {f"{name}_flag": ["=", "="] for name in names}
    errors = {f"{name}_err": [2, 2] for name in names}
    pairs = {f"{a}_{b}_corr": [0.25, 0.25] for a, b in combinations(names, 2)}
    cov = read(pd.DataFrame(values | errors | pairs).to_csv(index=False)).data.cov
    np.testing.assert_allclose(cov[0], 1 + 3 * np.eye(5))
    assert read(pd.DataFrame(values | flags).to_csv(index=False)).data.shape == (2, 5)
    with pytest.raises(ValueError, match="10 features pass the limit"):
        refuse_too_many([*pairs, "kind"], TableOptions(label="kind"))


@pytest.mark.parametrize("label", ["±", "Å", "Ü", "½", "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_accented_labels_are_not_garbled(read, label, encoding):
    for rows in (1, 300):
        assert read(("x,kind\n" + f"1.5,a\n2.5,{label}\n" * rows).encode(encoding)).y[1] == label
