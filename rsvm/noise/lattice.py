"""The law of S = sum_j span_j B_j, for independent B_j in [0, 1], by convolution on a lattice.

Each term's mass goes to the two nearest nodes in proportion, which keeps its mean and leaves an
error of second order. That needs only shortfall(j, x) = E (x - B_j)+.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft
from scipy.optimize import brentq

from rsvm.arrays import Array, divide

Shortfall = Callable[[int, Array], Array]

RELATIVE_ERROR = 2e-3


def _masses(shortfall: Shortfall, j: int, span: Array, step: Array, nodes: int) -> Array:
    """Term j's masses on the first `nodes` nodes or fewer, with a row for each sum."""
    cells = np.maximum(divide(span, step), 1e-9)[:, None]
    x = np.arange(-1, min(nodes, int(cells.max()) + 2) + 1) / cells
    integral = shortfall(j, np.clip(x, 0, 1)) + np.maximum(x - 1, 0)
    masses = np.maximum(np.diff(integral * cells, 2), 0)
    return np.where(x[:, :-2] < 1, masses, 0)


def lower_tail(shortfall: Shortfall, span: Array, t: float) -> tuple[float, float]:
    """P(S < t) for one sum, and the change from a lattice half as fine as its error."""
    nodes, coarse = 256, _lower_tail(shortfall, span, t, 128)
    while True:
        fine = _lower_tail(shortfall, span, t, nodes)
        error = abs(fine - coarse)
        if error <= 3 * RELATIVE_ERROR * fine or nodes >= 1 << 16:
            # Richardson's step removes the second-order term.
            return min(1.0, fine * (fine / coarse) ** (1 / 3) if coarse else fine), error
        nodes, coarse = 2 * nodes, fine


def _lower_tail(shortfall: Shortfall, span: Array, t: float, nodes: int) -> float:
    """Tilting by exp(-theta S) moves the tail to the bulk, where the FFT's rounding is harmless."""
    terms = np.flatnonzero(span > 0).tolist()
    masses, k = np.zeros((len(terms), nodes + 1)), np.arange(nodes + 1)
    for row, j in zip(masses, terms, strict=True):
        found = _masses(shortfall, j, span[j : j + 1], np.array([t / nodes]), nodes + 1)[0]
        row[: len(found)] = found
    peak = masses.max(axis=1, keepdims=True)
    if not peak.all():
        return 0.0
    masses /= peak

    def overshoot(theta: float) -> float:
        decay = np.exp(-theta * k / nodes)
        return float(((masses @ (k * decay)) / (masses @ decay + 1e-300)).sum() - nodes)

    # The 5 damps what the circular convolution wraps around, by exp(-15).
    theta = (
        0 if overshoot(0) <= 0 else 600 if overshoot(600) > 0 else brentq(overshoot, 0, 600, xtol=1)
    )
    theta += 5
    tilted = masses * np.exp(-theta * k / nodes)
    totals = tilted.sum(axis=1, keepdims=True)
    law = fft.irfft(fft.rfft(tilted / totals, 4 * nodes).prod(axis=0))[: nodes + 1]
    law[-1] /= 2
    scale = np.exp(theta + np.log(totals).sum() + np.log(peak).sum())
    return max(0.0, float(scale * (law @ np.exp(theta * (k / nodes - 1)))))


def lower_quantile(shortfall: Shortfall, span: Array, std: Array, epsilon: float) -> Array:
    """The epsilon-quantile of each row's sum, given its exact standard deviation."""
    m, n = span.shape
    nodes = 1024
    step = (
        span.sum(axis=1) / (nodes - n - 2) if n < 256 else span.sum(axis=1) / (nodes := 8 * n) * 1.2
    )
    spectrum = np.ones((m, nodes // 2 + 1), complex)
    for j in range(n):
        spectrum *= fft.rfft(_masses(shortfall, j, span[:, j], step, nodes), nodes)
    law, k = np.maximum(fft.irfft(spectrum), 0), np.arange(nodes)
    below = np.cumsum(law, axis=1)
    i, cell = np.arange(m), np.minimum((below <= epsilon).sum(axis=1), nodes - 1)
    position = cell + 0.5 - divide(below[i, cell] - epsilon, law[i, cell])
    # The lattice widens the law a little, by an amount that the exact deviation reveals.
    mean = law @ k
    widened = np.sqrt(np.maximum(law @ k**2 - mean**2, 0))
    return np.maximum(mean * step + divide(position - mean, widened) * std, 0)
