"""Kernel models in the plane."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.plane import draw_plane
from rsvm.reporting.style import look
from rsvm.study.figures.layout import Style

TITLE = "Kernel models in the plane"
CAPTION = (
    "Each point's set, the boundary and the margin, under uniform noise of about a twentieth of "
    "each feature's deviation, at η = 1, ε = 0.1 and C = 10. The polynomial has degree 3."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    models = table.groupby(["dataset", "formulation", "kernel"], sort=False)
    figure, panels = style.panels(len(models), 4, aspect=0.8)
    for axes, ((_, name, kernel), rows) in zip(panels, models, strict=False):
        draw_plane(rows, axes, look(name)["color"], size=1.6)
        axes.set(title=f"{name}, {kernel}", xticks=[], yticks=[])
    return figure, table
