"""Lists, counts and names, as people read them."""

from collections.abc import Iterable, Mapping


def listed(items: Iterable[object], most: int = 12) -> str:
    """The first `most` items, with any control characters shown and not obeyed."""
    names = [text if (text := str(item)).isprintable() else repr(text) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def renamed(name: str, labels: Mapping[str, str]) -> str:
    """Its label. That of "ball" serves for "ball (p=2)" too, and "moons" for "moons_10"."""
    if name in labels:
        return labels[name]
    stem, _, details = name.partition(" (")
    if details and stem in labels:
        return f"{labels[stem]}, {details.removesuffix(')').replace('=inf', '=∞')}"
    stem, _, n = name.rpartition("_")
    return f"{labels[stem]}, n={n}" if n.isdigit() and stem in labels else name
