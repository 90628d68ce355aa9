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
from rsvm.phrases import counted, listed
from rsvm.progress import progress
from rsvm.reading import limits
from rsvm.reading.names import Names, folded, tidy

HEAD_ROWS = 1000  # the header is among these
CHUNK_CELLS = 100_000
UNNAMED = "unnamed column "


@dataclass
class Cells:
    """Arrow columns, of text unless the file stores types. `rows` are the file's own numbers."""

    columns: dict[str, Any]
    rows: Array
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    index: tuple[str, ...] = ()  # the columns that the file marks as naming its rows
    # A workbook's own numbers, by the file's row, which no decimal mark concerns; NaN for text.
    stored: dict[str, Array] = field(default_factory=dict)
    decimal_commas: bool = False  # seen here, or in the table that a model was trained on
    usual_mark: str | None = None  # what was said of that table

    @classmethod
    def numbered(cls, columns: dict[str, Any]) -> Cells:
        """From columns whose rows the file does not number."""
        return cls(columns, np.arange(max(map(len, columns.values()), default=0)) + 1)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> Names:
        """Those of the columns, for loose look-ups."""
        return Names(self.columns)

    def text(self, name: str, most: int | None = None) -> Any:
        """The first `most` cells of a column as trimmed Arrow text, with "" for none."""
        column = self.columns[name][:most]
        if pa.types.is_floating(column.type):
            column = pc.cast(pc.if_else(pc.is_nan(column), None, column), pa.string())
            if pc.any(pc.match_substring(column, "e+")).as_py():  # Arrow's form for long ids
                column = pa.array(
                    [cell and number_text(float(cell)) for cell in column.to_pylist()]
                )
        return pc.utf8_trim_whitespace(pc.fill_null(pc.cast(column, pa.string()), ""))

    def strings(self, name: str) -> Array:
        """The same as a NumPy array."""
        return np.asarray(self.text(name), dtype=object)

    def without(self, unwanted: Array, reason: str) -> Cells:
        """Less the rows of a mask, with a note that gives the reason."""
        if not unwanted.any():
            return self
        columns = {name: column.filter(~unwanted) for name, column in self.columns.items()}
        notes = [*self.notes, left_out(self.rows[unwanted], reason)]
        return replace(self, columns=columns, rows=self.rows[~unwanted], notes=notes)

    def place(self, i: int, name: str) -> str:
        """A cell, as a message names it."""
        return f"row {self.rows[i]}, column {name!r}"

    def fail(self, i: int, name: str, cause: str) -> NoReturn:
        """Raise for a cell, and quote it."""
        value = self.text(name)[i].as_py()
        raise ValueError(f"{self.place(i, name)}: {value[:60]!r} {cause}")

    def refuse(self, bad: Any, name: str, cause: str) -> None:
        """Raise for the first cell of a mask, if there is one."""
        if (bad := np.asarray(bad)).any():
            self.fail(int(bad.argmax()), name, cause)


def number_text(number: float) -> str:
    """In the fewest digits, and a whole number without a point."""
    return repr(number).removesuffix(".0")


def left_out(rows: Sequence[int] | Array, reason: str) -> str:
    """The note on rows that are not used."""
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
    """A distinct name for each cell of the header."""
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
    names, rows, comments, prose = column_names(header), [], [], []
    blanks: list[int] = []  # that could have been meant as rows without values
    chunks: list[list[Any]] = []
    flat: list[str] = []
    for row, record in progress(records, "reading", unit=" rows"):
        if len(record) != len(names) or not record[0].strip():
            if not any(map(str.strip, record)):
                blanks += [row] * (len(record) == len(names) or len(names) == 1)
                continue
            if _is_comment(record):
                comments.append(row)
                continue
            if len(record) == 1 and " " in record[0].strip():  # a heading, or a row cut short
                record += [""] * (len(names) - 1)
                prose += [row] * (":" in record[0] or len(record[0].split()) > 3)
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
    notes += [left_out(comments, "comments")] if comments else []
    notes += [left_out(blanks, "every cell is empty")] if blanks else []
    cells = Cells(columns, np.array(rows, dtype=int), notes=notes)
    footer = np.logical_and.accumulate(np.isin(cells.rows, prose)[::-1])[::-1]
    return cells.without(footer, "notes under the table")


def _is_comment(record: list[str]) -> bool:
    """For a line of the wrong length. With a number in it, it is rather a broken row."""
    numbers = any(re.fullmatch(r"\s*[-+]?[\d.,]+\s*", cell) for cell in record[1:])
    return record[0].lstrip().startswith("#") and not numbers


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
