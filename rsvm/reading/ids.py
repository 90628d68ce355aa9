"""Columns that name or count the rows. They give the label away if the rows are sorted by it."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.reading.contents import Sample
from rsvm.reading.rules import CODE_NAME, ID_NAME

BY_NAME = "ids or codes, by the name"
SHUFFLED = "a counter, out of order"


def bookkeeping(sample: Sample, name: str, subjects: Array | None) -> str | None:
    """Why a column of numbers is no measurement, if it is none."""
    head, whole = sample.cells.text(name, 1000), not (sample[name].numbers % 1).any()
    if ID_NAME.fullmatch(name) or (whole and CODE_NAME.fullmatch(name)):
        return BY_NAME
    # No instrument gives fifteen digits.
    if whole and pc.any(pc.match_substring_regex(head, r"^(0\d+|\d{11,}[1-9]\d{3})$")).as_py():
        return "ids or codes, by their leading zeros or their length"
    if subjects is not None:
        distinct = pd.Series(sample.cells.strings(name)).groupby(subjects).nunique()
        if distinct.max() == 1:
            return "the same in all replicates, so without uncertainty (--exact adds it)"
    if whole and pc.all(pc.match_substring_regex(head, r"^\d{1,18}$")).as_py():
        values = pd.to_numeric(pd.Series(np.asarray(sample.cells.text(name))), errors="coerce")
        if subjects is not None and _counts_within(values, subjects):
            return "a counter"
        if _counts(values):
            ordered = values.is_monotonic_increasing or values.is_monotonic_decreasing
            return "a counter" if ordered else SHUFFLED
    return None


def _counts(values: pd.Series) -> bool:
    """Whole numbers that never repeat and leave few gaps, as after some rows were deleted."""
    dense = values.max() - values.min() < (2 if values.is_monotonic_increasing else 1) * len(values)
    return bool(len(values) >= 10 and values.is_unique and dense)


def _counts_within(values: pd.Series, subjects: Array) -> bool:
    groups = values.groupby(subjects)
    return bool((groups.nunique() == groups.size()).all() and values.max() <= groups.size().max())
