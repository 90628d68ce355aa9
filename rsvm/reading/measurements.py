"""The numbers that a table states about its features, gaps included."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.progress import progress
from rsvm.reading import correlations as correlated
from rsvm.reading.cells import Cells
from rsvm.reading.gauge import Gauge, Reading
from rsvm.reading.layout import Layout


@dataclass(frozen=True)
class Measurements:
    """Arrays (rows, features), with NaN for an empty cell. An exact feature is its own bounds.

    Replicates in columns become rows, so that a row of the table may be the `origin` of several.
    """

    values: Array
    errors: Array | None  # standard deviations, by the larger side of those that are stated
    unstated: Array | None  # where an error, or one side of it, is empty
    lower: Array | None
    upper: Array | None
    limited: Array  # where the table gives only a limit, so that the value is NaN
    origin: Array
    subjects: Array | None  # equal numbers mark the replicates of one subject
    correlations: Array | None = None  # (rows, pairs), between the errors
    pairs: tuple[tuple[int, int], ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Measurements:
        arrays = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    def points(self) -> tuple[Array, Array]:
        """Each point's first row, and each row's point. A subject's replicates make one point."""
        if self.subjects is None:
            return (rows := np.arange(len(self))), rows
        return np.unique(self.subjects, return_index=True, return_inverse=True)[1:]

    @property
    def firsts(self) -> Array:
        """For each row of the table, the first of those that it became."""
        return np.flatnonzero(np.diff(self.origin, prepend=-1))

    def in_table(self, mask: Any) -> Array:
        """For each row of the table, whether the mask holds for one of those that it became."""
        return np.bincount(self.origin, mask) > 0

    @property
    def unknown_uncertainty(self) -> Array:
        """Where a value is there, but its error or one of its bounds is not."""
        unknown = np.zeros(self.values.shape, bool) if self.unstated is None else self.unstated
        if self.lower is not None and self.upper is not None:
            unknown = unknown | np.isnan(self.lower) | np.isnan(self.upper)
        return unknown & ~np.isnan(self.values)

    @property
    def states_uncertainty(self) -> bool:
        """Whether some value has a replicate, an error above 0, or bounds that differ."""
        barred = self.errors is not None and (self.errors > 0).any()
        boxed = (
            self.lower is not None and self.upper is not None and (self.lower < self.upper).any()
        )
        return bool(barred or boxed or self.subjects is not None)


def measure(
    cells: Cells, layout: Layout, subjects: Array | None, ask_of_limits: bool = False
) -> Measurements:
    """Read the layout's features. What is unclear is left among the cells' questions."""
    gauge, features = Gauge(cells, layout, ask_of_limits), layout.features
    for name, count in Counter(filter(None, gauge.found.values())).items():
        if count > 1:
            raise ValueError(f"column {name!r} matches {count} of the model's, whose case differs")
    m, k, n = len(cells), max([1, *(len(f.replicates) for f in features)]), len(features)
    barred, boxed = layout.has_errors or k > 1, any(feature.bounds for feature in features)
    wanted = {"values": float, "limited": bool}
    wanted |= {"errors": float, "unstated": bool} if barred else {}
    wanted |= {"lower": float, "upper": float} if boxed else {}
    # A feature's numbers lie together while they are filled in.
    arrays = {field: np.zeros((n, m, k), kind) for field, kind in wanted.items()}
    taken = np.zeros((m, k), bool)
    for j, feature in enumerate(progress(features, "converting")):
        readings = [gauge.read(feature, column) for column in feature.replicates or [feature.value]]
        reading = _side_by_side(readings, k, taken) if feature.replicates else readings[0]
        for field, array in arrays.items():
            array[j] = getattr(reading, field).reshape(m, k if feature.replicates else 1)
    taken[:, 0] |= ~taken.any(axis=1)
    for j in (j for j, feature in enumerate(features) if feature.replicates):
        arrays["values"][j], lone = _completed(arrays["values"][j], taken)
        arrays["errors"][j][lone], arrays["unstated"][j][lone] = np.nan, True
        for end in ("lower", "upper") if boxed else ():
            arrays[end][j] = arrays["values"][j]
    origin, slots = np.nonzero(taken)[0], taken.ravel() if k > 1 else slice(None)
    fields: dict[str, Any] = dict.fromkeys(Reading._fields)
    for field in wanted:
        fields[field] = arrays.pop(field).reshape(n, m * k)[:, slots].T
    subjects = subjects[origin] if subjects is not None else origin if k > 1 else None
    return _with_correlations(Measurements(**fields, origin=origin, subjects=subjects), gauge)


def _side_by_side(readings: list[Reading], k: int, taken: Array) -> Reading:
    """A feature's replicates as arrays (rows, k). `taken` learns which of them have a value."""
    first, lacking = readings[0], k - len(readings)
    none = Reading(*(np.zeros_like(field) for field in first))._replace(
        values=first.values * np.nan
    )
    joined = Reading(*map(np.column_stack, zip(*readings, *[none] * lacking, strict=True)))
    taken |= ~np.isnan(joined.values) | joined.limited
    return joined


def _completed(values: Array, taken: Array) -> tuple[Array, Array]:
    """Fill in a feature's empty replicates, where other features have theirs.

    The row keeps its mean, and the variance that its own replicates give the next one. A lone
    value gives none: the second array marks those.
    """
    there, k = ~np.isnan(values), taken.sum(axis=1, keepdims=True)
    own = there.sum(axis=1, keepdims=True)
    mean = divide(np.nansum(values, axis=1, keepdims=True), own, fill=np.nan)
    stretch = np.sqrt(divide((k - 1) * (1 + divide(1, own)), np.maximum(own - 1, 0) * (1 + 1 / k)))
    filled = mean + np.where(there, values - mean, 0) * stretch
    return np.where(own == k, values, filled), ((own == 1) & (k > 1)).ravel()


def _with_correlations(rows: Measurements, gauge: Gauge) -> Measurements:
    layout, cells, names = gauge.layout, gauge.cells, gauge.layout.names
    stated = [
        (i, names.index(other), column, columns is feature.covariances)
        for i, feature in enumerate(layout.features)
        for columns in (feature.correlations, feature.covariances)
        for other, column in columns.items()
    ]
    if not stated or rows.errors is None:
        return rows
    if rows.subjects is not None:
        cause = "is a correlation, which cannot be joined with replicates: --ignore it"
        for _, _, column, _ in stated:
            cells.questions.ask(column, cause)
        return rows
    found, pairs = np.zeros((len(rows), len(stated))), tuple((i, j) for i, j, *_ in stated)
    for p, (i, j, column, is_covariance) in enumerate(stated):
        first, second, name = layout.features[i], layout.features[j], gauge.found[column]
        unit = f"({first.unit}) ({second.unit})" if first.unit and second.unit else None
        numbers = gauge.plain(column, unit if is_covariance else None)
        if is_covariance:
            numbers = divide(numbers, rows.errors[:, i] * rows.errors[:, j])
            if (first.error_unit or second.error_unit) and not (unit and name in cells.units):
                cause = "is a covariance of errors that have their own unit: make it a correlation"
                cells.questions.ask(column, f"{cause}, or --ignore it")
        beyond = np.abs(numbers) > 1 + correlated.ROUNDING
        cause = "gives a correlation beyond -1 or 1: correct it, or --ignore the column"
        cells.refuse(beyond, name or column, cause)
        # What is filled in for an empty value owes nothing to the other's error.
        idle = np.isnan(rows.values[:, i] + rows.values[:, j]) | beyond
        found[:, p] = np.where(idle, 0, numbers)
    impossible = correlated.made_valid(found, rows.errors, pairs)
    if name := next(filter(None, (gauge.found[column] for _, _, column, _ in stated)), None):
        cause = "and the row's other correlations cannot all hold, with 0 for the pairs not stated"
        cells.refuse(impossible, name, f"{cause}: correct them, or --ignore them")
    return replace(rows, correlations=found, pairs=pairs)
