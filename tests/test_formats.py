"""The same table in each format, written by the library that people write it with."""

import gzip
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from rsvm import load_model, read_table
from rsvm.reading import delimited, formats

RNG, Y = np.random.default_rng(0), np.arange(30) % 2
X, S = (RNG.normal(size=30) + 4 * Y + 10).round(3), RNG.uniform(100, 300, 30).round(1)
KINDS = np.array(["a", "b"])[Y]
FRAME = pd.DataFrame({"x": X, "x_err": S / 1000, "kind": KINDS})
CSV = FRAME.to_csv(index=False)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def catalogue(unit="km", error_unit="m"):
    errors = MaskedColumn(S, unit=error_unit, mask=np.arange(30) == 7, description="Error on x")
    return Table({"x": X, "e_x": errors, "kind": KINDS}, units={"x": unit})


def assert_read(path, empty=(), **options):
    table = read_table(path, label="kind", **options)
    errors = S / 1000
    errors[list(empty)] = np.nan
    np.testing.assert_allclose([table.rows.values[:, 0], table.rows.errors[:, 0]], [X, errors])
    assert table.y.tolist() == KINDS.tolist() and len(table.layout.features) == 1


@pytest.mark.parametrize("kind", ["fits", "votable", "ascii.ecsv", "ascii.ipac", "ascii.mrt"])
def test_astronomers_formats_with_units_and_gaps_whatever_the_files_name(kind):
    catalogue().write("t", format=kind)
    assert_read("t", empty=[7])
    Path("t.gz").write_bytes(gzip.compress(Path("t").read_bytes()))
    assert_read("t.gz", empty=[7])


@pytest.mark.parametrize("kind", ["fits", "votable", "ascii.ecsv"])
def test_a_file_that_is_cut_short_is_refused(kind):
    catalogue().write("t", format=kind)
    raw = Path("t").read_bytes()
    Path("t").write_bytes(raw[: 5900 if kind == "fits" else len(raw) - 9])
    with pytest.raises(ValueError, match="damaged"):
        read_table("t", label="kind")


def test_a_cds_table_is_described_by_the_readme_beside_it():
    rule = "-" * 80
    Path("ReadMe").write_text(
        f"Byte-by-byte Description of file: t.dat\n{rule}\n"
        f"   Bytes Format Units   Label     Explanations\n{rule}\n"
        "   1-  6  F6.3  km      x         Distance\n"
        "   8- 12  F5.1  m     e_x         2-sigma uncertainty on x\n"
        f"      14  A1    ---     kind      Class\n{rule}\n"
    )
    rows = zip(X, 2 * S, KINDS, strict=True)
    Path("t.dat").write_text("".join(f"{x:6.3f} {s:5.1f} {k}\n" for x, s, k in rows))
    assert_read("t.dat")


def test_fits_has_several_tables_arrays_and_infinities():
    bands = np.column_stack([X, -X])
    sides = np.stack([-np.column_stack([S, S]) / 1000, np.full((30, 2), 0.01)], axis=2)
    sides[7] = -np.inf
    table = Table({"Flux": bands, "Unc_Flux": sides, "kind": KINDS})
    parts = [fits.BinTableHDU(Table({"t": [1.0]}), name="GTI"), fits.BinTableHDU(table, name="A")]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto("t.fits")
    assert_read("t.fits", empty=[7], features=["Flux_1"])
    assert read_table("t.fits", label="kind", features=["Flux"]).data.X.tolist() == bands.tolist()
    fits.append("t.fits", catalogue().filled(np.nan).as_array())
    with pytest.raises(ValueError, match="--sheet"):
        read_table("t.fits", label="kind")
    assert_read("t.fits", empty=[7], features=["Flux_1"], sheet="A")


def test_a_votable_may_not_point_elsewhere():
    Path("t.xml").write_text('<VOTABLE><DATA><BINARY><STREAM href="file:t.bin"/></BINARY>')
    with pytest.raises(ValueError, match="only points to its data"):
        read_table("t.xml", label="kind")


def test_a_votable_can_say_that_a_column_is_an_error():
    table = catalogue()
    table.rename_column("e_x", "q")
    table["q"].meta["ucd"] = "stat.error;pos.distance"
    table.write("t.xml", format="votable")
    with pytest.raises(ValueError, match="'q' looks like an uncertainty"):
        read_table("t.xml", label="kind")
    assert_read("t.xml", empty=[7], errors={"x": "q"})


def test_predict_converts_to_the_units_of_training(rsvm):
    catalogue().write("t.ecsv")
    assert rsvm.run("fit", "t.ecsv", "--label", "kind", "--epsilon", 0.2, "-o", "m.json") == 0
    other = catalogue()
    other["x"].convert_unit_to("cm")
    other["e_x"].convert_unit_to("km")
    other.write("new.fits")
    pd.testing.assert_frame_equal(rsvm.predict("new.fits"), rsvm.predict("t.ecsv"))
    assert rsvm.run("inspect", "t.ecsv", "--label", "kind") == 0
    Path("l.yaml").write_text(rsvm.out)
    assert_read("new.fits", empty=[7], layout="l.yaml")
    for file in ("new.fits", "t.ecsv"):
        pd.testing.assert_frame_equal(rsvm.predict(file, "--layout", "l.yaml"), rsvm.predict(file))
    catalogue(unit="kg").write("wrong.ecsv")
    with pytest.raises(ValueError, match="'kg', which does not convert to 'km'"):
        load_model("m.json").predict("wrong.ecsv")


@pytest.mark.parametrize("mark", ["\t", ";", "|"])
def test_vizier_downloads(rsvm, mark):
    rows = [["x", "e_x", "kind"], ["km", "m", " "], ["------", "-----", "-"]]
    rows += [[f"{x:7}", f"{s:6}", k] for x, s, k in zip(X, S, KINDS, strict=True)]
    about = "#\n#Table\tJ_t:\n#Column\tkind\t(A1)\tThe class of a star\t[ucd=src.class]\n\n"
    Path("asu.tsv").write_text(about + "".join(mark.join(row) + "\n" for row in rows) + "\n")
    assert_read("asu.tsv")
    assert rsvm.run("fit", "asu.tsv", "--label", "kind", "-C", 1, "-o", "m.json") == 0
    assert len(rsvm.predict("asu.tsv")) == 30


@pytest.mark.parametrize("units", ["km,m,", "(km),(m),-", "[km],[m],units"])
def test_a_row_of_units(units):
    Path("t.csv").write_text(
        FRAME.assign(x_err=S).to_csv(index=False).replace("\n", f"\n{units}\n", 1)
    )
    assert_read("t.csv")


@pytest.mark.parametrize(
    "text",
    [
        "{}\nNote: uncertainties are 95% CI\n",
        *(f"# {line}\n{{}}" for line in ("Errors are 2σ.", "x and y errors are 2 sigma", "95% CI")),
        *(f"# Uncertainties are {what}\n{{}}" for what in ("2s", "expanded, k=2", "in percent")),
    ],
)
def test_a_caption_that_gives_another_scale_is_asked_about(text):
    Path("t.csv").write_text(text.format(CSV), encoding="utf-8")
    with pytest.raises(ValueError, match="'x_err' may not be one standard deviation"):
        read_table("t.csv", label="kind")
    Path("t.csv").write_text(
        f"# Errors are 1σ, and sources are above 5 mJy.\n{CSV}", encoding="utf-8"
    )
    assert_read("t.csv")


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("header", ["x x_err kind", "x,x_err,kind", "A run\nx\tx_err\tkind"])
def test_savetxt(delimiter, header):
    np.savetxt(
        "t.txt", np.column_stack([X, S, Y]), delimiter=delimiter, header=header, footer="end"
    )
    table = read_table("t.txt", label="kind")
    assert table.data.X[:, 0].tolist() == X.tolist() and table.data.std[:, 0].tolist() == S.tolist()
    assert table.y.tolist() == Y.astype(str).tolist()


def test_a_caption_makes_bounds_an_interval():
    rows = pd.DataFrame({"x_lo": X - S / 500, "x_hi": X + S / 500, "kind": KINDS})
    Path("t.csv").write_text("# 95% confidence intervals\n" + rows.to_csv(index=False))
    with pytest.raises(ValueError, match="--confidence"):
        read_table("t.csv", label="kind")
    assert_read("t.csv", confidence="2 sigma")


def test_a_description_tells_a_significance_from_a_sigma():
    table = catalogue()
    table["z"], table["z_sig"] = X, S
    table["z_sig"].description = "Significance of z"
    table.write("t.ecsv")
    assert read_table("t.ecsv", label="kind", features=["z"]).data.is_plain


def test_a_covariance_has_a_unit_too():
    columns = {"x": X, "x_err": S, "y": -X, "y_err": S, "x_y_cov": 0.9e-6 * S**2, "kind": KINDS}
    Table(columns, units={"x": "m", "y": "m", "x_y_cov": "km2"}).write("t.ecsv")
    np.testing.assert_allclose(read_table("t.ecsv", label="kind").data.cov[:, 0, 1], 0.9 * S**2)


def test_a_workbook_may_show_a_fraction_as_a_percentage():
    FRAME.rename(columns={"x_err": "x RSD (%)"}).to_excel("t.xlsx", index=False)
    with pytest.raises(ValueError, match="unknown unit"):
        read_table("t.xlsx", label="kind")


def test_a_zip_from_macos_of_a_folder():
    with zipfile.ZipFile("t.zip", "w") as archive:
        for name in ("data/", "__MACOSX/data/._t.csv", "data/.DS_Store", "data/README.txt"):
            archive.writestr(name, "")
        archive.writestr("data/t.csv", CSV)
    assert_read("t.zip")
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("data/u.csv", "x,kind\n")
    with pytest.raises(ValueError, match=r"data/t.csv, data/u.csv.*--sheet"):
        read_table("t.zip", label="kind")
    assert_read("t.zip", sheet="data/t.csv")


def test_text_that_only_looks_special():
    Path("t.csv").write_text(CSV, encoding="utf-8-sig")
    assert_read("t.csv", encoding="utf-8-sig")
    FRAME.assign(PAR1="p").iloc[:, ::-1].to_csv("t.csv", index=False)
    assert_read("t.csv")
    header, *rows = (f"| {line.replace(',', ' | ')} |" for line in CSV.splitlines())
    Path("t.md").write_text("\n".join([header, "|--:|--:|---|", *rows]))
    assert_read("t.md")
    Path("t.csv").write_text(CSV, encoding="utf-16-le")
    with pytest.raises(ValueError, match="--encoding"):
        read_table("t.csv", label="kind")
    assert_read("t.csv", encoding="utf-16-le")


def test_a_true_minus_99():
    FRAME.assign(x=FRAME.x.mask(FRAME.index == 3, -99)).to_csv("t.csv", index=False)
    with pytest.raises(ValueError, match="--not-missing=-99"):
        read_table("t.csv", label="kind")
    assert read_table("t.csv", label="kind", not_missing=[-99]).data.X[3, 0] == -99


@pytest.mark.skipif(not hasattr(pa, "uuid"), reason="this PyArrow has no UUID type")
def test_parquet_with_uuids_and_intervals(rsvm):
    ids = [uuid.UUID(int=i) for i in range(30)]
    table = pa.Table.from_pandas(FRAME.assign(span=pd.interval_range(0, 30), parts=[[1]] * 30))
    stored = pa.array([each.bytes for each in ids], pa.binary(16))
    pq.write_table(table.append_column("id", stored.cast(pa.uuid())), "t.parquet")
    assert_read("t.parquet")
    assert rsvm.run("fit", "t.parquet", "--label", "kind", "-C", 1, "-o", "m.json") == 0
    assert "span, parts: neither numbers nor text" in rsvm.err
    assert rsvm.predict("t.parquet").id.tolist() == list(map(str, ids))


def test_too_many_features_are_refused_before_the_rows_are_read(monkeypatch):
    frame = pd.DataFrame(np.ones((9, 5000))).add_prefix("g").assign(SE=1, kind="a")
    Path("t.csv.gz").write_bytes(gzip.compress(frame.to_csv(index=False).encode())[:-8])
    monkeypatch.setattr(formats, "HEAD_BYTES", 60_000)
    monkeypatch.setattr(delimited, "gather", None)
    with pytest.raises(ValueError, match="features pass the limit of 2,000"):
        read_table("t.csv.gz", label="kind")


def test_astropy_is_loaded_only_if_it_is_needed():
    FRAME.rename(columns={"x": "x (kg)", "x_err": "x_err (kg)"}).to_csv("t.csv", index=False)
    code = (
        "import rsvm, sys; rsvm.read_table('t.csv', label='kind'); print('astropy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
