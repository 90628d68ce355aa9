"""Train the whole grid on one dataset. A fit that fails is a row with its reason."""

import copy
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rsvm.errors import CorrelationError
from rsvm.estimators.base import fit_quietly
from rsvm.formulations.plugins import registries
from rsvm.knobs import PARAMETERS, Knobs
from rsvm.noise import NoiseLaw
from rsvm.selection.grids import grid, label
from rsvm.study.config import Roster, Sweep
from rsvm.study.datasets.source import Sample
from rsvm.study.generate import Draw

KEYS = ["draw", "level", "seed", "formulation", "model", *PARAMETERS, "status", "bound"]
RESULTS = ["solver", "objective", "gap", "margin", "collapsed", "guaranteed", "seconds"]


def models(config: Roster, shared: Mapping[str, Sequence[float]], **fixed: Any) -> Iterator[Any]:
    """Each formulation's estimators, over those of the knobs that it reads."""
    known = registries(config.plugins)[0]
    for name in config.formulations or known:
        given = {k: values for k, values in shared.items() if k not in known[name].get_params()}
        yield from grid(known[name], given | config.knobs.get(name, {}), **fixed)


def fit_as_told(model: Any, sample: Sample) -> tuple[Any, bool]:
    """A fitted copy, and whether it was told all that the data states.

    A model that assumes independence or bounds is outside its assumptions under correlated Gaussian
    noise whatever it is told. It gets the marginals, as does a user's that reads only `std`.
    """
    data, y = sample
    if not data.is_correlated:
        return fit_quietly(copy.copy(model), data, y), True
    if not {"independent", "bounded"} & getattr(model.formulation, "assumptions", set()):
        with suppress(CorrelationError, TypeError, AttributeError):
            return fit_quietly(copy.copy(model), data, y), True
    return fit_quietly(copy.copy(model), data.replace(std=data.marginal_std, cov=None), y), False


def train(draws: list[Draw], law: NoiseLaw, config: Sweep) -> pd.DataFrame:
    """A row per fit. Its columns `w` and `protection` hold arrays, for the next stage."""
    rows, estimators = [], list(models(config, config.grid, solver=config.solver))
    for k, (level, seed, parts) in enumerate(draws):
        guaranteed: dict[Any, bool] = {}
        keys = {"draw": k, "level": level, "seed": seed}
        rows += [_row(each, parts["train"], law, guaranteed) | keys for each in estimators]
    return pd.DataFrame(rows, columns=[*KEYS, *RESULTS, "w", "b", "protection"])


def _row(model: Any, sample: Sample, law: NoiseLaw, guaranteed: dict[Any, bool]) -> dict[str, Any]:
    """`guaranteed` remembers what does not depend on C."""
    formulation, knobs = model.formulation, Knobs.of(model)
    row = {name: getattr(model, name) for name in ("C", *formulation.knobs)}
    row |= {
        "formulation": formulation.name,
        "model": label(model),
        "bound": formulation.bound(knobs),
    }
    start = time.perf_counter()
    try:
        fitted, told_all = fit_as_told(model, sample)
    except (ValueError, RuntimeError) as error:
        return row | {"status": str(error), "collapsed": False, "guaranteed": False}
    row["seconds"], w = time.perf_counter() - start, fitted.coef_[0]
    if (key := (row["model"], knobs)) not in guaranteed:
        guaranteed[key] = told_all and formulation.guaranteed(sample.data, knobs, law)
    return row | {
        "status": "ok",
        "solver": fitted.solver_,
        "objective": fitted.objective_,
        "gap": fitted.gap_,
        "margin": np.nan if fitted.collapsed_ else 2 / np.linalg.norm(w),
        "collapsed": fitted.collapsed_,
        "guaranteed": guaranteed[key],
        "w": w,
        "b": fitted.intercept_[0],
        "protection": fitted.training_.constraints.protection[:, 0],
    }
