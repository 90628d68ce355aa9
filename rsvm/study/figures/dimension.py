"""Conservativeness against dimension."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import outer_labels, plain_ticks
from rsvm.study.selection import at, usable

TITLE = "Conservativeness against dimension"
CAPTION = (
    "The clearance demanded over the clearance needed, at the focus geometry, noise and C: the "
    "geometric mean of each class's median over its active points, and then the median and range "
    "over seeds. 1 is exact. Only fits whose assumptions hold are shown."
)


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = at(runs.dropna(subset="epsilon"), style.focus, "noise", "C", "level")
    geometry = fits.dataset.replace(r"_\d+$", "", regex=True)
    fits = usable(fits[geometry.isin(geometry[at(fits, style.focus, "dataset").index])])
    table = fits[fits.guaranteed].groupby(["epsilon", "model", "n"]).conservativeness
    table = style.models(table.agg(["median", "min", "max"]).dropna().reset_index())
    risks = style.chosen(np.unique(table.epsilon))
    if style.name not in style.settings.panels:
        risks = risks[:: max(1, (len(risks) - 1) // 2)][:3]
    figure, panels = style.panels(len(risks), 3, sharex=True)
    for axes, epsilon in zip(panels, risks, strict=True):
        for model, rows in table[table.epsilon == epsilon].groupby("model", sort=False):
            line = style.look.line(model)
            axes.plot(rows.n, rows["median"], **line)
            axes.fill_between(
                rows.n, rows["min"], rows["max"], color=line["color"], alpha=0.15, lw=0
            )
        axes.axhline(1, **GUIDE)
        axes.set(title=f"ε = {epsilon:g}", xscale="log")
        plain_ticks(axes, np.unique(table.n))
    outer_labels(figure, "features n", "conservativeness")
    style.legend(figure)
    return figure, table[table.epsilon.isin(risks)]
