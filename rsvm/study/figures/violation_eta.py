"""The worst-case models against the size of their sets."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import ETA
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import (
    SAMPLED,
    apart,
    plain_ticks,
    violations,
)
from rsvm.study.selection import at_focus, usable, worst

TITLE = "The worst-case models against the size of their sets"
CAPTION = (
    "At the focus dataset, noise and C: the worst point's sampled violation over all seeds, with "
    "its interval, and the mean test errors. The models stand side by side at each size. The best "
    "case moves the points the favourable way, and guarantees nothing."
)
PANELS = {
    "violation_max": "violation",
    "noisy_test_error": "noisy test error",
    "worst_case_test_error": "worst-case test error",
}


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = usable(
        at_focus(runs[runs.eta.notna() | (runs.model == "nominal")], style.focus, "noise", "C")
    )
    keys = ["model", "eta"]
    table = worst(fits, keys)[[*keys, "violation_max", "violation_max_low", "violation_max_high"]]
    table = table.join(fits.groupby(keys, dropna=False)[list(PANELS)[1:]].mean(), on=keys)
    plain, sized = table[table.eta.isna()], style.models(table.dropna(subset="eta"))
    columns, sizes = style.chosen(PANELS if len(sized) else ()), np.unique(sized.eta)
    figure, panels = style.panels(len(columns), 3, sharex=True)
    offsets = apart(sized.model, 0.6)
    for axes, column in zip(panels, columns, strict=True):
        for value in plain[column]:
            axes.axhline(value, **style.look("nominal") | {"marker": None, "linestyle": "--"})
        for model, rows in sized.groupby("model", sort=False):
            x = sizes.searchsorted(rows.eta) + offsets[model]
            if column == "violation_max":
                violations(axes, x, rows, style.look(model))
                axes.set_yscale("log")
            else:
                axes.plot(x, rows[column], **style.look(model))
        axes.set(xlabel=ETA, ylabel=PANELS[column])
        plain_ticks(axes, sizes, range(len(sizes)))
    style.legend(figure, dict(list(SAMPLED.items())[1:]))
    return figure, pd.concat([plain, sized])
