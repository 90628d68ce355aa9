"""Train the whole grid on one dataset. A fit that fails is a row with its reason."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rsvm.errors import CorrelationError
from rsvm.estimators.grid import varied
from rsvm.estimators.trainer import Trainer
from rsvm.formulations import FORMULATIONS
from rsvm.formulations.plugins import registries
from rsvm.knobs import PARAMETERS, Knobs
from rsvm.noise import NoiseLaw
from rsvm.selection.grids import grid, label
from rsvm.study.config import Roster, Sweep
from rsvm.study.datasets.source import Sample
from rsvm.study.generate import Draw
from rsvm.threads import one_thread

KEYS = ["draw", "level", "seed", "formulation", "model", *PARAMETERS, "status", "bound"]
RESULTS = ["solver", "objective", "gap", "margin", "collapsed", "guaranteed", "seconds"]


def models(config: Roster, shared: Mapping[str, Sequence[float]], **fixed: Any) -> Iterator[Any]:
    """Each formulation's estimators, over those of the knobs that it reads."""
    known = registries(config.plugins)[0]
    for name in config.formulations or known:
        given = {k: values for k, values in shared.items() if k not in known[name].get_params()}
        yield from grid(known[name], given | config.knobs.get(name, {}), **fixed)


class Teller:
    """Fits models to one sample, sharing their set-up, and tells each what it can take.

    Under correlated noise, a model that assumes independence gets the marginals, as does a user's
    that reads only `std`.
    """

    def __init__(self, sample: Sample) -> None:
        data, y = sample
        self.whole, self.marginals = Trainer(data, y), None
        if data.is_correlated:
            self.marginals = Trainer(data.replace(std=data.marginal_std, cov=None), y)

    def fit(self, model: Any) -> bool:
        """Train it in place, and say whether it was told all that the data states."""
        if self.marginals is None:
            self.whole.fit(model)
            return True
        if "independent" not in getattr(model.formulation, "assumptions", ()):
            # A plugin may trip over a `std` of None. Any other fault comes back with the marginals.
            unread = (CorrelationError, TypeError, AttributeError)
            with suppress(*() if model.formulation.name in FORMULATIONS else unread):
                self.whole.fit(model)
                return True
        self.marginals.fit(model)
        return False


def train(draws: list[Draw], law: NoiseLaw, config: Sweep) -> pd.DataFrame:
    """A row per fit. Its columns `w` and `protection` hold arrays, for the next stage."""
    rows, estimators = [], list(models(config, config.grid, solver=config.solver))
    claims = list(map(_claim, estimators))
    with one_thread():
        for k, (level, seed, parts) in enumerate(draws):
            teller, keys = Teller(parts["train"]), {"draw": k, "level": level, "seed": seed}
            guaranteed: dict[Any, bool] = {}  # it does not depend on C
            for blank, claim in zip(estimators, claims, strict=True):
                model, start = varied(blank, {}), time.perf_counter()
                try:
                    told_all = teller.fit(model)
                except (ValueError, RuntimeError) as error:
                    rows.append(keys | claim | {"status": str(error)})
                    continue
                seconds, knobs = time.perf_counter() - start, model.fitted_.knobs
                if (key := (claim["model"], knobs)) not in guaranteed:
                    data = parts["train"].data
                    guaranteed[key] = told_all and model.formulation.guaranteed(data, knobs, law)
                found = {"seconds": seconds, "guaranteed": guaranteed[key]} | _results(model)
                rows.append(keys | claim | found)
    return pd.DataFrame(rows, columns=[*KEYS, *RESULTS, "w", "b", "protection"])


def _claim(model: Any) -> dict[str, Any]:
    """What is known of a row before its fit."""
    formulation = model.formulation
    return {name: getattr(model, name) for name in ("C", *formulation.knobs)} | {
        "formulation": formulation.name,
        "model": label(model),
        "bound": formulation.bound(Knobs.of(model)),
        "collapsed": False,
        "guaranteed": False,
    }


def _results(model: Any) -> dict[str, Any]:
    w = model.coef_[0]
    return {
        "status": "ok",
        "solver": model.solver_,
        "objective": model.objective_,
        "gap": model.gap_,
        "margin": 2 / np.sqrt(w @ w) if w.any() else np.nan,
        "collapsed": not w.any(),
        "w": w,
        "b": model.intercept_[0],
        "protection": model.training_.constraints.protection[:, 0],
    }
