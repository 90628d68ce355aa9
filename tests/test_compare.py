import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rsvm.cli import main
from rsvm.cli.study import run_workflow
from rsvm.formulations import FORMULATIONS
from rsvm.tables import conclusions as findings
from rsvm.tables.comparison import ERRORS_ALONE, Outcome, plan
from rsvm.tables.options import CompareSettings


def table(classes=2, telling=False):
    rng = np.random.default_rng(0)
    y = np.arange(90) % classes
    error = rng.uniform(0.05, 0.1, 90) + 0.1 * y * telling
    return pd.DataFrame({"x": 2 * y + rng.normal(size=90), "x_err": error, "y": y})


def comparison_of(tmp_path, frame, **options):
    frame.to_csv(tmp_path / "t.csv", index=False)
    fit = {"C": 1, "folds": 3}
    return plan(
        CompareSettings(file=str(tmp_path / "t.csv"), table={"label": "y", **options}, fit=fit)
    )


def test_each_formulation_runs_or_has_a_reason(tmp_path):
    comparison = comparison_of(tmp_path, table())
    assert set(FORMULATIONS) <= set(comparison.methods) ^ set(comparison.skipped)
    assert "chebyshev" in comparison.methods and "bounds" in comparison.skipped["interval"]
    assert not comparison_of(tmp_path, table(), sigmas=3).skipped


@pytest.mark.parametrize("telling", [False, True])
def test_it_says_when_the_error_bars_predict_the_label(tmp_path, telling):
    comparison = comparison_of(tmp_path, table(telling=telling))
    outcomes = {name: comparison.run(name) for name in comparison.methods}
    said = " ".join(findings.conclusions(comparison, outcomes))
    assert ("error bars alone predict the label" in said) == telling
    assert "Robustness does not help" in said


def test_bounds_of_one_width_do_not_predict_the_label(tmp_path):
    frame = table().eval("x_lo = x - 0.1\nx_hi = x + 0.1").drop(columns="x_err")
    assert comparison_of(tmp_path, frame).run(ERRORS_ALONE).right.mean() == 0.5


def test_the_best_of_many_needs_more_evidence_than_one(tmp_path):
    comparison = comparison_of(tmp_path, table())
    plain, better = (np.arange(90) >= wrong for wrong in (20, 14))

    yardsticks = ("gradient_boosting", "nominal")

    def said(names):
        outcomes = {
            name: Outcome(name, plain * 1.0, robust=name not in yardsticks)
            for name in (*yardsticks, *names)
        }
        outcomes["chebyshev"] = Outcome("chebyshev", better * 1.0, robust=True)
        return findings.conclusions(comparison, outcomes)[1]

    assert comparison.folds.difference(np.ones(90), np.ones(90))[2] > 0.02
    assert "Robustness helps" in said(["nominal"])
    assert "within noise" in said(FORMULATIONS)


def test_the_workflow_keeps_text_as_text_and_reruns_on_changes(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    name, label = "my {table} $1.csv", "<b>{y}</b>"
    table(classes=3).rename(columns={"y": label}).to_csv(name, index=False)
    flags = ["--formulations", "chebyshev", "-C", "1", "-p", "inf", "--folds", "3", "--cores", "1"]
    assert main(["compare", name, "--label", label, *flags]) == 0
    folder = Path("results/compare_my_table_1")
    assert f"Report: {folder / 'report.html'}" in capfd.readouterr().out
    page = (folder / "report.html").read_text()
    assert "&lt;b&gt;{y}" in page and label not in page
    scores = pd.read_csv(folder / "comparison.csv", index_col="method")
    assert scores.accuracy[["nominal", "chebyshev", "gradient_boosting"]].min() > 0.6

    def would_rerun():
        assert run_workflow(["-n", "--configfile", str(folder / "config.yaml")]) == 0
        return "plan_comparison" in "".join(capfd.readouterr())

    config, before = (folder / "config.yaml").read_text(), os.stat(name)
    assert not would_rerun()
    (folder / "config.yaml").write_text(config.replace("- 1.0", "- 2.0"))
    assert would_rerun()
    (folder / "config.yaml").write_text(config)
    assert not would_rerun()
    Path(name).write_text(Path(name).read_text() + "1,0.1,0\n")
    os.utime(name, (before.st_atime, before.st_mtime))
    assert would_rerun()
