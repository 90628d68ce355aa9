"""Moments estimated from k replicates."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE, look
from rsvm.study.figures.layout import Style, plain_ticks

TITLE = "Moments estimated from k replicates"
CAPTION = (
    "Skewed bounded noise on 5 features, at ε = 0.1. Plug-in moments are each subject's own; "
    "pooled ones are the default of from_replicates; confidence bounds hold jointly for a point's "
    "features with probability 0.95. The violation is that of the worst point under the true law: "
    "the median over repeats, where a repeat without hits counts as its upper limit. Collapsed "
    "fits are left out of the first two panels."
)
DASHES = {"plug-in": ":", "pooled": "--", "confidence": "-"}
PANELS = {"violation": "violation", "test_error": "test error", "collapsed": "share collapsed"}


def draw(repeats: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    rate = repeats.violation_max.where(repeats.violation_max > 0, repeats.violation_max_high)
    fits = repeats.assign(
        violation=rate.mask(repeats.collapsed),
        violation_max=repeats.violation_max.mask(repeats.collapsed),
        test_error=repeats.test_error.mask(repeats.collapsed),
    )
    means = {
        "violation": "median",
        "test_error": "mean",
        "collapsed": "mean",
        "violation_max": "median",
    }
    table = fits.groupby(["formulation", "moments", "k"]).agg(means).reset_index()
    figure, panels = style.panels(3, 3, sharex=True)
    for axes, (column, label) in zip(panels, PANELS.items(), strict=True):
        for (name, moments), rows in table.groupby(["formulation", "moments"]):
            line = {
                "linewidth": 1.1,
                "markersize": 3.5,
                "linestyle": DASHES[moments],
                "label": f"{name}, {moments}",
            }
            axes.plot(rows.k, rows[column], **(look(name) | line))
        axes.set(xscale="log", xlabel="replicates k", ylabel=label)
        plain_ticks(axes, sorted(table.k.unique()))
    unseen = table[table.violation_max == 0]
    limits = {"color": "0.3", "mfc": "w", "ms": 5, "label": "no hit: upper limit"}
    panels[0].plot(unseen.k, unseen.violation, "v", **limits)
    panels[0].axhline(repeats.bound.max(), label="the bound", **GUIDE)
    panels[0].set_yscale("log")
    panels[2].set_ylim(-0.05, 1.05)
    style.legend(figure, 3)
    return figure, table
