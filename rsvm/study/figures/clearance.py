"""The clearance that each bound demands."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import look
from rsvm.study.figures.layout import EPSILON, Style, risk_axis

TITLE = "The clearance that each bound demands"
CAPTION = (
    "For uniform noise on n features with equal weights, in standard deviations of w.d. The true "
    "quantile is what the law needs. Circles mark where Chebyshev crosses Bernstein, with the "
    "exact ν of (42) and with the survey's shortcut ν = 1; to their left Bernstein demands less."
)
CURVES = {
    "chebyshev": look("chebyshev"),
    "bernstein": look("bernstein"),
    "shortcut": look("bernstein")
    | {"linewidth": 1.1, "linestyle": ":", "label": r"bernstein, $\nu = 1$"},
    "bernstein_box": look("bernstein_box") | {"linestyle": "--"},
    "chernoff": look("chernoff") | {"linewidth": 0.7},
    "interval": look("interval") | {"linewidth": 1.1, "label": "the box"},
    "quantile": {"color": "k", "linestyle": "-.", "label": "true quantile"},
}


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    figure, panels = style.panels(table.n.nunique(), 3, aspect=1.05, sharey=True)
    crossings = []
    for axes, (n, rows) in zip(panels, table.groupby("n"), strict=True):
        curves = rows.pivot(index="epsilon", columns="curve", values="clearance")
        for name, arguments in CURVES.items():
            axes.plot(curves.index, curves[name], **(arguments | {"marker": None}))
        for name in ("bernstein", "shortcut"):
            lead = np.log(curves[name] / curves.chebyshev)
            x, y = (np.exp(np.interp(0, lead, np.log(v))) for v in (curves.index, curves.chebyshev))
            axes.plot(x, y, "o", color="k", mfc="w", zorder=5)
            arrow = {"arrowstyle": "-", "color": "k", "linewidth": 0.5, "shrinkB": 3}
            axes.annotate(f"{x:.3f}", (x, y), (x, 2 * y + 2.6), ha="center", arrowprops=arrow)
            crossings.append((n, x, f"crossing with {name}", y))
        axes.set(title=f"n = {n}", ylim=(0, 13), xlabel=EPSILON, ylabel="clearance (deviations)")
        risk_axis(axes)
        axes.label_outer()
    style.legend(figure)
    return figure, pd.concat([table, pd.DataFrame(crossings, columns=table.columns)])
