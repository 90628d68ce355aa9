"""Each model in the plane."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.plane import draw_plane, frame_plane
from rsvm.reporting.style import look
from rsvm.study.figures.layout import Style

TITLE = "Each model in the plane"
CAPTION = (
    "Each point with its set, at η = 1, ε = 0.15 and C = 10. Crosses are the worst-case points of "
    "the support vectors (for best_case, the best; for expected_hinge, the dual solution's). The "
    "lines are the boundary and the margin."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    models = table.groupby("model", sort=False)
    figure, panels = style.panels(len(models), 4, aspect=1.0, sharex=True, sharey=True)
    for axes, (model, rows) in zip(panels, models, strict=False):
        draw_plane(rows, axes, look(model)["color"], size=2.5)
        frame_plane(table, axes)
        axes.set(title=look(model)["label"], aspect="equal", xticks=[], yticks=[])
    return figure, table
