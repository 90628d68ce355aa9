"""The worst-case models against the size of their sets."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import look
from rsvm.study.figures.layout import ETA, Style, violations
from rsvm.study.selection import at, usable, worst

TITLE = "The worst-case models against the size of their sets"
CAPTION = (
    "At the focus dataset, noise and C: the worst point's violation over all seeds, with "
    "intervals at level 1 - 1e-7, and the mean test errors. best_case moves the points the "
    "favourable way, and guarantees nothing."
)
ERRORS = {"noisy_test_error": "noisy test error", "worst_case_test_error": "worst-case test error"}


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = usable(at(runs.dropna(subset="eta"), style.focus, "dataset", "noise", "C"))
    keys = ["model", "eta"]
    table = worst(fits, keys)[[*keys, "violation_max", "violation_max_low", "violation_max_high"]]
    table = table.join(fits.groupby(keys)[list(ERRORS)].mean(), on=keys)
    figure, (first, *others) = style.panels(3, 3, sharex=True)
    for k, (model, rows) in enumerate(table.groupby("model")):
        x = rows.eta + 0.015 * (k - table.model.nunique() / 2)  # apart, so that ties show
        violations(first, x, rows, **look(model))
        for axes, column in zip(others, ERRORS, strict=True):
            axes.plot(rows.eta, rows[column], **look(model))
    first.set(yscale="log", xlabel=ETA, ylabel="violation")
    for axes, label in zip(others, ERRORS.values(), strict=True):
        axes.set(xlabel=ETA, ylabel=label)
    style.legend(figure)
    return figure, table
