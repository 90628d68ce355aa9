"""Train the whole grid on one dataset. A fit that fails is a row with its reason."""

import time
from typing import Any

import numpy as np
import pandas as pd

from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import Knobs
from rsvm.noise import NoiseLaw
from rsvm.study.datasets import Sample
from rsvm.study.grid import Setting, settings


def train(seeds: list[dict[str, Sample]], law: NoiseLaw, config: dict[str, Any]) -> pd.DataFrame:
    """A row per fit. Its columns `w` and `demand` hold arrays, for the next stage."""
    rows = [
        {"seed": seed, **row}
        for seed, samples in enumerate(seeds)
        for setting in settings(config, config["grid"])
        for row in _path(setting, samples["train"], law, config["grid"]["C"], config["solver"])
    ]
    results = [
        "solver",
        "objective",
        "gap",
        "margin",
        "collapsed",
        "guaranteed",
        "w",
        "b",
        "demand",
    ]
    keys = ["seed", "formulation", "model", "p", "C", "eta", "epsilon", "status", "bound"]
    return pd.DataFrame(rows, columns=[*keys, *results, "seconds"])


def _path(
    setting: Setting, sample: Sample, law: NoiseLaw, costs: list[float], solver: str
) -> list[dict[str, Any]]:
    formulation, knobs = setting.formulation, Knobs(**setting.knobs)
    shared = {"formulation": formulation.name, "model": setting.label, **setting.knobs}
    rows, guaranteed = [], None
    for C in costs:
        row = {**shared, "C": C, "bound": formulation.bound(knobs)}
        model = RobustSVC(formulation, C=C, solver=solver).set_params(**setting.knobs)
        start = time.perf_counter()
        try:
            fit_quietly(model, *sample)
        except (ValueError, RuntimeError) as error:
            rows.append(row | {"status": str(error), "collapsed": False, "guaranteed": False})
            continue
        row["seconds"] = time.perf_counter() - start
        if guaranteed is None:
            guaranteed = formulation.guaranteed(sample.data, knobs, law)
        solution = model.machines_[0].solution
        row |= {
            "status": "ok",
            "solver": model.solver_,
            "objective": model.objective_,
            "gap": model.gap_,
            "margin": np.nan if model.collapsed_ else 2 / np.linalg.norm(solution.w),
            "collapsed": model.collapsed_,
            "guaranteed": guaranteed,
        }
        rows.append(row | {"w": solution.w, "b": solution.b, "demand": solution.demand})
    return rows
