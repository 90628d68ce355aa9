"""Each dataset's errors against the noise's level."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import apart, outer_labels, plain_ticks
from rsvm.study.selection import at, complete_mean

TITLE = "Test error on each dataset"
CAPTION = (
    "Means over the repeats, for noise of the focus shape and each kind of training. The methods "
    "stand side by side at each level. The grey bars are the Bayes error, the least that any rule "
    "can have, where it is known."
)


def draw(regimes: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    rows = style.models(at(regimes[regimes["shape"] != "stated"], style.focus, "shape"), "method")
    groups = rows.groupby(["dataset", "training", "shape", "method", "level"], sort=False)
    means = groups[["error", "bayes_error"]].agg(complete_mean)
    table = (100 * means).reset_index()
    datasets, levels = style.chosen(table.dataset.unique()), np.unique(table.level)
    keys = [(name, training) for name in datasets for training in sorted(set(table.training))]
    figure, panels = style.panels(len(keys), 4, aspect=0.8 if style.room > 5 else 0.6, sharex=True)
    offsets = apart(table.method, 0.8)
    for axes, (name, training) in zip(panels, keys, strict=True):
        some = table[(table.dataset == name) & (table.training == training)]
        for method, errors in some.groupby("method", sort=False):
            x = levels.searchsorted(errors.level) + offsets[method]
            axes.plot(
                x, errors.error, **style.look(method) | {"linestyle": "none", "markersize": 3}
            )
        bayes = some.groupby("level").bayes_error.mean()
        x = levels.searchsorted(bayes.index)
        axes.hlines(bayes, x - 0.45, x + 0.45, "0.7", lw=2, zorder=1)
        axes.vlines(
            np.arange(1, len(levels)) - 0.5,
            0,
            1,
            "0.9",
            lw=0.5,
            transform=axes.get_xaxis_transform(),
        )
        title = f"{style.label(name)}: {style.label(training).lower()}"
        axes.set_title(title, size=style.settings.font_size - 1)
        axes.set_ylim(0, 1.1 * max(1, table.error[table.dataset == name].max()))
        plain_ticks(axes, levels, range(len(levels)))
    outer_labels(figure, "noise level", "error, %")
    known = table.bayes_error.notna().any()
    style.legend(figure, {"Bayes error": {"color": "0.7", "linewidth": 2}} if known else None)
    return figure, table[table.dataset.isin(datasets)]
