"""CSV that holds the user's text, which a spreadsheet must not run as a formula."""

from typing import Any

import pandas as pd

NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def write_csv(frame: pd.DataFrame, target: Any) -> None:
    """As UTF-8, to a path or a binary file."""
    safe = frame.apply(lambda column: column if column.dtype.kind in "iuf" else _defused(column))
    header = list(_defused(frame.columns.to_series()))
    safe.to_csv(target, header=header, index=False, lineterminator="\n")


def _defused(text: pd.Series) -> pd.Series:
    """A leading apostrophe marks text. Numbers such as -1, and a lone sign, are harmless."""
    text = text.astype("string[pyarrow]")
    formula = text.str.match(r"(?s)[-=+@\t\r].") & ~text.str.match(NUMBER)
    return text.mask(formula, "'" + text)
