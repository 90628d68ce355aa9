"""Text whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import codecs
import csv
import io
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from bs4 import UnicodeDammit

from rsvm.reading.cells import Cells
from rsvm.reading.records import HEAD_ROWS, gather, header_names, header_rank

HEAD_CHARACTERS = 500_000
DELIMITERS = ",;\t| "


class Delimited:
    """Making one finds the header, which gives the `names`. `cells` reads the rest.

    Text is in `encoding`, or else in Unicode or the `usual` encoding.
    """

    def __init__(
        self, raw: bytes, wanted: Collection[str], encoding: str | None, usual: str | None
    ) -> None:
        self.lines, self.encoding = _opened(raw, encoding, usual or "cp1252")
        self.head = [line.lstrip("\ufeff") for line in self.lines.readlines(HEAD_CHARACTERS)]
        self.start, self.delimiter = _find_header(self.head[:HEAD_ROWS], wanted)
        below = chain(self.head[self.start :], self.lines)
        header = next(_records(below, self.start, self.delimiter), (1, []))[1]
        self.body = self.start + 1 + sum(cell.count("\n") for cell in header)
        if header and header[0].lstrip().startswith("#"):
            header = header[1:] if self.delimiter == " " and header[0] == "#" else header
            self.head += self.lines.readlines(1)
            self.delimiter = self._delimiter_of_rows(len(header))
        self.names = header_names(header)

    def _delimiter_of_rows(self, width: int) -> str:
        """`np.savetxt` takes the header as it is, whatever delimiter it gives the rows."""
        rows = [line for line in self.head[self.body :] if line.strip()[:1] not in ("", "#")]
        fitting = (mark for mark in self.delimiter + DELIMITERS if len(_split(rows, mark)) == width)
        return next(fitting, self.delimiter)

    def cells(self) -> Cells:
        """Those under the header."""
        below = chain(self.head[self.body :], self.lines)
        cells = gather(self.names, self.start + 1, _records(below, self.body, self.delimiter))
        cells.delimiter, cells.remarks = self.delimiter, self.head[: self.start] + cells.remarks
        if not self.encoding.startswith("utf-8"):
            cells.notes.insert(
                0, f"encoding: {self.encoding}; if names look wrong, give --encoding"
            )
        return cells


def _opened(raw: bytes, encoding: str | None, usual: str) -> tuple[io.TextIOWrapper, str]:
    try:
        if encoding is None:
            encoding = UnicodeDammit(raw, user_encodings=["utf-8", usual]).original_encoding
            # Any other is a guess.
            if not (encoding or "").startswith(("utf", usual.lower())):
                raise UnicodeError
        return io.TextIOWrapper(io.BytesIO(raw), encoding), codecs.lookup(str(encoding)).name
    except LookupError:
        raise ValueError(f"there is no --encoding {encoding!r}") from None


def _reader(lines: Iterator[str], delimiter: str, strict: bool) -> Any:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split(lines: list[str], delimiter: str, start: int = 0) -> list[str]:
    """The record that begins on a line."""
    try:
        return next(_reader(map(lines.__getitem__, range(start, len(lines))), delimiter, False), [])
    except csv.Error:
        return []


def _find_header(head: list[str], wanted: Collection[str]) -> tuple[int, str]:
    """The line and the delimiter that give the best header. Spaces also split any sentence."""
    if any("\0" in line for line in head[:1]):
        raise UnicodeError

    def rank(choice: tuple[int, str]) -> tuple[Any, ...]:
        start, delimiter = choice
        cells = _split(head, delimiter, start)
        if delimiter == " " and cells[:1] == ["#"]:
            cells = ["#" + "".join(cells[1:2]), *cells[2:]]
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
