"""Noise laws, exact rates and sampled rates, each against an oracle or against the other."""

from fractions import Fraction
from itertools import product
from math import factorial, prod
from types import SimpleNamespace

import numpy as np
import pytest
from problems import blobs
from scipy import integrate, stats
from scipy.special import betainc

from rsvm import RobustSVC, UncertainData, exact_rates, violation_rates
from rsvm.evaluation.verdicts import judge
from rsvm.formulations import FORMULATIONS, Knobs
from rsvm.noise import LAWS
from rsvm.study.experiments import tightness


def uniform_tail(a, c):
    """P(sum a_j U_j > c) for U_j uniform on [-1, 1], in rationals."""
    a, n = list(map(Fraction, a)), len(a)
    depth = sum(a) - Fraction(c)
    terms = (
        (-1) ** sum(J) * max(depth - 2 * sum(x for x, j in zip(a, J, strict=True) if j), 0) ** n
        for J in product([0, 1], repeat=n)
    )
    return float(sum(terms) / (factorial(n) * prod(2 * x for x in a)))


def tail(noise, data, g, c):
    return [x[0] for x in LAWS[noise].tail(data, np.array([g], float), np.array([c], float))]


@pytest.mark.parametrize("seed", range(30))
def test_uniform_tails_are_good_to_a_percent_far_out(seed):
    rng = np.random.default_rng(seed)
    n = 1 + seed % 10
    a = 10 ** rng.uniform(-6 if seed % 3 == 0 else -1, 0, n)
    data = UncertainData(np.zeros((1, n)), lower=-1, upper=1)
    for share in (-0.7, 0, 0.3, 0.6, 0.9, 0.99, 0.99999):
        ours, error = tail("uniform_box", data, a * rng.choice([-1, 1], n), share * a.sum())
        exact = uniform_tail(a, share * a.sum())
        assert ours == pytest.approx(exact, rel=0.003, abs=0)
        assert abs(ours - exact) <= error + 1e-3 * exact


@pytest.mark.parametrize("n, deviations", [(50, 3), (50, 6.5), (400, 7)])
def test_uniform_tails_in_many_dimensions(n, deviations):
    data, c = UncertainData(np.zeros((1, n)), lower=-0.5, upper=0.5), deviations * np.sqrt(n / 12)
    expected = stats.irwinhall(n).cdf(n / 2 - c)
    assert tail("uniform_box", data, np.ones(n), c)[0] == pytest.approx(expected, rel=0.005, abs=0)


@pytest.mark.parametrize("a, b", [(1, 3), (0.5, 2), (6, 9)])
@pytest.mark.parametrize("depth", [1e-3, 0.3, 0.9])
def test_beta_tails_match_integration(a, b, depth):
    law = stats.beta(a, b)
    data = UncertainData(np.full((1, 2), law.mean()), std=law.std(), lower=0, upper=1)
    # B1 - 0.6 B2 > 1 - depth
    expected = integrate.quad(
        lambda x: law.pdf(x) * law.sf(1 - depth + 0.6 * x), 0, min(1, depth / 0.6), epsabs=0
    )[0]
    ours = tail("beta_box", data, [1, -0.6], 1 - depth - 0.4 * law.mean())[0]
    assert ours == pytest.approx(expected, rel=0.01, abs=0)


@pytest.mark.parametrize("n, ones", [(10, 8), (30, 27), (60, 52)])
def test_random_signs_are_counted(n, ones):
    data = UncertainData(np.zeros((1, n)), lower=-1, upper=1)
    ours, error = tail("two_point", data, np.ones(n), 2 * ones - n - 0.5)
    assert abs(ours - stats.binom.sf(ones - 1, n, 0.5)) <= 2 * error + 1e-12 * ours
    assert error <= (0.05 * ours if n > 30 else 0)


def test_the_ball_has_its_closed_form():
    data = UncertainData(np.zeros((1, 5)), radius=2)
    expected = betainc(3, 0.5, 1 - 0.7**2) / 2
    assert tail("uniform_ball", data, [3, 4, 0, 0, 0], 7)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "epsilon, expected",
    [
        (0.2, [2.28e-2, 2.22e-2, 2.35e-2]),
        (0.1, [1.35e-3, 9.36e-4, 8.23e-3]),
        (0.05, [6.54e-6, 3.39e-7, 2.86e-3]),
        (0.01, [1.26e-23, 0, 2.15e-4]),
    ],
)
def test_active_points_with_equal_weights(epsilon, expected):
    X, y = np.outer([1, -1], np.ones(10)), [1, -1]
    data = LAWS["uniform_box"].describe(X, np.full(X.shape, 0.05))
    cases = [("chebyshev", "gaussian"), ("chebyshev", "uniform_box"), ("bernstein", "uniform_box")]
    for (name, noise), rate in zip(cases, expected, strict=True):
        rates = exact_rates(RobustSVC(name, epsilon=epsilon).fit(data, y), data, y, noise=noise)
        np.testing.assert_allclose(rates.violation, rate, rtol=0.005)


def described(noise, m=40, n=4):
    data, y = blobs(m, n, noise=0.2)
    return LAWS[noise].describe(data.X, data.std), y


@pytest.mark.parametrize("noise", [name for name in LAWS if name != "comonotone"])
def test_every_law_has_the_moments_and_support_that_it_states(noise):
    data, _ = described(noise)
    std, common = data.marginal_std[3], 0.5 * (noise == "correlated")
    d = LAWS[noise].sample(data, 3, 200_000, np.random.default_rng(0)) / std
    np.testing.assert_allclose(d.mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose(np.cov(d.T), np.maximum(np.eye(4), common), atol=0.02)
    x = data.X[3] + d * std
    inside = ((data.lower[3] - 1e-6 <= x) & (x <= data.upper[3] + 1e-6)).all()
    assert inside == ("bounded" in LAWS[noise].properties(data))


@pytest.mark.parametrize("noise", [name for name in LAWS if name != "two_point"])
@pytest.mark.parametrize("n", [2, 10, 50])
def test_quantiles_invert_tails(noise, n):
    data, _ = described(noise, 4, n)
    G = np.random.default_rng(0).normal(size=data.shape)
    for epsilon in (0.001, 0.05, 0.4):
        c, step = LAWS[noise].quantile(data, G, epsilon), 0.005 * LAWS[noise].spread(data, G)
        assert (LAWS[noise].tail(data, G, c + step)[0] < epsilon).all()
        assert (LAWS[noise].tail(data, G, c - step)[0] > epsilon).all()


@pytest.mark.parametrize("noise", LAWS)
def test_sampled_intervals_cover_the_exact_rates(noise):
    data, y = described(noise, 150)
    models = [
        RobustSVC(name, epsilon=0.3, eta=0.3).fit(data, y)
        for name in ("nominal", "gaussian", "interval")
    ]
    exact, covered = exact_rates(models, data, y, noise=noise), []
    informative = exact.violation.between(0.02, 0.98)
    for seed in range(10):
        sampled = violation_rates(models, data, y, noise=noise, n_samples=2001, seed=seed)
        covered += list(
            exact.violation.between(sampled.violation_low, sampled.violation_high)[informative]
        )
    assert len(covered) > 800 and 0.93 <= np.mean(covered) <= 0.985
    for event in ("violation", "margin_error", "misclassification"):
        assert exact[event].max() > 0.3
        np.testing.assert_allclose(sampled[event], exact[event], atol=0.05)


def test_models_share_their_draws():
    data, y = described("gaussian")
    models = [RobustSVC(epsilon=epsilon).fit(data, y) for epsilon in (0.2, 0.4)]
    both = violation_rates(models, data, y, noise="gaussian", n_samples=25_000, seed=3)
    alone = violation_rates(models[1], data, y, noise="gaussian", n_samples=25_000, seed=3)
    np.testing.assert_array_equal(both[both.model == 1].violation, alone.violation)


def test_rounding_is_no_violation():
    """Atoms on the box's faces, points without noise, and noise across w alone."""
    data, y = described("two_point", n=2)
    exact = np.arange(40)[:, None] % 3 == 0
    data = data.replace(**{k: np.where(exact, data.X, data.fields[k]) for k in ("lower", "upper")})
    model = RobustSVC("interval").fit(data, y)
    assert not violation_rates(model, data, y, noise="two_point").violation.any()
    assert not exact_rates(model, data, y, noise="two_point").violation.any()
    flat = UncertainData(data.X, cov=50 * np.outer([1, -0.8], [1, -0.8]))
    model = RobustSVC().fit(flat, y)
    assert abs(model.coef_[0] @ [1, -0.8]) < 1e-7
    assert violation_rates(model, flat, y, noise="gaussian").violation.max() < 0.1


def test_a_model_is_held_to_the_slacks_it_was_trained_with():
    data, y = described("uniform_box")
    understated = LAWS["uniform_box"].describe(data.X, data.marginal_std / 3)
    model = RobustSVC("interval").fit(understated, y)
    assert violation_rates(model, data, y, noise="uniform_box").violation.max() > 0.05


GUARANTEED = {
    **dict.fromkeys(["gaussian", "correlated"], "chebyshev gaussian"),
    "uniform_ball": "ball interval chebyshev chebyshev_box",
    "comonotone": "ball interval",
    **dict.fromkeys(
        ["uniform_box", "beta_box", "two_point"],
        "ball interval chebyshev chebyshev_box bernstein bernstein_box chernoff",
    ),
}


@pytest.mark.parametrize("noise", LAWS)
def test_which_guarantees_apply_and_that_they_hold(noise):
    data, y = described(noise, n=6)
    names = [name for name in FORMULATIONS if name not in ("polyhedral", "ball_lp")]
    found = [name for name in names if FORMULATIONS[name].guaranteed(data, Knobs(), LAWS[noise])]
    assert set(found) == set(GUARANTEED[noise].split())
    assert not FORMULATIONS["ball"].guaranteed(data, Knobs(eta=0.99), LAWS[noise])
    data = LAWS[noise].describe(data.X, data.marginal_std / 3)
    for name in found:
        model = RobustSVC(name).fit(data, y)
        assert exact_rates(model, data, y, noise=noise).violation.max() <= model.bound_ + 1e-9


def test_the_checker_fails_the_controls_and_both_bounds_are_tight():
    table = tightness.run(SimpleNamespace(solver="auto", experiments=SimpleNamespace(draws=60_000)))
    table = table.set_index("case")
    assert not table.collapsed.any()
    controls = table.loc[["comonotone", "no set", "undersized set"]]
    assert set(controls[controls.formulation != "chebyshev"].verdict) == {"violated"}
    assert (table.loc[["ordinary", "full set"]].verdict == "holds").all()
    extremal = table.loc["extremal"]
    assert (extremal.violation_max >= 0.9 * extremal.bound).all()
    assert "violated" not in set(extremal.verdict)


@pytest.mark.parametrize("epsilon, share", [(0.1, 0.92), (0.01, 0.97)])
def test_bernsteins_extreme_law_exactly(epsilon, share):
    data = tightness.bernstein_extreme(np.array([[1.0], [-1]]), np.full((2, 1), 0.1), epsilon)
    for name in ("bernstein", "chernoff"):
        model = RobustSVC(name, epsilon=epsilon).fit(data, [1, -1])
        worst = exact_rates(model, data, [1, -1], noise="two_point").violation.max()
        assert worst <= epsilon and (name == "chernoff" or worst >= share * epsilon)


def test_points_on_their_bound_raise_no_false_alarm():
    hits = np.random.default_rng(0).binomial(10_000, [[0.1]] * 500 + [[0.13], [0.05]], (502, 100))
    verdicts = judge(hits, 10_000, 0.1)["verdict"]
    assert set(verdicts[:500]) == {"undecided"} and list(verdicts[500:]) == ["violated", "holds"]


def test_bad_arguments_are_named():
    data, y = described("uniform_box")
    model = RobustSVC().fit(data, y)
    for arguments, message in [
        ({"noise": "cauchy"}, "noise must"),
        ({"noise": "uniform_ball"}, "needs radius"),
        ({"noise": "gaussian", "n_samples": 0}, "n_samples"),
    ]:
        with pytest.raises(ValueError, match=message):
            violation_rates(model, data, y, **arguments)
    with pytest.raises(ValueError, match="not fitted"):
        exact_rates(RobustSVC(), data, y, noise="gaussian")


def test_training_points_keep_their_slacks_in_any_order():
    data, y = described("gaussian")
    model = RobustSVC().fit(UncertainData(data.X, std=data.std / 5), y)
    rows = np.arange(39, 0, -1)
    whole = exact_rates(model, data, y, noise="gaussian").violation
    part = exact_rates(model, data[rows], y[rows], noise="gaussian").violation
    assert whole.max() > 0.2 and part.tolist() == pytest.approx(whole[rows].tolist())


@pytest.mark.parametrize("below, above", [(3, 3), (1e4, 1e4), (1e6, 1e6), (300, 1e6)])
def test_a_beta_law_that_fills_little_of_its_box(below, above):
    """It is then nearly Gaussian."""
    data, y = blobs(12, 3)
    data = UncertainData(data.X, std=0.1, lower=data.X - below, upper=data.X + above)
    model, G = RobustSVC("gaussian", epsilon=0.05).fit(data, y), np.ones(data.shape)
    exact = exact_rates(model, data, y, noise="beta_box").violation
    assert exact.max() == pytest.approx(0.05, rel=0.01)
    sampled = violation_rates(model, data, y, noise="beta_box", n_samples=20_000).violation
    np.testing.assert_allclose(sampled, exact, atol=0.006)
    needed = LAWS["beta_box"].quantile(data, G, 0.05)
    np.testing.assert_allclose(needed, LAWS["gaussian"].quantile(data, G, 0.05), rtol=0.01)


def test_a_diagonal_covariance_is_the_same_noise_as_its_std():
    data, y = blobs()
    box = {"lower": data.X - 1, "upper": data.X + 1}
    same = [
        UncertainData(data.X, std=0.1, **box),
        UncertainData(data.X, cov=np.eye(3) / 100, **box),
    ]
    for noise in ("two_point", "beta_box"):
        a, b = (exact_rates(RobustSVC().fit(d, y), d, y, noise=noise).violation for d in same)
        np.testing.assert_allclose(a, b, atol=1e-9)


def test_no_guarantee_is_claimed_under_a_law_that_contradicts_the_data():
    data, _ = blobs()
    wide = UncertainData(data.X, std=0.05, radius=0.3).with_bounds(6)
    for name, stated, noise in [
        ("chebyshev", wide, "uniform_box"),
        ("chebyshev", wide, "uniform_ball"),
        ("bernstein", data.replace(std=None), "uniform_box"),
    ]:
        assert not FORMULATIONS[name].guaranteed(stated, Knobs(), LAWS[noise])


@pytest.mark.parametrize("n, deviations", [(100, 1), (100, 7), (300, -2)])
def test_beta_tails_in_many_dimensions(n, deviations):
    """Beta(1, 1) is uniform, but a variance a hair off takes the lattice."""
    data = UncertainData(np.zeros((1, n)), std=(1 - 1e-7) / 12**0.5, lower=-0.5, upper=0.5)
    expected = stats.irwinhall(n).cdf(n / 2 - (c := deviations * np.sqrt(n / 12)))
    ours, error = tail("beta_box", data, np.ones(n), c)
    assert ours == pytest.approx(expected, rel=0.005, abs=0) and error < 0.01 * ours
