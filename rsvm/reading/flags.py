"""Columns that mark some values as mere limits."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading.cells import Cells
from rsvm.reading.markers import marking_for
from rsvm.reading.notation import ABOVE, BELOW, EITHER, FLAGS, LIMIT_WORDS, MEASURED
from rsvm.reading.numbers import present
from rsvm.reading.options import FileOptions

# What a bare "yes" means, by the words of the column's name. The first that fits counts.
YES = [
    (r"\b(d|det|detect|detected)\b", MEASURED),
    (r"\b(lo|low|lower|lolim|llim)\b", ABOVE),
    (r"\b(up|upper|ul|uplim|upperlim|ulim|lim|bdl|nondetect)\b", BELOW),
    ("", EITHER),
]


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
