"""Violation against the risk."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE, look
from rsvm.study.figures.layout import EPSILON, Style, risk_axis, violations
from rsvm.study.selection import at, usable, worst

TITLE = "Violation against the risk"
CAPTION = (
    "The worst point over all seeds, at the focus dataset and C. Markers, set slightly apart, are "
    "sampled rates, with intervals at level 1 - 1e-7; lines are exact probabilities, dotted where "
    "the model's assumptions do not hold, and leave the panel where they are tiny or 0. Above the "
    "dashed diagonal the promise is broken."
)
FLOOR = 1e-9
COLUMNS = ["guaranteed", "violation_max", "violation_max_low", "violation_max_high"]


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = usable(at(runs.dropna(subset="epsilon"), style.focus, "dataset", "C"))
    keys = ["noise", "model", "epsilon"]
    table = worst(fits, keys)[[*keys, *COLUMNS]]
    table = table.join(fits.groupby(keys).violation_exact.max(), on=keys)
    figure, panels = style.panels(table.noise.nunique(), 3, aspect=0.95, sharex=True, sharey=True)
    for axes, (noise, by_noise) in zip(panels, table.groupby("noise"), strict=False):
        for k, (model, rows) in enumerate(by_noise.groupby("model")):
            dash = "-" if rows.guaranteed.all() else ":"
            line = look(model) | {"linestyle": dash, "marker": None, "label": None}
            axes.plot(rows.epsilon, rows.violation_exact.clip(lower=FLOOR / 1e6), **line)
            apart = 1.05 ** (k - (table.model.nunique() - 1) / 2)
            violations(axes, rows.epsilon * apart, rows, **look(model))
        ends = [table.epsilon.min() / 1.3, table.epsilon.max() * 1.3]
        axes.plot(ends, ends, label="the bound", **GUIDE)
        axes.set(title=noise, yscale="log", ylim=(FLOOR, 1.5), xlabel=EPSILON, ylabel="violation")
        risk_axis(axes)
        axes.label_outer()
    style.legend(figure)
    return figure, table
