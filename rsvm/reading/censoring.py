"""Values that are mere limits: the columns that mark them, and the ranges that they leave."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading.cells import Cells
from rsvm.reading.markers import marking_for
from rsvm.reading.notation import ABOVE, BELOW, EITHER, FLAGS, LIMIT_WORDS, MEASURED
from rsvm.reading.numbers import present
from rsvm.reading.options import FileOptions
from rsvm.reading.rules import YES


def flagged_sides(cells: Cells, column: str, feature: str, options: FileOptions) -> Array:
    """For each row, on which side of the stated number the true value lies: see `notation`."""
    text = pc.utf8_lower(present(cells.columns[column], options))
    text = pc.replace_substring_regex(text, rf"^({LIMIT_WORDS})$", "<")
    known = pc.index_in(pc.replace_substring_regex(text, r"\.0+$", ""), pa.array(list(FLAGS)))
    cause = "is no known flag: declare it --missing if it marks a measurement, or write < or >"
    cells.refuse(pc.and_(known.is_null(), text.is_valid()), column, cause)
    sides = np.array([*FLAGS.values(), MEASURED])[np.asarray(pc.fill_null(known, -1))]
    marking = marking_for(column, feature, ("flag", "bounds", "doubtful"))
    yes = next(side for words, side in YES if re.search(words, marking.words if marking else ""))
    no = np.asarray(pc.is_in(text, pa.array(["0", "0.0", "false", "no", "f", "n"])))
    return np.where(sides == EITHER, yes, np.where(no & (yes == MEASURED), BELOW, sides))


def limit_ranges(limits: Array, sides: Array, whole: tuple[float, float]) -> tuple[Array, Array]:
    """From each limit to the end of the feature's `whole` range. NaN where that has none."""
    low, high = (
        np.where(sides == ABOVE, limits, whole[0]),
        np.where(sides == BELOW, limits, whole[1]),
    )
    usable = (low < high) & np.isfinite(high - low)
    return np.where(usable, low, np.nan), np.where(usable, high, np.nan)


def questions_on_limits(
    limits: Array, low: Array, choice: str | None
) -> Iterator[tuple[Array, str]]:
    """Masks of the limits that the `choice` of --limits does not settle, each with its question."""
    cause = "is a limit, not a measurement: give --limits drop to leave out such rows, or --limits"
    if choice is None:
        yield ~np.isnan(low), f"{cause} range to read <0.7 as anywhere between 0 and 0.7"
    if choice != "drop":
        endless = np.isnan(low) & ~np.isnan(limits)
        yield endless, f"{cause} range with both ends of the feature's range in a --layout"
        remedy = "give --limits drop, or declare it --missing if it was not measured"
        yield np.isnan(low) & np.isnan(limits), f"is a limit without its number: {remedy}"
