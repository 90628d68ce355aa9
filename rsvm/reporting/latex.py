"""LaTeX tables that fit an article's page, and need no package but booktabs.

Headers and long text wrap. What is still too wide or too long continues in another tabular.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

PAGE_WIDTH, PAGE_LINES, GAP = 343, 53, 6  # in points, and in lines
TEXT_WIDTH, HEADER_WIDTH = 110, 30
# No less than in Computer Modern at 8 points. Any other character counts as 7.1.
_WIDTHS = {
    character: width
    for characters, width in {
        "il.,:;": 2.4, "fj ": 2.9, "rst()I": 3.4, "cez": 3.8, "ago0123456789": 4.3,
        "bdhknpquvxyS": 4.8, "wBCEFLPTZ": 6.2, "MW": 8.8,
    }.items()
    for character in characters
}  # fmt: skip
_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "ε": r"$\varepsilon$",
    "η": r"$\eta$",
    "ν": r"$\nu$",
    "ξ": r"$\xi$",
    "²": "$^2$",
    "−": "$-$",
    "≥": r"$\geq$",
    "∞": r"$\infty$",
}


class Column(NamedTuple):
    """Its header and then its cells, each as lines of plain text."""

    cells: list[list[str]]
    numeric: bool

    @property
    def width(self) -> float:
        """With the gap to the next."""
        return GAP + max((_width(line) for lines in self.cells for line in lines), default=0)


def tabulars(rows: list[list[str]], numeric: list[bool], keys: int, groups: int) -> str:
    """From the header and the rows.

    The first `keys` columns name a row, and so stand in every continuation. Of those, the first
    `groups` become headings.
    """
    named = (zip(rows[0][:groups], row, strict=False) for row in rows)
    headings = ["; ".join(f"{key}: {text}" for key, text in pairs if text) for pairs in named]
    texts, numeric, keys = list(zip(*rows, strict=True))[groups:], numeric[groups:], keys - groups
    # The text takes all the room that lets the table be one piece, or else a usual width.
    for limit in (*range(PAGE_WIDTH, 59, -5), min(TEXT_WIDTH, 200 // max(keys, 1))):
        columns = [_column(each, right, limit) for each, right in zip(texts, numeric, strict=True)]
        if sum(column.width for column in columns) <= PAGE_WIDTH + GAP:
            break
    pieces = [
        _tabular(some, page)
        for some in _side_by_side(columns[:keys], columns[keys:])
        for page in _pages(some, headings)
    ]
    start = r"{\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{3pt}%"
    return "\n".join([start, "\n\n\\medskip\n".join(pieces) + r"\par}", ""])


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, 7.1) for character in text)


def _wrapped(text: str, width: float, whole_words: bool = False) -> list[str]:
    count = len(text)
    while True:
        lines = textwrap.wrap(text, max(count, 1), break_long_words=not whole_words) or [""]
        if count <= 1 or (longest := max(map(_width, lines))) <= width:
            return lines
        count = min(count - 1, int(count * width / longest) + 1)


def _column(texts: tuple[str, ...], numeric: bool, limit: float) -> Column:
    header, *body = texts
    wrapped = {text: [text] if numeric else _wrapped(text, limit) for text in set(body)}
    widest = max((_width(line) for lines in wrapped.values() for line in lines), default=0)
    word = min(max(map(_width, header.split()), default=0), TEXT_WIDTH)
    header_lines = _wrapped(header, max(widest, word, HEADER_WIDTH), word < TEXT_WIDTH)
    return Column([header_lines, *(wrapped[text] for text in body)], numeric)


def _side_by_side(keys: list[Column], others: list[Column]) -> Iterator[list[Column]]:
    some = list(keys)
    for column in others:
        if len(some) > len(keys) and sum(each.width for each in (*some, column)) > PAGE_WIDTH + GAP:
            yield some
            some = list(keys)
        some.append(column)
    yield some


def _pages(columns: list[Column], headings: list[str]) -> Iterator[list[int | str]]:
    """Each page's rows by number, and the lines of their headings."""
    header, *heights = (max(map(len, row)) for row in zip(*(c.cells for c in columns), strict=True))
    used = header
    page: list[int | str] = []
    for i, height in enumerate(heights, 1):
        title = _wrapped(headings[i], 0.85 * PAGE_WIDTH) if headings[i] else []
        is_new = headings[i] != headings[i - 1] or not page
        if page and used + height + is_new * len(title) > PAGE_LINES:
            yield page
            page, used, is_new = [], header, True
        page += [*title * is_new, i]
        used += height + is_new * len(title)
    yield page


def _escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def _tabular(columns: list[Column], page: list[int | str]) -> str:
    def cell(column: Column, i: int) -> str:
        lines = list(map(_escaped, column.cells[i]))
        if column.numeric and i:
            lines = [re.sub(r"(?<!\S)-(?=\d)", "$-$", line) for line in lines]
        if len(lines) == 1:
            return lines[0]
        shape = f"[{'t' if i else 'b'}]{{@{{}}{'r' if column.numeric else 'l'}@{{}}}}"
        return rf"\begin{{tabular}}{shape}" + r"\\".join(lines) + r"\end{tabular}"

    def row(i: int | str) -> str:
        if isinstance(i, str):
            return rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}{{\textit{{{_escaped(i)}}}}} \\"
        return " & ".join(cell(column, i) for column in columns) + r" \\"

    alignment = "".join("r" if column.numeric else "l" for column in columns)
    start = rf"\noindent\begin{{tabular}}{{@{{}}{alignment}@{{}}}}"
    lines = [start, r"\toprule", row(0), r"\midrule", *map(row, page), r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])
