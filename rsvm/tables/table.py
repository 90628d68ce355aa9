"""`read_table`: a labelled table, and an account of how it was understood."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.tables import account
from rsvm.tables.cells import Cells, left_out
from rsvm.tables.features import ID_NAME, choose_features
from rsvm.tables.files import read_cells
from rsvm.tables.labels import labelled
from rsvm.tables.measurements import Measurements, measure
from rsvm.tables.options import TableOptions
from rsvm.tables.preparation import Layout, Preparation
from rsvm.tables.words import listed


@dataclass(frozen=True)
class Table:
    """`data`, `y`, `groups` and `ids` have an entry per point: a row, or a subject's replicates.

    `data` fills gaps from all the rows. `fit_table` does so inside each fold instead.
    """

    layout: Layout
    rows: Measurements
    row_labels: Array
    row_groups: Array | None
    row_ids: Array
    notes: tuple[str, ...] = ()

    @cached_property
    def data(self) -> UncertainData:
        return Preparation.fit(self.layout, self.rows)[1]

    @cached_property
    def y(self) -> Array:
        return self.row_labels[self.rows.points()[0]]

    @property
    def groups(self) -> Array | None:
        """Points with the same number belong in the same fold."""
        return None if self.row_groups is None else self.row_groups[self.rows.points()[0]]

    @property
    def ids(self) -> Array:
        return self.row_ids[self.rows.points()[0]]

    def subset(self, kept: Array) -> Table:
        """The rows that a mask selects."""
        return replace(
            self,
            rows=self.rows[kept],
            row_labels=self.row_labels[kept],
            row_groups=None if self.row_groups is None else self.row_groups[kept],
            row_ids=self.row_ids[kept],
        )


def read_table(path: str | Path, *, label: str, **options: Any) -> Table:
    """Read a CSV, TSV, Excel or Parquet file as `rsvm fit` does.

    The options are the command's: `features`, `classes`, `replicates`, `split_by`, `id`, `sigmas`,
    `drop_incomplete`, `sheet`, `encoding`, `decimal` and `missing`, with `errors={"x": "dx"}` or
    `{"x": ("plus", "minus")}` and `bounds={"x": ("from", "to")}`. See docs/own-data.md.
    """
    settings = TableOptions(label=label, **options)
    cells = read_cells(path, [label], settings)
    label = cells.names[label]
    subject, group, id_ = (
        None if name is None else cells.names[name]
        for name in (settings.replicates, settings.split_by, settings.id)
    )
    if label in (subject, group):
        raise ValueError(f"{label!r} is the label, so it cannot also group the rows")
    cells, labels = labelled(cells, label, settings)
    subjects, groups = grouping(cells, subject), grouping(cells, group)
    if subjects is not None:
        _refuse_variation(cells, subjects, {label: labels, group: groups})
    roles = set(filter(None, (label, subject, group, id_)))
    features, notes = choose_features(cells, settings, roles, subjects)
    rows = measure(cells, features, settings, subjects)
    gaps = np.isnan(rows.values)
    blank = gaps.sum(axis=1) >= (1 if settings.drop_incomplete else len(features))
    layout = Layout(
        features=tuple(features),
        label=label,
        id=id_,
        replicates=subject,
        sigmas=settings.sigmas,
        missing=settings.missing,
        has_gaps=bool(gaps[~blank].any()),
    )
    if layout.sigmas is not None and not layout.has_moments:
        raise ValueError("--sigmas needs error bars or replicates, and the features have neither")
    ids = cells.strings(named) if (named := id_ or subject) else cells.rows
    table = Table(layout, rows, labels, groups, ids)
    if blank.any():
        table = table.subset(~blank)
        reason = "a value is empty" if settings.drop_incomplete else "no feature has a value"
        shares = (f"{blank[labels == k].mean():.1%} of {k}" for k in np.unique(labels))
        notes.append(left_out(cells.rows[blank], f"{reason}; that is {listed(shares)}"))
    if len(np.unique(table.y)) < 2:
        raise ValueError("fewer than two classes have rows with values")
    if group is None and subject is None:
        notes += _repeated_ids(cells, id_)
    said = [*account.describe(layout, table.rows), account.classes(label, table.y)]
    return replace(table, notes=(*said, *cells.notes, *notes))


def grouping(cells: Cells, name: str | None) -> Array | None:
    """A number for each distinct text in the column, in order of appearance."""
    if name is None:
        return None
    text = cells.strings(name)
    cells.refuse(text == "", name, "is empty, so the row belongs to no group")
    return pd.factorize(text)[0]


def _refuse_variation(cells: Cells, subjects: Array, columns: dict[str | None, Any]) -> None:
    first = np.unique(subjects, return_index=True)[1][subjects]
    for name, values in columns.items():
        if name is not None:
            cause = "differs from an earlier replicate of the same subject"
            cells.refuse(values != values[first], name, cause)


def _repeated_ids(cells: Cells, id_: str | None) -> list[str]:
    return [
        f"{name!r} repeats: if its rows are related, the scores are optimistic without --split-by"
        for name in cells.columns
        if (name == id_ or ID_NAME.fullmatch(name))
        and 1 < len(cells.text(name).unique()) < len(cells)
    ]
