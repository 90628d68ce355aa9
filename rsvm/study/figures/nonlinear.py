"""Kernel models against their bounds."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE, look
from rsvm.study.figures.layout import Style, violations

TITLE = "Kernel models against their bounds"
CAPTION = (
    "The inputs are perturbed and the real classifier is evaluated. Each marker is the worst "
    "point's sampled violation, with its interval at level 1 - 1e-7, and each dash is the model's "
    "bound; ball and interval promise 0, and nominal nothing. Chebyshev is told the law."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    table = table[~table.collapsed]
    figure, panels = style.panels(table.dataset.nunique(), 2, aspect=0.85, sharey=True)
    for axes, (dataset, rows) in zip(panels, table.groupby("dataset"), strict=False):
        x = pd.Series(range(len(rows)), rows.index)
        for name, fits in rows.groupby("formulation"):
            violations(axes, x[fits.index], fits, **look(name))
        risks = rows.bound[rows.bound.between(0, 1, "neither")]
        axes.hlines(
            risks, x[risks.index] - 0.4, x[risks.index] + 0.4, GUIDE["color"], label="the bound"
        )
        groups = x.groupby([rows.kernel + ", " + rows.noise, rows.formulation]).mean()
        axes.set_xticks(groups, groups.index.get_level_values(0), rotation=45, ha="right")
        axes.set(title=dataset, yscale="log", ylabel="violation")
        axes.tick_params(labelbottom=True)
    style.legend(figure, 6)
    return figure, table
