"""Choose and aggregate rows of the table of runs, in the same way for every table and figure."""

import numpy as np
import pandas as pd

from rsvm.evaluation.intervals import estimate
from rsvm.selection.ranking import ranking
from rsvm.study.config import Focus

RIVALS = ["chebyshev", "bernstein"]


def usable(runs: pd.DataFrame) -> pd.DataFrame:
    """Leave out the fits that failed or collapsed.

    A collapsed model shows no violations and a huge margin, which would flatter any average.

    Parameters
    ----------
    runs : DataFrame
        A study's table `runs`.

    Returns
    -------
    DataFrame
        Its other rows.
    """
    return runs[(runs.status == "ok") & ~runs.collapsed.astype(bool)]


def at(runs: pd.DataFrame, focus: Focus, *keys: str) -> pd.DataFrame:
    """The rows at the focus in these keys, or at the nearest values that the study has.

    Rows for which a knob does not apply are kept.
    """
    for key in keys:
        values, wanted = runs[key].dropna().unique(), getattr(focus, key)
        if len(values) and wanted not in list(values):
            if isinstance(wanted, str):
                wanted = runs[key].mode()[0]
            else:
                wanted = values[np.abs(np.log((values + 1e-300) / wanted)).argmin()]
        runs = runs[runs[key].isna() | (runs[key] == wanted)]
    return runs


def tuned(runs: pd.DataFrame) -> pd.DataFrame:
    """For each model, knob and seed, the C with the least noisy error on the validation part."""
    fits = usable(runs).sort_values("C", kind="stable")
    ranked = fits.iloc[ranking(fits.validation_error)]
    keys = ["dataset", "noise", "level", "seed", "model", "eta", "epsilon"]
    return ranked.drop_duplicates(keys).sort_index()


def at_focus(runs: pd.DataFrame, focus: Focus, *keys: str) -> pd.DataFrame:
    """The runs of the focus dataset and level, and at the focus in these keys too."""
    return at(runs, focus, "dataset", "level", *keys)


def worst(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """In each group, the fit whose worst point violates most."""
    ranked = runs.sort_values("violation_max", ascending=False, kind="stable")
    return ranked.drop_duplicates(keys).sort_values(keys)


def complete_mean(values: pd.Series) -> float:
    """The mean, or NaN if a value is missing: that of the others would flatter the model."""
    return values.mean(skipna=False)


def mean_interval(values: pd.Series) -> tuple[float, float, float]:
    """The mean, with Student's 95% interval."""
    return estimate(values.dropna().to_numpy()).interval()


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
