"""From cells to numbers, in either decimal convention, without guessing between the two."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading.cells import Cells
from rsvm.reading.options import FileOptions

MISSING: tuple[str, ...] = ("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none")
MISSING += ("?", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}")
SENTINELS = (-99, -999, -9999, -99999)
LARGEST = 1e100  # leaves room for sums of squares

THOUSANDS_OR_DECIMALS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
SEPARATORS = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}  # noqa: RUF001
PLAIN = {mark: rf"^[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?$" for mark in ".,"}
GROUPED = {
    mark: rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{mark}]\d*)?$"
    for mark, separator in SEPARATORS.items()
}
# Also takes 12%, $3, <0.5 and 4 kg: such a column is meant as numbers, so it must not be skipped.
NUMBER_LIKE = r"^[^\pL\d#]{0,3}\d[\d.,'’\pZ]*([eE][-+]?\d+)?(\pZ\pL{1,4}|[^\pL\d]{1,2})?$"  # noqa: RUF001


class Numbers:
    """The `names` columns as numbers, with NaN where a value is missing."""

    def __init__(self, cells: Cells, names: Iterable[str], options: FileOptions) -> None:
        self.stored = {name: values[cells.rows - 1] for name, values in cells.stored.items()}
        typed = {k: pc.if_else(np.isnan(v), cells.columns[k], "") for k, v in self.stored.items()}
        self.whole, self.options = cells, options
        self.cells = replace(cells, columns=cells.columns | typed)
        self.plain = {name: self._plain(name) for name in names}
        # 1.234 can be a thousand only in a file that shows some sign of decimal commas.
        self.suspect = cells.delimiter == ";" or cells.decimal_commas
        self.doubtful = self.suspect or any(values is None for values in self.plain.values())

    def __getitem__(self, name: str) -> Array:
        values, column = self.plain[name], self.cells.columns[name]
        if not _is_typed(column) and (self.doubtful or self.options.decimal):
            mark = self.options.decimal or self._mark(name)
            values = self._parsed(name, mark) if values is None or mark == "," else values
            self.whole.decimal_commas |= mark == ","
        assert values is not None
        if name in self.stored:
            values = np.fmax(values, self.stored[name])
        # A code must be rounded as the column's numbers were.
        precision = column.type.to_pandas_dtype() if pa.types.is_floating(column.type) else float
        for marker in self.options.missing:
            if (number := _cast(pa.array([marker]))) is not None:
                with np.errstate(over="ignore"):
                    values = np.where(values == number.astype(precision), np.nan, values)
        self.whole.refuse(np.abs(values) > LARGEST, name, "is infinite, or too large")
        self._refuse_sentinel(name, values)
        return values

    def _plain(self, name: str) -> Array | None:
        column = self.cells.columns[name]
        if pa.types.is_duration(column.type):
            raise ValueError(
                f"column {name!r} holds durations, whose unit differs from file to file: "
                "convert it to numbers, such as seconds"
            )
        if pa.types.is_decimal(column.type):  # by its digits, which a direct cast may not keep
            return _cast(pc.cast(column, pa.string()))
        if _is_typed(column):
            return np.asarray(pc.cast(column, pa.float64(), safe=False))
        values = _cast(column) if column.type == pa.string() else None
        return _cast(present(self.cells, name, self.options)) if values is None else values

    def _parsed(self, name: str, mark: str) -> Array:
        text = self._text(name)
        if pc.any(grouped := pc.match_substring_regex(text, GROUPED[mark])).as_py():
            text = pc.if_else(grouped, pc.replace_substring_regex(text, SEPARATORS[mark], ""), text)
        other = pc.any(pc.match_substring(text, "," if mark == "." else ".")).as_py()
        values = None if other else _cast(pc.replace_substring(text, mark, "."))
        if values is None:
            i = pc.index(pc.match_substring_regex(text, PLAIN[mark]), False).as_py()
            kind = "a number" if mark == "." else "a number with a decimal comma"
            units = "; if the row holds units, delete it" * (i == 0)
            self.cells.fail(i, name, f"is not {kind}: correct it, or declare it --missing{units}")
        return values

    def _text(self, name: str, most: int | None = None) -> Any:
        text = present(self.cells, name, self.options, most)
        return pc.replace_substring(text, "\N{MINUS SIGN}", "-")

    def _evidence(self, name: str) -> str | None:
        """The decimal mark of most cells that can be read in one way only."""
        for most in (1000, None):
            text = self._text(name, most)
            point, comma = (
                pc.match_substring_regex(text, f"{PLAIN[mark]}|{GROUPED[mark]}") for mark in ".,"
            )
            points, commas = (
                pc.sum(pc.and_not(a, b), min_count=0).as_py()
                for a, b in ((point, comma), (comma, point))
            )
            if points or commas:
                return "." if points >= commas else ","
        return None

    @cached_property
    def _marks(self) -> dict[str, str | None]:
        columns = self.cells.columns
        return {name: self._evidence(name) for name in self.plain if not _is_typed(columns[name])}

    def _mark(self, name: str) -> str:
        """The column's own evidence decides, or else that of all the other columns."""
        shown = {self._marks[name] or mark for mark in self._marks.values()} - {None}
        usual = self.cells.usual_mark
        if usual and shown <= {usual}:
            return usual
        if len(shown) == 1 and not usual:
            return str(shown.pop())
        text = self._text(name)
        unclear = pc.match_substring_regex(text, THOUSANDS_OR_DECIMALS)
        if not shown and not self.suspect:
            unclear = pc.and_(unclear, pc.match_substring(text, ","))
        cause = "is ambiguous, as thousands or as decimals: give --decimal . or --decimal ,"
        self.cells.refuse(pc.fill_null(unclear, False), name, cause)
        return self._marks[name] or "."

    def _refuse_sentinel(self, name: str, values: Array) -> None:
        least = np.fmin.reduce(values, initial=0)
        if least in SENTINELS and not ((values > least) & (values < least / 10)).any():
            cause = f"looks like a code for no value: if it is one, give --missing={least:g}"
            self.whole.refuse(values == least, name, cause)


def present(cells: Cells, name: str, options: FileOptions, most: int | None = None) -> Any:
    """The column's text, with nulls for whatever stands for no number."""
    text = cells.text(name, most)
    markers = pa.array(["", *MISSING, *(marker.strip().lower() for marker in options.missing)])
    return pc.if_else(pc.is_in(pc.utf8_lower(text), markers), None, text)


def is_empty(cells: Cells, name: str, options: FileOptions) -> bool:
    """Whether no cell of the column has a value."""
    return not any(pc.count(present(cells, name, options, most)).as_py() for most in (100, None))


def is_numeric(cells: Cells, name: str, options: FileOptions) -> bool:
    """Whether the column is meant as numbers, though some cells may fail to be."""
    text = present(cells, name, options).drop_null()
    sample = text.take(np.arange(0, len(text), len(text) // 1000 + 1))
    return bool((pc.mean(pc.match_substring_regex(sample, NUMBER_LIKE)).as_py() or 0) >= 0.5)


def _is_typed(column: Any) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean)
    return any(kind(column.type) for kind in kinds)


def _cast(text: Any) -> Array | None:
    try:
        return np.asarray(pc.cast(text, pa.float64()))
    except pa.ArrowInvalid:
        return None
