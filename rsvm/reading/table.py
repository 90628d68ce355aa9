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
from rsvm.phrases import listed
from rsvm.reading import notes as account
from rsvm.reading.cells import Cells, left_out
from rsvm.reading.columns import Feature
from rsvm.reading.features import ID_NAME, choose_features
from rsvm.reading.formats import read_cells
from rsvm.reading.groups import Groups, find_groups, grouping
from rsvm.reading.labels import labelled
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements, measure
from rsvm.reading.options import FileOptions, TableOptions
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


def read_table(path: str | Path, *, label: str, **options: Any) -> Table:
    """Read a CSV, TSV, Excel or Parquet file as `rsvm fit` does.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed.
    label : str
        The column of the classes.
    **options
        The command's: `features`, `classes`, `replicates`, `split_by`, `independent_rows`, `id`,
        `sigmas`, `drop_incomplete`, `sheet`, `encoding`, `decimal` and `missing`, with
        ``errors={"x": "dx"}`` or ``{"x": ("up", "down")}``, and ``bounds={"x": ("from", "to")}``.

    Returns
    -------
    Table
        With its `data`, its labels `y`, and `notes` on how it was understood.

    Examples
    --------
    >>> from rsvm import read_table
    >>> table = read_table("data/examples/wdbc.csv", label="diagnosis")
    >>> table.data, table.notes[0]
    (UncertainData(569 x 10: X, std), '569 rows; 10 features')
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
    if groups is None and not settings.independent_rows:
        groups, used, coarse = _related(cells, labels, rows, features, roles - {id_}, id_)
        if used:
            notes.append(
                f"rows that agree in {' or in '.join(used[:5])} stay in one fold, as they seem "
                "related (--split-by names another column, --independent-rows none)"
            )
        notes += [f"rows that agree in {name} are too many to keep in one fold" for name in coarse]
        whole = (np.nan_to_num(rows.values[:1000]) % 1 == 0).all(axis=0)
        keys = [
            f.name
            for f, is_whole in zip(features, whole, strict=True)
            if is_whole and repr(f.name) in used
        ]
        if keys and not settings.features and len(keys) < len(features):
            notes.append(f"left out {listed(keys)}: numbers the groups (--features can add it)")
            features = [feature for feature in features if feature.name not in keys]
            rows = measure(cells, features, settings, subjects)
    gaps = np.isnan(rows.values)
    blank = gaps.sum(axis=1) >= (1 if settings.drop_incomplete else len(features))
    layout = Layout(
        features=tuple(features),
        label=label,
        id=id_,
        replicates=subject,
        sigmas=settings.sigmas,
        **settings.model_dump(include=set(FileOptions.model_fields)),
        decimal_commas=cells.decimal_commas,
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
    said = [*account.describe(layout, table.rows), account.classes(label, table.y)]
    return replace(table, notes=(*said, *cells.notes, *notes))


def _related(
    cells: Cells,
    labels: Array,
    rows: Measurements,
    features: list[Feature],
    roles: set[str],
    id_: str | None,
) -> Groups:
    """The groups that the columns show, among the rows or else among the subjects."""
    taken = roles.union(*(feature.columns for feature in features))
    others = [name for name in cells.columns if name not in taken]
    ids = [name for name in others if name in (id_, *cells.index) or ID_NAME.fullmatch(name)]
    if rows.subjects is None:
        X = pd.DataFrame(rows.values, columns=[feature.name for feature in features], copy=False)
        exact = [feature.name for feature in features if not feature.is_uncertain]
        return find_groups(cells, labels, X, others + exact, ids)
    later = np.ones(len(cells), bool)
    later[rows.points()[0]] = False
    found = find_groups(cells.without(later, ""), labels[~later], pd.DataFrame(), others, ids)
    return found if found.codes is None else found._replace(codes=found.codes[rows.subjects])


def _refuse_variation(cells: Cells, subjects: Array, columns: dict[str | None, Any]) -> None:
    first = np.unique(subjects, return_index=True)[1][subjects]
    for name, values in columns.items():
        if name is not None:
            cause = "differs from an earlier replicate of the same subject"
            cells.refuse(values != values[first], name, cause)
