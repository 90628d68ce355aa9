"""The marks and scales that several figures share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from rsvm.arrays import Array
from rsvm.reporting.style import GUIDE

NO_HIT: dict[str, Any] = {"marker": "v", "mfc": "none", "mew": 0.6, "ms": 3, "linestyle": "none"}
SAMPLED = {
    "Sampled": {"color": "0.3", "marker": "o", "linestyle": "none"},
    "No hit: upper limit": NO_HIT | {"color": "0.3"},
}
BOUND = {"The bound": GUIDE}


def violations(axes: Axes, x: Any, rows: pd.DataFrame, look: dict[str, Any]) -> None:
    """Sampled rates with their intervals. A rate without hits is drawn as its upper limit."""
    x, hit = np.asarray(x), (rows.violation_max > 0).to_numpy()
    seen = rows[hit]
    axes.vlines(x[hit], seen.violation_max_low, seen.violation_max_high, look["color"], lw=0.6)
    axes.plot(x[hit], seen.violation_max, **(look | {"linestyle": "none", "markersize": 3}))
    axes.plot(x[~hit], rows.violation_max_high[~hit], color=look["color"], **NO_HIT)


def apart(names: Any, width: float = 0.7) -> dict[str, float]:
    """Offsets that set these series side by side, so that equal ones do not hide each other."""
    names = list(dict.fromkeys(names))
    return {name: width * ((k + 0.5) / len(names) - 0.5) for k, name in enumerate(names)}


def plain_ticks(axes: Axes, values: Any, places: Any = None) -> None:
    """Ordinary numbers on the x axis, and no others."""
    axes.set_xticks(values if places is None else places, [f"{value:g}" for value in values])
    axes.set_xticks([], minor=True)


def outer_labels(figure: Figure, x: str, y: str) -> None:
    """Label the lowest panel of each column, and the first of each row."""
    lowest = {axes.get_subplotspec().colspan.start: axes for axes in figure.axes}
    for axes in figure.axes:
        first = axes.get_subplotspec().is_first_col()
        axes.set(xlabel=x if axes in lowest.values() else "", ylabel=y if first else "")


def differences(steps: tuple[float, ...]) -> ScalarMappable:
    """Blue for a fall in error and red for a rise, in classes that end at plus and minus these."""
    ends = [*(-step for step in reversed(steps)), *steps]
    colours = colormaps["RdBu_r"](np.linspace(0.1, 0.9, len(ends) + 1))
    return ScalarMappable(BoundaryNorm(ends, len(colours), extend="both"), ListedColormap(colours))


def cells(axes: Axes, values: Array, scale: ScalarMappable) -> None:
    """A coloured cell for each value, the first row on top. NaN is hatched."""
    rows, columns = values.shape
    x, y = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(x, y, values, norm=scale.norm, cmap=scale.cmap, edgecolor="w", linewidth=0.5)
    axes.patch.set(hatch="////", edgecolor="0.7")
    axes.set_ylim(rows - 0.5, -0.5)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def colour_bar(figure: Figure, scale: ScalarMappable, label: str) -> None:
    """Under all the panels."""
    height = figure.get_figheight()
    bar = figure.colorbar(
        scale, ax=figure.axes, location="bottom", label=label, format="{x:+g}", aspect=35,
        fraction=0.12 / height, pad=0.08 / height, shrink=0.9,
    )  # fmt: skip
    bar.set_ticks([end for end in bar.get_ticks() if figure.get_figwidth() > 5 or abs(end) >= 1])
    bar.outline.set_linewidth(0.4)
