"""Sizes past which a table is refused, rather than left to exhaust the memory or the user."""

MAX_BYTES = 4_000_000_000  # after decompression
MAX_CELLS = 250_000_000
MAX_FEATURES = 2_000
MAX_CLASSES = 50


def within(count: int, limit: int, what: str, remedy: str) -> None:
    """Raise if the count passes the limit."""
    if count > limit:
        raise ValueError(f"{count:,} {what} pass the limit of {limit:,}: {remedy}")
