"""Count events for many linear models on shared draws, with one matrix product per block."""

from collections.abc import Iterator

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.evaluation.events import TOLERANCE, YIELD, Planes
from rsvm.noise.base import Source

DRAWS_AT_ONCE = 10_000
CACHED_PRODUCTS = 1 << 17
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
    thresholds = planes.thresholds
    hits = np.zeros(thresholds.shape, dtype=np.int64)
    for i in range(planes.sign.shape[1]):
        A, shift = source.loadings(i, -planes.sign[:, i, None] * planes.W)
        unit = np.abs(A).max(axis=1)
        unit[unit == 0] = 1
        A, level = A / unit[:, None], (thresholds[:, :, i] - shift) / unit
        rng = point_stream(seed, i)
        for size in batch_sizes(n_samples, A.shape[1]):
            hits[:, :, i] += _count(A, level, source.draw(rng, i, size))
    return hits


def _count(A: Array, level: Array, z: Array) -> Array:
    """How often A z exceeds each level (events, models), for the columns z."""
    z, size = np.asarray(z, dtype=np.float32), z.shape[1]
    least, most = z.min(axis=1).astype(float), z.max(axis=1).astype(float)
    if not np.isfinite(least + most).all():
        raise ValueError("the noise law drew a perturbation that is NaN or infinite")
    spread = np.sqrt(A**2 @ z[:, :256].var(axis=1))
    rounding = SINGLE_ROUNDING * np.abs(A) @ np.maximum(-least, most)
    level = level + YIELD * (TOLERANCE * spread + rounding + 1e-30)
    # Most points lie out of the noise's reach, which the draws' own extent shows exactly.
    middle, reach = A @ (least + most) / 2, np.abs(A) @ (most - least) / 2
    top = np.minimum(
        middle + reach, np.sqrt((A**2).sum(axis=1) * np.einsum("ji,ji->i", z, z).max())
    )
    certain = level < middle - reach
    hits, undecided = size * certain, ~certain & (level < top + rounding)
    # Where xi = 0 the first two events are one.
    twins = np.abs(level[0] - level[1]) <= rounding / 100
    undecided[1] &= ~twins
    live = np.flatnonzero(undecided.any(axis=0))
    live = live[np.lexsort(undecided[:, live])]
    if len(live):
        single, level = A.astype(np.float32), np.clip(level, -1e30, 1e30).astype(np.float32)
        parts = blocks(len(live), size, CACHED_PRODUCTS)
        products = np.empty((parts[0].stop, size), np.float32)
        # Padded to whole words, so that a row of booleans is counted eight at a time.
        above = np.zeros((parts[0].stop, -(-size // 8) * 8), bool)
        for part in parts:
            models, k = live[part], part.stop - part.start
            np.matmul(single[models], z, out=products[:k])
            for event in np.flatnonzero(undecided[:, models].any(axis=1)):
                np.greater(products[:k], level[event, models, None], out=above[:k, :size])
                hits[event, models] = np.bitwise_count(above[:k].view(np.uint64)).sum(axis=1)
    hits[1, twins] = hits[0, twins]
    return hits
