"""A classifier of two features, drawn with its points and their sets.

The picture is first worked out as a table, which the study saves so that it can draw without
training.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from rsvm.arrays import Array
from rsvm.errors import MissingFieldError
from rsvm.evaluation.pipelines import Unwrapped, unwrap
from rsvm.reporting.style import Looks, as_text

FACES = ("w", "k", "0.6")
MARKERS = "os^Dvph"


def plot_model(model: Any, data: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Draw the points, the sets that the model guards against, its boundary and its margin.

    Crosses mark where a linear model's support vectors lie at their worst. With several classes
    the lines are the borders between them, without margins.

    Parameters
    ----------
    model : RobustSVC or Pipeline
        Fitted, with or without a kernel.
    data : UncertainData or array-like of shape (m, 2)
        The points.
    y : array-like of shape (m,)
        Their labels.
    ax : matplotlib.axes.Axes, optional
        By default, the current ones.

    Returns
    -------
    matplotlib.axes.Axes
        With a label on each class's points, for ``ax.legend()``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from rsvm import RobustSVC, UncertainData, plot_model
    >>> data, y = UncertainData([[0, 0], [0, 2], [3, 1], [4, 3]], std=0.1), list("aabb")
    >>> ax = plot_model(RobustSVC().fit(data, y), data, y, Figure().subplots())
    >>> ax.get_legend_handles_labels()[1]
    ['a', 'b']
    """
    found = unwrap(model, data)
    table = plane_table(model, data, y)
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    draw_plane(table, ax, Looks().colour(found.estimator.formulation_), size=4)
    if names := found.data.feature_names:
        ax.set_xlabel(names[0], parse_math=False)
        ax.set_ylabel(names[1], parse_math=False)
    return ax


def plane_table(model: Any, data: Any, y: Any, sides: int = 48, cells: int = 100) -> pd.DataFrame:
    """Rows of the kinds point, outline, worst and grid.

    `item` is a point's label, an outline's point, or the class whose lead a grid holds as `value`.
    """
    found = unwrap(model, data)
    X, estimator, labels = found.data.X, found.estimator, np.ravel(y)
    if X.shape[1] != 2 or (classes := estimator.fitted_.classes) is None:
        raise ValueError("plot_model needs a classifier of two features")
    if len(labels) != len(X):
        raise ValueError(f"there are {len(X)} points, but {len(labels)} labels")

    def part(kind: str, item: Any, points: Array, value: Any = np.nan) -> pd.DataFrame:
        columns = {"x1": points[:, 0], "x2": points[:, 1], "value": value}
        return pd.DataFrame({"kind": kind, "item": item, **columns})

    point, corners = _outlines(found, sides)
    parts = [part("point", labels, X), part("outline", point, corners)]
    training = getattr(estimator, "training_", None)
    trained_on = training is not None and np.array_equal(training.X, found.scaled.X)
    if found.is_plane and trained_on and hasattr(estimator, "worst_points_"):
        i = estimator.support_
        moves = (estimator.worst_points_ - estimator.training_.X) * found.scale
        parts.append(part("worst", i, (X + moves)[i]))
    shown = np.vstack([X, corners])
    # A plane is exact from four corners, which may as well lie far out.
    pad = (np.ptp(shown, axis=0) + 1e-9) * (1 if found.is_plane else 0.06)
    ticks = np.linspace(shown.min(0) - pad, shown.max(0) + pad, 2 if found.is_plane else cells).T
    grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)
    scores = found.scores(grid)
    if scores.shape[1] > 1:
        scores = np.where(classes.winners(scores)[:, None] == range(len(classes.labels)), 0.5, -0.5)
    return pd.concat([*parts, *(part("grid", k, grid, lead) for k, lead in enumerate(scores.T))])


def _outlines(model: Unwrapped, sides: int) -> tuple[Array, Array]:
    """The sets' corners, each with its point: where one supporting line meets the next."""
    X, scaled, fitted = model.data.X, model.scaled, model.estimator.fitted_
    angles, far = np.linspace(0, 2 * np.pi, sides + 1), 2 * np.ptp(X) + 1
    normals, h = np.column_stack([np.cos(angles), np.sin(angles)]), np.zeros((sides + 1, len(X)))
    with suppress(MissingFieldError):
        for k, G in enumerate(np.broadcast_to(normals[:, None] * model.scale, (*h.shape, 2))):
            h[k] = np.minimum(fitted.formulation.protection(scaled, fitted.knobs, G), far)
    pairs = np.stack([normals[:-1], normals[1:]], axis=1)
    moves = np.linalg.solve(pairs, np.stack([h[:-1], h[1:]], axis=1)).transpose(2, 0, 1)
    distinct = np.abs(moves - np.roll(moves, 1, axis=1)).max(axis=2) > 1e-6 * np.abs(h).max()
    return np.nonzero(distinct)[0], (X[:, None, :] + moves)[distinct]


def draw_plane(table: pd.DataFrame, axes: Axes, colour: str, size: float) -> None:
    """Draw such a table, with points of this size."""
    rows = {kind: table[table.kind == kind] for kind in ("point", "outline", "worst", "grid")}
    sets = [each[["x1", "x2"]].to_numpy() for _, each in rows["outline"].groupby("item")]
    axes.add_collection(PolyCollection(sets, facecolor=(colour, 0.2), edgecolor=colour, lw=0.4))
    for k, (label, points) in enumerate(rows["point"].groupby("item")):
        style = {"marker": MARKERS[k // 3 % len(MARKERS)], "mfc": FACES[k % 3], "ms": size}
        axes.plot(points.x1, points.x2, "k", ls="none", mew=0.5, label=as_text(label), **style)
    axes.plot(rows["worst"].x1, rows["worst"].x2, "kx", ms=1.8 * size, mew=0.9)
    for _, layer in rows["grid"].groupby("item"):
        grid = layer.pivot(index="x2", columns="x1", values="value")
        lines = {"colors": colour, "linestyles": ["--", "-", "--"], "linewidths": [0.6, 1.2, 0.6]}
        axes.contour(grid.columns, grid.index, grid, [-1, 0, 1], **lines)
    frame_plane(table, axes)


def frame_plane(table: pd.DataFrame, axes: Axes) -> None:
    """Limit the axes to the table's points and sets."""
    shown = table.loc[table.kind != "grid", ["x1", "x2"]]
    pad = (0.05 * (shown.max() - shown.min())).replace(0, 1)
    (left, bottom), (right, top) = shown.min() - pad, shown.max() + pad
    axes.set(xlim=(left, right), ylim=(bottom, top))
