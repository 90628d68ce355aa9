"""Progress bars, for long work on a terminal only."""

from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, **options: Any) -> Iterable[T]:
    """The items, with a bar named `what` if they take over a second."""
    return tqdm(items, what, disable=None, delay=1, leave=False, **options)
