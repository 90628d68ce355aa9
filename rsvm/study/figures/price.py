"""The price of robustness."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import look
from rsvm.study.figures.layout import Style
from rsvm.study.selection import at, tuned

TITLE = "The price of robustness"
CAPTION = (
    "Each marker is one value of a model's knob, at tuned C and at the focus dataset and noise. "
    "The violation is the largest exact probability over seeds; markers on the left edge stand "
    "for anything smaller, 0 included. The other axes are means over seeds. Uncovered points have "
    "ξ ≥ 1, so nothing bounds their misclassification."
)
FLOOR = 1e-8
MEASURES = {"noisy_test_error": "noisy test error", "uncovered": "share of uncovered points"}


def draw(runs: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    best = tuned(at(runs, style.focus, "dataset", "noise"))
    best = best.assign(violation=best.violation_exact.fillna(best.violation_max_high))
    seeds = best.groupby(["model", "eta", "epsilon"], dropna=False)
    table = seeds.agg({"violation": "max", **dict.fromkeys(MEASURES, "mean")})
    # A mean over the seeds that did not collapse would flatter the model.
    table = table[seeds.size() == best.seed.nunique()].reset_index()
    figure, panels = style.panels(2, 2, aspect=0.8, sharex=True)
    for axes, (column, label) in zip(panels, MEASURES.items(), strict=True):
        for model, rows in table.groupby("model"):
            axes.plot(
                rows.violation.clip(lower=FLOOR), rows[column], **(look(model) | {"linewidth": 0.7})
            )
        axes.set(xscale="log", xlabel="achieved violation", ylabel=label)
    style.legend(figure, 5)
    return figure, table
