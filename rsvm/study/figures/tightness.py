"""The guarantees under strain."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsvm.reporting.style import EPSILON, GUIDE
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import (
    BOUND,
    apart,
    plain_ticks,
    violations,
)

TITLE = "Extremal laws, and misstated error bars"
CAPTION = (
    "The worst point's sampled violation, with its interval. First, each bound on its own "
    "extremal law, which nearly attains it; Bernstein's has one feature. Then uniform noise on 10 "
    "features that is larger than the models were told: a promise breaks where its curve crosses "
    "the bound."
)


def draw(
    tightness: pd.DataFrame, misstated: pd.DataFrame, style: Style
) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    extremal = style.models(tightness[tightness.case == "extremal"], "formulation")
    strained = style.models(misstated[misstated.noise == "uniform_box"])
    cases = style.chosen([*extremal.case.unique(), *strained.epsilon.unique()])
    figure, panels = style.panels(len(cases), 3, aspect=0.95, sharey=True)
    for axes, case in zip(panels, cases, strict=True):
        if case == "extremal":
            _extremal(axes, extremal, style)
        else:
            _misstated(axes, strained[strained.epsilon == case], style)
        axes.set(
            yscale="log", ylim=(1e-4, 1), ylabel="violation" * axes.get_subplotspec().is_first_col()
        )
    style.legend(figure, BOUND)
    return figure, pd.concat([extremal, strained.assign(case="misstated")])


def _extremal(axes: Axes, table: pd.DataFrame, style: Style) -> None:
    risks, offsets = np.unique(table.bound), apart(table.formulation, 0.25)
    for name, rows in table.groupby("formulation", sort=False):
        violations(axes, rows.bound * np.exp(offsets[name]), rows, style.look(name))
    axes.hlines(risks, risks / 1.35, risks * 1.35, GUIDE["color"], "--", lw=0.8, zorder=1)
    axes.set(title="Extremal laws", xscale="log", xlabel=EPSILON)
    plain_ticks(axes, risks)


def _misstated(axes: Axes, table: pd.DataFrame, style: Style) -> None:
    epsilon = table.epsilon.iloc[0]
    for model, rows in table[table.violation_max > 0].groupby("model", sort=False):
        line = style.look.line(model)
        axes.plot(rows.ratio, rows.violation_max, **line)
        axes.vlines(
            rows.ratio, rows.violation_max_low, rows.violation_max_high, line["color"], lw=0.6
        )
    axes.axhline(epsilon, **GUIDE)
    axes.set(title=f"Misstated, ε = {epsilon:g}", xscale="log", xlabel="true over stated deviation")
    plain_ticks(axes, [1, 1.5, 2, 3, 5])
