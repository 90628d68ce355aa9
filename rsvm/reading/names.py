"""How two names are told to be the same."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from rsvm.phrases import listed


def tidy(name: str) -> str:
    """Without a BOM or stray spaces, and with each accent in one form."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def folded(name: str) -> str:
    """Ignores letter case, and which separator joins the words."""
    return re.sub(r"[\s_.-]+", "_", tidy(name)).casefold()


class Names:
    """A table's column names, looked up exactly or else as loosely as is unambiguous."""

    def __init__(self, names: Iterable[str]) -> None:
        self.alike: dict[str, list[str]] = {}
        for name in names:
            self.alike.setdefault(folded(name), []).append(name)

    def __iter__(self) -> Iterator[str]:
        return (name for alike in self.alike.values() for name in alike)

    def get(self, name: str) -> str | None:
        """The column that the name means, or None."""
        alike = self.alike.get(folded(name), [])
        if tidy(name) in alike:
            return tidy(name)
        if len(alike) > 1:
            raise ValueError(f"{name!r} is ambiguous: it could be the columns {listed(alike)}")
        return alike[0] if alike else None

    def __getitem__(self, name: str) -> str:
        if (found := self.get(name)) is not None:
            return found
        close = [self.alike[key][0] for key in get_close_matches(folded(name), self.alike, 1)]
        hint = f"did you mean {close[0]!r}?" if close else f"the columns are {listed(self)}"
        raise ValueError(f"there is no column {name!r}: {hint}")
