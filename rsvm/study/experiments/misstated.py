"""How wrong an error bar may be: the true noise is some ratio times what the models were told."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from rsvm.arrays import divide
from rsvm.estimators.base import fit_quietly
from rsvm.evaluation.counting import count_events
from rsvm.evaluation.events import Planes
from rsvm.evaluation.pipelines import unwrap
from rsvm.evaluation.verdicts import judge
from rsvm.formulations import Knobs
from rsvm.noise import LAWS, NoiseLaw
from rsvm.selection.grids import label
from rsvm.study.config import Roster
from rsvm.study.datasets.gaussians import overlapping
from rsvm.study.datasets.source import Sample
from rsvm.study.seeds import seed_of, stream
from rsvm.study.train import models

M, N, NOISE, DRAWS = 40, 10, 0.08, 20_000
RISKS, RATIOS = (0.1, 0.01), (1, 1.25, 1.5, 2, 2.5, 3, 4, 5)
COLUMNS = ["noise", "formulation", "model", "epsilon", "guaranteed", "breaks_at", "ratio"]


def run(config: Roster) -> pd.DataFrame:
    """A row for each law, chance-constrained model, risk and ratio."""
    X, y, std = overlapping(N, M, NOISE, stream("misstated"))
    tables = [pd.DataFrame(columns=COLUMNS)]
    for law in (LAWS["uniform_box"], LAWS["gaussian"]):
        sample, fitted = Sample(law.describe(X, std), y), []
        for model in models(config, {"C": [1.0], "epsilon": RISKS}, solver=config.solver):
            if 0 < model.formulation.bound(Knobs.of(model)) < 1:
                with suppress(ValueError):  # a user's formulation may need what this data lacks
                    fitted += [model] * (not fit_quietly(model, *sample).collapsed_)
        if not fitted:
            continue
        planes = Planes.stack([unwrap(model, sample.data).plane(y) for model in fitted])
        claims = pd.DataFrame([_claim(model, sample, law) for model in fitted])
        for ratio in RATIOS:
            truth = law.source(law.describe(X, ratio * std))
            hits = count_events(planes, truth, DRAWS, seed_of("misstated", law.name))[0]
            tables.append(
                claims.assign(ratio=ratio, **judge(hits, DRAWS, claims.epsilon.to_numpy()))
            )
    return pd.concat(tables[1:] or tables)


def _claim(model: Any, sample: Sample, law: NoiseLaw) -> dict[str, Any]:
    """The promise breaks, exactly, where the law's quantile outgrows some point's clearance."""
    (data, y), knobs = sample, Knobs.of(model)
    needed = law.quantile(data, np.outer(-y, model.coef_[0]), model.bound_)
    return {
        "noise": law.name,
        "formulation": model.formulation_,
        "model": label(model),
        "epsilon": model.bound_,
        "guaranteed": model.formulation.guaranteed(data, knobs, law),
        "breaks_at": divide(model.constraints(data, y).clearance[:, 0], needed, np.inf).min(),
    }
