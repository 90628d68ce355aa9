"""A Gaussian fitted to rows with gaps, by expectation and maximisation."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array, blocks


class Gaps(NamedTuple):
    """Rows that each miss k values. Row `rows[i]` misses the columns `patterns[pattern[i]]`."""

    rows: Array
    pattern: Array
    patterns: Array


def fit_gaussian(Z: Array, prior: float, tol: float, max_iter: int) -> tuple[Array, Array, int]:
    """The mean, the covariance and the steps taken, with `prior` uncorrelated rows added to Z."""
    (m, n), missing = Z.shape, np.isnan(Z)
    mean, cov, groups, step = np.zeros(n), np.eye(n), list(find_gaps(missing)), 0
    while step < max_iter:
        step, scatter = step + 1, prior * np.eye(n)
        filled = np.where(missing, 0, Z - mean)
        for gaps, spread in condition(filled, cov, groups):
            cells = gaps.patterns[:, :, None] * n + gaps.patterns[:, None, :]
            total = spread * np.bincount(gaps.pattern)[:, None, None]
            scatter += np.bincount(cells.ravel(), total.ravel(), n * n).reshape(n, n)
        shift = filled.mean(axis=0)
        filled -= shift
        previous, mean, cov = cov, mean + shift, (scatter + filled.T @ filled) / (m + prior)
        if not groups or max(np.abs(cov - previous).max(), np.abs(shift).max()) <= tol:
            break
    return mean, (cov + cov.T) / 2, step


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
