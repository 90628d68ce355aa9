"""The panels, legends and axes that the study's figures share."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsvm.study.config import Figures, Focus

EPSILON, ETA = r"risk $\varepsilon$", r"set size $\eta$"


@dataclass(frozen=True)
class Style:
    """What the config says of every figure."""

    settings: Figures
    focus: Focus

    def applied(self) -> AbstractContextManager[None]:
        """A context with Matplotlib set accordingly."""
        size = self.settings.font_size
        rc = dict(sns.axes_style("ticks")) | {
            "font.family": self.settings.font,
            "font.size": size,
            "axes.titlesize": size,
            "legend.fontsize": size,
            "xtick.labelsize": size - 1,
            "ytick.labelsize": size - 1,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "lines.linewidth": 1.1,
            "lines.markersize": 3.5,
            "legend.frameon": False,
            "savefig.dpi": self.settings.dpi,
            "pdf.fonttype": 42,
            "svg.hashsalt": "rsvm",
        }
        return mpl.rc_context(rc)

    def panels(
        self, count: int, columns: int, aspect: float = 0.85, **shared: Any
    ) -> tuple[Figure, list[Axes]]:
        """At the configured width, with fewer columns if that is narrow, and room for a legend."""
        width, count = self.settings.width, max(1, count)
        columns = max(1, min(columns, count, int(width / 1.55)))
        if width < 5 and count < 4:
            columns, aspect = 1, 0.55
        rows = -(-count // columns)
        height = rows * max(1.5, min(3.4, aspect * width / columns)) + 0.6
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
        for unused in axes[count:]:
            unused.remove()
        return figure, axes[:count]

    def legend(self, figure: Figure, columns: int = 4) -> None:
        """One legend under all the panels."""
        entries = {
            label: handle
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        columns = max(1, min(columns, round(columns * self.settings.width / 6.5)))
        if entries:
            figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def violations(axes: Axes, x: pd.Series, rows: pd.DataFrame, **arguments: Any) -> None:
    """Sampled rates with their intervals. A rate without hits is drawn as its upper limit."""
    hit, rate = rows.violation_max > 0, rows.violation_max
    spans = np.array([rate - rows.violation_max_low, rows.violation_max_high - rate])[:, hit]
    arguments = arguments | {"linestyle": "none", "markersize": 3.5}
    axes.errorbar(x[hit], rate[hit], spans, elinewidth=0.7, **(arguments | {"label": None}))
    axes.plot([], [], **arguments)
    limits = {"marker": "v", "markerfacecolor": "none", "markeredgewidth": 0.7, "linestyle": "none"}
    axes.plot(x[~hit], rows.violation_max_high[~hit], color=arguments["color"], **limits)
    if not hit.all():
        axes.plot([], [], color="0.3", label="no hit: upper limit", **limits)


def plain_ticks(axes: Axes, values: list[float]) -> None:
    """Ordinary numbers on a logarithmic x axis."""
    axes.set_xticks(values, [f"{value:g}" for value in values])
    axes.set_xticks([], minor=True)


def risk_axis(axes: Axes) -> None:
    """A logarithmic x axis with ordinary numbers."""
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
