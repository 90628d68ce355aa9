"""Missing pixels as uncertainty, after Shivaswamy, Bhattacharyya and Smola (JMLR 7, 2006)."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold, train_test_split

from rsvm.arrays import Array
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import FORMULATIONS
from rsvm.preprocessing.imputer import UncertainImputer
from rsvm.selection.grids import grid
from rsvm.selection.ranking import ranking
from rsvm.study.config import SideStudies
from rsvm.study.seeds import stream

DELETED, COSTS = 0.75, (0.003, 0.03, 0.3, 3.0, 30.0)
MODELS = (("nominal", np.nan), ("chebyshev", 0.5), ("chebyshev", 0.2), ("chebyshev", 0.1))


def run(config: SideStudies) -> pd.DataFrame:
    """A row for each repeat and model, at tuned C."""
    X, digit = load_digits(return_X_y=True)
    chosen = np.isin(digit, (3, 8))
    repeats = range(config.experiments.repeats)
    rows = [_repeat(X[chosen] / 16, digit[chosen], seed, config.solver) for seed in repeats]
    return pd.DataFrame([row for some in rows for row in some])


def _delete(X: Array, rng: np.random.Generator) -> Array:
    lost = np.broadcast_to(np.arange(X.shape[1]) < DELETED * X.shape[1], X.shape)
    return np.where(rng.permuted(lost, axis=1), np.nan, X)


def _repeat(X: Array, y: Array, seed: int, solver: str) -> list[dict[str, Any]]:
    rng = stream("missing", seed)
    state = int(rng.integers(2**31))
    X, test, y, test_y = train_test_split(X, y, test_size=0.3, stratify=y, random_state=state)
    X[: len(X) // 2] = _delete(X[: len(X) // 2], rng)
    # Validation rows lose their pixels as test rows do; the complete ones, in several ways.
    complete = ~np.isnan(X).any(axis=1, keepdims=True)
    masked = [np.where(complete, _delete(X, rng), X) for _ in range(5)]
    splits = [
        (fit, np.concatenate([copy[held] for copy in masked]), np.tile(y[held], len(masked)))
        for fit, held in StratifiedKFold(3, shuffle=True, random_state=state).split(X, y)
    ]
    splits.append((np.arange(len(X)), _delete(test, rng), test_y))
    stages = []
    for fit, held, held_y in splits:
        imputer = UncertainImputer(full_covariance=True).fit(X[fit])
        stages.append((imputer.transform(X[fit]), y[fit], imputer.transform(held).X, held_y))

    def error(model: RobustSVC, stage: tuple[Any, Array, Array, Array]) -> float:
        return 1 - fit_quietly(model, *stage[:2]).score(*stage[2:])

    rows = []
    for name, epsilon in MODELS:
        given = {"C": COSTS, "epsilon": [epsilon]}
        candidates = grid(FORMULATIONS[name], given, solver=solver)
        best = candidates[
            ranking([sum(error(each, s) for s in stages[:-1]) for each in candidates])[0]
        ]
        row = {"seed": seed, "formulation": name, "epsilon": epsilon, "C": best.C}
        rows.append(row | {"test_error": error(best, stages[-1]), "collapsed": best.collapsed_})
    return rows
