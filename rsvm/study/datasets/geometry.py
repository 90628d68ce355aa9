"""What a source of points is."""

from collections.abc import Callable
from typing import NamedTuple

from rsvm.arrays import Array
from rsvm.study.config import Sizes

PARTS = ("train", "validation", "test")
Points = tuple[Array, Array, Array]  # X, the labels +1 and -1, and each value's deviation


class Geometry(NamedTuple):
    """`draw(name, n, seed, sizes)` gives the points of each part. Real data has a fixed `n`."""

    draw: Callable[[str, int, int, Sizes], list[Points]]
    n: int | None = None
