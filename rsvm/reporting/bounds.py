"""The clearance that each bound demands, drawn against the risk."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rsvm.evaluation.bounds import Noise, crossing, with_bounds_of
from rsvm.formulations import Formulation
from rsvm.formulations.chebyshev import kappa_chebyshev
from rsvm.knobs import checked
from rsvm.reporting.style import GUIDE, Looks, risk_axis


def plot_bounds(
    *,
    half_width: float,
    std: float,
    n: int,
    epsilon: float,
    others: Sequence[Formulation] = (),
    ax: Axes | None = None,
) -> Axes:
    """Draw the clearances of `compare_bounds` at every risk, and circle the crossing.

    Parameters
    ----------
    half_width, std, n, epsilon, others
        As for `compare_bounds`. A line marks `epsilon`.
    ax : matplotlib.axes.Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib.axes.Axes
        With a label on each bound, for ``ax.legend()``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from rsvm import plot_bounds
    >>> ax = plot_bounds(half_width=1, std=0.5, n=10, epsilon=0.05, ax=Figure().subplots())
    >>> ax.get_legend_handles_labels()[1][:2]
    ['gaussian', 'chebyshev']
    """
    noise = Noise.stated(half_width, std, n)
    epsilon = checked("epsilon", epsilon, lambda x: 0 < x < 1, "in (0, 1)")
    meet = crossing(noise.width**-2)
    least = min(1e-3, epsilon / 3, meet / 3)
    curves = noise.clearances(with_bounds_of(others), np.geomspace(least, max(0.5, epsilon), 80))
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    ax.axvline(epsilon, **GUIDE)
    top = 1.2 * curves.clearance[curves.curve == "bernstein"].max()
    draw_clearances(curves, ax, Looks(), [meet], max(top, 1.1 * kappa_chebyshev(epsilon)))
    return ax


def draw_clearances(
    curves: pd.DataFrame, axes: Axes, look: Looks, crossings: Sequence[float], top: float
) -> None:
    """Draw what `Noise.clearances` gives, and mark those risks on Chebyshev's curve."""
    for name, rows in curves.groupby("curve", sort=False):
        line = {"linewidth": 1.1} | look.line(name) | {"marker": None}
        axes.plot(rows.epsilon, rows.clearance, **line)
    for epsilon in crossings:
        at = epsilon, kappa_chebyshev(epsilon)
        axes.plot(*at, "o", color="k", mfc="w", zorder=5)
        arrow = {"arrowstyle": "-", "color": "k", "linewidth": 0.5, "shrinkB": 3}
        above = epsilon, min(1.7 * at[1] + top / 4, 0.95 * top)
        axes.annotate(f"{epsilon:.3g}", at, above, ha="center", arrowprops=arrow)
    axes.set(ylim=(0, top), ylabel="clearance (deviations)")
    risk_axis(axes)
