"""Workbooks, and the choice among the tables of any file that holds several."""

import io
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from rsvm.phrases import listed
from rsvm.reading.cells import Cells, number_text
from rsvm.reading.records import HEAD_ROWS, gather, header_names, header_rank

Sheets = tuple[str | None, str | None]  # the one that was chosen, and the one of training


def chosen_part(ranks: Mapping[str, tuple[Any, ...]], sheets: Sheets, noun: str) -> str:
    """The one that was named, or else the best. A rank begins with the count of wanted columns."""
    chosen, usual = sheets
    if chosen is not None and chosen not in ranks:
        raise ValueError(f"there is no {noun} {chosen!r}: the {noun}s are {listed(ranks)}")
    if not ranks:
        raise ValueError(f"the file holds no {noun} with data")
    if chosen is not None or usual in ranks:
        return str(chosen or usual)
    best = max(ranks, key=ranks.__getitem__)
    if len(rivals := [name for name in ranks if ranks[name][0] == ranks[best][0] > 0]) > 1:
        raise ValueError(f"the {noun}s {listed(rivals)} could each be the table: choose a --sheet")
    return best


def workbook_cells(
    raw: bytes, wanted: Collection[str], sheets: Sheets, check: Callable[[list[str]], object]
) -> Cells:
    """Those of the sheet whose header has the most of the `wanted` columns."""
    book, found = CalamineWorkbook.from_filelike(io.BytesIO(raw)), {}
    for each in book.sheets_metadata:
        if each.visible == SheetVisibleEnum.Visible or each.name in sheets:
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
            head = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
            if ranks := [header_rank(_texts(row), wanted) for row in head]:
                found[each.name] = max(ranks), ranks.index(max(ranks)), sheet
    name = chosen_part({name: each[0] for name, each in found.items()}, sheets, "sheet")
    _, start, sheet = found[name]
    rows = sheet.to_python(skip_empty_area=False)
    check(names := header_names(_texts(rows[start])))
    cells = gather(names, start + 1, islice(enumerate(map(_texts, rows), 1), start + 1, None))
    cells.notes.insert(0, f"sheet: {name}")
    cells.remarks += [" ".join(_texts(row)) for row in rows[:start]]
    stored = np.array([[c if type(c) is float else np.nan for c in row] for row in rows])
    return replace(cells, stored=dict(zip(cells.columns, stored.T, strict=False)))


def _texts(row: list[Any]) -> list[str]:
    return [number_text(cell) if type(cell) is float else str(cell) for cell in row]
