"""A table's cells, whatever format they came from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.phrases import counted, listed
from rsvm.reading.markers import is_bare
from rsvm.reading.names import Names, tidy
from rsvm.reading.questions import Questions
from rsvm.reading.scales import ONE_SIGMA, mentioned_scales

UNNAMED = "unnamed column "


@dataclass
class Cells:
    """Arrow columns, of text unless the file stores types. `rows` are the file's own numbers."""

    columns: dict[str, Any]
    rows: Array
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    questions: Questions = field(default_factory=Questions)
    index: tuple[str, ...] = ()  # the columns that the file marks as naming its rows
    # What the file says of its columns apart from their names, and the text around the table.
    units: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    arrays: dict[str, list[str]] = field(default_factory=dict)  # the columns that each became
    unreadable: dict[str, str] = field(default_factory=dict)  # further columns, with the reason
    # A workbook's own numbers, by the file's row, which no decimal mark concerns; NaN for text.
    stored: dict[str, Array] = field(default_factory=dict)
    decimal_commas: bool = False  # seen here, or in the table that a model was trained on
    usual_mark: str | None = None  # what was said of that table

    @classmethod
    def numbered(cls, columns: dict[str, Any], **known: Any) -> Cells:
        """From columns whose rows the file does not number."""
        return cls(columns, np.arange(max(map(len, columns.values()), default=0)) + 1, **known)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> Names:
        """Those of the columns, for loose look-ups."""
        return Names(self.columns)

    def text(self, name: str, most: int | None = None) -> Any:
        """The first `most` cells of a column as trimmed Arrow text, with "" for none."""
        return as_text(self.columns[name][:most])

    def strings(self, name: str) -> Array:
        """The same as a NumPy array."""
        return np.asarray(self.text(name), dtype=object)

    def without(self, unwanted: Array, reason: str) -> Cells:
        """Less the rows of a mask, with a note that gives the reason."""
        if not unwanted.any():
            return self
        kept = pa.array(~unwanted)
        columns = {name: column.filter(kept) for name, column in self.columns.items()}
        notes = [*self.notes, left_out(self.rows[unwanted], reason)]
        return replace(self, columns=columns, rows=self.rows[~unwanted], notes=notes)

    def refuse(self, bad: Any, name: str, cause: str) -> None:
        """Ask about the first cell of a mask, if there is one, and quote it."""
        if (bad := np.asarray(bad)).any():
            i = int(bad.argmax())
            value = as_text(self.columns[name][i : i + 1])[0].as_py()
            self.questions.ask(name, cause, f"row {self.rows[i]}, column {name!r}: {value[:60]!r}")

    def remark_on_scale(self, column: str, known: Collection[str] = (ONE_SIGMA,)) -> str | None:
        """A line around the table that gives the column's errors a scale that is not `known`."""
        for line, scales in self.scale_remarks.items():
            subject = re.match(r"(?i)\W*column ([^\s:]+)", line)  # as archives list their columns
            if scales - {*known} and (not subject or subject[1] == column):
                return line
        return None

    @cached_property
    def scale_remarks(self) -> dict[str, set[str]]:
        """The remarks that mention scales, with those."""
        return {
            tidy(line)[:200]: found for line in self.remarks if (found := mentioned_scales(line))
        }


def as_text(column: Any) -> Any:
    """An Arrow column as trimmed text, with "" for none."""
    if pa.types.is_floating(column.type):
        column = pc.cast(pc.if_else(pc.is_nan(column), None, column), pa.string())
        if pc.any(pc.match_substring(column, "e+")).as_py():  # Arrow's form for long ids
            cells = [cell and number_text(float(cell)) for cell in column.to_pylist()]
            column = pa.array(cells)
    return pc.utf8_trim_whitespace(pc.fill_null(pc.cast(column, pa.string()), ""))


def number_text(number: float) -> str:
    """In the fewest digits, and a whole number without a point."""
    return repr(number).removesuffix(".0")


def left_out(rows: Sequence[int] | Array, reason: str) -> str:
    """The note on rows that are not used."""
    return f"left out {counted(len(rows), 'row')} ({listed(rows, 5)}): {reason}"


def column_names(header: list[str]) -> list[str]:
    """A distinct name for each cell of the header. A repeated `2s` takes its value's name too."""
    names = [tidy(name) or f"{UNNAMED}{j}" for j, name in enumerate(header, 1)]
    counts, values = Counter(names), []
    for j, name in enumerate(names if len(counts) < len(names) else ()):
        named_by = 2 if name.lower() in ("rho", "corr") else is_bare(name)
        if not named_by:
            values.append(name)
        elif counts[name] > 1:
            names[j] = " ".join([*values[-named_by:], name])
    for name, count in Counter(names).items():
        if count > 1:
            places = listed(j for j, other in enumerate(names, 1) if other == name)
            raise ValueError(f"duplicate column name {name!r}, in columns {places}: rename them")
    return names
