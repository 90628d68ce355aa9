"""Test error over C and the knob."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from rsvm.reporting.style import look
from rsvm.study.figures.layout import Style
from rsvm.study.selection import at

TITLE = "Test error over C and the knob"
CAPTION = (
    "The mean noisy test error in percent, at the focus dataset and noise. A hatched cell is "
    "masked, because its fit collapsed or failed for at least one seed."
)


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = at(runs, style.focus, "dataset", "noise")
    fits = fits.assign(
        knob=fits.eta.isna().map({True: "ε", False: "η"}),
        value=fits.eta.fillna(fits.epsilon),
        masked=fits.collapsed | (fits.status != "ok"),
    )
    cells = fits.groupby(["knob", "model", "value", "C"])
    table = cells.agg(error=("noisy_test_error", "mean"), masked=("masked", "any")).reset_index()
    table["error"] = 100 * table.error.mask(table.masked)
    figure, panels = style.panels(table.model.nunique(), 4, aspect=1.1)
    colours = {"vmin": table.error.min(), "vmax": table.error.quantile(0.97), "cmap": "cividis_r"}
    for axes, ((knob, model), rows) in zip(panels, table.groupby(["knob", "model"]), strict=False):
        grid = rows.pivot(index="value", columns="C", values="error")
        grid = grid.rename(index="{:g}".format, columns="{:g}".format)
        axes.patch.set(hatch="////", edgecolor="0.7")
        small = {"fontsize": style.settings.font_size - 2}
        labels = {"xticklabels": True, "yticklabels": True, "annot_kws": small}
        sns.heatmap(grid, ax=axes, annot=True, fmt=".1f", cbar=False, **colours, **labels)
        axes.set(title=look(model)["label"], ylabel=knob)
        axes.tick_params(rotation=0, length=0)
    return figure, table
