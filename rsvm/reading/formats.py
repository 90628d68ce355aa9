"""From a file to its cells, by way of the reader for its format."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import pyarrow as pa
from pandas.io.common import get_handle
from python_calamine import CalamineError

from rsvm.reading import astronomy, limits
from rsvm.reading.cells import Cells
from rsvm.reading.delimited import Delimited
from rsvm.reading.intervals import with_ends_apart
from rsvm.reading.options import FileOptions
from rsvm.reading.typed import parquet_cells
from rsvm.reading.workbooks import chosen_part, workbook_cells

HEAD_BYTES = 1 << 22
PARQUET, WORKBOOK = (
    re.compile(rb"PAR1[\0-\x08\x0e-\x1f]"),
    re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
)
# What an archive holds besides its tables.
PACKING = re.compile(r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e|thumbs|desktop)(\.\w+)?$)|/$", re.I)
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
Check = Callable[[list[str]], object]


def read_cells(
    path: str | Path,
    wanted: Collection[str],
    options: FileOptions,
    usual: FileOptions | None = None,
    check: Check = len,
) -> Cells:
    """The table whose header names the most of the `wanted` columns.

    The `usual` options are those of training, and serve where this file leaves room for them.
    `check` is given the columns' names, before the rows are read if the format allows.
    """
    try:
        cells = _read(Path(path), wanted, options, usual or FileOptions(), check)
    except (*DAMAGE, OSError, CalamineError, pa.ArrowException) as error:
        if getattr(error, "errno", None):  # the system's complaint, and not a decompressor's
            raise
        raise ValueError(f"{path} is damaged, or is not what its name says: {error}") from None
    except ImportError as error:
        raise ValueError(f"{path} cannot be decompressed: {error}") from None
    except UnicodeError:
        tried = options.encoding or "Unicode or Windows-1252"
        raise ValueError(
            f"{path} is in no known format, and is not text in {tried}: "
            "if it is text, name its --encoding"
        ) from None
    if not len(cells):
        raise ValueError(f"{path} has no rows of data under a header")
    return with_ends_apart(cells)


def _read(
    path: Path, wanted: Collection[str], options: FileOptions, usual: FileOptions, check: Check
) -> Cells:
    remedy, raw = "keep only the rows and columns that you need", io.BytesIO()
    limits.within(path.stat().st_size, limits.MAX_BYTES, "bytes", remedy)
    text = wanted, options.encoding, usual.encoding
    with _opened(path, options.sheet, usual.sheet) as file:
        if not (head := file.read(HEAD_BYTES)):
            raise ValueError(f"{path} is empty")
        special = astronomy.format_of(head, path)
        is_text = not (special or PARQUET.match(head) or WORKBOOK.match(head))
        if is_text and len(head) == HEAD_BYTES and b"\0" not in head and b"\n" in head:
            check(Delimited(head[: head.rindex(b"\n")], *text).names)
        for chunk in chain([head], iter(lambda: file.read(1 << 16), b"")):
            raw.write(chunk)
            limits.within(raw.tell(), limits.MAX_BYTES, "decompressed bytes", remedy)
    sheets = options.sheet, usual.sheet
    if special:
        return astronomy.cells_of(raw.getvalue(), special, path, wanted, sheets, check)
    if PARQUET.match(head):
        return parquet_cells(raw.getvalue(), check)
    if WORKBOOK.match(head):
        return workbook_cells(raw.getvalue(), wanted, sheets, check)
    table = Delimited(raw.getvalue(), *text)
    check(table.names)
    return table.cells()


@contextmanager
def _opened(path: Path, chosen: str | None, usual: str | None) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed. pandas refuses a zip with more in it than one file."""
    if path.suffix.lower() != ".zip":
        with get_handle(path.absolute(), "rb", compression="infer", is_text=False) as file:
            yield file.handle
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not PACKING.search(name)]
        # With one file, `chosen` is a sheet of that.
        choice = (chosen, usual) if len(names) > 1 else (None, None)
        with archive.open(chosen_part(dict.fromkeys(names, (1,)), choice, "file")) as member:
            yield member
