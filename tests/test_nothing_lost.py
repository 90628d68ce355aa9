"""No row, id, reading option or file is lost on the way through the commands."""

import os
import re
import stat
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rsvm import load_model, read_table

REFERENCE = Path(__file__).parents[1] / "results/reference/tables"
FIT = ("--label", "diagnosis", "-C", 1, "-o", "m.json")


@pytest.fixture
def frame():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    return pd.DataFrame({"x": 4 * y + rng.normal(size=60), "x_err": 0.1, "diagnosis": y})


def accuracy(out):
    return float(re.search(r"Cross-validated accuracy: ([\d.]+)", out)[1].rstrip("."))


@pytest.mark.parametrize(
    "words",
    [
        ["good", "poor", "average"],
        ["a", "Total", "mean"],
        ["# 1", "#2", "# 3"],
        ["#", "a b", "sum"],
    ],
)
def test_every_row_under_the_header_gets_a_row(rsvm, frame, words):
    rsvm.fit(frame, "-C", 1)
    new = frame[:3].assign(id=words)[["id", "x", "x_err"]]
    assert rsvm.predict(new).id.tolist() == words
    assert rsvm.predict(new.assign(x=np.nan, x_err=np.nan)).id.tolist() == words


def test_nor_does_training_lose_a_row_for_a_word(rsvm, frame):
    frame.insert(0, "remark", [*(f"# {i}" for i in range(59)), "average"])
    assert rsvm.fit(frame, "-C", 1) == 0 and "60 rows" in rsvm.err


def test_a_row_that_is_cut_short_does_not_vanish(rsvm, frame):
    rsvm.fit(frame, "-C", 1)
    Path("new.csv").write_text("id,x,x_err\nAda B,1,0.1\nCy D\nEd F,3,0.1\nGil H\n")
    assert rsvm.predict("new.csv").id.tolist() == ["Ada B", "Cy D", "Ed F", "Gil H"]
    Path("new.csv").write_text("id,x,x_err\n# 1,1,0.1\n# 2,2\n# 3,3,0.1\n")
    assert rsvm.run("predict", "m.json", "new.csv") == 1 and "row 3 has 2 cells" in rsvm.err


def test_the_model_keeps_every_reading_option(rsvm):
    y = np.arange(40) % 2
    rows = [f"{2 + 3 * k}.{100 + i},{['да', 'нет'][k]}" for i, k in enumerate(y)]
    Path("t.csv").write_text("\n".join(["вес,diagnosis", *rows]), encoding="cp1251")
    assert rsvm.run("fit", "t.csv", *FIT, "--decimal", ",", "--encoding", "cp1251") == 0
    assert rsvm.predict("t.csv").prediction.tolist() == ["да", "нет"] * 20
    Path("new.csv").write_text("вес\n2100.5\n5100.5\n", encoding="utf-8")
    assert rsvm.predict("new.csv").prediction.tolist() == ["да", "нет"]
    Path("new.csv").write_text("вес\n2.5\n5.100\n", encoding="utf-8")
    assert rsvm.run("predict", "m.json", "new.csv") == 1 and "ambiguous" in rsvm.err


def test_and_its_sheet(rsvm, frame):
    with pd.ExcelWriter("t.xlsx") as book:
        frame[:5].to_excel(book, sheet_name="pilot", index=False)
        frame.to_excel(book, sheet_name="main", index=False)
    assert rsvm.run("fit", "t.xlsx", *FIT, "--sheet", "main") == 0
    assert len(rsvm.predict("t.xlsx")) == 60 and len(rsvm.predict("t.xlsx", "--sheet=pilot")) == 5
    frame[:7].to_excel("new.xlsx", index=False)
    assert len(rsvm.predict("new.xlsx")) == 7


def test_decimal_commas_in_training_make_a_lone_point_ambiguous(rsvm):
    rows = [f"{2 + 3 * (i % 2)}.{100 + i},5\t{i % 2}" for i in range(40)]
    Path("t.tsv").write_text("\n".join(["x\tdiagnosis", *rows]))
    assert rsvm.run("fit", "t.tsv", *FIT) == 0
    Path("new.tsv").write_text("id\tx\na\t5.130\n")
    assert rsvm.run("predict", "m.json", "new.tsv") == 1 and "--decimal" in rsvm.err


def test_predictions_carry_the_frames_index(rsvm, frame):
    rsvm.fit(frame, "-C", 1)
    shuffled = frame.sample(frac=1, random_state=0).assign(remark=[1, "a", None] * 20)
    shuffled["guess"] = load_model("m.json").predict(shuffled).prediction
    assert (shuffled.guess == shuffled.diagnosis.astype(str)).mean() > 0.9


def test_a_code_for_numbers_spares_the_label(rsvm, frame):
    frame.assign(z=frame.x.mask(frame.index == 3, 0), z_err=1).to_csv("t.csv", index=False)
    table = read_table("t.csv", label="diagnosis", missing=["0"])
    assert table.y.tolist() == ["0", "1"] * 30 and table.data.X[3, 1] > 1
    frame.assign(diagnosis=frame.diagnosis.mask(frame.index < 9, -999)).to_csv("t.csv", index=False)
    with pytest.raises(ValueError, match="'-999' may be a class or a missing label"):
        read_table("t.csv", label="diagnosis", missing=["-999"])


def test_a_code_matches_in_single_precision(rsvm, frame):
    frame.loc[3, "x"] = -999.9
    frame.astype({"x": "float32"}).to_parquet("t.parquet")
    assert read_table("t.parquet", label="diagnosis", missing=["-999.9"]).data.X.min() > -9


def test_durations_are_not_read_as_bare_counts(rsvm, frame):
    rsvm.fit(frame, "-C", 1)
    frame.assign(x=pd.to_timedelta(frame.x, "s")).to_parquet("t.parquet")
    for words in (("fit", "t.parquet", *FIT), ("predict", "m.json", "t.parquet")):
        assert rsvm.run(*words) == 1 and "duration" in rsvm.err


@pytest.mark.parametrize("index", [np.arange(60) ** 2, pd.RangeIndex(500, 620, 2)])
def test_a_parquet_index_is_an_id(rsvm, frame, index):
    frame.drop(columns="x_err").set_axis(index).rename_axis("specimen").to_parquet("t.parquet")
    assert read_table("t.parquet", label="diagnosis").data.feature_names == ("x",)
    assert rsvm.run("fit", "t.parquet", *FIT) == 0
    assert rsvm.predict("t.parquet").specimen.tolist() == list(index)


def test_ids_and_labels_come_back_as_they_were(rsvm, frame):
    frame = frame.assign(id=12345678901.0 + np.arange(60), diagnosis=frame.diagnosis + 1.001)
    frame.to_parquet("t.parquet")
    assert rsvm.run("fit", "t.parquet", *FIT) == 0
    assert rsvm.predict("t.parquet").id[0] == "12345678901"
    frame.assign(id=np.arange(1001, 1061) / 1000).to_excel("t.xlsx", index=False)
    assert rsvm.run("fit", "t.xlsx", *FIT) == 0
    assert rsvm.predict("t.xlsx").id[0] == "1.001" and ",1.001," in rsvm.out


def test_a_workbooks_own_numbers_have_no_decimal_mark(rsvm):
    book = openpyxl.Workbook()
    for row in (["x", "diagnosis"], [1.234, "a"], ["2,5", "b"], ["1.234", "a"], [0.5, "b"]):
        book.active.append(row)
    book.save("t.xlsx")
    assert read_table("t.xlsx", label="diagnosis").data.X[:, 0].tolist() == [1.234, 2.5, 1234, 0.5]


def patients(ids, sort=False):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    X = rng.normal(size=(40, 30))[who] + 0.05 * rng.normal(size=(200, 30))
    labels = np.arange(40) >= 20 if sort else rng.permutation(40) % 2
    return pd.DataFrame(X).add_prefix("x").assign(patient=ids[who], diagnosis=labels[who])


@pytest.mark.parametrize(
    "frame",
    [
        patients(np.array([f"p{i}" for i in range(40)])),
        patients(np.arange(40), sort=True),
        patients(np.arange(40) * 977 + 13, sort=True).sample(frac=1, random_state=0),
        patients(np.arange(40) / 8).iloc[4:],
    ],
)
def test_related_rows_stay_in_one_fold_whatever_their_column_is_named(rsvm, frame):
    assert rsvm.fit(frame, "-C", 1) == 0
    assert accuracy(rsvm.out) < 0.75 and "'patient'" in rsvm.err


def test_so_do_those_of_an_id_whose_labels_differ(rsvm):
    frame = patients(np.arange(40)).rename(columns={"patient": "patient_id"})
    frame.loc[::5, "diagnosis"] = 1 - frame.diagnosis
    assert rsvm.fit(frame, "-C", 1) == 0 and "keep each group whole" in rsvm.out
    assert rsvm.fit(frame, "-C", 1, "--independent-rows") == 0 and "group" not in rsvm.out


def test_so_do_they_beside_a_crossed_id_a_few_wrong_labels_or_no_id_at_all(rsvm):
    frame = patients(np.array([f"p{i}" for i in range(40)]))
    crossed = frame.assign(batch_id=np.arange(200) % 11, visit_id=np.arange(200) % 5)
    wrong = frame.assign(diagnosis=frame.diagnosis ^ (frame.index % 40 == 0))
    copies = frame.iloc[np.arange(200) // 5 * 5].drop(columns="patient")
    for table in (crossed.iloc[:, ::-1], wrong, copies):
        assert rsvm.fit(table, "-C", 1) == 0 and accuracy(rsvm.out) < 0.75


@pytest.mark.parametrize("score", [np.arange(200) // 10, np.arange(200) % 20])
def test_a_measurement_that_decides_the_label_stays_a_feature(rsvm, score):
    frame = pd.DataFrame({"score": score, "x": np.random.default_rng(0).normal(size=200)})
    assert rsvm.fit(frame.assign(diagnosis=score > 9), "-C", 1) == 0
    assert accuracy(rsvm.out) > 0.9 and "group" not in rsvm.out


def test_an_unused_score_with_two_common_values_groups_nothing(rsvm, frame):
    frame = pd.concat([frame] * 5, ignore_index=True).assign(x=lambda f: f.x + f.index / 1e4)
    frame["confidence"] = frame.diagnosis + np.where(frame.index < 80, frame.index % 20 / 100, 0)
    assert rsvm.fit(frame, "-C", 1) == 0 and "group" not in rsvm.out


def test_a_figure_replaces_its_own_files_and_none_of_the_users(rsvm):
    Path("replicates.csv").write_text("mine")
    assert rsvm.run("figure", "replicates", "--tables", REFERENCE) == 1
    assert "replicates.csv" in rsvm.err and os.listdir() == ["replicates.csv"]
    assert Path("replicates.csv").read_text() == "mine"
    Path("narrow.yaml").write_text("figures: {width: 3.4}")
    for flags in ([], ["--configfile", "narrow.yaml"]):
        assert rsvm.run("figure", "frontier", "--tables", REFERENCE, *flags) == 0
    Path("frontier.csv").write_text("edited")
    assert rsvm.run("figure", "frontier", "--tables", REFERENCE) == 1


def test_a_replaced_file_keeps_its_mode_and_its_links(rsvm, frame):
    Path("private.json").touch(0o600)
    Path("m.json").symlink_to("private.json")
    Path("out.csv").touch(0o600)
    assert rsvm.fit(frame, "-C", 1) == 0 == rsvm.run("predict", "m.json", "t.csv", "-o", "out.csv")
    assert {stat.S_IMODE(os.stat(name).st_mode) for name in ("m.json", "out.csv")} == {0o600}
    assert Path("m.json").is_symlink() and load_model("private.json")
