"""Missing pixels."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import look
from rsvm.study.figures.layout import Style
from rsvm.study.selection import mean_interval

TITLE = "Missing pixels"
CAPTION = (
    "Digits 3 against 8, with three quarters of the pixels deleted from half of the training rows "
    "and from every test row. All models see the same conditional means; Chebyshev sees the "
    "conditional covariances too. Grey lines join the same repeat. Markers are means at tuned C, "
    "with 95% intervals."
)


def draw(repeats: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    table = repeats[~repeats.collapsed]
    names = table.epsilon.map("ε = {:g}".format, na_action="ignore").fillna("imputation alone")
    x, labels = pd.factorize(names)
    figure, (axes,) = style.panels(1, 1, aspect=0.35)
    for _, rows in table.assign(x=x).groupby("seed"):
        axes.plot(rows.x, rows.test_error, color="0.8", lw=0.6)
    for k, rows in table.groupby(x):
        mean, _, high = mean_interval(rows.test_error)
        axes.errorbar(k, mean, high - mean, **look(rows.formulation.iloc[0]))
    axes.set(xticks=range(len(labels)), xticklabels=labels, ylabel="test error")
    style.legend(figure)
    return figure, table
