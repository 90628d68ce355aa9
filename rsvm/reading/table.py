"""`read_table`: a labelled table, and an account of how it was understood."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.phrases import listed
from rsvm.reading import notes as account
from rsvm.reading.cells import Cells, left_out
from rsvm.reading.choice import refuse_too_many
from rsvm.reading.draft import Draft, draft
from rsvm.reading.formats import read_cells
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements
from rsvm.reading.options import TableOptions
from rsvm.reading.preparation import preparation


@dataclass(frozen=True)
class Table:
    """A labelled table. A point is a row, or with replicates a subject.

    Attributes
    ----------
    data : UncertainData
        The points, in the table's units. Gaps are filled from all the rows, whereas `fit_table`
        does that inside each fold.
    y, groups, ids : ndarray of shape (points,)
        Each point's label as text, its group if there are any, and its id or row number.
    notes : tuple of str
        How the table was understood.
    layout : Layout
        What its columns mean.
    rows : Measurements
        The numbers as they stand, gaps included.
    """

    layout: Layout
    rows: Measurements
    row_labels: Array
    row_groups: Array | None
    row_ids: Array
    notes: tuple[str, ...] = ()

    @cached_property
    def data(self) -> UncertainData:
        """The points, in the table's units."""
        return preparation(self.layout)[:-1].fit_transform(self.rows)

    @cached_property
    def y(self) -> Array:
        """Each point's label."""
        return self.row_labels[self.rows.points()[0]]

    @property
    def groups(self) -> Array | None:
        """Points with the same number belong in the same fold."""
        return None if self.row_groups is None else self.row_groups[self.rows.points()[0]]

    @property
    def ids(self) -> Array:
        """Each point's id, or else its row in the file."""
        return self.row_ids[self.rows.points()[0]]

    def take(self, points: Array) -> Measurements:
        """The rows of the points at these positions, which must ascend."""
        rows = self.rows
        return rows[points if rows.subjects is None else np.isin(rows.points()[1], points)]

    def subset(self, kept: Array) -> Table:
        """The rows that a mask selects."""
        return replace(
            self,
            rows=self.rows[kept],
            row_labels=self.row_labels[kept],
            row_groups=None if self.row_groups is None else self.row_groups[kept],
            row_ids=self.row_ids[kept],
        )


def read_table(path: str | Path, *, label: str | None = None, **options: Any) -> Table:
    """Read a table as `rsvm fit` does.

    Parameters
    ----------
    path : str or Path
        Delimited text, a workbook, Parquet, FITS, VOTable, ECSV, IPAC or CDS. It may be compressed.
    label : str
        The column of the classes, unless the layout names it.
    **options
        The command's: `layout`, `features`, `exact`, `ignore`, `classes`, `confidence`, `limits`,
        `replicates`, `split_by`, `independent_rows`, `id`, `sigmas`, `drop_incomplete`, `sheet`,
        `encoding`, `decimal`, `missing` and `not_missing`, with ``errors={"x": "dx"}`` or
        ``{"x": ("up", "down")}``, and ``bounds={"x": ("from", "to")}``.

    Returns
    -------
    Table
        With its `data`, its labels `y`, and `notes` on how it was understood.

    Raises
    ------
    ValueError
        With every question that the table leaves open, and the option that settles it.

    Examples
    --------
    >>> from rsvm import read_table
    >>> table = read_table("data/examples/wdbc.csv", label="diagnosis")
    >>> table.data, table.notes[0]
    (UncertainData(569 x 10: X, std), '569 rows; 10 features')
    """
    settings = TableOptions.model_validate(options | {"label": label})
    cells = cells_for(path, settings)
    with cells.questions:
        found = draft(cells, settings)
    return finished(found, settings)


def cells_for(path: str | Path, options: TableOptions) -> Cells:
    """Those of the file's table that has the label."""
    check = partial(refuse_too_many, options=options)
    return read_cells(path, [options.label], options, check=check)


def finished(found: Draft, options: TableOptions) -> Table:
    """From a draft without questions, less the rows that cannot be trained on."""
    cells, rows, labels = found.cells, found.rows, found.labels
    layout, notes = found.layout, [*found.choice.notes, *found.notes]
    if layout.sigmas is not None and not layout.has_moments:
        raise ValueError("--sigmas needs error bars or replicates, and the features have neither")
    gaps, dropped = np.isnan(rows.values), np.zeros(len(cells), bool)
    for reason, which in {
        "a value is only a limit": rows.limited.any(axis=1),
        "a value is empty": gaps.any(axis=1) & options.drop_incomplete,
        "no feature has a value": gaps.all(axis=1),
    }.items():
        if (new := rows.in_table(which) & ~dropped).any():
            shares = (f"{new[labels == k].mean():.1%} of {k}" for k in np.unique(labels))
            notes.append(left_out(cells.rows[new], f"{reason}; that is {listed(shares)}"))
            dropped |= new
    kept, named = ~dropped[rows.origin], layout.id or layout.replicates
    learnt = {"decimal_commas": cells.decimal_commas, "has_gaps": bool(gaps[kept].any())}
    groups = None if found.groups is None else found.groups[rows.origin]
    ids = (cells.strings(named) if named else cells.rows)[rows.origin]
    table = Table(layout.model_copy(update=learnt), rows, labels[rows.origin], groups, ids)
    table = table if kept.all() else table.subset(kept)
    if len(np.unique(table.y)) < 2:
        raise ValueError("fewer than two classes have rows with values")
    said = [*account.describe(table.layout, table.rows), account.classes(layout.label, table.y)]
    return replace(table, notes=(*said, *cells.notes, *notes))
