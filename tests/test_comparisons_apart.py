"""`rsvm compare` reports on the table that it was given, wherever it is run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FLAGS = ["--label", "y", "-C", "1", "--folds", "3", "--cores", "1"]
QUICK = [*FLAGS, "--formulations", "nominal"]
PERFECT = "A plain SVM scores 1.000"


def write(path, distance, error=0.1):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    frame = pd.DataFrame({"x": distance * y + rng.normal(size=60), "x_err": error, "y": y})
    Path(path).parent.mkdir(exist_ok=True)
    frame.dropna(axis=1).to_csv(path, index=False)


def start(*words, **environment):
    command = [sys.executable, "-m", "rsvm.cli", "compare", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, text=True, env=os.environ | environment, **pipes)


def test_a_changed_table_is_compared_anew_without_snakemakes_records(rsvm):
    for distance in (20, 1, 20):
        write("t.csv", distance)
        shutil.rmtree(".snakemake", ignore_errors=True)
        assert rsvm.run("compare", "t.csv", *QUICK) == 0
        assert (PERFECT in rsvm.out) == (distance == 20)


def test_tables_of_one_name_each_get_their_own_results(rsvm):
    write("a/data.csv", 20)
    write("b/data.csv", 1)
    runs = [start(f"{folder}/data.csv", *QUICK) for folder in "ab"]
    first, second = (run.communicate()[0] for run in runs)
    assert PERFECT in first and "A plain SVM scores 0." in second
    reports = [Path(said.split("Report: ")[1].strip()) for said in (first, second)]
    assert rsvm.run("compare", "b/data.csv", *QUICK) == 0 and str(reports[1]) in rsvm.out
    assert [PERFECT in report.read_text() for report in reports] == [True, False]
    Path("c.yaml").write_text("compare: {file: c/data.csv, table: {label: y}}")
    write("c/data.csv", 5)
    assert rsvm.run("study", "--configfile", "c.yaml") == 1 and "other results" in rsvm.err


def test_the_users_own_folders_are_left_alone(rsvm):
    write("t.csv", 20)
    for folder in ("default", "profiles/default", "results/compare_t", "results/quick"):
        Path(folder, "logs").mkdir(parents=True)
        Path(folder, "report.html").write_text("mine")
    Path("profiles/default/config.yaml").write_text("no-such-flag: true")
    assert rsvm.run("compare", "t.csv", *QUICK) == 0 and PERFECT in rsvm.out
    assert rsvm.run("study", "-n") == 0
    assert rsvm.run("study", "--configfile", "config/quick.yaml") == 1
    assert {Path(f"results/{k}/report.html").read_text() for k in ("compare_t", "quick")} == {
        "mine"
    }


def test_it_needs_neither_a_home_nor_git(rsvm, tmp_path):
    write("t.csv", 20)
    (tools := tmp_path / "bin").mkdir()
    (tools / "bash").symlink_to(shutil.which("bash"))
    run = start("t.csv", *QUICK, HOME=str(tmp_path / "t.csv"), XDG_CACHE_HOME="", PATH=str(tools))
    said = run.communicate()[0]
    assert run.returncode == 0 and PERFECT in said, said


@pytest.mark.parametrize(
    "error, flags",
    [
        (np.nan, []),
        (0.1, ["--formulations", "interval"]),
        (5, ["--formulations", "chebyshev", "best_case", "--sigmas", "2", "--epsilon", "0.01"]),
        (5, ["--formulations", "chebyshev"]),
    ],
)
def test_it_says_when_robustness_was_not_tested(rsvm, error, flags):
    write("t.csv", 3, error)
    assert rsvm.run("compare", "t.csv", *FLAGS, *flags) == 0
    assert "Robustness was not tested" in rsvm.out and "best_case" not in rsvm.out
