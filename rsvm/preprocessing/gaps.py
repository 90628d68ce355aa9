"""Rows whose values are exact or missing. With k missing, a row costs k^3, and not n^3."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.preprocessing.mixture import Conditional, Mixture, Shrinkage, em_step


class Gaps(NamedTuple):
    """Rows that each miss k values. Row `rows[i]` misses the columns `patterns[pattern[i]]`."""

    rows: Array
    pattern: Array
    patterns: Array


class Incomplete(Conditional):
    """Under one Gaussian, which takes every row whatever its density."""

    def __init__(self, Z: Array, groups: list[Gaps], prior: Mixture) -> None:
        filled, n = np.where(np.isnan(Z), 0, Z - prior.means[0]), Z.shape[1]
        self.total = np.zeros((n, n))
        for gaps, spread in condition(filled, prior.covariances[0], groups):
            cells = gaps.patterns[:, :, None] * n + gaps.patterns[:, None, :]
            total = spread * np.bincount(gaps.pattern)[:, None, None]
            self.total += np.bincount(cells.ravel(), total.ravel(), n * n).reshape(n, n)
        self.shift, self.log_density = filled[None], np.zeros((1, len(Z)))

    def scatter(self) -> tuple[Array]:
        return (self.total + self.shift.swapaxes(1, 2) @ self.shift,)


def fit_gaussian(Z: Array, rows: float, tol: float, max_iter: int) -> tuple[Array, Array, int]:
    """The mean, the covariance and the steps taken, with so many uncorrelated `rows` added to Z."""
    groups, n, step = list(find_gaps(np.isnan(Z))), Z.shape[1], 0
    last = Mixture(np.ones(1), np.zeros((1, n)), np.eye(n)[None])
    while step < max_iter:
        step, previous = step + 1, last
        last = em_step(last, [Incomplete(Z, groups, last)], Shrinkage(rows))[0]
        moves = last.means - previous.means, last.covariances - previous.covariances
        if not groups or max(np.abs(move).max() for move in moves) <= tol:
            break
    return last.means[0], last.covariances[0], step


def find_gaps(missing: Array) -> Iterator[Gaps]:
    """Blocks of incomplete rows, sorted so that rows with one pattern share one inverse."""
    counts = missing.sum(axis=1)
    for k in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == k)
        bits = np.ascontiguousarray(np.packbits(missing[rows], axis=1))
        codes = np.unique(bits.view(f"V{bits.shape[1]}").ravel(), return_inverse=True)[1]
        order = np.argsort(codes, kind="stable")
        for block in blocks(len(rows), int(k * k)):
            part = order[block]
            _, first, pattern = np.unique(codes[part], return_index=True, return_inverse=True)
            columns = np.nonzero(missing[rows[part[first]]])[1]
            yield Gaps(rows[part], pattern, columns.reshape(-1, k))


def condition(centred: Array, cov: Array, groups: list[Gaps]) -> Iterator[tuple[Gaps, Array]]:
    """Overwrite the zeros that stand for missing values; yield each pattern's covariance."""
    if not groups:
        return
    precision = np.linalg.inv(cov)
    for gaps in groups:
        j = gaps.patterns[gaps.pattern]
        spread = np.linalg.inv(precision[gaps.patterns[:, :, None], gaps.patterns[:, None, :]])
        spread = (spread + spread.swapaxes(1, 2)) / 2
        pull = np.take_along_axis(centred[gaps.rows] @ precision, j, axis=1)
        centred[gaps.rows[:, None], j] = -np.einsum("ijk,ik->ij", spread[gaps.pattern], pull)
        yield gaps, spread
