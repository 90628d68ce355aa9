"""Count events for many linear models on shared draws."""

from collections.abc import Iterator

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.compiled import compiled, compiled_finite, packed
from rsvm.evaluation.events import TOLERANCE, YIELD, Planes
from rsvm.noise.base import Source

DRAWS_AT_ONCE = 10_000
SINGLE_ROUNDING = 4e-7


def point_stream(seed: int, i: int) -> np.random.Generator:
    """Each point has its own draws, whatever the models are."""
    return np.random.Generator(np.random.SFC64([seed, i]))


def batch_sizes(n_samples: int, n: int) -> Iterator[int]:
    """The draws of n features, in batches that keep the memory flat."""
    for block in blocks(n_samples, max(n, 100), 100 * DRAWS_AT_ONCE):
        yield block.stop - block.start


def count_events(planes: Planes, source: Source, n_samples: int, seed: int) -> Array:
    """Hits by event, model and point."""
    W, sign = packed(planes.W), packed(planes.sign.T)
    thresholds = packed(planes.thresholds.transpose(2, 1, 0))
    hits = np.zeros(thresholds.shape, dtype=np.int64)
    for i in range(len(sign)):
        A, shift = source.loadings(i, -sign[i, :, None] * W)
        level, rng = (thresholds[i].T - shift).T, point_stream(seed, i)
        for size in batch_sizes(n_samples, A.shape[1]):
            z = np.require(source.draw(rng, i, size), np.float32, ["C", "W"])
            if not _count(packed(A), packed(level), z, hits[i]):
                raise ValueError("the noise law drew a perturbation that is NaN or infinite")
    return hits.transpose(2, 1, 0)


@compiled
def _count(A: Array, levels: Array, z: Array, hits: Array) -> bool:
    """Add how often A z exceeds each level (models, events). False if a z is not finite."""
    n, size = z.shape
    variance, total = np.zeros(n), 0.0
    for j in range(n):
        first, mean, square = z[j, :256], 0.0, 0.0
        for s in range(len(first)):
            mean += first[s] / len(first)
        for s in range(len(first)):
            square += (first[s] - mean) ** 2 / len(first)
        for s in range(size):
            total += z[j, s]
        variance[j] = square
    if not abs(total) < np.inf:
        return False
    least, most, radius = _extent(z)
    single, level, products = np.empty(n, np.float32), np.empty(3), np.empty(size, np.float32)
    for model in range(len(A)):
        unit = spread = rounding = middle = reach = length = 0.0
        for j in range(n):
            unit = max(unit, abs(A[model, j]))
        unit = unit or 1.0
        for j in range(n):
            single[j] = a = A[model, j] / unit
            spread, length = spread + a * a * variance[j], length + a * a
            rounding += SINGLE_ROUNDING * abs(a) * max(-least[j], most[j])
            middle, reach = (
                middle + a * (least[j] + most[j]) / 2,
                reach + abs(a) * (most[j] - least[j]) / 2,
            )
        # Most points lie out of the noise's reach, which the draws' own extent shows exactly.
        top, is_drawn, count = min(middle + reach, np.sqrt(length) * radius) + rounding, False, 0
        for event in range(3):
            allowance = TOLERANCE * np.sqrt(spread) + rounding + 1e-30
            level[event] = levels[model, event] / unit + YIELD[event, 0] * allowance
            # Where xi = 0 the first two events are one.
            if event != 1 or abs(level[0] - level[1]) > rounding / 100:
                count = size if level[event] < middle - reach else 0
                if not count and level[event] < top:
                    if not is_drawn:
                        _multiply(single, z, products)
                    is_drawn, count = True, _above(products, np.float32(level[event]))
            hits[model, event] += count
    return True


@compiled_finite
def _extent(z: Array) -> tuple[Array, Array, float]:
    """Each row's least and largest value, and the columns' largest length."""
    least, most, squares = np.empty(len(z)), np.empty(len(z)), np.zeros(z.shape[1], np.float32)
    for j in range(len(z)):
        low = high = z[j, 0]
        for s in range(len(squares)):
            value = z[j, s]
            low, high = value if value < low else low, value if value > high else high
            squares[s] += value * value
        least[j], most[j] = low, high
    longest = squares[0]
    for s in range(len(squares)):
        longest = squares[s] if squares[s] > longest else longest
    return least, most, np.sqrt(longest)


@compiled
def _multiply(a: Array, z: Array, out: Array) -> None:
    """out = a z, five rows at a pass."""
    last = len(a) - 1
    for j in range(0, len(a), 5):
        j1, j2, j3, j4 = min(j + 1, last), min(j + 2, last), min(j + 3, last), min(j + 4, last)
        a0, a1, a2 = a[j], a[j1] * (j1 > j), a[j2] * (j2 > j1)
        a3, a4 = a[j3] * (j3 > j2), a[j4] * (j4 > j3)
        for s in range(len(out)):
            part = a0 * z[j, s] + a1 * z[j1, s] + a2 * z[j2, s] + a3 * z[j3, s] + a4 * z[j4, s]
            out[s] = out[s] + part if j else part


@compiled
def _above(values: Array, level: np.float32) -> int:
    count = np.int32(0)
    for s in range(len(values)):
        count = np.int32(count + (values[s] > level))
    return int(count)
