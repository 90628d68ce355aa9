"""A user's table and a list of levels, in the sweep."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from studies import config, sweep

from rsvm import RobustSVC
from rsvm.errors import ConfigError
from rsvm.noise import LAWS
from rsvm.study import generate, summaries
from rsvm.study.datasets import GEOMETRIES, name_of, source_of
from rsvm.study.loading import cells

SMALL = {"formulations": ["nominal", "chebyshev"], "grid": {"C": [1], "epsilon": [0.2]}}


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, grape = np.random.default_rng(0), np.resize(["red", "white"], 200)
    values = rng.normal(size=(200, 2)) + 3 * (grape == "red")[:, None]
    return pd.DataFrame({"acid": values[:, 0], "ash": 5000 + 1000 * values[:, 1], "grape": grape})


def entry(frame, **keys):
    frame.to_csv("my wines.csv", index=False)
    return [{"file": "my wines.csv", "label": "grape"} | keys]


def test_a_plain_table_gets_noise_at_each_level_in_its_features_deviations(frame):
    datasets = entry(frame, noises=["uniform_box"])
    draws, runs = sweep(datasets=datasets, sizes={"noise": [0.1, 0.3]}, **SMALL)
    assert runs.level.tolist() == [0.1, 0.1, 0.3, 0.3] and set(runs.dataset) == {"my_wines"}
    for level, _, parts in draws:
        data = parts["train"].data
        np.testing.assert_allclose(data.std / data.X.std(axis=0), level)
        np.testing.assert_array_equal(data.X, draws[0].parts["train"].data.X)
    accuracy = summaries.accuracy(runs).query("model == 'chebyshev'")
    by_level = runs.pivot(index="level", columns="model", values="noisy_test_error")
    np.testing.assert_allclose(accuracy.difference, by_level.chebyshev - by_level.nominal)


def test_a_level_gives_the_same_rows_whatever_others_are_listed():
    datasets = [{"geometry": "overlapping", "n": 2, "noises": ["gaussian"]}]
    alone, both = (
        sweep(datasets=datasets, sizes={"noise": x}, **SMALL)[1] for x in (0.3, [1, 0.3])
    )
    assert both[both.level == 0.3].to_csv(index=False) == alone.to_csv(index=False)


def test_stated_errors_are_kept_and_have_no_level(frame):
    datasets = entry(frame.assign(acid_err=0.2, ash_err=50), noises=["gaussian"])
    (draw,), runs = sweep(datasets=datasets, sizes={"noise": [0.1, 0.3]}, **SMALL)
    X, std = (np.vstack([getattr(s.data, k) for s in draw.parts.values()]) for k in ("X", "std"))
    scale = np.ptp(frame[["acid", "ash"]], axis=0) / np.ptp(X, axis=0)
    assert len(X) == 200 and runs.level.isna().all() and len(runs) == 2
    np.testing.assert_allclose(
        std * scale.to_numpy(), np.broadcast_to([0.2, 50], std.shape), rtol=0.1
    )


def test_stated_bounds_are_kept_and_only_a_law_that_can_keep_them_is_used(frame):
    boxed = frame.assign(acid_lo=frame.acid - 0.1, acid_hi=frame.acid + 0.3)[
        ["acid", "acid_lo", "acid_hi", "grape"]
    ]
    (draw,), runs = sweep(datasets=entry(boxed), formulations=["interval", "chebyshev"])
    lower, upper = draw.parts["train"].data.box("")
    np.testing.assert_allclose(upper, -3 * lower)
    assert set(runs.noise) == {"uniform_box"} and set(runs.status) == {"ok"}
    assert runs.guaranteed.tolist() == (runs.eta == 1).tolist()  # its mean is not the value
    with pytest.raises(ConfigError, match="cannot keep the table's bounds"):
        config(datasets=entry(boxed, noises=["gaussian"]))


def test_replicates_keep_their_correlations(frame):
    rng, rows = np.random.default_rng(1), frame.loc[frame.index.repeat(4)].rename_axis("bottle")
    common = 0.2 * rng.normal(size=len(rows))
    rows = rows.assign(
        acid=rows.acid + common, ash=rows.ash + 1000 * common + 50 * rng.normal(size=800)
    )
    datasets = entry(rows.reset_index(), replicates="bottle")
    (draw,), runs = sweep(datasets=datasets, formulations=["chebyshev", "bernstein"])
    assert draw.parts["train"].data.is_correlated and set(runs.status) == {"ok"}
    assert runs.guaranteed.tolist() == (runs.model == "chebyshev").tolist()


def test_related_rows_stay_in_one_part_and_gaps_are_filled_from_training(frame):
    frame = frame.assign(vineyard=np.arange(200) // 10, ash=frame.ash.mask(frame.index % 7 == 0))
    frame["acid"] = frame.vineyard + 0.001 * frame.acid
    source = source_of(config(datasets=entry(frame, split_by="vineyard")).datasets[0])
    parts = source.draw("x", 0, (80, 500, 500))
    acids = np.concatenate([part.data.X[:, 0] for part in parts])
    vineyards = np.rint(19 * (acids - acids.min()) / np.ptp(acids))
    seen = np.split(vineyards, np.cumsum([len(part.y) for part in parts[:2]]))
    assert sum(len(set(each)) for each in seen) == 20 and len(acids) == 200
    np.testing.assert_allclose(parts[0].data.X.std(axis=0), 1)


def test_of_three_classes_the_sweep_sets_one_against_the_rest_and_says_so(frame):
    frame.loc[:59, "grape"] = np.resize(["rose", "white"], 60)
    source = source_of(config(datasets=entry(frame)).datasets[0])
    assert source.with_two_classes().facts().classes == "white (100) against the rest (100)"
    assert len(np.unique(source.y)) == 3
    chosen = source_of(config(datasets=entry(frame, positive="rose")).datasets[0])
    assert (chosen.with_two_classes().y == 1).sum() == 30


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"n": 3}, "`n` has no effect on a file"),
        ({"geometry": "wdbc"}, "either a `geometry` or a `file`"),
        ({"lable": "grape"}, "datasets.0: lable: unknown key"),
        ({"label": "grap"}, "datasets.0: .*grap"),
        ({"file": "nowhere.csv"}, "datasets.0.file"),
        ({"positive": "blue"}, "no class is named 'blue'"),
        ({"sigmas": 3}, "needs error bars"),
    ],
)
def test_a_bad_table_stops_before_any_job(frame, keys, message):
    with pytest.raises(ConfigError, match=message):
        config(datasets=entry(frame, **keys))


def test_a_class_too_small_to_split_is_refused(frame):
    frame.loc[:1, "grape"] = "rose"
    with pytest.raises(ConfigError, match=r"regimes.datasets.0: .*too few points of some class"):
        config(regimes={"datasets": entry(frame)})


def test_two_files_of_one_name_need_another(frame):
    twice = entry(frame) + entry(frame, features=["acid"])
    with pytest.raises(ConfigError, match="'my_wines' is listed twice"):
        config(datasets=twice)
    study = config(datasets=[twice[0], twice[1] | {"name": "acid"}])
    assert list(map(name_of, study.datasets)) == ["my_wines", "acid"]
    assert len(cells(study)) == 2 * len(LAWS)


@pytest.mark.parametrize("name", GEOMETRIES)
def test_every_geometry_is_drawn_saved_and_loaded(name, tmp_path):
    draws = generate.generate(name, GEOMETRIES[name], LAWS["correlated"], 2, config("quick").sizes)
    generate.save(tmp_path / "d.npz", draws)
    level, seed, parts = generate.load(tmp_path / "d.npz")[1]
    assert seed == 1 and np.isnan(level) == (name in ("wdbc", "fermi"))
    assert all(set(y) == {-1, 1} for _, y in parts.values()) and len(parts["train"].y) == 80
    np.testing.assert_array_equal(parts["test"].data.cov, draws[1].parts["test"].data.cov)


def test_chebyshev_is_told_the_correlations_and_bernstein_the_marginals():
    datasets = [{"geometry": "overlapping", "n": 10, "noises": ["correlated"]}]
    grid, names = {"C": [1], "epsilon": [0.05]}, ["bernstein", "chebyshev"]
    (draw,), runs = sweep(datasets=datasets, formulations=names, grid=grid, sizes={"noise": 0.05})
    (data, y), (bernstein, chebyshev) = draw.parts["train"], runs.itertuples()
    assert (chebyshev.guaranteed, chebyshev.verdict, bernstein.guaranteed) == (True, "holds", False)
    assert chebyshev.violation_exact == pytest.approx(norm.sf(19**0.5), rel=1e-3)
    marginals = data.replace(std=data.marginal_std, cov=None)
    assert bernstein.objective == RobustSVC("bernstein", epsilon=0.05).fit(marginals, y).objective_
    assert bernstein.violation_max_low < bernstein.violation_exact < bernstein.violation_max_high
    assert bernstein.violation_exact > 100 * chebyshev.violation_exact
