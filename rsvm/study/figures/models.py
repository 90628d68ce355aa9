"""Each model in the plane."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.plane import draw_plane, frame_plane
from rsvm.study.figures.layout import Style

TITLE = "Each model in the plane"
CAPTION = (
    "Each point with its set, at η = 1, ε = 0.15 and C = 10. Crosses are the worst-case points of "
    "the support vectors (for the best case, the best; for the expected hinge, the dual "
    "solution's). The lines are the boundary and the margin."
)


def draw(gallery: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    table = style.models(gallery)
    names = style.chosen(table.formulation.unique())
    figure, panels = style.panels(len(names), 5, aspect=1.1, least=1.1, sharex=True, sharey=True)
    for axes, name in zip(panels, names, strict=True):
        rows = table[table.formulation == name]
        draw_plane(rows, axes, style.look.colour(name), size=2.2)
        frame_plane(table, axes)
        axes.set(title=style.label(rows.model.iloc[0]), aspect="equal", xticks=[], yticks=[])
    return figure, table
