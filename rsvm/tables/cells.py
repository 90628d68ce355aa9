"""A table's cells: which row is the header, and which rows are data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.tables import limits
from rsvm.tables.progress import progress
from rsvm.tables.words import Names, counted, folded, listed, tidy

HEAD_ROWS = 1000  # the header is among these
CHUNK_CELLS = 100_000
UNNAMED = "unnamed column "
SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median):?", re.IGNORECASE)


@dataclass
class Cells:
    """Arrow columns, of text unless the file stores types. `rows` are the file's own numbers."""

    columns: dict[str, Any]
    rows: Array
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def numbered(cls, columns: dict[str, Any]) -> Cells:
        return cls(columns, np.arange(max(map(len, columns.values()), default=0)) + 1)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> Names:
        return Names(self.columns)

    def text(self, name: str, most: int | None = None) -> Any:
        column = self.columns[name][:most]
        if pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
        return pc.utf8_trim_whitespace(pc.fill_null(pc.cast(column, pa.string()), ""))

    def strings(self, name: str) -> Array:
        return np.asarray(self.text(name), dtype=object)

    def without(self, unwanted: Array, reason: str) -> Cells:
        if not unwanted.any():
            return self
        columns = {name: column.filter(~unwanted) for name, column in self.columns.items()}
        notes = [*self.notes, left_out(self.rows[unwanted], reason)]
        return replace(self, columns=columns, rows=self.rows[~unwanted], notes=notes)

    def place(self, i: int, name: str) -> str:
        return f"row {self.rows[i]}, column {name!r}"

    def fail(self, i: int, name: str, cause: str) -> NoReturn:
        value = self.text(name)[i].as_py()
        raise ValueError(f"{self.place(i, name)}: {value[:60]!r} {cause}")

    def refuse(self, bad: Any, name: str, cause: str) -> None:
        if (bad := np.asarray(bad)).any():
            self.fail(int(bad.argmax()), name, cause)


def left_out(rows: Sequence[int] | Array, reason: str) -> str:
    return f"left out {counted(len(rows), 'row')} ({listed(rows, 5)}): {reason}"


def header_rank(row: list[str], wanted: Collection[str]) -> tuple[int, int, bool]:
    """Larger for a likelier header: it has the wanted names, many words, and is no comment."""
    words = [cell for cell in _uncommented(row) if re.match(r"\W*\d*[^\W\d]", cell)]
    hits = set(map(folded, _uncommented(row))) & set(map(folded, wanted))
    comment = bool(row) and row[0].lstrip().startswith("#")
    # A comment must do better than a plain line, which it often repeats with a prefix.
    return len(hits), len(words) - comment * (len(words) > 1), not comment


def _uncommented(header: list[str]) -> list[str]:
    """NumPy and astronomers write the header as a comment."""
    return [re.sub(r"^\s*#\s*(?=\S)", "", cell) for cell in header[:1]] + header[1:]


def column_names(header: list[str]) -> list[str]:
    names = [tidy(name) or f"{UNNAMED}{j}" for j, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            places = listed(j for j, other in enumerate(names, 1) if other == name)
            raise ValueError(f"duplicate column name {name!r}, in columns {places}: rename them")
    return names


def gather(records: Iterator[tuple[int, list[str]]]) -> Cells:
    """Numbered records, the first of which is the header, as columns."""
    top, header = next(records, (1, []))
    header = _uncommented(header)
    while header and not header[-1].strip():
        header.pop()
    if not header:
        raise ValueError("the table is empty, or has no header")
    names, rows, remarks = column_names(header), [], []
    blanks: list[int] = []  # that could have been meant as rows without values
    chunks: list[list[Any]] = []
    flat: list[str] = []
    for row, record in progress(records, "reading", unit=" rows"):
        if len(record) != len(names) or not (first := record[0].strip()) or first[0] == "#":
            if not any(map(str.strip, record)):
                blanks += [row] * (len(record) == len(names) or len(names) == 1)
                continue
            if _is_remark(record, len(names)):
                remarks.append(row)
                continue
            record = _fitted(record, len(names), row, top)
        rows.append(row)
        flat += record
        if len(flat) >= CHUNK_CELLS:
            limits.within(len(rows) * len(names), limits.MAX_CELLS, "cells", "use fewer of them")
            chunks.append(_split(flat, len(names)))
            flat = []
    chunks.append(_split(flat, len(names)))
    columns = dict(zip(names, map(pa.chunked_array, zip(*chunks, strict=True)), strict=True))
    notes = [f"header: row {top}; the rows above it are left out"] * (top > 1)
    notes += [left_out(remarks, "comments or notes")] if remarks else []
    notes += [left_out(blanks, "every cell is empty")] if blanks else []
    return _without_summary(Cells(columns, np.array(rows, dtype=int), notes=notes))


def _is_remark(record: list[str], width: int) -> bool:
    """A comment, or a lone line of prose. An id such as #12 or #N/A starts neither."""
    first, alone = record[0].strip(), not any(map(str.strip, record[1:]))
    if first.startswith("#"):
        return len(record) != width or alone or first.startswith("# ")
    return len(record) == 1 < width and " " in first


def _fitted(record: list[str], width: int, row: int, top: int) -> list[str]:
    if len(record) < width or any(map(str.strip, record[width:])):
        raise ValueError(
            f"row {row} has {counted(len(record), 'cell')}, but the header in row {top} has "
            f"{width}: look for a missing or extra delimiter"
        )
    return record[:width]


def _split(flat: list[str], width: int) -> list[Any]:
    cells = pa.array(flat, pa.string())
    return [cells.take(np.arange(j, len(flat), width)) for j in range(width)]


def _without_summary(cells: Cells) -> Cells:
    """Drop last rows that say "Total" or the like, in a column that says so nowhere else."""
    unwanted = np.zeros(len(cells), bool)
    for i in reversed(range(len(cells))):
        said = {name: column[i] for name, column in cells.columns.items()}
        unwanted[i] = any(
            SUMMARY.fullmatch(cell.as_py().strip())
            and pc.sum(pc.equal(cells.columns[name], cell)).as_py() == 1
            for name, cell in said.items()
        )
        if not unwanted[i]:
            break
    return cells.without(unwanted, "totals or averages of the others")
