"""Choose and aggregate rows of the table of runs, in the same way for every table and figure."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def usable(runs: pd.DataFrame) -> pd.DataFrame:
    """A collapsed model shows no violations and a huge margin, so it is left out of averages."""
    return runs[(runs.status == "ok") & ~runs.collapsed.astype(bool)]


def at(runs: pd.DataFrame, focus: dict[str, Any], *keys: str) -> pd.DataFrame:
    """The rows at the focus in these keys, or at the nearest values that the study has.

    Rows for which a knob does not apply are kept.
    """
    for key in keys:
        values, wanted = runs[key].dropna().unique(), focus[key]
        if len(values) and wanted not in list(values):
            if isinstance(wanted, str):
                wanted = runs[key].mode()[0]
            else:
                wanted = min(values, key=lambda value: abs(np.log((value + 1e-300) / focus[key])))
        runs = runs[runs[key].isna() | (runs[key] == wanted)]
    return runs


def tuned(runs: pd.DataFrame) -> pd.DataFrame:
    """For each model, knob and seed, the C with the least noisy error on the validation part."""
    ranked = usable(runs).sort_values(["validation_error", "C"], kind="stable")
    keys = ["dataset", "noise", "seed", "model", "eta", "epsilon"]
    return ranked.drop_duplicates(keys).sort_index()


def worst(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """In each group, the fit whose worst point violates most."""
    ranked = runs.sort_values("violation_max", ascending=False, kind="stable")
    return ranked.drop_duplicates(keys).sort_values(keys)


def mean_interval(values: pd.Series) -> tuple[float, float, float]:
    """The mean, with Student's 95% interval."""
    values = values.dropna()
    half = stdtrit(len(values) - 1, 0.975) * values.sem() if len(values) > 1 else np.nan
    return values.mean(), values.mean() - half, values.mean() + half


def paired(table: pd.DataFrame, keys: list[str], column: str, baseline: pd.Series) -> pd.DataFrame:
    """By group: the mean of `column`, and its difference from each row's own baseline."""
    rows = [
        (
            *key,
            len(group),
            group[column].mean(),
            *mean_interval(group[column] - baseline[group.index]),
        )
        for key, group in table.groupby(keys, dropna=False)
    ]
    return pd.DataFrame(rows, columns=[*keys, "seeds", column, "difference", "low", "high"])
