"""nu, and the equivalences between formulations."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from problems import blobs
from scipy.optimize import minimize_scalar

from rsvm import RobustSVC, UncertainData, collapse_threshold
from rsvm.bernstein import nu
from rsvm.evaluation.bounds import crossing
from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.study.experiments import equivalences, frontier

pytestmark = pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")


def log_of_41(mu, v, t):
    mu = mu * np.sign(t)
    low, p = (mu - v) / (1 - mu), (v - mu**2) / (1 - 2 * mu + v)
    return np.logaddexp(np.log(p) + abs(t), np.log1p(-p) + abs(t) * low)


def test_nu_matches_the_high_precision_table():
    lo, hi, v, expected = np.loadtxt(
        Path(__file__).parent / "cases/nu.csv", delimiter=",", skiprows=1
    ).T
    np.testing.assert_allclose(nu(lo, hi, v), expected, atol=1e-8, rtol=0)


@pytest.mark.parametrize("seed", range(20))
def test_nu_is_the_least_constant_of_42(seed):
    rng = np.random.default_rng(seed)
    v = 10 ** rng.uniform(-3, -0.01)
    lo, hi = np.sort(rng.uniform(-1, 1, 2)) * 0.99 * np.sqrt(v)
    mu, t = np.linspace(lo, hi, 200)[:, None], np.geomspace(0.01, 300, 1500)
    t = np.concatenate([t, -t])
    brute = np.sqrt((2 * (log_of_41(mu, v, t) - np.maximum(lo * t, hi * t)) / t**2).max())
    assert brute - 1e-7 <= nu(lo, hi, v) <= brute * 1.002


def test_rounding_does_not_turn_no_variance_into_some():
    assert nu([0.1, 0.3, 0.7], [0.1, 0.3, 0.7], [0.01, 0.09, 0.49]).tolist() == [0, 0, 0]
    exact = UncertainData([[0.1]], std=0, lower=-0.7, upper=1.3)
    assert demand("bernstein", exact, np.ones((1, 1)), 0.1) == 0


@pytest.mark.parametrize("moments", [(0.6, 0.7, 0.25), (0.2, 0.1, 0.5), (0, 0, -1), (0, 0, np.nan)])
def test_nu_refuses_moments_of_no_law(moments):
    with pytest.raises(ValueError, match="no law"):
        nu(*moments)


def test_the_programs_that_should_agree_do():
    table = equivalences.run({})
    assert len(table) == 6 and table.gap.max() < 1e-7


def test_an_isotropic_model_is_a_plain_svm_at_another_c():
    data, y = blobs(80, 3)
    robust = RobustSVC("ball", eta=0.3).fit(data.X, y)
    length = np.linalg.norm(robust.coef_)
    other_c = length / ((1 + 0.3 * length) * (length + 0.3 * robust.alpha_.sum()))
    plain = RobustSVC(C=other_c).fit(data.X, y)
    np.testing.assert_allclose(plain.coef_ * (1 + 0.3 * length), robust.coef_, atol=1e-4)


CROSSINGS = {1: 0.284668, 1 / 2: 0.25, 1 / 3: 0.207677, 1 / 9: 0.095054, 0.01: 0.009875}


def test_the_trained_models_cross_at_the_closed_form():
    table = frontier.run(
        SimpleNamespace(solver="auto", experiments=SimpleNamespace(variances=CROSSINGS))
    )
    trained = table[table.kind == "trained_crossing"].set_index("v").epsilon
    for v, epsilon in CROSSINGS.items():
        assert crossing(v) == pytest.approx(epsilon, abs=1e-6)
        assert trained[v] == pytest.approx(epsilon, abs=1e-5)


def demand(name, data, G, epsilon):
    return FORMULATIONS[name].uncertainty_set(data, Knobs(epsilon=epsilon)).support(G)


def test_the_three_bounds_at_small_variance():
    data, G = UncertainData(np.zeros((1, 50)), std=0.2, lower=-1, upper=1), np.ones((1, 50))
    for name, deviations in (("chernoff", 3.04), ("chebyshev", 4.36), ("bernstein", 4.82)):
        assert demand(name, data, G, 0.05) / (0.2 * np.sqrt(50)) == pytest.approx(
            deviations, abs=0.005
        )


@pytest.mark.parametrize("epsilon", [1e-4, 0.03, 0.4, 0.99])
def test_chernoff_is_its_infimum_and_never_the_more_conservative(epsilon):
    data, _ = blobs(20, 6)
    G = np.random.default_rng(1).normal(size=data.shape)
    h = demand("chernoff", data, G, epsilon)
    for rival in ("bernstein", "bernstein_box", "interval"):
        assert (h <= demand(rival, data, G, epsilon) + 1e-12).all()
    s = (data.upper - data.lower) / 2
    mu = (data.X - data.lower) / s - 1
    for g, s_i, mu_i, std, ours in zip(G, s, mu, data.std, h, strict=True):

        def bound(log_t, a=g * s_i, mu=mu_i, v=mu_i**2 + (std / s_i) ** 2):
            t = np.exp(log_t)
            return t * ((log_of_41(mu, v, a / t) - mu * a / t).sum() - np.log(epsilon))

        least = minimize_scalar(bound, bounds=(-25, 5), options={"xatol": 1e-9}).fun
        assert ours == pytest.approx(least, rel=1e-6)


def test_equal_balls_collapse_at_half_the_distance_between_the_means():
    data, y = blobs(60, 4)
    half = np.linalg.norm(data.X[y > 0].mean(axis=0) - data.X[y < 0].mean(axis=0)) / 2
    assert collapse_threshold(data.X, y, "ball") == pytest.approx(half, rel=1e-5)
    isotropic = UncertainData(data.X, std=0.3)
    expected = 1 / (1 + (half / 0.3) ** 2)
    assert collapse_threshold(isotropic, y, "chebyshev") == pytest.approx(expected, rel=1e-5)
    for C in (1e-9, 1, 1e6):
        assert not RobustSVC("ball", C=C, eta=0.9999 * half).fit(data.X, y).collapsed_
        above = RobustSVC("ball", C=C, eta=1.0001 * half).fit(data.X, y)
        assert above.collapsed_ and not above.coef_.any()
        assert above.objective_ == pytest.approx(2 * C * 30)


def test_the_threshold_where_nothing_or_everything_collapses():
    data, y = blobs(40, 2, noise=0.05)
    assert collapse_threshold(data, y, "bernstein_box") == 0
    assert collapse_threshold(UncertainData(data.X, radius=0), y, "ball") == np.inf
    with pytest.raises(ValueError, match="every eta"):
        collapse_threshold([[0.0], [1], [0], [1]], [0, 0, 1, 1], "ball")
    with pytest.raises(ValueError, match="no threshold"):
        collapse_threshold(data, y, "nominal")
