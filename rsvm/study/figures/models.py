import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rsvm.study.figures.style import Style, look

TITLE = "Each model in the plane"
CAPTION = (
    "Each point with its set, at η = 1, ε = 0.15 and C = 10. Crosses are the worst-case points of "
    "the support vectors (for best_case, the best). The lines are the boundary and the margin."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    models = table.groupby("model", sort=False)
    figure, panels = style.panels(len(models), 4, aspect=1.0, sharex=True, sharey=True)
    x1, x2 = np.meshgrid(*([table[x].min() - 0.1, table[x].max() + 0.1] for x in ("x1", "x2")))
    for axes, (model, rows) in zip(panels, models, strict=False):
        colour, first = look(model)["color"], rows.iloc[0]
        for _, outline in rows[rows.kind == "outline"].groupby("point"):
            axes.fill(outline.x1, outline.x2, facecolor=(colour, 0.2), edgecolor=colour, lw=0.5)
        for label, points in rows[rows.kind == "point"].groupby("label"):
            face = "k" if label > 0 else "w"
            axes.plot(points.x1, points.x2, "o", color="k", mfc=face, ms=2.5, mew=0.5)
        worst = rows[rows.kind == "worst"]
        axes.plot(worst.x1, worst.x2, "x", color="k", ms=4.5, mew=0.9)
        score = first.w1 * x1 + first.w2 * x2 + first.b
        lines = {"colors": colour, "linestyles": ["--", "-", "--"], "linewidths": [0.6, 1.1, 0.6]}
        axes.contour(x1, x2, score, [-1, 0, 1], **lines)
        axes.set(title=look(model)["label"], aspect="equal", xticks=[], yticks=[])
    return figure, table
