"""`UncertainData`: validation, indexing, scaling and replicates."""

import numpy as np
import pandas as pd
import pytest
from problems import blobs
from sklearn.preprocessing import StandardScaler

from rsvm import RobustSVC, UncertainData, UncertainScaler, replicate_rates
from rsvm.formulations import FORMULATIONS, Knobs

X = np.arange(12.0).reshape(4, 3)


def spoilt(base, value):
    array = np.broadcast_to(base, X.shape).astype(float)
    array[2, 1] = value
    return array


def covariances(row_2):
    return np.array([np.eye(3), np.eye(3), row_2, np.eye(3)], dtype=float)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"X": spoilt(X, np.nan)}, "X is NaN at row 2, feature 1"),
        ({"X": pd.DataFrame(spoilt(X, np.inf), columns=list("abc"))}, r"row 2, feature 1 \('b'\)"),
        ({"X": np.ma.masked_equal(X, 7)}, "X is NaN at row 2, feature 1"),
        ({"X": [["a"]]}, "real numbers"),
        ({"X": np.zeros((0, 3))}, "rows and columns"),
        ({"std": spoilt(1, -1)}, "std is negative at row 2, feature 1"),
        ({"std": spoilt(1, np.nan)}, "std is NaN at row 2, feature 1"),
        ({"std": np.ones(4)}, "pass a column"),
        ({"std": 1, "cov": np.eye(3)}, "not both"),
        ({"lower": spoilt(X, 99), "upper": X + 1}, "lower is above upper at row 2, feature 1"),
        ({"lower": spoilt(X, 7.5), "upper": X + 1}, "outside its bounds .* row 2, feature 1"),
        ({"lower": X}, "lower and upper go together"),
        ({"radius": [1, 1, -1, 1]}, "radius is negative at row 2"),
        ({"cov": covariances([[1, 2, 0], [2, 1, 0], [0, 0, 1]])}, "semidefinite .* row 2"),
        ({"cov": covariances([[0, 1e-9, 0], [1e-9, 1, 0], [0, 0, 1]])}, "semidefinite .* row 2"),
        ({"cov": covariances([[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])}, "not symmetric at row 2"),
        ({"cov": covariances(np.diag([1, np.nan, 1]))}, "cov is NaN at row 2, feature 1"),
        ({"std": 1, "mean_lower": spoilt(X, 9), "mean_upper": X + 3}, "no law .* row 2, feature 1"),
        ({"D": [[1, 0, 0], [-1, 0, 0]], "d": [[9, 0], [9, 0], [5, -7], [9, 0]]}, "row 2 is empty"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        UncertainData(**{"X": X, **fields})


def test_frames_are_matched_by_label():
    frame = pd.DataFrame(X, columns=list("abc"), index=list("wxyz"))
    data = UncertainData(frame, std=(frame / 10).iloc[::-1, ::-1], radius=frame.a[::-1])
    np.testing.assert_array_equal(data.std, X / 10)
    np.testing.assert_array_equal(data.radius, X[:, 0])
    assert data[:, ["c", "a"]].X.tolist() == data[["c", "a"]].X.tolist() == X[:, [2, 0]].tolist()


def test_rows_and_columns_keep_their_uncertainty():
    data, y = blobs()
    for rows in (y > 0, [3, 1], slice(2, 9)):
        for name, values in data[rows, ...].fields.items():
            np.testing.assert_array_equal(
                values, data.D if name == "D" else data.fields[name][rows]
            )
    cov = np.cov(X.T) + np.diag([1, 2, 3])
    assert UncertainData(X, cov=cov)[:, [2, 0]].cov.tolist() == cov[np.ix_([2, 0], [2, 0])].tolist()
    with pytest.raises(ValueError, match="ties these columns"):
        data[:, :2]


def test_it_refuses_to_drop_its_uncertainty():
    with pytest.raises(TypeError, match="UncertainScaler"):
        StandardScaler().fit(blobs()[0])


def test_bounds_are_an_explicit_choice():
    data = UncertainData(X, std=1)
    with pytest.raises(ValueError, match="lower and upper"):
        RobustSVC("bernstein").fit(data, [0, 0, 1, 1])
    bounded = data.with_bounds(sigmas=3, lower=0)
    np.testing.assert_array_equal(bounded.lower, np.maximum(X - 3, 0))
    np.testing.assert_array_equal(bounded.upper, X + 3)


@pytest.mark.parametrize("method", ["standard", "robust"])
@pytest.mark.parametrize("name", ["interval", "polyhedral", "chebyshev", "bernstein_box", "ball"])
def test_scaling_maps_each_set_to_its_image(name, method):
    data = blobs()[0].standardised(np.array([5, 0, -9]), np.array([0.01, 1, 30]))
    scaler = UncertainScaler(method).fit(data)
    scaled, G = scaler.transform(data), np.random.default_rng(0).normal(size=data.shape)
    before = FORMULATIONS[name].uncertainty_set(data, Knobs()).support(G / scaler.scale_)
    after = FORMULATIONS[name].uncertainty_set(scaled, Knobs()).support(G)
    assert (after >= before).all() if name == "ball" else after == pytest.approx(before)
    np.testing.assert_allclose(scaler.inverse_transform(scaled).upper, data.upper)
    if method == "standard":
        np.testing.assert_allclose(scaled.X, StandardScaler().fit_transform(data.X), atol=1e-12)


def replicated(k, m=400, n=4, seed=0):
    rng = np.random.default_rng(seed)
    y, groups = np.resize([1, -1], m), np.repeat(np.arange(m), k)
    means, mixing = rng.normal(size=(m, n)) + 0.8 * y[:, None], rng.normal(size=(n, n)) / 8
    return means[groups] + rng.normal(size=(m * k, n)) @ mixing, groups, y, mixing.T @ mixing


def test_replicates_describe_the_next_measurement():
    rows, groups, y, cov = replicated(3)
    kept = np.arange(len(rows)) % 3 < 2
    data = UncertainData.from_replicates(rows[kept][::-1], groups[kept][::-1])
    np.testing.assert_allclose(data.X, rows[kept].reshape(-1, 2, 4).mean(axis=1))
    np.testing.assert_allclose(data.cov.mean(axis=0), 1.5 * cov, atol=0.15 * cov.max() * 1.5)
    own = UncertainData(data.X, cov=[np.cov(pair.T) for pair in rows[kept].reshape(-1, 2, 4)])
    models = [RobustSVC(epsilon=0.05).fit(moments, y) for moments in (data, own)]
    rates = replicate_rates(models, data, y, rows[~kept], groups[~kept])
    pooled, plug_in = (
        rates[rates.model == k].violation[models[k].slack_ > 0].mean() for k in (0, 1)
    )
    assert pooled <= 0.05 < plug_in
    by_hand = y * models[1].decision_function(rows[~kept]) < 1 - models[1].slack_
    np.testing.assert_array_equal(rates[rates.model == 1].violation, by_hand)


@pytest.mark.parametrize("k", [1, 3, 30, 1000])
def test_confidence_bounds_cover_the_true_moments_jointly(k):
    m, p = 300, np.array([0.02, 0.2, 0.5])
    rows = 1.0 * (np.random.default_rng(k).random((m * k, 3)) < p)
    groups = np.repeat(np.arange(m), k)
    data = UncertainData.from_replicates(rows, groups, confidence=0.9, lower=0, upper=1)
    second = p * (1 - p) + (p - data.X) ** 2
    covered = (data.mean_lower <= p) & (p <= data.mean_upper) & (second <= data.std**2)
    assert covered.all(axis=1).mean() >= 0.9
    assert k < 1000 or (data.mean_upper - data.mean_lower).max() < 0.1


def test_replicates_refuse_what_they_cannot_know():
    with pytest.raises(ValueError, match="confidence needs lower and upper"):
        UncertainData.from_replicates(X, [0, 0, 1, 1], confidence=0.9)
    with pytest.raises(ValueError, match="no subject has two"):
        UncertainData.from_replicates(X, [0, 1, 2, 3])
    with pytest.raises(ValueError, match="group is missing at row 1"):
        UncertainData.from_replicates(X, [0, np.nan, 1, 1])
    with pytest.raises(ValueError, match="beyond upper at row 3"):
        UncertainData.from_replicates(X, [0, 0, 1, 1], lower=0, upper=10)


def test_covariances_facets_and_limits_are_matched_by_label():
    frame, backwards = pd.DataFrame(X, columns=list("abc")), list("cba")
    cov = pd.DataFrame(np.diag([9.0, 4, 1]), backwards, backwards)
    data = UncertainData(frame, cov=cov, D=pd.DataFrame([[1, 0, 0]], columns=backwards), d=20)
    assert data.marginal_std[0].tolist() == [1, 2, 3] and data.D.tolist() == [[0, 0, 1]]
    floor = pd.Series([2, 1, 0], backwards)
    assert data.with_bounds(lower=floor).lower[0].tolist() == [0, 1, 2]
    assert (
        UncertainData.from_replicates(frame, [0, 0, 1, 1], lower=floor, upper=20).lower[0, 2] == 2
    )


def test_confidence_bounds_do_not_claim_that_features_are_uncorrelated():
    n, k, y = 20, 5000, np.array([1, -1, 1, -1])
    shared = np.random.default_rng(0).choice([-0.1, 0.1], (4, k, 1))
    rows, groups = (y[:, None, None] * np.ones(n) + shared).reshape(-1, n), np.repeat(range(4), k)
    with pytest.warns(UserWarning, match="correlated"):
        data = UncertainData.from_replicates(rows, groups, confidence=0.95, lower=-1.1, upper=1.1)
    model = RobustSVC(epsilon=0.3).fit(data, y)
    assert not model.collapsed_
    assert replicate_rates(model, data, y, rows, groups).violation.max() <= 0.3
    with pytest.raises(ValueError, match="assumes independent features"):
        RobustSVC("bernstein_box").fit(data[:3], y[:3])


@pytest.mark.parametrize("m", [5, 300])
@pytest.mark.parametrize("n", [2, 7])
def test_one_bad_covariance_is_found_among_few_or_many(m, n):
    rng = np.random.default_rng(n)
    F = rng.normal(size=(m, n, n - 1)) * np.geomspace(1e-9, 1e9, n)[:, None]
    F[0, 0], X = 0, np.zeros((m, n))
    cov = F @ F.mT  # singular, and badly scaled
    UncertainData(X, cov=cov)
    for i in (1, m // 2, m - 1):
        most = np.sqrt(cov[i, 0, 0] * cov[i, -1, -1])
        for above, below, cause in [
            (1.0001 * most, 1.0001 * most, "semidefinite"),
            (cov[i, 0, -1] + 0.01 * most, cov[i, 0, -1], "not symmetric"),
            (np.nan, np.nan, "NaN"),
            (np.inf, np.inf, "infinite"),
        ]:
            bad = cov.copy()
            bad[i, 0, -1], bad[i, -1, 0] = above, below
            with pytest.raises(ValueError, match=rf"{cause}.* row {i}\b"):
                UncertainData(X, cov=bad)
