"""Tables as CSV, Markdown and LaTeX, in which text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rsvm.reporting.atomic import atomic
from rsvm.reporting.latex import tabulars

_NUMBERS = r"([-+\d.,e]|inf| to ){0,30}"


def cell(value: Any) -> str:
    """A value as a person would read it."""
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())


def rows_of(table: pd.DataFrame) -> list[list[str]]:
    """The header, and then each row."""
    return [list(map(cell, row)) for row in (table.columns, *table.itertuples(index=False))]


def markdown(table: pd.DataFrame) -> str:
    """A pipe table."""
    special = r"([\\`*\[\]<>|&~$]|\b_|_\b)"
    header, *body = ([re.sub(special, r"\\\1", text) for text in row] for row in rows_of(table))
    rule = ["---:" if numeric else "---" for numeric in numeric_columns(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def latex(table: pd.DataFrame) -> str:
    """Booktabs tabulars. ``table.attrs["keys"]`` may hold the `keys` and `groups` of `tabulars`."""
    header, *body = rows_of(table)
    header = [
        text.replace("_", " ").capitalize()
        if text.isidentifier() and text.islower() and text.isascii()
        else text
        for text in header
    ]
    return tabulars([header, *body], numeric_columns(table), *table.attrs.get("keys", (1, 0)))


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """Which hold numbers, even if those are written out already."""
    return [
        column.dtype.kind in "iuf" or all(re.fullmatch(_NUMBERS, cell(text)) for text in column)
        for _, column in table.items()
    ]


def write_table(table: pd.DataFrame, paths: Iterable[str | Path]) -> None:
    """In the format that each path's suffix names."""
    for path in map(Path, paths):
        with atomic(path) as temporary:
            if render := {".md": markdown, ".tex": latex}.get(path.suffix):
                temporary.write_text(render(table), encoding="utf-8")
            elif path.suffix == ".parquet":
                table.to_parquet(temporary)
            else:
                table.to_csv(temporary, index=False, float_format="%.10g", lineterminator="\n")
