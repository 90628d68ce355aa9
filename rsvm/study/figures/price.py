"""The price of robustness."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE
from rsvm.study.figures.layout import Style
from rsvm.study.figures.marks import outer_labels
from rsvm.study.selection import at_focus, tuned

TITLE = "The price of robustness"
CAPTION = (
    "Each marker is one value of a model's knob, at tuned C and at the focus dataset and noise; a "
    "value that collapsed on any seed is left out. The violation is the largest exact probability "
    "over seeds, and the left edge stands for anything smaller, 0 included. The error is the mean "
    "over seeds. The dashed line is the plain SVM's, and the grey dots are the other models."
)
FLOOR = 1e-8


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    best = tuned(at_focus(runs, style.focus, "noise"))
    best = best.assign(violation=best.violation_exact.fillna(best.violation_max_high))
    seeds = best.groupby(["formulation", "model", "eta", "epsilon"], dropna=False)
    table = seeds.agg({"violation": "max", "noisy_test_error": "mean", "uncovered": "mean"})
    # A mean over the seeds that did not collapse would flatter the model.
    table = table[seeds.size() == best.seed.nunique()].reset_index()
    plain = 100 * table.noisy_test_error[table.model == "nominal"]
    table = style.models(table[table.model != "nominal"])
    names = style.chosen(table.formulation.unique())
    figure, panels = style.panels(len(names), 4, aspect=0.7, sharex=True, sharey=True)
    x, y = table.violation.clip(lower=FLOOR), 100 * table.noisy_test_error
    for axes, name in zip(panels, names, strict=True):
        axes.plot(x, y, ".", color="0.85", ms=3)
        for error in plain:
            axes.axhline(error, **GUIDE)
        models = table[table.formulation == name].groupby("model")
        for model, rows in models:
            look = style.look(model)
            axes.plot(
                x[rows.index],
                y[rows.index],
                **look | {"label": look["label"] * (len(models) > 1) or None},
            )
        axes.set(
            title=style.label(name if len(models) > 1 else model),
            xscale="log",
            xticks=[1e-8, 1e-4, 1],
        )
    outer_labels(figure, "achieved violation", "noisy error, %")
    style.legend(figure, {style.label("nominal"): GUIDE} if len(plain) else None)
    return figure, table[table.formulation.isin(names)]
