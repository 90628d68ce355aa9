"""From a file's bytes to its cells."""

import csv
import io
import lzma
import math
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.io.common import get_handle
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rsvm.phrases import listed
from rsvm.reading import limits
from rsvm.reading.cells import HEAD_ROWS, Cells, column_names, gather, header_rank, number_text
from rsvm.reading.options import FileOptions

HEAD_CHARACTERS = 500_000
DELIMITERS = ",;\t| "
UNICODE = ["utf_8", "utf_16", "utf_32"]
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def read_cells(
    path: str | Path,
    wanted: Collection[str],
    options: FileOptions,
    usual: FileOptions | None = None,
) -> Cells:
    """The table whose header names the most of the `wanted` columns.

    The `usual` options are those of training, and serve where this file leaves room for them.
    """
    usual = usual or FileOptions()
    try:
        raw = _decompressed(Path(path))
        if raw.startswith(b"PAR1"):
            cells = _parquet(raw)
        elif raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            cells = _workbook(raw, wanted, options.sheet, usual.sheet)
        else:
            cells = _delimited(raw, wanted, options.encoding, usual.encoding)
    except (*DAMAGE, OSError, CalamineError, pa.ArrowException) as error:
        if getattr(error, "errno", None):  # the system's complaint, and not a decompressor's
            raise
        raise ValueError(f"{path} is damaged, or is not what its name says: {error}") from None
    except ImportError as error:
        raise ValueError(f"{path} cannot be decompressed: {error}") from None
    if not len(cells):
        raise ValueError(f"{path} has no rows of data under a header")
    return cells


def _decompressed(path: Path) -> bytes:
    remedy = "keep only the rows and columns that you need"
    limits.within(path.stat().st_size, limits.MAX_BYTES, "bytes", remedy)
    raw = io.BytesIO()
    with get_handle(path.absolute(), "rb", compression="infer", is_text=False) as file:
        while chunk := file.handle.read(1 << 24):
            raw.write(chunk)
            limits.within(raw.tell(), limits.MAX_BYTES, "decompressed bytes", remedy)
    if not raw.tell():
        raise ValueError(f"{path} is empty")
    return raw.getvalue()


def _parquet(raw: bytes) -> Cells:
    file = pq.ParquetFile(pa.BufferReader(raw))
    size = file.metadata.num_rows * file.metadata.num_columns
    limits.within(size, limits.MAX_CELLS, "cells", "use fewer rows or columns")
    table, index = file.read(), []
    for level in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(level, str):
            index.append(level)
            continue
        # pandas stores a range by its ends alone.
        numbers = np.arange(level["start"], level["stop"], level["step"])
        name, telling = str(level["name"] or "index"), (level["start"], level["step"]) != (0, 1)
        if (
            (level["name"] or telling)
            and len(numbers) == len(table)
            and name not in table.schema.names
        ):
            table = table.append_column(name, pa.array(numbers))
            index.append(name)
    return replace(_typed_cells(table), index=tuple(column_names(index)))


def frame_cells(frame: pd.DataFrame) -> Cells:
    """From a DataFrame. A column that mixes kinds of values is read as text."""
    mixed = {name: "string" for name, kind in frame.dtypes.items() if kind == np.dtype(object)}
    return _typed_cells(pa.Table.from_pandas(frame.astype(mixed), preserve_index=False))


def _typed_cells(table: Any) -> Cells:
    columns = zip(column_names(table.column_names), table.columns, strict=True)
    opaque = (pa.types.is_nested, pa.types.is_binary, pa.types.is_large_binary)
    return Cells.numbered({k: v for k, v in columns if not any(kind(v.type) for kind in opaque)})


def _workbook(raw: bytes, wanted: Collection[str], chosen: str | None, usual: str | None) -> Cells:
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    chosen = usual if chosen is None and usual in book.sheet_names else chosen
    if chosen is not None and chosen not in book.sheet_names:
        raise ValueError(f"there is no sheet {chosen!r}: the sheets are {listed(book.sheet_names)}")
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    found = []
    for name in visible if chosen is None else [chosen]:
        sheet = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = [[number_text(c) if type(c) is float else str(c) for c in row] for row in sheet]
        if ranks := [header_rank(row, wanted) for row in rows[:HEAD_ROWS]]:
            found.append((max(ranks), ranks.index(max(ranks)), name, rows, sheet))
    if not found:
        raise ValueError("the workbook is empty")
    rank, start, name, rows, sheet = max(found, key=lambda each: each[0])
    if len(rivals := [each[2] for each in found if each[0][0] == rank[0] > 0]) > 1:
        raise ValueError(f"the sheets {listed(rivals)} could each be the table: choose a --sheet")
    cells = gather(islice(enumerate(rows, 1), start, None))
    cells.notes.insert(0, f"sheet: {name}")
    stored = np.array([[c if type(c) is float else np.nan for c in row] for row in sheet])
    return replace(cells, stored=dict(zip(cells.columns, stored.T, strict=False)))


def _delimited(
    raw: bytes, wanted: Collection[str], encoding: str | None, usual: str | None
) -> Cells:
    encodings = [*UNICODE, usual or "cp1252"]
    if encoding or (usual or "").lower().startswith("utf"):
        encodings = [str(encoding or usual)]
    matches = charset_normalizer.from_bytes(raw, cp_isolation=encodings, threshold=math.inf)
    # Nearly any bytes pass for Windows-1252, but few pass for Unicode by chance.
    match = min(matches, key=lambda match: match.encoding not in UNICODE, default=None)
    if match is None:
        raise ValueError(
            f"the file is not a workbook, Parquet, or text in {listed(encodings)}: "
            "if it is text, name its --encoding"
        )
    lines = io.TextIOWrapper(io.BytesIO(raw), match.encoding)
    head = [line.lstrip("\ufeff") for line in lines.readlines(HEAD_CHARACTERS)]
    start, delimiter = _find_header(head[:HEAD_ROWS], wanted)
    cells = gather(_records(chain(head[start:], lines), start, delimiter))
    cells.delimiter = delimiter
    if match.encoding not in ("ascii", "utf_8"):
        cells.notes.insert(0, f"encoding: {match.encoding}; if names look wrong, give --encoding")
    return cells


def _reader(lines: Iterator[str], delimiter: str, strict: bool) -> Any:
    if delimiter == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_header(head: list[str], wanted: Collection[str]) -> tuple[int, str]:
    """The line and the delimiter that give the best header. Spaces also split any sentence."""

    def rank(choice: tuple[int, str]) -> tuple[Any, ...]:
        start, delimiter = choice
        try:
            cells = next(_reader(map(head.__getitem__, range(start, len(head))), delimiter, False))
        except csv.Error:
            cells = []
        hits, *rest = header_rank(cells, wanted)
        return hits > 0, delimiter != " ", hits, *rest

    choices = [(i, mark) for i, line in enumerate(head) for mark in DELIMITERS if mark in line]
    return max([*choices, (0, ",")], key=rank)


def _records(lines: Iterator[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line on which it begins."""
    reader, line = _reader(lines, delimiter, strict=True), start + 1
    try:
        for record in reader:
            yield line, record
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"row {line} has a quote out of place, or a huge cell ({error})") from None
