"""Rows that belong together. In different folds, they would let a model learn its test."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rsvm.arrays import Array
from rsvm.reading.cells import Cells

LEAST_GROUPS, LEAST_GROUPS_PER_CLASS = 10, 3


class Groups(NamedTuple):
    """Each row's group, if any; what makes them; and what would, if it left enough to split."""

    codes: Array | None
    used: list[str]
    coarse: list[str]


def grouping(cells: Cells, name: str | None) -> Array | None:
    """A number for each distinct text in the column, in order of appearance."""
    if name is None:
        return None
    text = cells.strings(name)
    cells.refuse(text == "", name, "is empty, so the row belongs to no group")
    return pd.factorize(text)[0]


def find_groups(
    cells: Cells, labels: Array, X: pd.DataFrame, candidates: list[str], ids: list[str]
) -> Groups:
    """Group by the candidates whose rows of one value have one label, and then by the other ids.

    A candidate that is among the features `X` must also behave unlike a measurement.
    """
    y, found = pd.factorize(labels)[0], {}
    for name in candidates:
        if _has_one_label_each(cells.columns[name], y):
            codes = _codes(cells, name)
            # A few very common values are a score's or a flag's, whatever the other values do.
            even = (sizes := np.bincount(codes)).max() <= 20 * np.median(sizes[sizes > 1])
            if name in ids or (even and (name not in X or _is_key(X, name, codes, y))):
                found[name] = codes
    others = {name: _codes(cells, name) for name in ids if name not in found}
    found |= dict(sorted(others.items(), key=lambda item: -item[1].max()))
    # Several continuous measurements do not agree by chance.
    if X.shape[1] > 1:
        hashes = pd.util.hash_pandas_object(X, index=False).to_numpy()
        copies = pd.factorize(
            np.where(X.isna().all(axis=1), np.arange(len(X), dtype="u8"), hashes)
        )[0]
        if 0 < copies.max() < len(X) - 1 and X.nunique().max() > copies.max() / 2:
            found[""] = copies
    groups, used, coarse = None, [], []
    for name, codes in found.items():
        if not 0 < codes.max() < len(codes) - 1:
            continue
        what = repr(name) if name else "every feature"
        joined = codes if groups is None else _joined(groups, codes)
        sizes, spread = np.bincount(joined), pd.Series(joined).groupby(y).nunique().min()
        many = len(sizes) >= LEAST_GROUPS or (name in ids and name not in others)
        if many and spread >= LEAST_GROUPS_PER_CLASS and sizes.max() <= len(y) / 3:
            groups = joined
            used.append(what)
        elif name in ids or codes.max() >= LEAST_GROUPS:
            coarse.append(what)
    return Groups(groups, used, coarse)


def _codes(cells: Cells, name: str) -> Array:
    """An empty cell is a group of its own."""
    text = cells.strings(name)
    return pd.factorize(np.where(text == "", np.arange(len(text)), text))[0]


def _disagreement(y: Array) -> float:
    """The chance that two random rows differ in their label."""
    return float(1 - ((np.bincount(y) / len(y)) ** 2).sum())


def _has_one_label_each(column: Any, y: Array) -> bool:
    """Whether a fifth of the rows repeat a value, and disagree a quarter as often as by chance.

    It is judged on the rows that share a value with a sample.
    """
    sample = column.take(np.arange(0, len(y), 1 + len(y) // 2000))
    rows = np.flatnonzero(pc.is_in(column, sample))
    values = np.asarray(column.take(rows), dtype=object)
    present = pd.notna(values) & (values != "")
    codes, y = pd.factorize(values[present])[0], y[rows[present]]
    if len(codes) < 2 * LEAST_GROUPS:
        return False
    pairs = codes * (y.max() + 1) + y
    size, alike = np.bincount(codes)[codes], np.bincount(pairs)[pairs]
    chance, repeated = _disagreement(y), size > 1
    if repeated.mean() < 0.2 or chance * (len(y) - codes.max() - 1) < 3:
        return False
    return bool(np.mean((size - alike)[repeated] / (size - 1)[repeated]) <= chance / 4)


def _is_key(X: pd.DataFrame, name: str, codes: Array, y: Array) -> bool:
    """Whether the label jumps about as the value rises, or the other features go with the value."""
    first = np.unique(codes, return_index=True)[1]
    ordered = y[first[np.argsort(X[name].to_numpy()[first])]]
    if np.mean(ordered[1:] != ordered[:-1]) > _disagreement(y) / 2:
        return True
    rest = X.drop(columns=name)
    within_value, within_class = (rest.groupby(by).var().mean() for by in (codes, y))
    return bool((within_value / within_class).median() < 0.6)


def _joined(first: Array, second: Array) -> Array:
    """The finest groups that split none of either kind."""
    m = len(first)
    links = coo_array((np.ones(m), (first, m + second)), shape=(2 * m, 2 * m))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
