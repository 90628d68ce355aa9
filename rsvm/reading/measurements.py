"""The numbers that a table states about its features, gaps included."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.progress import progress
from rsvm.reading.cells import Cells
from rsvm.reading.columns import Feature
from rsvm.reading.numbers import Numbers
from rsvm.reading.options import FileOptions


@dataclass(frozen=True)
class Measurements:
    """Arrays (rows, features), with NaN for an empty cell. An exact feature is its own bounds."""

    values: Array
    errors: Array | None  # the larger side of those that are stated
    unstated: Array | None  # where an error, or one side of it, is empty
    lower: Array | None
    upper: Array | None
    subjects: Array | None  # equal numbers mark the replicates of one subject

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Measurements:
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    def points(self) -> tuple[Array, Array]:
        """Each point's first row, and each row's point. A subject's replicates make one point."""
        if self.subjects is None:
            return (rows := np.arange(len(self))), rows
        return np.unique(self.subjects, return_index=True, return_inverse=True)[1:]

    @property
    def unknown_uncertainty(self) -> Array:
        """Where a value is there, but its error or one of its bounds is not."""
        unknown = np.zeros(self.values.shape, bool) if self.unstated is None else self.unstated
        if self.lower is not None and self.upper is not None:
            unknown = unknown | np.isnan(self.lower) | np.isnan(self.upper)
        return unknown & ~np.isnan(self.values)


def measure(
    cells: Cells, features: list[Feature], options: FileOptions, subjects: Array | None
) -> Measurements:
    """A column of uncertainty that the table lacks counts as empty."""
    found = {c: cells.names.get(c) for feature in features for c in feature.columns}
    for name, count in Counter(filter(None, found.values())).items():
        if count > 1:
            raise ValueError(f"column {name!r} matches {count} of the model's, whose case differs")
    numbers = Numbers(cells, filter(None, found.values()), options)

    def read(column: str | None) -> Array:
        name = found.get(column or "")
        return np.full(len(cells), np.nan) if name is None else numbers[name]

    def blank(wanted: bool, kind: type = float) -> Any:
        return np.zeros((len(cells), len(features)), kind) if wanted else None

    barred, boxed = any(f.errors for f in features), any(f.bounds for f in features)
    values, lower, upper = blank(True), blank(boxed), blank(boxed)
    errors, unstated = blank(barred), blank(barred, bool)
    for j, feature in enumerate(progress(features, "converting")):
        x = low = high = read(feature.value)
        if feature.bounds:
            low, high = map(read, feature.bounds)
            names = [found[column] or column for column in feature.bounds]
            cells.refuse(low > high, names[0], f"is above the upper bound in {names[1]!r}")
            cells.refuse(x < low, names[0], f"is a lower bound above the value of {feature.name!r}")
            cells.refuse(x > high, names[1], f"is an upper bound below that of {feature.name!r}")
            x = np.where(np.isnan(x), (low + high) / 2, x)
        if sides := [read(column) for column in feature.errors]:
            if len(sides) == 1:
                name = found[feature.errors[0]] or ""
                cells.refuse(sides[0] < 0, name, "is negative, which no standard deviation is")
            errors[:, j] = np.fmax.reduce(np.abs(sides))
            unstated[:, j] = np.isnan(np.array(sides)).any(axis=0)
        values[:, j] = x
        if boxed:
            lower[:, j], upper[:, j] = low, high
    return Measurements(values, errors, unstated, lower, upper, subjects)
