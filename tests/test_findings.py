"""The study's summaries and sentences, on tables small enough to check by eye."""

import numpy as np
import pandas as pd
import pytest

from rsvm.project import project_root
from rsvm.study import export, summaries
from rsvm.study.catalogue import SUMMARIES
from rsvm.study.config import Focus
from rsvm.study.findings import findings

FOCUS = Focus(dataset="overlapping_10", noise="uniform_box", C=1, eta=1, epsilon=0.1)
USUAL = {
    "dataset": "d", "noise": "n", "seed": 0, "C": 1.0, "eta": np.nan, "epsilon": 0.1, "bound": 0.1,
    "status": "ok", "collapsed": False, "guaranteed": True, "verdict": "holds",
    "violation_max": 0.0, "violation_exact": 0.0, "objective": 1.0, "conservativeness": 1.0,
    "validation_error": 0.1, "noisy_test_error": 0.1, "test_error": 0.1, "uncovered": 0.0,
    "worst_case_test_error": 0.2,
}  # fmt: skip


def runs(*rows):
    return pd.DataFrame([USUAL | {"formulation": name, "model": name} | row for name, row in rows])


def test_verdicts_are_counted_without_collapsed_fits():
    table = summaries.guarantee(
        runs(
            ("chebyshev", {"violation_max": 0.05}),
            ("chebyshev", {"violation_max": 0.25, "verdict": "violated"}),
            ("chebyshev", {"violation_max": 0.9, "verdict": "violated", "collapsed": True}),
            ("chebyshev", {"status": "failed", "verdict": None}),
            ("nominal", {"violation_max": 0.5, "verdict": None, "bound": 1, "guaranteed": False}),
        )
    ).set_index("model")
    counts = ["fits", "failed", "collapsed", "holds", "undecided", "violated"]
    assert table[counts].to_numpy().tolist() == [[4, 1, 1, 1, 0, 1], [1, 0, 0, 0, 0, 0]]
    np.testing.assert_array_equal(table.worst_over_bound, [2.5, np.nan])


def test_the_rivals_are_compared_on_the_same_fits():
    row = summaries.chebyshev_vs_bernstein(
        runs(
            ("chebyshev", {"conservativeness": 3, "objective": 5, "noisy_test_error": 0.3}),
            ("bernstein", {"conservativeness": 2, "objective": 4, "noisy_test_error": 0.2}),
            ("chebyshev", {"conservativeness": 9, "objective": 6, "seed": 1, "collapsed": True}),
            ("bernstein", {"conservativeness": 1, "objective": 6, "seed": 1}),
        )
    ).iloc[0]
    assert (row.chebyshev, row.bernstein, row.bernstein_wins) == (3, 1.5, 0.5)
    assert (row.chebyshev_collapsed, row.chebyshev_error, row.bernstein_error) == (0.5, 0.3, 0.2)


def test_accuracy_is_paired_by_seed_at_the_c_that_validation_chooses():
    plain = [("nominal", {"seed": k, "noisy_test_error": e}) for k, e in enumerate([0.1, 0.3, 0.5])]
    robust = [("ball", {"seed": k, "noisy_test_error": e}) for k, e in enumerate([0.12, 0.34])]
    lucky = ("ball", {"C": 2, "validation_error": 0.2, "noisy_test_error": 0})
    row = summaries.accuracy(runs(*plain, *robust, lucky)).set_index("model").loc["ball"]
    assert (row.seeds, row.difference, row.high) == pytest.approx((2, 0.03, 0.03 + 0.127062))


@pytest.fixture
def tables():
    names = [*SUMMARIES, "runs", "tightness", "replicates", "nonlinear"]
    return {name: export.read(project_root() / "results/reference/tables", name) for name in names}


def said(tables, question):
    return next(line for line in findings(tables, FOCUS)[0] if line.startswith(question))


def test_the_committed_summaries_follow_from_the_committed_runs(tables):
    for name, table in summaries.summarise(
        project_root() / "results/reference/tables", FOCUS
    ).items():
        pd.testing.assert_frame_equal(table, tables[name], check_dtype=False, check_names=False)


def test_the_sentences_follow_the_tables(tables):
    fits, accuracy = tables["runs"], tables["accuracy"]
    assert "whose assumptions hold, 0 are violated" in said(tables, "Do the promises")
    fits.loc[fits.index[fits.guaranteed & ~fits.collapsed][:7], "verdict"] = "violated"
    assert "whose assumptions hold, 7 are violated" in said(tables, "Do the promises")
    tables["guarantee"].loc[tables["guarantee"].model == "bernstein", "worst_over_bound"] = 12.345
    assert "12.35 ε for bernstein" in said(tables, "What if the features")
    accuracy[["low", "difference", "high"]] = -0.03, -0.02, -0.01
    robust = (~accuracy.model.isin(["nominal", "best_case", "expected_hinge"])).sum()
    assert "In some cases. With C" in said(tables, "Does robustness")
    assert f"below 0 in {robust} and above it in 0 of the {robust}" in said(tables, "Does robust")


def test_conservativeness_says_how_many_seeds_collapsed(tables):
    fits = tables["runs"].query("formulation == 'chebyshev' and epsilon == 0.01")
    assert "collapsed on 3 of 5 seeds" in said(tables, "How conservative")
    tables["runs"].loc[fits.index, "collapsed"] = False
    assert "collapsed on" not in said(tables, "How conservative")
