"""Cross-validation, against scikit-learn's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from sklearn.svm import SVC

from rsvm import UncertainData, UncertainScaler, read_table
from rsvm.formulations import FORMULATIONS
from rsvm.knobs import COST
from rsvm.reading.preparation import TableImputer
from rsvm.selection import tuning
from rsvm.selection.folds import Folds
from rsvm.selection.grids import grid
from rsvm.solvers import routes
from rsvm.tables import candidates
from rsvm.tables.fitting import Search, fit_table
from rsvm.tables.options import FitOptions


def table_of(tmp_path, X, y, **columns):
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y, **columns)
    frame.to_csv(tmp_path / "t.csv", index=False)
    return read_table(tmp_path / "t.csv", label="y", split_by="g" if "g" in columns else None)


def blobs(m, n=4, share=0.5):
    rng = np.random.default_rng(0)
    y = (np.arange(m) < share * m).astype(int)
    return rng.normal(size=(m, n)) + 0.7 * y[:, None], y


def test_nested_score_equals_a_grid_search_inside_each_fold(tmp_path):
    X, y = blobs(100)
    search = Search(table_of(tmp_path, X, y), FitOptions())
    fold, right, chosen = search.folds.fold, 0, set()
    for i in range(5):
        pipeline = make_pipeline(RobustScaler(), SVC(kernel="linear", tol=1e-7))
        inner = GridSearchCV(
            pipeline,
            {"svc__C": COST.grid},
            cv=PredefinedSplit(fold[fold != i]),
            refit=lambda found: found["mean_test_score"].round(9).argmax(),  # ties, not rounding
        )
        inner.fit(X[fold != i], y[fold != i])
        right += (inner.predict(X[fold == i]) == y[fold == i]).sum()
        chosen.add(inner.best_params_["svc__C"])
    assert len(chosen) > 1
    assert search.run().scores["accuracy"] == pytest.approx(right / 100)


def test_fits_that_a_larger_c_cannot_change_are_not_repeated(monkeypatch):
    X, y = blobs(30, 40)
    data, folds = UncertainData(X, std=0.5), Folds.of(y, None, 3, 0, False, 100)
    arguments = grid(FORMULATIONS["chebyshev"], {}), UncertainScaler(), data.__getitem__, folds
    fits, solve = [], routes.solve_native
    monkeypatch.setattr(routes, "solve_native", lambda *given: fits.append(1) or solve(*given))
    quick, count = tuning.cross_validate(*arguments), len(fits)
    monkeypatch.setattr(routes, "_again", lambda *_: None)
    whole = tuning.cross_validate(*arguments)
    assert count < len(fits) - count and 0 < whole.usable.mean() < 1
    np.testing.assert_equal((quick.right, quick.usable), (whole.right, whole.usable))


def test_split_by_stops_related_rows_from_leaking(tmp_path):
    rng, g = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    X, y = rng.normal(size=(30, 40))[g] + 0.01 * rng.normal(size=(120, 40)), g % 2
    assert fit_table(table_of(tmp_path, X, y), C=1).scores["accuracy"] > 0.95
    assert fit_table(table_of(tmp_path, X, y, g=g), C=1).scores["accuracy"] < 0.75


def test_rules_are_fitted_on_training_rows_only(tmp_path, monkeypatch):
    X, y = blobs(50)
    X[::7, 0], sizes, fit = np.nan, [], TableImputer.fit
    search = Search(table_of(tmp_path, X, y), FitOptions(C=1, epsilon=0.5))
    monkeypatch.setattr(TableImputer, "fit", lambda *a: sizes.append(len(a[1])) or fit(*a))
    assert search.run().classifier.formulation_ == "chebyshev"
    assert sizes == [40] * 5


def test_a_sample_keeps_rare_classes_and_their_true_weight(tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_POINTS", 200)
    table = table_of(tmp_path, *blobs(2000, share=0.01))
    sample = candidates.folds_of(table, FitOptions())
    assert (sample.y == "1").sum() == 20 and "218 of the 2,000" in sample.description
    assert sample.score(sample.guess).mean == pytest.approx(0.99)
    balanced = candidates.folds_of(table, FitOptions(balanced=True))
    assert balanced.score(balanced.guess).mean == pytest.approx(0.5)


def test_a_mistyped_label_does_not_become_a_class(tmp_path):
    X, y = blobs(30)
    y[0] = 11
    with pytest.raises(ValueError, match=r"class '11'.*too small"):
        fit_table(table_of(tmp_path, X, y), C=1)
