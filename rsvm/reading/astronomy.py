"""FITS, VOTable, ECSV, IPAC and CDS tables. Astropy reads them, and is loaded only for them."""

import io
import re
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rsvm.reading import limits
from rsvm.reading.cells import Cells, column_names
from rsvm.reading.markers import looks_uncertain
from rsvm.reading.records import header_rank
from rsvm.reading.workbooks import Sheets, chosen_part

# How a file of each format begins.
SIGNATURES = {
    "fits": rb"SIMPLE  =",
    "votable": rb"(?s)\s*<.{0,10000}?VOTABLE",
    "ecsv": rb"# %ECSV",
    "ipac": rb"(\\.*\n|[ \t\r]*\n)*(\|.*\n){1,4}\s*[^|\s]",
    "cds": rb"(?s).{0,100000}?Byte-by-byte Description",
}


def format_of(head: bytes, path: Path) -> str | None:
    """Astropy's name for the format of a file that begins so, if it is one of these."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    found = (name for name, signature in SIGNATURES.items() if re.match(signature, head))
    return next(found, "cds" if readme_of(path) else None)


def readme_of(path: Path) -> Path | None:
    """The file beside a CDS table that describes its columns, if there is one."""
    readme, name = path.with_name("ReadMe"), path.name.removesuffix(".gz")
    if name.endswith(".dat") and readme.is_file():
        text = readme.read_bytes()
        return readme if b"Byte-by-byte" in text and name.encode() in text else None
    return None


def cells_of(
    raw: bytes,
    kind: str,
    path: Path,
    wanted: Collection[str],
    sheets: Sheets,
    check: Callable[[list[str]], object],
) -> Cells:
    """Those of the file's table that has the most of the `wanted` columns."""
    if kind == "votable" and re.search(rb"<(\w+:)?STREAM[^>]*href", raw):
        raise ValueError(f"{path} only points to its data: save the VOTable with the data inside")
    # Astropy warns of every departure from a standard, and raises errors of many kinds.
    with warnings.catch_warnings(action="ignore"):
        try:
            tables = _tables(raw, kind, path)
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise ValueError(f"{path} is damaged, or is no {kind.upper()} table: {cause}") from None
        ranks = {name: header_rank(table.colnames, wanted) for name, table in tables.items()}
        name = chosen_part(ranks, sheets if len(tables) > 1 else (None, None), "table")
        cells = _cells(tables[name], infinite_is_empty=kind == "fits")
    check(list(cells.columns))
    cells.notes += [f"table: {name}"] * (len(tables) > 1)
    return cells


def _tables(raw: bytes, kind: str, path: Path) -> dict[str, Any]:
    from astropy.io import ascii, fits, votable
    from astropy.table import Table

    if kind == "fits":
        parts = fits.HDUList.fromstring(raw)
        found = [
            (part.name, Table.read(part, unit_parse_strict="silent"))
            for part in parts
            if isinstance(part, fits.BinTableHDU | fits.TableHDU)
        ]
    elif kind == "votable":
        parts = votable.parse(io.BytesIO(raw)).iter_tables()
        found = [(part.name, part.to_table(use_names_over_ids=True)) for part in parts]
    elif kind == "cds" and (readme := readme_of(path)):
        # Astropy finds the table in the ReadMe by the file's name.
        found = [("", ascii.read(path.absolute(), format=kind, readme=readme.absolute()))]
    else:
        lines = raw.decode("utf-8-sig").splitlines()
        found = [("", ascii.read(lines, format=kind, guess=False))]
    names = [name for name, _ in found]
    return {
        name if name and names.count(name) == 1 else str(number): table
        for number, (name, table) in enumerate(found, 1)
    }


def _cells(table: Any, infinite_is_empty: bool) -> Cells:
    from astropy.table import represent_mixins_as_columns

    table, columns = represent_mixins_as_columns(table), {}
    size = sum(column.size for column in table.itercols())
    limits.within(size, limits.MAX_CELLS, "cells", "use fewer rows or columns")
    cells = Cells.numbered({}, remarks=[*map(str, table.meta.get("comments", ()))])
    shapes = {column.shape for column in table.itercols() if not looks_uncertain(column.name)}
    for name, column in zip(column_names(table.colnames), table.itercols(), strict=True):
        values: Any = np.asarray(column)
        empty: Any = np.ma.getmaskarray(column)
        if values.dtype.kind == "O" and all(isinstance(v, str | bytes) for v in values.flat):
            values = values.astype(str)
        if values.dtype.kind not in "biufSU" or values.size > limits.MAX_FEATURES * len(values):
            cells.unreadable[name] = "neither numbers nor text, or a very long array"
            continue
        if values.dtype.kind == "S":
            values = np.char.decode(values, "latin-1")
        elif values.dtype.kind == "f" and infinite_is_empty:
            empty = empty | np.isinf(values)
        values = values.astype(values.dtype.newbyteorder("="))
        # Errors in pairs are two sides, unless there are values in pairs too.
        sided = (
            values.shape[1:][-1:] == (2,) and looks_uncertain(name) and values.shape not in shapes
        )
        elements = _elements(name, values.shape[1:], sided)
        for element, at in elements.items():
            columns[element] = pa.array(values[:, *at], mask=empty[:, *at])
            if unit := str(column.unit or "").strip("-"):
                cells.units[element] = unit
            cells.descriptions[element] = f"{column.description or ''} {column.meta.get('ucd', '')}"
        if values.ndim > 1:
            cells.arrays[name] = list(elements)
    cells.columns, cells.rows = columns, np.arange(len(table)) + 1
    return cells


def _elements(name: str, shape: tuple[int, ...], sided: bool) -> dict[str, tuple[int, ...]]:
    """A column for each place in an array, counted from 1."""
    found = {}
    for at in np.ndindex(shape):
        places = [str(i + 1) for i in at]
        if sided:
            places[-1] = ("minus", "plus")[at[-1]]
        found["_".join([name, *places])] = at
    return found
