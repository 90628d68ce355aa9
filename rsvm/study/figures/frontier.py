"""Which bound wins."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import EPSILON
from rsvm.study.figures.layout import Style

TITLE = "Which bound wins"
CAPTION = (
    "For centred noise with the same relative variance v in every feature; uniform noise has "
    "v = 1/3. The line is the closed form. Each marker is a pair of models trained on the same "
    "data, and shows which of (38) and (43) had the lower objective."
)


def draw(table: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    figure, (axes,) = style.panels(1, 1, aspect=0.3 if style.room > 5 else 0.65)
    line, trained = table[table.kind == "closed_form"], table[table.kind == "trained"]
    limits = (1.5e-3, 0.6)
    for name, edge, won in (
        ("bernstein", limits[0], trained[trained.advantage > 0]),
        ("chebyshev", limits[1], trained[trained.advantage < 0]),
    ):
        axes.fill_between(
            line.v, line.epsilon, edge, color=style.look.colour(name), alpha=0.12, lw=0
        )
        axes.plot(
            won.v,
            won.epsilon,
            **style.look(name) | {"linestyle": "none", "label": f"{style.label(name)} wins"},
        )
    axes.plot(line.v, line.epsilon, color="k", label="Closed form")
    met = table[table.kind == "trained_crossing"]
    axes.plot(met.v, met.epsilon, "o", color="k", mfc="w", label="Trained models tie")
    axes.set(xscale="log", yscale="log", ylim=limits, ylabel=EPSILON)
    axes.set_xlabel("relative variance v = (std / half-width)²")
    style.legend(figure)
    return figure, table
