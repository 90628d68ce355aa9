"""Test error over C and the knob."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import (
    cells,
    colour_bar,
    differences,
    outer_labels,
    plain_ticks,
)
from rsvm.study.selection import at_focus, complete_mean

TITLE = "Test error over C and the knob"
CAPTION = (
    "The mean noisy test error at the focus dataset and noise, less that of the plain SVM at its "
    "best C; without the plain SVM, less the lowest of any model. A hatched cell collapsed or "
    "failed for at least one seed."
)
SCALE = differences((0.1, 0.3, 1, 3, 10))


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    fits = at_focus(runs, style.focus, "noise")
    fits = fits.assign(
        knob=np.select([fits.eta.notna(), fits.epsilon.notna()], ["η", "ε"], ""),
        value=fits.eta.fillna(fits.epsilon).fillna(0),
        error=100 * fits.noisy_test_error.mask(fits.collapsed),
    )
    errors = fits.groupby(["model", "knob", "value", "C"]).error
    table = errors.agg(complete_mean).reset_index()
    plain = table.error[table.model == "nominal"].dropna()
    table = style.models(
        table.assign(difference=table.error - (plain if len(plain) else table.error).min())
    )
    names = style.chosen(table.model.unique())
    figure, panels = style.panels(len(names), 5, aspect=1.0, least=1.1, sharex=True)
    for axes, name in zip(panels, names, strict=True):
        rows = table[table.model == name]
        grid, knob = rows.pivot(index="value", columns="C", values="difference"), rows.knob.iloc[0]
        cells(axes, grid.to_numpy(), SCALE)
        axes.set_title(
            fill(style.label(name), 14 if style.room < 5 else 20), size=style.settings.font_size - 1
        )
        axes.set_yticks(range(len(grid)), [f"{value:g}" if knob else "" for value in grid.index])
        plain_ticks(axes, grid.columns, range(grid.shape[1]))
        axes.tick_params("x", labelrotation=90)
    outer_labels(figure, "C", "")
    for axes, name in zip(panels, names, strict=True):
        axes.set_ylabel(table.knob[table.model == name].iloc[0], rotation=0, va="center")
    figure.set_figheight(figure.get_figheight() + 0.5)
    colour_bar(figure, SCALE, "error less the plain SVM's, in points")
    return figure, table[table.model.isin(names)]
