"""Conservativeness against dimension."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE, look
from rsvm.study.figures.layout import Style, plain_ticks
from rsvm.study.selection import at, usable

TITLE = "Conservativeness against dimension"
CAPTION = (
    "The clearance demanded over the clearance needed, at the focus geometry, noise and C: the "
    "geometric mean of each class's median over its active points, and then the median and range "
    "over seeds. 1 is exact. Only fits whose assumptions hold are shown."
)


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = at(runs.dropna(subset="epsilon"), style.focus, "noise", "C")
    geometry = fits.dataset.str.split("_").str[0]
    fits = usable(fits[geometry.isin(geometry[at(fits, style.focus, "dataset").index])])
    table = fits[fits.guaranteed].groupby(["epsilon", "model", "n"]).conservativeness
    table = table.agg(["median", "min", "max"]).reset_index()
    risks = sorted(table.epsilon.unique())
    table = table[table.epsilon.isin(risks[:: max(1, (len(risks) - 1) // 2)][:3])]
    figure, panels = style.panels(table.epsilon.nunique(), 3, sharex=True)
    for axes, (epsilon, by_risk) in zip(panels, table.groupby("epsilon"), strict=False):
        for model, rows in by_risk.groupby("model"):
            axes.plot(rows.n, rows["median"], **look(model))
            axes.fill_between(
                rows.n, rows["min"], rows["max"], color=look(model)["color"], alpha=0.15, lw=0
            )
        axes.axhline(1, **GUIDE)
        axes.set(title=f"ε = {epsilon:g}", xscale="log", xlabel="features n")
        plain_ticks(axes, sorted(table.n.unique()))
    panels[0].set_ylabel("conservativeness")
    style.legend(figure, 5)
    return figure, table
