"""Parquet files and DataFrames, whose columns have types."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rsvm.reading import limits
from rsvm.reading.cells import Cells, column_names
from rsvm.reading.intervals import with_ends_apart


def parquet_cells(raw: bytes, check: Callable[[list[str]], object]) -> Cells:
    """With pandas' index as a column, if it names the rows."""
    file = pq.ParquetFile(pa.BufferReader(raw))
    check(file.schema_arrow.names)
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
    return replace(_cells(table), index=tuple(column_names(index)))


def frame_cells(frame: pd.DataFrame) -> Cells:
    """From a DataFrame. A column that mixes kinds of values is read as text."""
    columns = []
    for _, column in frame.items():
        kind = column.dtype
        column = column.sparse.to_dense() if isinstance(kind, pd.SparseDtype) else column
        as_text = kind == np.dtype(object) or kind.kind == "c"
        columns.append(pa.array(column.astype("string") if as_text else column))
    return with_ends_apart(_cells(pa.table(columns, names=list(map(str, frame.columns)))))


def _cells(table: Any) -> Cells:
    columns, unreadable = {}, {}
    for name, column in zip(column_names(table.column_names), table.columns, strict=True):
        if getattr(column.type, "extension_name", None) == "arrow.uuid":
            column = pa.array([cell and str(cell) for cell in column.to_pylist()], pa.string())
        if _has_text(column):
            columns[name] = column
        else:
            unreadable[name] = "neither numbers nor text"
    return Cells.numbered(columns, unreadable=unreadable)


def _has_text(column: Any) -> bool:
    """Whether each cell is one value, which Arrow can write out."""
    binary = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)
    if any(kind(getattr(column.type, "storage_type", column.type)) for kind in binary):
        return False
    try:
        pc.cast(column[:1], pa.string())
    except pa.ArrowException:
        return False
    return not pa.types.is_nested(getattr(column.type, "storage_type", column.type))
