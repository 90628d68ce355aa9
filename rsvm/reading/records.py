"""From lines of cells to columns: which line is the header, and which are data."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from rsvm.phrases import counted
from rsvm.progress import progress
from rsvm.reading import limits, units
from rsvm.reading.cells import Cells, column_names, left_out
from rsvm.reading.names import folded
from rsvm.reading.notation import is_limit
from rsvm.reading.numbers import MISSING

HEAD_ROWS = 1000  # the header is among these
CHUNK_CELLS, CHUNK_ROWS = 30_000, 500
WORD = re.compile(r"\W*\d*[^\W\d]")


def header_rank(row: list[str], wanted: Collection[str]) -> tuple[int, bool, int, bool]:
    """Larger for a likelier header: it has the wanted names, is no comment, and has many words."""
    cells = _uncommented(row)
    words = [cell for cell in cells if WORD.match(cell)]
    hits = {*map(folded, words), *map(str.strip, cells)} & {*map(folded, wanted)}
    plain, count = not (row and re.match(r"\s*#\s*\S", row[0])), len(words)
    # A comment must do better than a plain line, which it often repeats with a prefix.
    return len(hits), bool(hits) and plain and count > 1, count - (not plain and count > 1), plain


def header_names(header: list[str]) -> list[str]:
    """The columns' names."""
    header = _uncommented(header)
    while header and not header[-1].strip():
        header.pop()
    if not header:
        raise ValueError("the table is empty, or has no header")
    return column_names(header)


def _uncommented(header: list[str]) -> list[str]:
    """NumPy and astronomers write the header as a comment."""
    return [re.sub(r"^\s*#\s*(?=\S)", "", cell) for cell in header[:1]] + header[1:]


def gather(names: list[str], top: int, records: Iterator[tuple[int, list[str]]]) -> Cells:
    """The numbered records under the header in row `top`, as columns."""
    rows, comments, prose = [], {}, {}
    blanks: list[int] = []  # that could have been meant as rows without values
    flat: list[str] = []
    parts: list[Any] = []  # of a wide table, until they have enough rows to pay for each column
    chunks: list[list[Any]] = []
    width = len(names)
    for row, record in progress(records, "reading", unit=" rows"):
        if len(record) != width or not record[0].strip():
            if not any(map(str.strip, record)):
                blanks += [row] * (len(record) == width or width == 1)
                continue
            if _is_comment(record):
                comments[row] = " ".join(record)
                continue
            if len(record) == 1 and " " in record[0].strip():  # a heading, or a row cut short
                if ":" in record[0] or len(record[0].split()) > 3:
                    prose[row] = record[0]
                record += [""] * (width - 1)
            record = _fitted(record, width, row, top)
        rows.append(row)
        flat += record
        if len(flat) >= CHUNK_CELLS:
            limits.within(len(rows) * width, limits.MAX_CELLS, "cells", "use fewer of them")
            parts, flat = [*parts, pa.array(flat, pa.string())], []
            if len(parts) * CHUNK_CELLS >= CHUNK_ROWS * width:
                chunks.append(_turned(parts, width))
                parts = []
    chunks.append(_turned([*parts, pa.array(flat, pa.string())], width))
    columns = map(pa.chunked_array, zip(*chunks, strict=True))
    notes = [f"header: row {top}; the rows above it are left out"] * (top > 1)
    notes += [left_out(list(comments), "comments")] if comments else []
    notes += [left_out(blanks, "every cell is empty")] if blanks else []
    cells = Cells(dict(zip(names, columns, strict=True)), np.array(rows, dtype=int))
    cells.notes, cells.remarks = notes, [*comments.values(), *prose.values()]
    # In a workbook, a note's row is as wide as the others.
    cells.remarks += [cell.as_py() for cell in cells.columns[names[0]][-10:]]
    footer = np.logical_and.accumulate(np.isin(cells.rows, list(prose))[::-1])[::-1]
    return _with_units(cells.without(footer, "notes under the table"))


def _turned(parts: list[Any], width: int) -> list[Any]:
    """Cells that run row by row, as columns."""
    cells = parts[0] if len(parts) == 1 else pa.concat_arrays(parts)
    rows = len(cells) // width
    turned = cells.take(np.arange(len(cells), dtype=np.int32).reshape(rows, width).T.ravel())
    return [turned.slice(j * rows, rows) for j in range(width)]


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


def _with_units(cells: Cells) -> Cells:
    """Take a row of units, and a line of dashes, from under the header."""
    head = [[cell.strip() for cell in c[:20].to_pylist()] for c in cells.columns.values()]
    if len(cells) < 2:
        return cells
    ruled = [i for i in (0, 1) if _is_rule([column[i] for column in head])]
    if ruled == [1] or (not ruled and _are_units(head)):
        found = zip(cells.columns, (column[0] for column in head), strict=True)
        stated = {k: re.sub(r"^\((.*)\)$", r"\1", v) for k, v in found if v.lower() not in MISSING}
        if not any(unit.startswith("[-") or "/" in unit for unit in stated.values()) or not ruled:
            stated = {k: re.sub(r"^\[(.*)\]$", r"\1", v) for k, v in stated.items()}
        cells, ruled = replace(cells, units={k: v for k, v in stated.items() if v}), [0, *ruled]
    return cells.without(np.isin(np.arange(len(cells)), ruled), "units, or a line under the header")


def _is_rule(row: list[str]) -> bool:
    return all(re.fullmatch("[-=:]*", cell) for cell in row) and max(map(len, row)) > 2


def _are_units(head: list[list[str]]) -> bool:
    """Whether the first row has words above the numbers, and nothing above the text."""
    number = re.compile(r"[-+<>]?[\d.,]+([eE][-+]?\d+)?( ?(±|\+/-).*|%)?")
    above: dict[bool, list[str]] = {True: [], False: []}
    for first, *rest in head:
        above[any(map(number.fullmatch, rest))].append("" if first.lower() in MISSING else first)
    words = list(filter(None, above[True]))
    if not words or any(number.fullmatch(word) or is_limit(word.lower()) for word in words):
        return False
    known = any(units.COMMON.fullmatch(part) for w in words for part in re.split(r"[/()\[\]]", w))
    unnamed = all(text.lower().strip("()[]") in ("", "unit", "units") for text in above[False])
    return unnamed and (known or bool(above[False]))
