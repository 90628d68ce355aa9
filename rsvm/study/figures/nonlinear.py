"""Kernel models: their boundaries, and their violations."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsvm.reporting.plane import draw_plane
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import NO_HIT, apart

TITLE = "Kernel models"
CAPTION = (
    "Above, the boundary and the margin on 40 points with their sets, under uniform noise of a "
    "tenth of each feature's deviation, at η = 1, ε = 0.1 and C = 10. Below, on more points with "
    "half that noise, the inputs are perturbed and the real classifier is evaluated: the worst "
    "point's sampled violation, with its interval. The ball and the box promise 0, and the plain "
    "SVM nothing. Chebyshev is told the law. The polynomial has degree 3."
)
KERNELS = {"rbf": "RBF", "poly": "cubic"}
MARKERS = {"moons": "o", "circles": "s"}


def draw(
    boundaries: pd.DataFrame, nonlinear: pd.DataFrame, style: Style
) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    planes = list(
        style.models(boundaries, "formulation").groupby(["formulation", "kernel"], sort=False)
    )
    fits = style.models(nonlinear[~nonlinear.collapsed], "formulation")
    parts = style.chosen(["boundaries"] * bool(planes) + ["violations"] * bool(len(fits)))
    rows, columns = style.grid(len(planes) or 1, 4)
    heights = {
        "boundaries": rows * min(1.8, 0.8 * style.room / columns),
        "violations": 0.5 + 0.07 * len(fits),
    }
    figure = style.figure(sum(heights[part] for part in parts))
    halves = figure.subfigures(
        len(parts), squeeze=False, height_ratios=[heights[part] for part in parts]
    )
    for half, part in zip(halves.flat, parts, strict=True):
        if part == "violations":
            _violations(half.subplots(), fits, style)
            continue
        for k, ((name, kernel), plane) in enumerate(planes, 1):
            axes = half.add_subplot(rows, columns, k)
            draw_plane(plane, axes, style.look.colour(name), size=1.8)
            axes.set(title=f"{style.label(name)}, {KERNELS[kernel]}", xticks=[], yticks=[])
            for line in axes.lines:
                line.set_label("_")
    if "violations" in parts:
        keys = {
            style.label(name): {"color": "0.3", "marker": m, "ls": "none"}
            for name, m in MARKERS.items()
        }
        bound = {"color": "0.7", "marker": "|", "mew": 2.5, "ms": 8, "ls": "none"}
        style.legend(
            figure,
            keys
            | {"No hit: upper limit": NO_HIT | {"color": "0.3", "marker": "<"}, "The bound": bound},
        )
    return figure, fits


def _violations(axes: Axes, fits: pd.DataFrame, style: Style) -> None:
    places: dict[str, float] = {}
    for fit in (
        fits.sort_values(["kernel", "noise"], kind="stable")
        .pipe(style.models, "formulation")
        .itertuples()
    ):
        name, chance = f"{style.label(fit.formulation)}, {KERNELS[fit.kernel]}", 0 < fit.bound < 1
        name += f", {style.label(fit.noise)}, ε = {fit.bound:g}" * chance
        y, colour = places.setdefault(name, len(places)), style.look.colour(fit.formulation)
        if chance:
            axes.vlines(fit.bound, y - 0.45, y + 0.45, "0.7", lw=2.5, zorder=1)
        y += apart(MARKERS, 0.8)[fit.dataset]
        if fit.violation_max:
            axes.hlines(y, fit.violation_max_low, fit.violation_max_high, colour, lw=0.6)
            axes.plot(fit.violation_max, y, MARKERS[fit.dataset], color=colour, ms=2.8)
        else:
            axes.plot(fit.violation_max_high, y, color=colour, **NO_HIT | {"marker": "<"})
    axes.set(xscale="log", xlim=(1e-4, 1), xlabel="violation", ylim=(len(places) - 0.5, -0.5))
    axes.set_yticks(list(places.values()), list(places))
