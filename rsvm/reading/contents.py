"""What kind of cells a column holds, judged on a sample of its rows."""

import re
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading import notation, units
from rsvm.reading.cells import Cells
from rsvm.reading.numbers import BOOLEANS, cast, present
from rsvm.reading.options import FileOptions

SAMPLE_ROWS = 500
# Also takes 12%, $3 and 4 kg: such a column is meant as numbers, so it must not be skipped.
NUMBER_LIKE = re.compile(
    r"(?![(\[].*, )[^\w#]{0,3}\d[\d.,'’\s]*([eE][-+]?\d+)?(\s[^\d\s]{1,8}|[^\w]{1,2})?"  # noqa: RUF001
    rf"|[-+]?\d+([.,]\d+[^\d\s]{{1,6}}|(?i:{units.COMMON.pattern}))"
)
# As in 1.2 (0.9-1.5) or 0.9-1.5, but not a date, a time or an angle in minutes and seconds.
SEVERAL_NUMBERS = re.compile(r"\W{0,3}(0|[1-9]\d*)[.,]\d+(?![.,\d]).*\d.*")

Kind = Literal["empty", "numbers", "booleans", "with errors", "errors", "signs", "several", "text"]


class Contents(NamedTuple):
    """`values` are those of the same rows in every column, roughly read, with NaN for others."""

    kind: Kind
    values: Array
    texts: frozenset[str] = frozenset()  # in lower case, unless all are numbers

    @property
    def numbers(self) -> Array:
        """The values that are there."""
        return self.values[np.isfinite(self.values)]

    @property
    def is_value(self) -> bool:
        """Whether the column is meant as numbers, though some cells may fail to be."""
        return self.kind in ("numbers", "booleans", "with errors")

    @property
    def is_indicator(self) -> bool:
        """Whether it says yes in some rows and no in the others."""
        return self.kind == "booleans" or set(self.numbers) == {0, 1}


class Sample(dict[str, Contents]):
    """The contents of each column, found when they are asked for.

    The columns with `roles` are the label, the id and so on.
    """

    def __init__(self, cells: Cells, options: FileOptions, roles: Collection[str] = ()) -> None:
        self.cells, self.options, self.roles = cells, options, roles
        self.rows = pa.array(_spread(len(cells)))

    def agree(self, columns: Collection[str], share: float) -> bool:
        """Whether they could be replicates, with at most this share of the variance within rows."""
        values = np.column_stack([self[column].values for column in columns])
        values = values[np.isfinite(values).all(axis=1)]
        if len(values) < 3:
            return False
        # No replicate runs higher than the others.
        within, offsets = values.var(axis=1, ddof=1).mean(), values.mean(axis=0).var()
        return bool(
            within < share * values.var() and offsets <= max(0.25, 2 / len(values)) * within
        )

    def __missing__(self, name: str) -> Contents:
        return self.setdefault(name, _contents(self.cells.columns[name], self.rows, self.options))


def _contents(column: Any, rows: Any, options: FileOptions) -> Contents:
    text = present(column.take(rows), options)
    values = None if pa.types.is_boolean(column.type) else cast(text)
    if len(column) > SAMPLE_ROWS and text.null_count > 0.9 * len(text):
        values = np.full(len(text), np.nan) if values is None else values
        text = present(column, options).drop_null()
        text = text.take(_spread(len(text)))
        if len(text) and cast(text) is not None:
            return Contents("numbers", values)
    elif values is not None and text.null_count < len(text):
        return Contents("numbers", values)
    texts = pc.utf8_lower(text).to_pylist()
    values = np.array(list(map(_roughly, texts))) if values is None else values
    return Contents(_kind(list(filter(None, texts))), values, frozenset(filter(None, texts)))


def _spread(rows: int) -> Array:
    """At random, since evenly spaced rows can fall in step with a pattern."""
    if rows <= SAMPLE_ROWS:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, SAMPLE_ROWS, replace=False))


def _roughly(text: str | None) -> float:
    match = re.match(r"[-+]?\d*\.?\d+(e[-+]?\d+)?", (text or "").replace(",", "."))
    return float(match[0]) if match else np.nan


def _kind(texts: list[str]) -> Kind:
    distinct = set(texts)
    if not texts:
        return "empty"
    if distinct <= BOOLEANS.keys():
        return "booleans"
    signs = {t for t in distinct if re.fullmatch(rf"[<>≤≥±]=?|\+/-|{notation.LIMIT_WORDS}", t)}
    if signs and distinct <= {*signs, *notation.FLAGS} and (len(signs) > 1 or signs - {"nd", "dl"}):
        return "signs"
    if all(re.match(r"(±|\+/?-) ?\d", text) for text in distinct):
        return "errors"
    barred = {text for text in distinct if notation.WITH_ERROR.fullmatch(" ".join(text.split()))}
    limits = set(filter(notation.is_limit, distinct))
    numbers = barred | set(filter(NUMBER_LIKE.fullmatch, distinct - limits))
    # Without one measurement among them, "<3" and ">3" are two categories.
    numbers |= limits if numbers else set()
    several = {text for text in distinct if SEVERAL_NUMBERS.fullmatch(text)}

    def most(some: set[str]) -> bool:
        # One word for "not measured" may fill most of the cells.
        by_cell = sum(text in some for text in texts) >= len(texts) / 2
        return by_cell or len(some) > max(len(distinct) / 2, 2)

    if most(numbers):
        return "with errors" if barred else "numbers"
    return "several" if most(numbers | several) else "text"
