"""Moments estimated from k replicates."""

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.style import GUIDE
from rsvm.study.figures.layout import Style

TITLE = "Moments estimated from k replicates"
CAPTION = (
    "Skewed bounded noise on 5 features, at ε = 0.1. Plug-in moments are each subject's own; "
    "pooled ones are the default of from_replicates; confidence bounds hold jointly for a point's "
    "features with probability 0.95. The violation is the worst point's under the true law: the "
    "median over the repeats that did not collapse, where one without hits counts as its upper "
    "limit. The reach is how far a set extends, over how far the true bounds do. Bernstein's set "
    "is not cut by those bounds, and collapses where it reaches far beyond them."
)
DASHES = {"plug-in": ":", "pooled": "--", "confidence": "-"}
PANELS = {"violation": "violation", "reach": "reach of the set", "collapsed": "share collapsed"}


def draw(repeats: pd.DataFrame, style: Style) -> tuple[Figure, pd.DataFrame]:
    """The figure, and the numbers that it shows."""
    rate = repeats.violation_max.where(repeats.violation_max > 0, repeats.violation_max_high)
    fits = repeats.assign(
        violation=rate.mask(repeats.collapsed), seen=repeats.violation_max.mask(repeats.collapsed)
    )
    means = {"violation": "median", "seen": "median", "reach": "mean", "collapsed": "mean"}
    table = fits.groupby(["formulation", "moments", "k"]).agg(means).reset_index()
    table = style.models(table, "formulation")
    columns = style.chosen(PANELS if len(table) else ())
    figure, panels = style.panels(len(columns), 3, sharex=True)
    for axes, column in zip(panels, columns, strict=True):
        for (name, moments), rows in table.groupby(["formulation", "moments"], sort=False):
            line = {"linestyle": DASHES[moments], "label": f"{style.label(name)}, {moments}"}
            axes.plot(rows.k, rows[column], **style.look(name) | line)
        if column == "violation":
            unseen = table[table.seen == 0]
            axes.plot(
                unseen.k,
                unseen.violation,
                "v",
                color="0.3",
                mfc="w",
                ms=5,
                label="No hit: upper limit",
            )
            axes.axhline(repeats.bound.max(), label="The bound", **GUIDE)
            axes.set_yscale("log")
        axes.set(xscale="log", xlabel="replicates k", ylabel=PANELS[column])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    style.legend(figure)
    return figure, table
