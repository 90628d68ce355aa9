"""Lists and counts in messages."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 12) -> str:
    """The first `most` items, with any control characters shown and not obeyed."""
    names = [text if (text := str(item)).isprintable() else repr(text) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
