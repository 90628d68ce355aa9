"""The study's parts, without the workflow."""

import numpy as np
import pandas as pd
import pytest
import studies
import yaml
from scipy.stats import norm, ttest_rel
from studies import config

from rsvm import RobustSVC, exact_rates
from rsvm.errors import ConfigError
from rsvm.noise import LAWS
from rsvm.project import project_root
from rsvm.reporting import tables as export
from rsvm.reporting.atomic import atomic
from rsvm.study import measure, reference
from rsvm.study.datasets import GEOMETRIES, source_of
from rsvm.study.generate import generate
from rsvm.study.loading import cells
from rsvm.study.redraw import redraw
from rsvm.study.selection import paired, tuned
from rsvm.study.train import models


@pytest.mark.parametrize(
    "change, message",
    [
        ({"grid": {"epsilom": [0.1]}}, "grid.epsilom: unknown key"),
        ({"datasets": [{"geometry": "moons"}]}, "geometry: unknown name 'moons'"),
        ({"datasets": [{"geometry": "wdbc", "n": 3}]}, "wdbc has 10"),
        ({"grid": {"epsilon": [0.1, 1.5]}}, "grid.epsilon.1"),
        ({"grid": {"C": []}}, "grid.C"),
        ({"grid": {"C": [1, 1.0]}}, "grid.C: a value is listed twice"),
        ({"seeds": 0}, "seeds"),
        ({"name": "../up"}, "name"),
        ({"name": "reference"}, "reserved"),
        ({"name": "public"}, "reserved"),
        ({"solver": "clarabell"}, "solver 'clarabell'"),
        ({"formulations": ["chebychev"]}, "formulations: unknown name 'chebychev'"),
        ({"datasets": [{"geometry": "wdbc", "noises": ["cauchy"]}]}, "noises: unknown name"),
        ({"plugins": ["nowhere.py"]}, "plugins.0"),
        ({"knobs": {"ball": {"gamma": [1]}}}, "knobs.ball"),
        ({"figures": {"models": {"prize": ["ball"]}}}, "figures.models: unknown name 'prize'"),
    ],
)
def test_a_bad_config_is_refused_by_name(change, message):
    with pytest.raises(ConfigError, match=message):
        config(**change)


def test_numbers_that_yaml_reads_as_text():
    assert [1e-6, np.inf] == config(grid=yaml.safe_load("{C: [1e-6, inf]}")).grid["C"]


@pytest.mark.parametrize("name, least", [("default", 5_000), ("paper", 50_000)])
def test_the_studies_are_large_enough(name, least):
    study = config(name)
    assert len(list(models(study, study.grid))) * len(cells(study)) * study.seeds >= least


def sweep(noise, names, **grid):
    datasets, sizes = [{"geometry": "overlapping", "n": 3, "noises": [noise]}], {"test": 300}
    changes = {"formulations": names, "grid": grid, "sizes": sizes, "test_draws": 200}
    (draw,), runs = studies.sweep(datasets=datasets, **changes)
    return draw.parts, runs


def test_a_row_holds_what_the_library_and_closed_forms_give():
    samples, runs = sweep("gaussian", ["chebyshev"], C=[2], epsilon=[0.3])
    row, (test, y) = runs.iloc[0], samples["test"]
    model = RobustSVC("chebyshev", C=2, epsilon=0.3).fit(*samples["train"])
    w, kappa, margin = model.coef_[0], np.sqrt(7 / 3), y * model.decision_function(test)
    assert row.objective == model.objective_ and row.margin == pytest.approx(2 / np.linalg.norm(w))
    assert row.violation_exact == pytest.approx(norm.sf(kappa), rel=1e-4)
    assert row.violation_max_low < row.violation_exact < row.violation_max_high
    assert row.conservativeness == pytest.approx(kappa / norm.isf(0.3))
    assert row.uncovered == np.mean(model.slack_ >= 1)
    assert row.test_error == pytest.approx(1 - model.score(test, y))
    assert row.worst_case_test_error == np.mean(margin <= 3 * test.std @ abs(w))
    for column, sample in (("noisy_test_error", "test"), ("misclassification", "train")):
        exact = exact_rates(model, *samples[sample], noise="gaussian").misclassification.mean()
        assert row[column] == pytest.approx(exact, abs=0.003)


def test_conservativeness_does_not_depend_on_where_the_solver_stops():
    """In the last draw, a gap of 1e-8 leaves a point that binds 5e-6 from its constraint."""
    law, study = LAWS["two_point"], config(datasets=[{"geometry": "overlapping", "n": 10}])
    for draw in generate("overlapping_10", source_of(study.datasets[0]), law, 5, study.sizes):
        sample, found = draw.parts["train"], []
        for tol in (1e-8, 1e-12):
            model = RobustSVC("bernstein_box", epsilon=0.4, tol=tol).fit(*sample)
            rows = model.constraints(*sample)
            held = model.coef_[0], rows.clearance[:, 0], rows.protection[:, 0]
            found.append(measure._exact(law, sample, *held, 0.4)["conservativeness"])
        assert found[0] == pytest.approx(found[1], rel=1e-3)


def test_a_fit_that_fails_is_a_row_with_its_reason():
    _, runs = sweep("uniform_box", ["interval"], C=[1, np.inf], eta=[1])
    assert runs.status[0] == "ok" and "hard margin" in runs.status[1]
    assert runs.verdict.isna().tolist() == [False, True]


def test_wdbc_is_standardised_on_its_training_part():
    train, validation, test = GEOMETRIES["wdbc"].draw("wdbc", 0, (60, 40, 300))
    assert len(train.y) + len(validation.y) + len(test.y) == 569
    np.testing.assert_allclose(train.data.X.std(axis=0), 1)
    assert abs(test.data.X.std(axis=0) - 1).max() > 0.01


def test_c_is_tuned_on_the_validation_part_among_fits_that_did_not_collapse():
    same = {
        "dataset": "a",
        "noise": "b",
        "level": 1,
        "seed": 0,
        "model": "c",
        "eta": np.nan,
        "epsilon": 0.1,
    }
    runs = pd.DataFrame({"C": [1, 2, 3], "validation_error": [0.1, 0.3, 0.2], **same})
    runs = runs.assign(status="ok", collapsed=[True, False, False], noisy_test_error=[0, 0, 1])
    assert tuned(runs).C.tolist() == [3]


def test_paired_intervals_are_students():
    table = pd.DataFrame({"model": "a", "error": [0.1, 0.3, 0.25, 0.2]})
    baseline = pd.Series([0.12, 0.31, 0.22, 0.25])
    row = paired(table, ["model"], "error", baseline).iloc[0]
    assert (row.low, row.high) == pytest.approx(
        ttest_rel(table.error, baseline).confidence_interval()
    )


def test_text_stays_text():
    table = pd.DataFrame({"a_b": [r"5% & \input{x} | <b>"], "x": [0.123456]})
    assert r"5\% \& \textbackslash{}input\{x\} \textbar{} \textless{}b" in export.latex(table)
    assert r"| 5% \& \\input{x} \| \<b\> | 0.1235 |" in export.markdown(table)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_verification_allows_rounding_and_nothing_more():
    old = pd.DataFrame({"objective": [1.0, 2.0], "verdict": ["holds", None]})
    assert reference.compare(old.assign(objective=[1 + 1e-7, 2]), old) == []
    assert (
        "objective differs in 1 of 2" in reference.compare(old.assign(objective=[1, 2.001]), old)[0]
    )
    assert "verdict differs" in reference.compare(old.assign(verdict="violated"), old)[0]
    assert "1 rows" in reference.compare(old[:1], old)[0]


def test_a_figure_is_redrawn_from_the_reference_in_another_style(tmp_path):
    style = tmp_path / "style.yaml"
    style.write_text("figures: {formats: [svg], width: 3.4, models: {price: [chernoff]}}")
    svg, csv = redraw("price", project_root() / "results/reference/tables", tmp_path, style)
    assert 'width="244.8pt"' in svg.read_text() and set(pd.read_csv(csv).model) == {"chernoff"}
