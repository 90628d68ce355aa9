"""One look for every figure, and one colour and marker for each model."""

import zlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsvm.study.files import atomic

# From the palettes of Okabe and Ito, and of Paul Tol. Markers repeat what the colours say.
LOOKS = {
    "nominal": ("#000000", "o"),
    "best_case": ("#888888", "X"),
    "ball": ("#44AA99", "o"),
    "ball_lp": ("#999933", "P"),
    "interval": ("#882255", "s"),
    "polyhedral": ("#332288", "h"),
    "chebyshev": ("#D55E00", "o"),
    "chebyshev_box": ("#E69F00", "D"),
    "gaussian": ("#CC79A7", "*"),
    "bernstein": ("#0072B2", "s"),
    "bernstein_box": ("#56B4E9", "P"),
    "chernoff": ("#009E73", "^"),
}
SPARE = [("#AA4499", "<"), ("#117733", ">"), ("#CC6677", "d"), ("#DDCC77", "p")]
# Other models often coincide with these, so they are drawn wider, and underneath.
BROAD = ("chebyshev", "bernstein", "interval")
GUIDE: dict[str, Any] = {"color": "0.3", "linestyle": "--", "linewidth": 0.8, "zorder": 1}
EPSILON, ETA = r"risk $\varepsilon$", r"set size $\eta$"
# Without a date, the same figure has the same bytes.
UNDATED: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def look(model: str) -> dict[str, Any]:
    """Plot arguments for a model's label, such as "ball (p=2)"."""
    name, _, details = model.partition(" ")
    colour, marker = LOOKS.get(name) or SPARE[zlib.crc32(name.encode()) % len(SPARE)]
    dashes = {"": "-", "(p=2)": "-", "(p=inf)": "--", "(p=1)": ":"}
    dash = dashes.get(details) or ["-", "--", "-.", ":"][zlib.crc32(details.encode()) % 4]
    line = {"color": colour, "marker": marker, "linestyle": dash}
    weight = {"linewidth": 2.2, "markersize": 5, "zorder": 1.5} if name in BROAD else {}
    return line | weight | {"label": model.replace("$", r"\$")}


@dataclass(frozen=True)
class Style:
    settings: dict[str, Any]
    focus: dict[str, Any]

    def applied(self) -> AbstractContextManager[None]:
        size = self.settings["font_size"]
        rc = dict(sns.axes_style("ticks")) | {
            "font.family": self.settings["font"],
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
            "savefig.dpi": self.settings["dpi"],
            "pdf.fonttype": 42,
            "svg.hashsalt": "rsvm",
        }
        return mpl.rc_context(rc)

    def panels(
        self, count: int, columns: int, aspect: float = 0.85, **shared: Any
    ) -> tuple[Figure, list[Axes]]:
        """At the configured width, with fewer columns if that is narrow, and room for a legend."""
        width, count = self.settings["width"], max(1, count)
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
        columns = max(1, min(columns, round(columns * self.settings["width"] / 6.5)))
        if entries:
            figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def save(figure: Figure, path: Path) -> None:
    with atomic(path) as temporary:
        figure.savefig(temporary, metadata=UNDATED.get(path.suffix))
    # Each pass of the layout moves things a little: keep the first for all formats.
    figure.set_layout_engine("none")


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
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
