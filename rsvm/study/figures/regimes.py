"""When to use which method."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import cells, colour_bar, differences
from rsvm.study.regimes.gains import PLAIN, gains

TITLE = "When to use which method"
CAPTION = (
    "The plain SVM's test error in percent, and under it each method's difference in points, "
    "averaged over the datasets: blue is better. The lowest error of each column is framed. A "
    "bold number's interval excludes 0, with all the intervals holding together at 95%. Exact "
    "training is on true values with noise to come, and noisy training on observations."
)
SCALE = differences((0.5, 1, 2, 4, 8))


def draw(regimes: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    table = gains(regimes)  # of every method, as hiding one must not narrow the intervals
    table = pd.concat(
        [table[table.method == PLAIN], style.models(table[table.method != PLAIN], "method")]
    )
    shapes = style.chosen(dict.fromkeys(sorted(table["shape"], key="stated".__eq__)))
    table, methods = table[table["shape"].isin(shapes)], list(table.method.unique())
    groups = dict(list(table.groupby(["training", "shape"])))
    # The widest that a row can be, with room for the methods' names and for each number.
    widest = max(len(rows) // len(methods) for rows in groups.values())
    columns = max(1, min(len(shapes), int((style.room - 1.3) / (0.29 * widest + 0.08))))
    lines = [
        some[k : k + columns]
        for training in sorted(set(table.training))
        if (some := [(training, shape) for shape in shapes if (training, shape) in groups])
        for k in range(0, len(some), columns)
    ]
    figure = style.figure(len(lines) * (0.13 * len(methods) + 0.58) + 0.5)
    grid = figure.add_gridspec(len(lines), columns)
    for i, line in enumerate(lines):
        for j, key in enumerate(line):
            axes = figure.add_subplot(grid[i, j])
            _panel(axes, groups[key], methods, style)
            axes.set_yticks(range(len(methods)), [style.label(name) * (not j) for name in methods])
            axes.set_title(
                f"{style.label(key[0])} training\n{style.label(key[1])}", linespacing=1.1
            )
    colour_bar(figure, SCALE, "error less the plain SVM's, in points")
    return figure, table


def _panel(axes: Axes, rows: pd.DataFrame, methods: list[str], style: Style) -> None:
    stated = rows.level.isna().all()
    x, names = pd.factorize(rows.dataset if stated else rows.level, sort=not stated)
    rows = rows.assign(x=x, y=rows.method.map(methods.index))
    points = 100 * rows.pivot(index="y", columns="x", values="difference").to_numpy()
    cells(axes, points, SCALE)
    for row in rows.dropna(subset="error").itertuples():
        value, clear = 100 * row.difference, row.low > 0 or row.high < 0
        text = (
            f"{100 * row.error:.1f}"
            if row.method == PLAIN
            else f"{value:+z.{int(abs(value) < 9.95)}f}"
        )
        faint = not clear and abs(value) <= 2 and row.method != PLAIN
        font = {"size": style.settings.font_size - 2.5, "weight": "bold" if clear else "normal"}
        colour = "w" if abs(value) > 4 else "0.3" if faint else "k"
        place = {"ha": "center", "va": "center_baseline"}
        axes.text(row.x, row.y, text.replace("-", "−"), color=colour, **font, **place)
    for row in (
        rows.dropna(subset="error")
        .sort_values("error", kind="stable")
        .drop_duplicates("x")
        .itertuples()
    ):
        axes.add_patch(
            Rectangle((row.x - 0.5, row.y - 0.5), 1, 1, fill=False, lw=0.9, clip_on=False)
        )
    axes.set_xticks(
        range(len(names)), [style.label(name) if stated else f"{name:g}" for name in names]
    )
    axes.tick_params("x", labelrotation=45 * (stated and len(names) > 2))
    axes.set_xlabel("" if stated else "noise level", labelpad=1, size=style.settings.font_size - 1)
