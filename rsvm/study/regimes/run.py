"""Tune and score every method in every regime. A failure is a row with its reason."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from rsvm.estimators.svc import RobustSVC
from rsvm.selection.grids import settings
from rsvm.selection.search import Choice, Trial, search
from rsvm.selection.tuning import is_constant
from rsvm.study.config import RegimeStudy
from rsvm.study.datasets import name_of, source_of
from rsvm.study.datasets.source import Sample
from rsvm.study.regimes import COLUMNS
from rsvm.study.regimes.methods import DECONVOLVED, Machine, Method, methods
from rsvm.study.regimes.scenes import Scene, scenes
from rsvm.threads import one_thread

Models = dict[str, Any]  # by their settings


def run(config: RegimeStudy) -> pd.DataFrame:
    """A row for each of its datasets, regimes, methods and repeats."""
    rows, lineup, regimes = [], methods(config), config.regimes
    # The config's check has seen the parameters, and a forest would check them for every tree.
    unchecked = config_context(skip_parameter_validation=True, assume_finite=True)
    with one_thread(), unchecked, warnings.catch_warnings(action="once"):
        for dataset in regimes.datasets:
            name, source = name_of(dataset), source_of(dataset)
            for repeat in range(dataset.repeats or regimes.repeats):
                # Exact points are the same in every regime, and so is a fit that sees only them.
                shared: dict[str, Models] = {method.name: {} for method in lineup}
                for scene in scenes(name, source, repeat, regimes):
                    keys = {"dataset": name, "repeat": repeat, "level": scene.level}
                    keys |= {"shape": scene.shape, "training": scene.training}
                    keys["bayes_error"] = source.bayes_error(scene.observed.test.data)
                    for method in lineup:
                        shares = method.is_blind and scene.training == "exact"
                        models = shared[method.name] if shares else {}
                        rows.append(keys | _row(method, scene, models, repeat, regimes.epsilon))
    return pd.DataFrame(rows, columns=COLUMNS)


def _row(method: Method, scene: Scene, models: Models, seed: int, epsilon: float) -> dict[str, Any]:
    row = {"method": method.name, "collapsed": False}
    try:
        is_deconvolved = isinstance(method, Machine) and method.name.startswith(DECONVOLVED)
        parts = scene.deconvolved if is_deconvolved else scene.stated
    except ValueError as error:
        return row | {"status": str(error)}
    choice = _tuned(method, parts.train, parts.validation, models, seed)
    if isinstance(model := choice.trial.model, Exception):
        return row | {"status": " ".join(str(model).split()) or repr(model)}
    data, y = parts.test
    right = method.predict(model, data) == y
    if isinstance(model, RobustSVC):
        with suppress(ValueError):  # a baseline with a kernel may have no bound
            row["certified"] = np.mean(right & (model.flip_bound(data) <= epsilon))
    return row | {
        "error": 1 - right.mean(),
        "collapsed": is_constant(model),
        "settings": settings(choice.values),
        "edge": " ".join(k for k in choice.edges if method.goes_beyond(k, choice.values[k])),
        "blind": method.is_blind and not is_deconvolved,
        "status": "ok",
    }


def _tuned(method: Method, train: Sample, validation: Sample, models: Models, seed: int) -> Choice:
    """It never sees the test part."""
    fit = method.fitter(train, seed)

    def attempt(values: dict[str, Any]) -> Trial:
        try:
            if (key := repr(values)) not in models:
                models[key] = fit(values)
            error = np.mean(method.predict(models[key], validation.data) != validation.y)
        except Exception as failure:  # a user's code may raise anything
            return Trial(np.inf, False, failure)
        return Trial(float(error), not is_constant(models[key]), models[key])

    return search(method.grid, attempt)
