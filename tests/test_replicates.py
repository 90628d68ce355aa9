"""The promise to a subject's next measurement, held to the true law."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from rsvm import RobustSVC, UncertainData, UncertainImputer

pytestmark = pytest.mark.filterwarnings("ignore::rsvm.CollapseWarning")


def subjects(m, k, n, distance, seed=0, spread=0.5, noise="equal", minority=0.5):
    """Replicates, their subjects, the labels, the true means, and each subject's noise factor."""
    rng = np.random.default_rng([m, k, n, seed])
    y = np.where(np.arange(m) < minority * m, 1, -1)
    means = spread * rng.normal(size=(m, n)) + y[:, None] * distance / np.sqrt(n)
    factor, level = 0.5 * np.eye(n), np.ones(m)
    if noise == "correlated":
        factor = np.hstack([0.4 * np.eye(n), 0.4 * rng.normal(size=(n, 3))])
    if noise == "by_feature":
        factor = np.diag(0.5 * np.exp(rng.normal(size=n) / 2))
    if noise == "by_subject":
        level = np.where(np.arange(m) % 10 == 0, 3, 0.7)
    groups = np.repeat(np.arange(m), k)
    rows = means[groups] + level[groups, None] * (
        rng.normal(size=(m * k, factor.shape[1])) @ factor.T
    )
    return rows, groups, y, means, (level, factor)


def true_violations(model, y, means, law):
    level, factor = law
    clearance = y * model.decision_function(means) - 1 + model.slack_
    return ndtr(-clearance / (level * np.linalg.norm(model.coef_[0] @ factor)))


SHAPES = [(8, 2, 3), (40, 2, 5), (40, 2, 30), (40, 2, 60), (20, 5, 100), (30, 2, 400)]


@pytest.mark.parametrize("noise", ["equal", "correlated", "by_feature", "by_subject"])
@pytest.mark.parametrize("m, k, n", SHAPES)
def test_the_promise_holds_or_the_model_collapses(m, k, n, noise):
    excess, over = [], []
    for seed, distance in enumerate([0, 1.5, 1.5, 3, 3, 5, 8, 15] * (5 if m == 8 else 1)):
        rows, groups, y, means, law = subjects(m, k, n, distance, seed, noise=noise)
        data = UncertainData.from_replicates(rows, groups)
        for epsilon in (0.01, 0.1, 0.3):
            model = RobustSVC(epsilon=epsilon).fit(data, y)
            assert not (model.collapsed_ and distance == 15 and epsilon >= 0.1)
            if not model.collapsed_:
                rates = true_violations(model, y, means, law)
                excess.append(rates.mean() / epsilon)
                over.append(np.mean(rates > epsilon))
    # The chance is over the replicates too. One subject's may agree by luck, or its mean be far
    # off, and among eight subjects that can decide a fit's average.
    assert np.mean(excess) <= 0.2
    assert np.mean(over) <= 0.05 if m == 8 else (np.mean(over) <= 0.02 and max(excess) <= 1)


@pytest.mark.parametrize("distance", [0, 2, 4, 6])
def test_w_cannot_fit_the_error_of_a_small_class(distance):
    """Without any spread between subjects, the error of their means is all that w has to fit."""
    rows, groups, y, means, law = subjects(60, 2, 600, distance, spread=0, minority=0.05)
    model = RobustSVC(epsilon=0.25).fit(UncertainData.from_replicates(rows, groups), y)
    assert model.collapsed_ or true_violations(model, y, means, law)[y > 0].mean() <= 0.25


@pytest.mark.parametrize("n, misread", [(60, 0.02), (200, 0.01), (20, 0.05)])
def test_discrete_features_whose_replicates_happen_to_agree_are_not_exact(n, misread):
    rng, y, groups = np.random.default_rng(0), np.repeat([1, -1], 20), np.repeat(np.arange(40), 2)
    truth = rng.random((40, n)) < 0.5 + 0.3 * y[:, None]
    data = UncertainData.from_replicates(truth[groups] ^ (rng.random((80, n)) < misread), groups)
    again = (truth ^ (rng.random((1000, 40, n)) < misread)).reshape(-1, n)
    for epsilon in (0.01, 0.1):
        model = RobustSVC(epsilon=epsilon).fit(data, y)
        margin = y * model.decision_function(again).reshape(1000, 40)
        assert model.collapsed_ or np.mean(margin < 1 - model.slack_ - 1e-6) <= epsilon
    assert not model.collapsed_


@pytest.mark.parametrize("repeated", [1, 3, 5])
def test_the_promise_holds_when_few_subjects_have_replicates(repeated):
    excess = []
    for seed in range(10):
        rows, groups, y, means, law = subjects(40, 2, 30, 20, seed)
        kept = (groups < repeated) | (np.arange(80) % 2 == 0)
        data = UncertainData.from_replicates(rows[kept], groups[kept])
        for epsilon in (0.01, 0.1):
            if not (model := RobustSVC(epsilon=epsilon).fit(data, y)).collapsed_:
                excess.append(true_violations(model, y, means, law).mean() / epsilon)
    assert len(excess) >= 5 and max(excess) <= 1


def test_the_command_prints_no_false_guarantee(rsvm):
    for distance, fits in ((1.5, False), (15, True)):
        rows, groups, y, *_ = subjects(40, 2, 60, distance)
        frame = pd.DataFrame(rows).add_prefix("x").assign(who=groups, diagnosis=y[groups])
        status = rsvm.fit(frame, "--replicates", "who", "--epsilon", 0.01, "-C", 1)
        assert (status == 0, "1 - 0.01" in rsvm.out, "collapses" in rsvm.err) == (
            fits,
            fits,
            not fits,
        )


def test_flip_bound_covers_the_next_measurement():
    rows, groups, y, means, (_, factor) = subjects(40, 2, 60, 2.5)
    data = UncertainData.from_replicates(rows, groups)
    model = RobustSVC(epsilon=0.25).fit(data, y)
    w, side = model.coef_[0], np.sign(model.decision_function(data))
    flips = ndtr(-side * model.decision_function(means) / np.linalg.norm(w @ factor))
    assert 1e-5 < flips.mean() <= model.flip_bound(data).mean()


def test_many_features_are_solved_natively():
    rows, groups, y, means, law = subjects(60, 3, 500, 6)
    model = RobustSVC(solver="native").fit(UncertainData.from_replicates(rows, groups), y)
    assert not model.collapsed_ and true_violations(model, y, means, law).max() <= 0.1


def test_the_covariances_are_solved_as_their_plain_arrays_are():
    rows, groups, y, *_ = subjects(30, 3, 8, 3, noise="correlated")
    data = UncertainData.from_replicates(rows[1:], groups[1:]).standardised(
        np.ones(8), np.arange(1.0, 9)
    )
    for part in (data, data[:, [5, 0, 2]]):
        plain = UncertainData(part.X, cov=np.array(part.cov))
        ours, theirs = (RobustSVC(epsilon=0.4).fit(stated, y) for stated in (part, plain))
        assert ours.objective_ == pytest.approx(theirs.objective_, rel=1e-7)
        np.testing.assert_allclose(part.marginal_std, plain.marginal_std)


def test_the_order_of_the_rows_and_the_names_of_the_subjects_play_no_part():
    rows, groups, *_ = subjects(20, 3, 30, 3, noise="correlated")
    order = np.random.default_rng(0).permutation(60)
    first = UncertainData.from_replicates(rows, groups)
    second = UncertainData.from_replicates(rows[order], -groups[order])
    np.testing.assert_allclose(first.cov, second.cov[::-1], atol=1e-10)


def test_exact_and_duplicate_features():
    rows, groups, *_ = subjects(200, 3, 2, 3)
    data = UncertainData.from_replicates(np.column_stack([rows, rows, np.sqrt(groups)]), groups)
    np.testing.assert_allclose(data.marginal_std.mean(axis=0), [0.58] * 4 + [0], atol=0.05)
    np.testing.assert_allclose(data.cov[:, 0, 2], data.cov[:, 0, 0])


@pytest.mark.parametrize("m, n", [(40, 20), (40, 100), (30, 300)])
@pytest.mark.parametrize("full", [False, True])
def test_w_cannot_exploit_imputed_values(m, n, full):
    rng = np.random.default_rng(0)
    y = np.resize([1, -1], m)
    truth = rng.normal(size=(m, n)) + y[:, None] * 2 / np.sqrt(n)
    data = UncertainImputer(full).fit_transform(
        np.where(rng.random((m, n)) < 0.2, np.nan, truth),
    )
    model = RobustSVC(epsilon=0.1).fit(data, y)
    violated = y * model.decision_function(truth) < 1 - model.slack_ - 1e-6
    assert model.collapsed_ or violated.mean() <= 0.1
