"""Hold trained models to their promises, and test them."""

from contextlib import suppress

import numpy as np
import pandas as pd

from rsvm.arrays import Array, divide
from rsvm.estimators.fitted import Constraints
from rsvm.evaluation.counting import count_events
from rsvm.evaluation.events import Planes
from rsvm.evaluation.exact import tolerance
from rsvm.evaluation.verdicts import judge
from rsvm.noise import NoiseLaw
from rsvm.sets import stated
from rsvm.study.config import Sampling
from rsvm.study.datasets.source import Sample
from rsvm.study.generate import Draw
from rsvm.study.seeds import seed_of

MEASURES = [
    "violation_max", "violation_max_low", "violation_max_high", "violation_exact",
    "violation_exact_error", "verdict", "conservativeness", "margin_error", "misclassification",
    "uncovered", "validation_error", "test_error", "noisy_test_error", "worst_case_test_error",
]  # fmt: skip
# A point counts as active this near to its constraint. A gap of 1e-8 can leave one that binds 2e-4
# away, so with a much smaller distance the measure would depend on the solver's path.
ACTIVE = 1e-3


def measure(
    fits: pd.DataFrame,
    draws: list[Draw],
    law: NoiseLaw,
    name: str,
    config: Sampling,
) -> pd.DataFrame:
    """The fits of one dataset and law, with their measures in place of their arrays."""
    measured = [
        _measure_draw(group, draws[k].parts, law, (name, law.name, draws[k].seed), config)
        for k, group in fits[fits.status == "ok"].groupby("draw")
    ]
    found = pd.concat(measured) if measured else pd.DataFrame()
    runs = fits.drop(columns=["draw", "w", "b", "protection"]).join(found.reindex(columns=MEASURES))
    return runs.assign(dataset=name, n=draws[0].parts["train"].data.shape[1], noise=law.name)


def _measure_draw(
    fits: pd.DataFrame,
    samples: dict[str, Sample],
    law: NoiseLaw,
    identity: tuple[str, str, int],
    config: Sampling,
) -> pd.DataFrame:
    W, b, protection = np.stack(fits.w), fits.b.to_numpy(), np.stack(fits.protection)
    b = np.where(b == 0, -1e-12, b)  # a score of 0, as after a collapse, predicts the first class

    def sample(part: str, draws: int) -> tuple[Planes, Array]:
        data, y = samples[part]
        margin = y * (W @ data.X.T + b[:, None])
        # Only the training points have a promise, and only their violations are counted.
        sign, reserve = (
            np.broadcast_to(y, margin.shape),
            protection if part == "train" else 0 * margin,
        )
        planes = Planes(W, sign, margin, Constraints(sign, sign**2, margin, reserve).clearance)
        return planes, count_events(planes, law.source(data), draws, seed_of(*identity, part))

    draws, test_draws = config.draws, config.test_draws
    train, hits = sample("train", draws)
    test, test_hits = sample("test", test_draws)
    data, y = samples["test"]
    support = law.support(data) or (None if data.lower is None else stated.box(data, law.name))
    reach = [support.support(np.outer(-y, w)) if support else np.nan * y for w in W]
    columns = judge(hits[0], draws, fits.bound.to_numpy()) | {
        "margin_error": hits[1].mean(axis=1) / draws,
        "misclassification": hits[2].mean(axis=1) / draws,
        "uncovered": (train.margin <= protection).mean(axis=1),
        "validation_error": sample("validation", test_draws)[1][2].mean(axis=1) / test_draws,
        "test_error": (test.margin <= 0).mean(axis=1),
        "noisy_test_error": test_hits[2].mean(axis=1) / test_draws,
        "worst_case_test_error": np.heaviside(reach - test.margin, 1).mean(axis=1),
    }
    exact = [
        _exact(law, samples["train"], *row)
        for row in zip(W, train.clearance, protection, fits.epsilon, strict=True)
    ]
    return pd.DataFrame(columns, index=fits.index).join(pd.DataFrame(exact, index=fits.index))


def _exact(
    law: NoiseLaw,
    sample: Sample,
    w: Array,
    clearance: Array,
    protection: Array,
    epsilon: float,
) -> dict[str, float]:
    """What needs the law's tail or quantile. A user's law may have neither."""
    if not w.any():  # no noise moves a constant
        return {"violation_exact": 0.0, "violation_exact_error": 0.0}
    data, G, found = sample.data, np.outer(-sample.y, w), {}
    with suppress(NotImplementedError):
        spread = law.spread(data, G)
        largest = law.largest_tail(data, G, clearance + tolerance(law, data, G))
        found["violation_exact"], found["violation_exact_error"] = largest
        active = np.flatnonzero((clearance <= protection + ACTIVE) & (spread > 0))
        if len(active) and not np.isnan(epsilon):
            needed = np.maximum(law.quantile(data[active], G[active], epsilon), 0)
            ratio, side = divide(protection[active], needed, np.inf), sample.y[active]
            # Skewed noise gives each class its own value, and one median would jump between them.
            medians = [np.median(ratio[side == label]) for label in np.unique(side)]
            found["conservativeness"] = np.prod(medians) ** (1 / len(medians))
    return found


def combine(parts: list[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sorted table of runs, and their timings, which never repeat and so stand apart."""
    keys = ["dataset", "noise", "level", "seed", "formulation", "p", "C", "eta", "epsilon", "model"]
    results = ["n", "status", "solver", "objective", "gap", "margin", "collapsed", "guaranteed"]
    runs = pd.concat(parts).sort_values(keys, kind="stable", ignore_index=True)
    milliseconds = (1000 * runs.seconds).groupby([runs.model, runs.n])
    times = milliseconds.agg(fits="count", median_ms="median", max_ms="max").reset_index()
    return runs[[*keys, *results, "bound", *MEASURES]], times
