"""The clearance that each bound demands."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.evaluation.bounds import crossing
from rsvm.reporting.bounds import draw_clearances
from rsvm.reporting.style import EPSILON
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import outer_labels

TITLE = "The clearance that each bound demands"
CAPTION = (
    "For uniform noise on n features with equal weights, in standard deviations of the score. The "
    "true quantile is what the law needs. Circles mark where Chebyshev crosses Bernstein, with "
    "the exact ν of (42) and with the survey's shortcut ν = 1; to their left Bernstein demands "
    "less."
)
V = 1 / 3  # the variance of uniform noise, over its squared half-width


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    bounds = style.models(table[~table.curve.isin(["shortcut", "quantile"])], "curve")
    yardsticks = {"quantile": {"color": "k", "linestyle": "-."}}
    if "bernstein" in set(bounds.curve):
        yardsticks["shortcut"] = {"color": style.look.colour("bernstein"), "linestyle": ":"}
    crossings = [crossing(V), crossing(V, nu=1)] * ({"chebyshev", "bernstein"} <= set(bounds.curve))
    sizes = style.chosen(table.n.unique())
    figure, panels = style.panels(len(sizes), 3, aspect=1.0, sharex=True, sharey=True)
    for axes, n in zip(panels, sizes, strict=True):
        draw_clearances(bounds[bounds.n == n], axes, style.look, crossings, top=13)
        for name, line in yardsticks.items():
            rows = table[(table.n == n) & (table.curve == name)]
            axes.plot(rows.epsilon, rows.clearance, label=style.label(name), **line)
        axes.set(title=f"n = {n}", yticks=range(0, 13, 2))
    outer_labels(figure, EPSILON, "clearance (deviations)")
    style.legend(figure)
    return figure, table[table.n.isin(sizes) & table.curve.isin([*bounds.curve, *yardsticks])]
