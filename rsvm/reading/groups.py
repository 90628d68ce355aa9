"""Rows that belong together. In different folds, they would let a model learn its test."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rsvm.arrays import Array
from rsvm.reading.cells import Cells

LEAST_GROUPS, LEAST_GROUPS_PER_CLASS = 10, 3


def grouping(cells: Cells, name: str | None) -> Array | None:
    """A number for each distinct text in the column, in order of appearance."""
    if name is None:
        return None
    text = cells.strings(name)
    cells.refuse(text == "", name, "is empty, so the row belongs to no group")
    return pd.factorize(text)[0]


def find_groups(
    cells: Cells, labels: Array, ids: list[str], others: list[str], features: list[str]
) -> tuple[Array | None, list[str], list[str]]:
    """The groups, the columns that make them, and those that would if they had more values.

    An id groups its rows if it repeats at all. Another column does if its rows of one value have
    one label, and a fifth of them repeat a value, or nine tenths for a feature.
    """
    y, groups, used, coarse = pd.factorize(labels)[0], None, [], []
    shares = dict.fromkeys(others, 0.2) | dict.fromkeys(features, 0.9)
    for name in dict.fromkeys([*ids, *shares]):
        if name not in ids and not _has_one_label_each(cells.columns[name], y, shares[name]):
            continue
        text = cells.strings(name)
        codes = pd.factorize(np.where(text == "", np.arange(len(text)), text))[0]
        if codes.max() + 1 == len(codes) or not codes.any():
            continue
        joined = codes if groups is None else _joined(groups, codes)
        spread = pd.Series(joined).groupby(y).nunique()
        enough = LEAST_GROUPS if name not in ids else 2 * LEAST_GROUPS_PER_CLASS
        if joined.max() + 1 >= enough and spread.min() >= LEAST_GROUPS_PER_CLASS:
            groups = joined
            used.append(name)
        elif name in ids or codes.max() >= LEAST_GROUPS:
            coarse.append(name)
    return groups, used, coarse


def is_numbering(cells: Cells, name: str) -> bool:
    """Whether a column that groups rows holds whole numbers, in runs or equally often."""
    text = cells.text(name)
    codes = pd.factorize(np.asarray(text))[0]
    orderly = np.count_nonzero(np.diff(codes)) == codes.max() or not np.ptp(np.bincount(codes))
    return bool(orderly and pc.all(pc.match_substring_regex(text, r"^\d+(\.0)?$")).as_py())


def _has_one_label_each(column: Any, y: Array, repeated: float) -> bool:
    """Judged on the rows that share a value with a sample. A few may disagree, by mistake."""
    sample = column.take(np.arange(0, len(y), 1 + len(y) // 2000))
    rows = np.flatnonzero(pc.is_in(column, sample))
    values = np.asarray(column.take(rows), dtype=object)
    present = pd.notna(values) & (values != "")
    codes, y = pd.factorize(values[present])[0], y[rows[present]]
    if len(codes) < 2 * LEAST_GROUPS:
        return False
    first, sizes = np.unique(codes, return_index=True, return_counts=True)[1:]
    by_chance = (len(y) - len(first)) * (1 - ((np.bincount(y) / len(y)) ** 2).sum())
    agree = by_chance >= 3 and np.count_nonzero(y != y[first[codes]]) <= by_chance / 20
    return bool(agree and np.mean(sizes[codes] > 1) >= repeated)


def _joined(first: Array, second: Array) -> Array:
    """The finest groups that split none of either kind."""
    m = len(first)
    links = coo_array((np.ones(m), (first, m + second)), shape=(2 * m, 2 * m))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
