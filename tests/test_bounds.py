"""`compare_bounds` and `rsvm bounds`, against closed forms and trained models."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from rsvm import RobustSVC, UncertainData, check_formulation, compare_bounds
from rsvm.formulations.plugins import own_formulations
from rsvm.study import export

ROOT = Path(__file__).parents[1]
HOEFFDING = ROOT / "docs/examples/hoeffding.py"
FLAGS = "bounds", "--half-width", 1, "--std", 0.2, "-n", 50, "--epsilon", 0.05


@pytest.mark.parametrize("std, n, epsilon", [(0.2, 50, 0.05), (0.5, 2, 0.01), (0.9, 7, 0.3)])
def test_the_closed_forms(std, n, epsilon):
    v, box, log = std**2, np.sqrt(n) / std, -np.log(epsilon)
    chebyshev = np.sqrt(1 / epsilon - 1)
    bernstein = np.sqrt(2 * log * np.sinh(np.log(1 / v)) / np.log(1 / v))

    def chernoff(x):
        t = np.exp(x)
        log_mgf = np.logaddexp(np.log(v) + t, -v * t) - np.log1p(v)
        return (n * log_mgf + log) / t / (std * np.sqrt(n))

    expected = {
        "gaussian": norm.isf(epsilon),
        "chebyshev": chebyshev,
        "chebyshev_box": min(chebyshev, box),
        "bernstein": bernstein,
        "bernstein_box": min(bernstein, box),
        "chernoff": minimize_scalar(chernoff, bounds=(-10, 20), method="bounded").fun,
        "interval": box,
    }
    for unit in (1, 1e-200, 3e100):
        table = compare_bounds(half_width=unit, std=std * unit, n=n, epsilon=epsilon)
        assert table.clearance.to_dict() == pytest.approx(expected, rel=1e-6)


def test_it_is_what_a_trained_model_keeps_in_reserve():
    X = np.outer([-5, 5], np.ones(6))
    data = UncertainData(X, std=0.1, lower=X - 0.3, upper=X + 0.3)
    for name, clearance in compare_bounds(half_width=3, std=1, n=6, epsilon=0.02).clearance.items():
        model = RobustSVC(name, C=100, epsilon=0.02).fit(data, [0, 1])
        reserve = model.decision_function(X)[1] - 1
        assert reserve / (0.1 * np.linalg.norm(model.coef_)) == pytest.approx(clearance, rel=1e-3)


@pytest.mark.parametrize("v, crossing", [(1, 0.284668), (1 / 3, 0.207677), (0.01, 0.009875)])
def test_they_demand_the_same_at_the_crossing(v, crossing):
    table = compare_bounds(half_width=1, std=v**0.5, n=3, epsilon=crossing)
    assert table.attrs["crossing"] == pytest.approx(crossing, abs=1e-6)
    assert table.clearance.bernstein == pytest.approx(table.clearance.chebyshev, rel=1e-4)


def test_the_studys_figure_has_the_same_numbers():
    rows = export.read(ROOT / "results/reference/tables", "clearance").query("n == 10")
    curves = rows.pivot(index="epsilon", columns="curve", values="clearance").iloc[30]
    table = compare_bounds(half_width=3**0.5, std=1, n=10, epsilon=curves.name).drop("gaussian")
    np.testing.assert_allclose(curves[table.index], table.clearance, rtol=1e-6)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"std": 1.01}, "no noise within a half-width of 1 has a std of 1.01"),
        ({"std": 0}, "std must be positive"),
        ({"half_width": np.nan}, "half_width must be positive"),
        ({"half_width": 1e9}, "at most 1,000,000 times"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"n": 10**9}, "n must be a whole number"),
        ({"epsilon": 1}, r"epsilon must be in \(0, 1\)"),
    ],
)
def test_impossible_noise_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        compare_bounds(**{"half_width": 1, "std": 0.5, "n": 4, "epsilon": 0.1} | change)


def test_the_example_of_a_chance_constrained_plugin():
    (hoeffding,) = own_formulations([HOEFFDING])
    check_formulation(hoeffding)
    table = compare_bounds(half_width=2, std=1, n=4, epsilon=0.6, others=[hoeffding])
    assert table.clearance.hoeffding == pytest.approx(2 * np.sqrt(-2 * np.log(0.6)))
    assert "independence" in table.assumes.hoeffding and "gaussian" not in table.index


def test_the_command(rsvm):
    assert rsvm.run(*FLAGS, "--plugin", HOEFFDING, "--plot", "bounds.svg") == 0
    assert "cross at epsilon = 0.03791" in rsvm.out and "hoeffding          12.24" in rsvm.out
    assert "Chebyshev is the less conservative: 4.36 against 4.82" in rsvm.out
    assert "hoeffding" in Path("bounds.svg").read_text()
    assert rsvm.run(*FLAGS, "--plot", "bounds.svg") == 0
    Path("mine.png").write_text("mine")
    assert rsvm.run(*FLAGS, "--plot", "mine.png") == 1 and Path("mine.png").read_text() == "mine"
    assert rsvm.run(*FLAGS, "--std", 2) == 1 and rsvm.err.count("\n") == 1 and not rsvm.out
