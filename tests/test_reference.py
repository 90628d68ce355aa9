"""The committed reference, against the README and against what it claims of itself."""

import re
from pathlib import Path

import numpy as np
import pytest

from rsvm import RobustSVC, exact_rates
from rsvm.noise import LAWS
from rsvm.study import export
from rsvm.study.seeds import stream

ROOT = Path(__file__).parents[1]
TABLES = ROOT / "results/reference/tables"
SILENT = ["nominal", "best_case", "expected_hinge"]  # they promise nothing


def test_each_number_of_the_readmes_findings_is_in_the_table_of_findings():
    text = (ROOT / "README.md").read_text().split("## Findings")[1].split("\n## ")[0]
    table = export.read(TABLES, "findings")
    settings = re.findall(r"[\d.]*\d", " ".join(table.quantity))
    quoted = re.findall(r"(?<![\w.])\d[\d,]*(?:\.\d+)?", re.sub(r"(?m)^\d\. ", "", text))
    assert len(quoted) > 10
    for number in (each.replace(",", "") for each in quoted):
        digits = len(number.partition(".")[2])
        shown = {f"{abs(value):.{digits}f}" for value in table.value if digits or value % 1 == 0}
        assert number in shown or number in settings


def test_the_readme_quotes_the_regimes_that_robust_models_win():
    text = " ".join((ROOT / "README.md").read_text().split())
    gains = export.read(TABLES, "regime_gains").dropna(subset="level")
    for _, rows in gains.query("method in ['chebyshev', 'bernstein', 'interval']").groupby(
        "training"
    ):
        assert f"{(rows.high < 0).sum()} of {len(rows)}" in text


def test_models_without_a_promise_have_no_verdict():
    runs = export.read(TABLES, "runs")
    silent = runs.formulation.isin(SILENT)
    assert (runs.bound[silent] == 1).all() and (runs.verdict.isna() == silent).all()


@pytest.mark.parametrize("noise", ["two_point", "beta_box", "uniform_box"])
def test_violation_exact_is_the_largest_of_all_the_points(noise):
    """The data is drawn again from the study's recipe, and the models are trained again."""
    rng, y = stream("overlapping_10", 0, "train"), np.repeat([1.0, -1.0], 100)
    X = rng.normal(size=(200, 10)) + 1.5 * y[:, None] / np.sqrt(10)
    data = LAWS[noise].describe(
        X, 0.15 * rng.uniform(0.5, 1.5, (200, 1)) * rng.uniform(0.5, 1.5, X.shape)
    )
    rows = export.read(TABLES, "runs").query(
        "dataset == 'overlapping_10' and noise == @noise and seed == 0 and C == 1 "
        "and not collapsed and formulation in ['chebyshev', 'bernstein', 'chernoff', 'gaussian']"
    )
    models = [
        RobustSVC(row.formulation, epsilon=row.epsilon).fit(data, y) for row in rows.itertuples()
    ]
    largest = exact_rates(models, data, y, noise=noise).groupby("model").violation.max()
    assert len(rows) > 20
    np.testing.assert_allclose(rows.violation_exact, largest, rtol=0.005, atol=1e-12)
    np.testing.assert_allclose(rows.objective, [model.objective_ for model in models])
