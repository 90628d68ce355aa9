"""Cells such as `1.2 (0.9-1.5)` or `(0.9, 1.5)`, whose ends become columns of their own."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from rsvm.reading.cells import Cells, as_text

_NUMBER = r"[-−]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_BETWEEN = "(?:, |; ?| ?[-\N{EN DASH}] ?| to )"
INTERVAL = rf"^(?P<value>{_NUMBER})? ?[(\[](?P<lower>{_NUMBER}){_BETWEEN}(?P<upper>{_NUMBER})[)\]]$"


def with_ends_apart(cells: Cells) -> Cells:
    """The ends of `x` become `x CI lower` and `x CI upper`. A cell of another form stays whole."""
    columns, descriptions = {}, dict(cells.descriptions)
    for name, column in cells.columns.items():
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        head = column[:20].to_pylist() if is_text else ()
        found = [m for cell in head if cell and (m := re.match(INTERVAL, cell.strip()))]
        ends = {end: f"{name} CI {end}" for end in ("lower", "upper")}
        # The bins of `pandas.cut` are categories.
        bins = any(match[0][0] + match[0][-1] in ("(]", "[)") for match in found)
        if not found or bins or cells.columns.keys() & ends.values():
            columns[name] = column
            continue
        parts = pc.extract_regex(text := as_text(column), INTERVAL)
        has_value = any(match["value"] for match in found)
        for part, new in ({"value": name} | ends if has_value else ends).items():
            rest = text if part == "value" or not has_value else ""
            columns[new] = pc.coalesce(pc.struct_field(parts, part), rest)
        descriptions |= dict.fromkeys(ends.values(), name)
    return replace(cells, columns=columns, descriptions=descriptions)
