"""The law of S = sum_j span_j B_j, for independent B_j in [0, 1], by convolution on a lattice.

Each term's mass goes to the two nearest nodes in proportion, which keeps its mean and leaves an
error of second order. That needs only shortfall(shapes, x) = E (x - B)+, where `shapes`
holds the parameters of each B along its first axis.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft

from rsvm.arrays import Array, blocks, divide

Shortfall = Callable[[Array, Array], Array]

RELATIVE_ERROR = 2e-3


def _masses(shortfall: Shortfall, shapes: Array, span: Array, step: Array, nodes: int) -> Array:
    """The masses (sums, terms, k) on the first `nodes` nodes, or on as many as have any."""
    cells = np.maximum(divide(span, step[:, None]), 1e-9)[:, :, None]
    x = np.arange(-1, min(nodes, int(cells.max()) + 2) + 1) / cells
    integral = shortfall(shapes[..., None], np.clip(x, 0, 1)) + np.maximum(x - 1, 0)
    masses = np.maximum(np.diff(integral * cells, 2), 0)
    return np.where(x[..., :-2] < 1, masses, 0)


def lower_tail(
    shortfall: Shortfall,
    shapes: Array,
    span: Array,
    t: Array,
    largest_only: bool = False,
    finest: int = 1 << 16,
) -> tuple[Array, Array]:
    """P(S < t) for each row's sum, and the change from a lattice half as fine as its error.

    With `largest_only`, a row is no longer refined once it cannot be the largest.
    """

    def on_lattice(i: Array, nodes: int) -> Array:
        parts = (i[block] for block in blocks(len(i), span.shape[1] * nodes, 1 << 15))
        return np.concatenate([_tail(shortfall, shapes[:, k], span[k], t[k], nodes) for k in parts])

    i, nodes, (probability, error) = np.arange(len(t)), 128, np.zeros((2, len(t)))
    nodes //= 4 if largest_only else 1
    coarse = on_lattice(i, nodes)
    while len(i) and nodes < finest:
        fine = on_lattice(i, nodes := 2 * nodes)
        # Richardson's step removes the second-order term, which is a third of the change.
        probability[i] = np.minimum(fine * divide(fine, coarse, fill=1) ** (1 / 3), 1)
        error[i] = np.abs(fine - coarse)
        going = (error[i] > 3 * RELATIVE_ERROR * fine) | (nodes < 256)
        if largest_only:
            going &= (probability + error / 3)[i] >= (probability - error / 3).max()
        i, coarse = i[going], fine[going]
    return probability, error


def _tail(shortfall: Shortfall, shapes: Array, span: Array, t: Array, nodes: int) -> Array:
    """Tilting by exp(-theta S) moves the tail to the bulk, where the FFT's rounding is harmless."""
    masses = _masses(shortfall, shapes, span, t / nodes, nodes + 1)
    peak, x = masses.max(axis=2), np.arange(masses.shape[2]) / nodes
    masses = divide(masses, peak[:, :, None])
    # Bisect on ln(1 + theta), up to theta = 600, for a tilted mean of t.
    log, powers = np.full(len(t), 3.2), np.stack([np.ones(len(x)), x], axis=1)
    for step in 1.6 / 2 ** np.arange(7):
        moments = masses @ (np.exp(-np.outer(np.expm1(log), x))[:, :, None] * powers)
        log += np.where((moments[..., 1] / (moments[..., 0] + 1e-300)).sum(axis=1) > 1, step, -step)
    theta = np.expm1(log) + 5  # the 5 damps what the circular convolution wraps around, by exp(-15)
    masses *= np.exp(-np.outer(theta, x))[:, None, :]
    totals = masses.sum(axis=2)
    spectrum = fft.rfft(divide(masses, totals[:, :, None]), 4 * nodes).prod(axis=1)
    law = fft.irfft(spectrum)[:, : nodes + 1]
    law[:, -1] /= 2
    with np.errstate(divide="ignore"):
        scale = np.exp(theta + (np.log(totals) + np.log(peak)).sum(axis=1))
    untilted = law * np.exp(np.outer(theta, np.arange(nodes + 1) / nodes - 1))
    return np.maximum(scale * untilted.sum(axis=1), 0)


def lower_quantile(
    shortfall: Shortfall, shapes: Array, span: Array, std: Array, epsilon: float
) -> Array:
    """The epsilon-quantile of each row's sum, given its exact standard deviation."""
    m, n = span.shape
    nodes = 1024
    step = (
        span.sum(axis=1) / (nodes - n - 2) if n < 256 else span.sum(axis=1) / (nodes := 8 * n) * 1.2
    )
    spectrum = np.ones((m, nodes // 2 + 1), complex)
    for j in range(n):
        masses = _masses(shortfall, shapes[:, :, [j]], span[:, [j]], step, nodes)
        spectrum *= fft.rfft(masses[:, 0], nodes)
    law, k = np.maximum(fft.irfft(spectrum), 0), np.arange(nodes)
    below = np.cumsum(law, axis=1)
    i, cell = np.arange(m), np.minimum((below <= epsilon).sum(axis=1), nodes - 1)
    position = cell + 0.5 - divide(below[i, cell] - epsilon, law[i, cell])
    # The lattice widens the law a little, by an amount that the exact deviation reveals.
    mean = law @ k
    widened = np.sqrt(np.maximum(law @ k**2 - mean**2, 0))
    return np.maximum(mean * step + divide(position - mean, widened) * std, 0)
