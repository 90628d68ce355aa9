"""The law of S = sum_j span_j B_j, for independent B_j in [0, 1], by convolution on a lattice.

Each term's mass goes to the two nearest nodes in proportion, which keeps its mean and leaves an
error of second order. That needs only the shortfall E (x - B)+. The convolution is direct: a sum of
positive numbers keeps its digits however deep the tail, where an FFT's would not.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array, blocks, divide
from rsvm.compiled import compiled, packed

# From the terms' parameters (parameters, terms), and so many x for each term in turn.
Shortfall = Callable[[Array, Array, Array], Array]

RELATIVE_ERROR, NEGLIGIBLE = 2e-3, 1e-30


class _Terms(NamedTuple):
    """Each term's length in steps (sums, terms), its count of nodes, and all their shortfalls."""

    cells: Array
    counts: Array
    shortfalls: Array


def _terms(shortfall: Shortfall, shapes: Array, span: Array, step: Array, nodes: int) -> _Terms:
    cells = packed(np.maximum(divide(span, step[:, None]), 1e-9))
    counts, x = _nodes(cells, nodes)
    return _Terms(cells, counts, shortfall(shapes.reshape(len(shapes), -1), counts.ravel(), x))


def lower_tail(
    shortfall: Shortfall,
    shapes: Array,
    span: Array,
    t: Array,
    largest_only: bool = False,
    finest: int = 1 << 16,
) -> tuple[Array, Array]:
    """P(S < t) for each row's sum, and its error, from coarser lattices.

    `shapes` holds the parameters of each B along its first axis. With `largest_only`, a row is no
    longer refined once it cannot be the largest.
    """

    def on_lattice(i: Array, nodes: int) -> Array:
        parts = (i[block] for block in blocks(len(i), span.shape[1] * nodes, 1 << 19))
        terms = (_terms(shortfall, shapes[:, k], span[k], t[k] / nodes, nodes + 1) for k in parts)
        return np.concatenate([_tails(*each, nodes) for each in terms])

    i, nodes, (probability, error) = np.arange(len(t)), 128, np.zeros((2, len(t)))
    nodes //= 4 if largest_only else 1
    coarse = on_lattice(i, nodes)
    while len(i) and nodes < finest:
        fine = on_lattice(i, nodes := 2 * nodes)
        # Richardson's step removes the second-order term, which is a third of the change.
        before = probability[i]
        probability[i] = np.minimum(fine * divide(fine, coarse, fill=1) ** (1 / 3), 1)
        # With many terms that term is large but regular, and two such steps agree long before.
        change = np.abs(fine - coarse)
        error[i] = (
            np.minimum(change, 3 * np.abs(probability[i] - before)) if nodes > 256 else change
        )
        going = (error[i] > 3 * RELATIVE_ERROR * probability[i] + NEGLIGIBLE) | (nodes < 256)
        if largest_only:
            going &= (probability + error / 3)[i] >= (probability - error / 3).max()
        i, coarse = i[going], fine[going]
    return probability, error


def lower_quantile(
    shortfall: Shortfall, shapes: Array, span: Array, std: Array, epsilon: float, steps: int
) -> Array:
    """The epsilon-quantile of each row's sum, given its exact deviation. Its range gets `steps`."""
    m, n = span.shape
    steps = max(steps, 6 * n)
    step, found = span.sum(axis=1) / steps, np.empty((2, m))
    for i in blocks(m, steps, 1 << 16):
        terms = _terms(shortfall, shapes[:, i], span[i], step[i], steps + 2)
        found[:, i] = _quantiles(*terms, float(epsilon))
    # The lattice widens the law a little, by an amount that the exact deviation reveals.
    return np.maximum(found[0] * step + found[1] * std, 0)


@compiled
def _nodes(cells: Array, most: int) -> tuple[Array, Array]:
    """For each term: on how many nodes it has mass, up to `most`, and x one node past each."""
    counts, total = np.empty(cells.shape, np.int64), 0
    for i in range(len(cells)):
        for j in range(cells.shape[1]):
            counts[i, j] = min(most, np.ceil(cells[i, j]) + 1)
            total += counts[i, j]
    x, start = np.empty(total), 0
    for i in range(len(cells)):
        for j in range(cells.shape[1]):
            own, step = x[start : start + counts[i, j]], 1 / cells[i, j]
            for k in range(len(own)):
                own[k] = min((k + 1) * step, 1.0)
            start += len(own)
    return counts, x


@compiled
def _masses(shortfalls: Array, cells: float, masses: Array) -> None:
    """One term's, as the second differences of E (k - cells B)+ over the nodes k."""
    before = last = 0.0
    for k in range(len(shortfalls)):
        integral = cells * shortfalls[k] + max(k + 1 - cells, 0.0)
        masses[k], before, last = max(integral - 2 * last + before, 0.0), last, integral


@compiled
def _convolved(cells: Array, counts: Array, shortfalls: Array, nodes: int) -> Array:
    """One sum's masses on the first nodes."""
    law, ahead, masses = np.zeros(nodes), np.zeros(nodes), np.empty(len(shortfalls))
    law[0], used, start = 1.0, 1, 0
    for j in range(len(cells)):
        count = counts[j]
        _masses(shortfalls[start : start + count], cells[j], masses)
        start, reach = start + count, min(nodes, used + count - 1)
        for k in range(reach):
            ahead[k] = 0.0
        for k in range(min(count, nodes)):
            mass, shift = masses[k], np.uint64(k)  # an unsigned index lets the loop be vectorised
            for i in range(np.uint64(min(used, reach - k))):
                ahead[i + shift] += mass * law[i]
        law, ahead, used = ahead, law, reach
    return law


@compiled
def _tails(cells: Array, counts: Array, shortfalls: Array, nodes: int) -> Array:
    """Each sum's mass below the last node, with half of that on it."""
    tails, start = np.empty(len(cells)), 0
    for i in range(len(cells)):
        stop = start + counts[i].sum()
        law = _convolved(cells[i], counts[i], shortfalls[start:stop], nodes + 1)
        tails[i], start = law[:nodes].sum() + law[nodes] / 2, stop
    return tails


@compiled
def _quantiles(cells: Array, counts: Array, shortfalls: Array, epsilon: float) -> Array:
    """Each sum's mean in steps, and how many of its deviations the quantile lies above that."""
    found, masses, start = np.zeros((2, len(cells))), np.empty(counts.max()), 0
    for i in range(len(cells)):
        first, mean, variance = start, 0.0, 0.0
        for j in range(cells.shape[1]):
            _masses(shortfalls[start : start + counts[i, j]], cells[i, j], masses)
            start, centre, square = start + counts[i, j], 0.0, 0.0
            for k in range(counts[i, j]):
                centre, square = centre + k * masses[k], square + k * k * masses[k]
            mean, variance = mean + centre, variance + max(square - centre**2, 0.0)
        # By Cantelli's inequality, the quantile lies among these nodes.
        nodes = int(min(mean + np.sqrt(variance * epsilon / (1 - epsilon)) + 3, start - first))
        law, cell, below = _convolved(cells[i], counts[i], shortfalls[first:start], nodes), 0, 0.0
        while below + law[cell] <= epsilon and cell < nodes - 1:
            below, cell = below + law[cell], cell + 1
        position = cell - 0.5 + (min((epsilon - below) / law[cell], 1.0) if law[cell] else 1.0)
        found[0, i], found[1, i] = mean, (position - mean) / np.sqrt(variance) if variance else 0.0
    return found
