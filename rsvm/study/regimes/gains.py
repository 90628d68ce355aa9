"""The regimes, summed up: each method against the plain SVM, on paired repeats."""

import numpy as np
import pandas as pd

from rsvm.evaluation.intervals import estimate, mean_of
from rsvm.study.selection import complete_mean

PLAIN = "nominal"
# Simulated noise is averaged over the datasets. Real error bars are a regime for each dataset.
REGIME = ["training", "shape", "level", "dataset"]
SPLIT = [*REGIME, "repeat"]


def gains(regimes: pd.DataFrame) -> pd.DataFrame:
    """By regime and method: the mean error, and its difference from the plain SVM's.

    Each dataset weighs the same. The intervals cover the splits and the noise, and hold for all the
    rows together at 95%, by Bonferroni's rule. A method that failed on any split has no mean there.
    """
    plain = regimes[regimes.method == PLAIN].set_index(SPLIT).error.rename("plain")
    rows = regimes.join(plain, on=SPLIT) if len(regimes) else regimes.assign(plain=np.nan)
    rows = rows.assign(source=rows.dataset, difference=rows.error - rows.plain)
    rows["dataset"] = rows.dataset.where(rows["shape"] == "stated")
    groups = rows.groupby([*REGIME, "method"], sort=False, dropna=False)
    tests, found = max(1, groups.ngroups - len(rows[REGIME].drop_duplicates())), []
    for key, group in groups:
        pairs = group.groupby("source").difference
        limits = mean_of([estimate(each.to_numpy()) for _, each in pairs]).interval(tests)
        found.append((*key, len(group), complete_mean(group.error), *limits))
    table = pd.DataFrame(
        found, columns=[*REGIME, "method", "pairs", "error", "difference", "low", "high"]
    )
    table.loc[table.method == PLAIN, ["low", "high"]] = np.nan
    return _in_order(table)


def winners(gained: pd.DataFrame) -> pd.DataFrame:
    """From the `gains`: in each regime, the method with the lowest mean error."""
    best = gained.dropna(subset="error").sort_values("error", kind="stable").drop_duplicates(REGIME)
    best = best.sort_index().assign(plain=best.error - best.difference)
    return best[[*REGIME, "plain", "method", "error", "difference", "low", "high"]]


def records(regimes: pd.DataFrame, gained: pd.DataFrame) -> pd.DataFrame:
    """For each method: in how many regimes it clearly wins and loses, and how its fits went."""
    counts = gained.assign(wins=gained.high < 0, losses=gained.low > 0).groupby(
        "method", sort=False
    )
    fits = regimes.assign(
        edge=regimes.edge.notna() & (regimes.edge != ""), failed=regimes.status != "ok"
    )
    means = dict.fromkeys(["certified", "collapsed", "edge"], "mean")
    table = counts.agg({"wins": "sum", "losses": "sum", "difference": "mean"})
    return table.join(
        fits.groupby("method").agg(means | {"failed": "sum", "blind": "max"})
    ).reset_index()


def errors(regimes: pd.DataFrame) -> pd.DataFrame:
    """Mean errors by dataset and regime: the least possible, and then a column for each method."""
    keys = ["dataset", "training", "shape", "level"]
    rows = [
        dict(zip(keys, key, strict=True))
        | {"bayes_error": group.bayes_error.mean()}
        | group.groupby("method", sort=False).error.agg(complete_mean).to_dict()
        for key, group in _in_order(regimes, keys).groupby(keys, sort=False, dropna=False)
    ]
    return pd.DataFrame(rows, columns=[*keys, "bayes_error", *regimes.method.unique()])


def _in_order(
    table: pd.DataFrame, keys: tuple[str, ...] | list[str] = ("training", "shape", "level")
) -> pd.DataFrame:
    """As the config lists them, which is how they first appear."""
    return table.sort_values(
        list(keys), key=lambda x: pd.factorize(x)[0], kind="stable", ignore_index=True
    )
