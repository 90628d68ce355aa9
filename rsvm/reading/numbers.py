"""From cells to numbers, in either decimal convention, without guessing between the two."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.phrases import listed
from rsvm.reading.cells import Cells, as_text
from rsvm.reading.notation import Parts, dissect
from rsvm.reading.options import FileOptions

MISSING: tuple[str, ...] = ("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none")
MISSING += ("#div/0!", "#value!", "#num!", "#ref!")
MISSING += (
    "?",
    ".",
    "...",
    "-",
    "--",
    "---",
    "\N{EN DASH}",
    "\N{EM DASH}",
    "\N{HORIZONTAL ELLIPSIS}",
)
BOOLEANS = {"false": "0", "true": "1", "no": "0", "yes": "1"}
SENTINELS = (-99, -999, -9999, -99999)
LARGEST = 1e100  # leaves room for sums of squares

THOUSANDS_OR_DECIMALS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
SEPARATORS = {".": "[, '’\u00a0\u202f]", ",": "[. '’\u00a0\u202f]"}  # noqa: RUF001
PLAIN = {mark: rf"^[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?$" for mark in ".,"}
GROUPED = {
    mark: rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{mark}]\d*)?$"
    for mark, separator in SEPARATORS.items()
}
Part = tuple[str, int]  # a column, and 0 for its value or 1 and 2 for the errors in its cells


class Stated(NamedTuple):
    """What a column's cells state, with NaN for nothing. The last three are None if none does."""

    values: Array
    errors: Array | None = None  # the larger side
    percent: Array | None = None  # where the error has that sign
    sides: Array | None = None  # where the value is a limit: see `notation`


class Numbers:
    """The `names` columns as numbers. A cell that is none is NaN, and raises a question.

    Some of them are columns of `errors`.
    """

    def __init__(
        self, cells: Cells, names: Iterable[str], errors: Collection[str], options: FileOptions
    ) -> None:
        self.stored = {
            name: values[cells.rows - 1]
            for name, values in cells.stored.items()
            if name in cells.columns
        }
        typed = {k: pc.if_else(np.isnan(v), cells.columns[k], "") for k, v in self.stored.items()}
        self.whole, self.options = cells, options
        self.cells = replace(cells, columns=cells.columns | typed)
        self.parts: dict[str, Parts] = {}
        self.plain: dict[Part, Array | None] = {}
        names = list(dict.fromkeys(names))
        for name in (name for name in names if pa.types.is_duration(cells.columns[name].type)):
            cause = "holds durations, whose unit differs from file to file"
            cells.questions.ask(name, f"{cause}: convert it to numbers, such as seconds")
        with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
            list(pool.map(self._read_plainly, names, [name in errors for name in names]))
        # 1.234 can be a thousand only in a file that shows some sign of decimal commas.
        self.suspect = cells.delimiter == ";" or cells.decimal_commas
        self.doubtful = self.suspect or any(values is None for values in self.plain.values())

    def __getitem__(self, name: str) -> Stated:
        values, column = self._number((name, 0)), self.cells.columns[name]
        if name in self.stored:
            values = np.fmax(values, self.stored[name])
        # A code must be rounded as the column's numbers were.
        precision = column.type.to_pandas_dtype() if pa.types.is_floating(column.type) else float
        for marker in self.options.missing:
            if (number := cast(pa.array([marker]))) is not None:
                with np.errstate(over="ignore"):
                    values = np.where(values == number.astype(precision), np.nan, values)
        values = self._without_sentinel(name, values)
        if (parts := self.parts.get(name)) is None:
            return Stated(values)
        errors = [self._number((name, j + 1)) for j in range(len(parts.errors))]
        return Stated(
            _shifted(values, parts.value_power),
            _shifted(np.fmax.reduce(errors), parts.error_power) if errors else None,
            parts.percent if parts.percent.any() else None,
            parts.sides if parts.sides.any() else None,
        )

    def _read_plainly(self, name: str, of_errors: bool) -> None:
        """Cast what needs no decimal mark to be chosen. The rest is None in `plain`."""
        column = self.cells.columns[name]
        if pa.types.is_duration(column.type):
            values: Array | None = np.full(len(column), np.nan)
        elif pa.types.is_decimal(column.type):  # by its digits, which a direct cast may not keep
            values = cast(pc.cast(column, pa.string()))
        elif _is_typed(column):
            values = np.asarray(pc.cast(column, pa.float64(), safe=False))
        else:
            values = cast(column) if column.type == pa.string() else None
        if values is None and (values := cast(text := present(column, self.options))) is None:
            if str(text.drop_null()[0]).lower() in BOOLEANS:
                words = pc.index_in(pc.utf8_lower(text), pa.array(list(BOOLEANS)))
                text = pc.coalesce(pa.array(list(BOOLEANS.values())).take(words), text)
            parts = self.parts[name] = dissect(text, of_errors)
            values = cast(parts.value)
            self.plain |= {(name, j): cast(error) for j, error in enumerate(parts.errors, 1)}
        self.plain[name, 0] = values

    def _number(self, part: Part) -> Array:
        values = self.plain[part]
        if not _is_typed(self.cells.columns[part[0]]) and (self.doubtful or self.options.decimal):
            mark = self.options.decimal or self._mark(part)
            values = self._parsed(part, mark) if values is None or mark == "," else values
            self.whole.decimal_commas |= mark == ","
        assert values is not None
        return values

    def _parsed(self, part: Part, mark: str) -> Array:
        text = self._text(part)
        if pc.any(grouped := pc.match_substring_regex(text, GROUPED[mark])).as_py():
            text = pc.if_else(grouped, pc.replace_substring_regex(text, SEPARATORS[mark], ""), text)
        other = pc.any(pc.match_substring(text, "," if mark == "." else ".")).as_py()
        values = None if other else cast(pc.replace_substring(text, mark, "."))
        if values is None:
            bad = pc.invert(pc.match_substring_regex(text, f"{PLAIN[mark]}|(?i)^[-+]?inf$"))
            bad, name = pc.fill_null(bad, False), part[0]
            _, *others = self.cells.text(name).filter(bad).unique()[:6].to_pylist()
            kind = "a number" if mark == "." else "a number with a decimal comma"
            more = f", and neither is {listed((repr(o[:30]) for o in others), 4)}" * bool(others)
            remedy = "correct it, declare it --missing, or --ignore the column"
            self.cells.refuse(bad, name, f"is not {kind}{more}: {remedy}")
            values = cast(pc.replace_substring(pc.if_else(bad, None, text), mark, "."))
        assert values is not None
        return values

    def _text(self, part: Part, most: int | None = None) -> Any:
        name, j = part
        if (parts := self.parts.get(name)) is None:
            text = present(self.cells.columns[name][:most], self.options)
        else:
            text = (parts.value, *parts.errors)[j][:most]
        return pc.replace_substring(text, "\N{MINUS SIGN}", "-")

    def _evidence(self, part: Part) -> str | None:
        """The decimal mark of most cells that can be read in one way only."""
        for most in (1000, None):
            text = self._text(part, most)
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
    def _marks(self) -> dict[Part, str | None]:
        columns = self.cells.columns
        return {
            part: self._evidence(part) for part in self.plain if not _is_typed(columns[part[0]])
        }

    def _mark(self, part: Part) -> str:
        """The column's own evidence decides, or else that of all the other columns."""
        shown = {self._marks[part] or mark for mark in self._marks.values()} - {None}
        usual = self.cells.usual_mark
        if usual and shown <= {usual}:
            return usual
        if len(shown) == 1 and not usual:
            return str(shown.pop())
        text = self._text(part)
        unclear = pc.match_substring_regex(text, THOUSANDS_OR_DECIMALS)
        if not shown and not self.suspect:
            unclear = pc.and_(unclear, pc.match_substring(text, ","))
        cause = "is ambiguous, as thousands or as decimals: give --decimal . or --decimal ,"
        self.cells.refuse(pc.fill_null(unclear, False), part[0], cause)
        return self._marks[part] or "."

    def _without_sentinel(self, name: str, values: Array) -> Array:
        if (least := np.fmin.reduce(values, initial=0)) == -np.inf:
            least = np.min(values, initial=0, where=values > least)
        suspect = least in SENTINELS and least not in self.options.not_missing
        if not suspect or ((values > least) & (values < least / 10)).any():
            return values
        remedy = f"give --missing={least:g}, or else --not-missing={least:g}"
        self.whole.refuse(values == least, name, f"looks like a code for no value: {remedy}")
        return np.where(values == least, np.nan, values)


def present(column: Any, options: FileOptions) -> Any:
    """A column's text, with nulls for whatever stands for no number."""
    text = as_text(column)
    markers = pa.array(["", *MISSING, *(marker.strip().lower() for marker in options.missing)])
    absent = pc.is_in(pc.utf8_lower(text), markers)
    return pc.if_else(absent, None, text) if pc.any(absent).as_py() else text


def cast(text: Any) -> Array | None:
    """As numbers with a decimal point, or None if some cell is none."""
    try:
        return np.asarray(pc.cast(text, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _shifted(numbers: Array, powers: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return numbers * 10.0**powers if powers.any() else numbers


def _is_typed(column: Any) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean)
    return any(kind(column.type) for kind in kinds)
