"""The study's summaries and sentences, on tables small enough to check by eye."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from studies import REFERENCE, config

from rsvm.study import export, summaries
from rsvm.study.catalogue import MEASURED, SUMMARIES
from rsvm.study.config import Presentation
from rsvm.study.findings import findings

SETTINGS = config().slice(Presentation)
USUAL = {
    "dataset": "d", "noise": "n", "seed": 0, "C": 1.0, "eta": np.nan, "epsilon": 0.1, "bound": 0.1,
    "status": "ok", "collapsed": False, "guaranteed": True, "verdict": "holds",
    "violation_max": 0.0, "violation_exact": 0.0, "objective": 1.0, "conservativeness": 1.0,
    "validation_error": 0.1, "noisy_test_error": 0.1, "test_error": 0.1, "uncovered": 0.0,
    "worst_case_test_error": 0.2, "level": 0.1,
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
    return {name: export.read(REFERENCE, name) for name in (*MEASURED, *SUMMARIES)}


def said(tables, question):
    found = (each for section in findings(tables, SETTINGS)[0].values() for each in section)
    return next(each.answer for each in found if each.question.startswith(question))


def test_the_committed_summaries_follow_from_the_committed_runs(tables):
    for name, table in summaries.summarise(REFERENCE, SETTINGS).items():
        again = pd.read_csv(io.StringIO(table.to_csv(index=False)))
        pd.testing.assert_frame_equal(again, tables[name], check_dtype=False)


def test_the_verdicts_follow_the_tables(tables):
    fits, questions = tables["runs"], ("Do the promises", "Does Chebyshev survive")
    assert all(said(tables, question).startswith("Yes") for question in questions)
    chosen = fits.query("noise == 'correlated' and model == 'chebyshev' and not collapsed")
    fits.loc[chosen.index[:7], "verdict"] = "violated"
    assert all(re.match("No.*: 7 of", said(tables, question)) for question in questions)
    tables["breaking"].loc[tables["breaking"].model == "bernstein", "breaks_at"] = 12.34
    assert "12.3 for Bernstein" in said(tables, "How wrong")


def test_the_advice_follows_the_regimes(tables):
    gains = tables["regime_gains"]
    gains[["low", "high"]] = -0.1, 0.1
    assert "in 0 of 12 regimes." in said(tables, "When should I")
    assert said(tables, "Does robustness").startswith("Not clearly")
    gains.loc[gains.method == "interval", ["error", "high"]] = 0, -0.01
    assert "in 12 of 12 regimes, and the best is most often Box" in said(tables, "When should I")
    assert said(tables, "Does robustness").startswith("In some regimes")
    assert said(tables, "Do real").startswith("In some cases")
    tables["regime_errors"]["forest"] = 0
    assert "in 170 of 170 regimes" in said(tables, "Where do the SVMs")


def test_conservativeness_says_how_many_seeds_collapsed(tables):
    fits = tables["runs"].query("formulation == 'chebyshev' and epsilon == 0.01")
    assert "collapsed there on 3 of 5 seeds" in said(tables, "How conservative")
    tables["runs"].loc[fits.index, "collapsed"] = False
    assert "collapsed" not in said(tables, "How conservative")


def test_the_headline_rests_only_on_bounds_whose_assumptions_hold(tables):
    table = tables["chebyshev_vs_bernstein"]
    tables["chebyshev_vs_bernstein"] = table[table.noise.isin(["comonotone", "correlated"])]
    with pytest.raises(StopIteration):
        said(tables, "How conservative")


def test_no_interval_is_not_reported_as_no_gain(tables):
    gains = tables["regime_gains"]
    gains.loc[gains.level.notna(), ["low", "high"]] = np.nan
    assert "cannot say" in said(tables, "When should I")
