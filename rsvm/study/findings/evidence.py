"""What a finding is, and what it may rest on."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from rsvm.phrases import renamed
from rsvm.study.config import Presentation


class Finding(NamedTuple):
    """The `answer` stands alone at the report's top. The `detail` follows it in its section."""

    question: str
    answer: str
    detail: str = ""


class Evidence:
    """The study's tables, and a record of each number that is taken from them."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], config: Presentation) -> None:
        self.tables, self.focus, self._labels = tables, config.focus, config.labels
        self.cited: list[tuple[str, float, str]] = []

    def cite(self, table: str, covers: str, value: float, form: str = ",d") -> str:
        """The value as text. `covers` says what it is."""
        self.cited.append((covers, value, table))
        return format(value, form)

    def share(self, table: str, covers: str, which: str, mask: pd.Series) -> str:
        """As in "3 of 5"."""
        part = self.cite(table, f"{covers}: {which}", int(mask.sum()))
        return f"{part} of {self.cite(table, covers, len(mask))}"

    def label(self, name: str) -> str:
        """What the report calls a model, a dataset or a noise."""
        return renamed(name, self._labels)

    def labels(self, names: Iterable[str]) -> str:
        """Several, as a list in a sentence."""
        return joined(map(self.label, names))


def joined(parts: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
