"""Tables as CSV, Markdown and LaTeX, in which text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rsvm.reporting.atomic import atomic

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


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
    rule = ["---:" if numeric else "---" for numeric in _numeric(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def latex(table: pd.DataFrame) -> str:
    """A booktabs tabular."""
    escapes = str.maketrans(_LATEX)
    header, *body = (
        " & ".join(text.translate(escapes) for text in row) + r" \\" for row in rows_of(table)
    )
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in table.dtypes]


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
