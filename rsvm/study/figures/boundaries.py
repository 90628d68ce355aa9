import pandas as pd
from matplotlib.figure import Figure

from rsvm.study.figures.style import Style, look

TITLE = "Kernel models in the plane"
CAPTION = (
    "The boundary and the margin, under uniform noise of about a twentieth of each feature's "
    "deviation, at η = 1, ε = 0.1 and C = 10. The polynomial has degree 3."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    models = table.groupby(["dataset", "formulation", "kernel"], sort=False)
    figure, panels = style.panels(len(models), 4, aspect=0.8)
    for axes, ((_, name, kernel), rows) in zip(panels, models, strict=False):
        grid = rows[rows.kind == "grid"].pivot(index="x2", columns="x1", values="value")
        lines = {"linestyles": ["--", "-", "--"], "linewidths": [0.6, 1.2, 0.6]}
        axes.contour(
            grid.columns, grid.index, grid, [-1, 0, 1], colors=look(name)["color"], **lines
        )
        for label, points in rows[rows.kind == "point"].groupby("value"):
            face = "0.3" if label > 0 else "w"
            axes.plot(points.x1, points.x2, "o", color="0.3", mfc=face, ms=2, mew=0.4)
        axes.set(title=f"{name}, {kernel}", xticks=[], yticks=[])
    return figure, table
