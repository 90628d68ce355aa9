"""Every registered formulation, and a user's own, meets one contract, which can fail."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from problems import CONVEX, blobs
from scipy.optimize import linprog
from sklearn.model_selection import GridSearchCV

from rsvm import RobustSVC, check_formulation
from rsvm.formulations import FORMULATIONS
from rsvm.formulations.chebyshev import Gaussian
from rsvm.knobs import NORM
from rsvm.sets import Polytope

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "docs/examples/budget.py"))
Budget, BudgetSet = EXAMPLE["Budget"], EXAMPLE["BudgetSet"]


@pytest.mark.parametrize(
    "name, p",
    [
        (name, p)
        for name in CONVEX
        for p in ([1, 1.5, 2, 4, np.inf] if "p" in FORMULATIONS[name].knobs else [2])
        if FORMULATIONS[name].declared_knobs().get("p", NORM).admits(p)
    ],
)
def test_built_in_formulations(name, p):
    check_formulation(name, p=p)


def test_a_budget_set_runs_from_nothing_to_the_box():
    check_formulation(Budget(1.5))
    data, y = blobs()
    data = data.replace(lower=2 * data.X - data.upper)
    for gamma, name in ((0, "nominal"), (3, "interval")):
        model = RobustSVC(Budget(gamma)).fit(data, y)
        assert model.objective_ == pytest.approx(RobustSVC(name).fit(data, y).objective_, rel=1e-6)
        assert (model.solver_, model.formulation_) == ("clarabel", "budget")
    search = GridSearchCV(RobustSVC(Budget()), {"formulation__gamma": [1, 2]}, cv=2).fit(data, y)
    assert search.best_estimator_.formulation.gamma == search.best_params_["formulation__gamma"]


def test_a_wrong_conic_form_is_caught(monkeypatch):
    support = BudgetSet.support
    monkeypatch.setattr(BudgetSet, "support", lambda self, G: 0.9 * support(self, G))
    with pytest.raises(AssertionError, match="conic form"):
        check_formulation(Budget())


def test_a_false_guarantee_is_caught():
    class Hopeful(Gaussian):
        assumptions = frozenset({"moments"})

    with pytest.raises(AssertionError, match="guarantee fails"):
        check_formulation(Hopeful())


@pytest.mark.parametrize("seed", range(10))
def test_the_batched_simplex_matches_highs_on_degenerate_polytopes(seed):
    rng = np.random.default_rng(seed)
    m, n = 12, 2 + seed % 5
    D = rng.integers(-1, 2, (m, 3 * n, n)).astype(float)
    room, G = (
        rng.integers(0, 3, (m, 3 * n)).astype(float),
        rng.integers(-2, 3, (m, n)).astype(float),
    )
    results = [linprog(-G[i], D[i], room[i], bounds=(None, None)) for i in range(m)]
    expected = [np.inf if result.status else -result.fun for result in results]
    np.testing.assert_allclose(Polytope(D, room, np.ones(n)).support(G), expected, atol=1e-9)
