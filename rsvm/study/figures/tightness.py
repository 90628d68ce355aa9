"""Tightness, and the negative control."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE, look
from rsvm.study.figures.layout import EPSILON, Style, plain_ticks, violations

TITLE = "Tightness, and the negative control"
CAPTION = (
    "The worst point's sampled violation, with intervals at level 1 - 1e-7. Uniform noise stays "
    "far below the bound. Each bound's own extremal law nearly attains it. Comonotone noise, "
    "which both models are told is independent, breaks Bernstein's at every risk, and Chebyshev's "
    "at the largest."
)
CASES = {"ordinary": "uniform noise", "extremal": "extremal laws", "comonotone": "comonotone noise"}


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    table = table[table.case.isin(CASES)]
    figure, panels = style.panels(3, 3, sharex=True, sharey=True)
    risks = sorted(table.bound.unique())
    for axes, (case, title) in zip(panels, CASES.items(), strict=True):
        for k, (name, rows) in enumerate(table[table.case == case].groupby("formulation")):
            violations(axes, rows.bound * 1.07 ** (k - 0.5), rows, **look(name))
        axes.plot(risks, risks, label="the bound", **GUIDE)
        axes.set(title=title, xscale="log", yscale="log", xlabel=EPSILON, ylabel="violation")
        plain_ticks(axes, risks)
        axes.label_outer()
    style.legend(figure)
    return figure, table
