"""Violation against the risk."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import EPSILON
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import (
    SAMPLED,
    apart,
    outer_labels,
    plain_ticks,
    violations,
)
from rsvm.study.selection import at_focus, usable, worst

TITLE = "Violation against the risk"
CAPTION = (
    "The worst point over all seeds, at the focus dataset and C. The models stand side by side at "
    "each risk. Markers are sampled rates with their intervals. Lines are exact probabilities, "
    "and leave the panel where those are tiny or 0. Above a grey bar the promise is broken."
)
FLOOR = 1e-5
COLUMNS = ["guaranteed", "violation_max", "violation_max_low", "violation_max_high"]
KEYS = {
    "Exact": {"color": "0.3"},
    "Exact, outside its assumptions": {"color": "0.3", "linestyle": ":"},
    **SAMPLED,
    "The bound": {"color": "0.7", "linewidth": 2.5},
}


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = usable(at_focus(runs.dropna(subset="epsilon"), style.focus, "C"))
    keys = ["noise", "model", "epsilon"]
    table = worst(fits, keys)[[*keys, *COLUMNS]]
    table = style.models(table.join(fits.groupby(keys).violation_exact.max(), on=keys))
    noises, risks = style.chosen(sorted(set(table.noise))), np.unique(table.epsilon)
    figure, panels = style.panels(len(noises), 2, aspect=0.45, least=1.6, sharex=True, sharey=True)
    places, offsets = np.arange(len(risks)), apart(table.model, 0.8)
    for axes, noise in zip(panels, noises, strict=True):
        axes.hlines(risks, places - 0.45, places + 0.45, "0.7", lw=2.5, zorder=1)
        for model, rows in table[table.noise == noise].groupby("model", sort=False):
            x, look = risks.searchsorted(rows.epsilon) + offsets[model], style.look(model)
            exact, dash = (
                rows.violation_exact.clip(lower=1e-30),
                "-" if rows.guaranteed.all() else ":",
            )
            axes.plot(x, exact, color=look["color"], linestyle=dash, lw=0.8)
            violations(axes, x, rows, look)
        axes.set(title=style.label(noise), yscale="log", ylim=(FLOOR, 1.5))
        plain_ticks(axes, risks, places)
        axes.tick_params(
            "x",
            labelrotation=90
            * (style.room / figure.axes[0].get_gridspec().ncols < 0.36 * len(risks)),
        )
    outer_labels(figure, EPSILON, "violation")
    style.legend(figure, KEYS)
    return figure, table[table.noise.isin(noises)]
