"""The constant nu of (42), in normalised units: the support is [-1, 1]."""

import numpy as np
from numpy.typing import ArrayLike

from rsvm.arrays import EPS, Array, blocks, divide

_LOG_U = np.linspace(np.log(1e-3), np.log(2e3), 96)


def nu(mean_lower: ArrayLike, mean_upper: ArrayLike, second_moment: ArrayLike) -> Array:
    """The constant nu of (42), for a law on [-1, 1].

    Parameters
    ----------
    mean_lower, mean_upper : array-like
        Bounds on the law's mean.
    second_moment : array-like
        A bound on its mean square.

    Returns
    -------
    ndarray
        The least sub-Gaussian scale of all such laws, in the shape to which the three broadcast.

    Examples
    --------
    >>> from rsvm.bernstein import nu
    >>> float(nu(0, 0, 1 / 3).round(6))  # the moments of uniform noise
    0.636043
    """
    given = np.broadcast_arrays(mean_lower, mean_upper, second_moment)
    lo, hi, v = (np.array(values, dtype=float).ravel() for values in given)
    v = np.minimum(v, 1)
    root = np.sqrt(np.abs(v))
    lawful = (v >= 0) & (lo <= hi) & (np.maximum(lo, -hi) <= root * (1 + 4 * EPS))
    if not lawful.all():
        k = int(np.argmin(lawful))
        raise ValueError(
            f"no law on [-1, 1] has its mean in [{lo[k]:g}, {hi[k]:g}] "
            f"and a second moment of at most {v[k]:g} (entry {k})"
        )
    lo, hi = np.clip(lo, -root, root), np.clip(hi, -root, root)
    return np.sqrt(np.maximum(_right(lo, hi, v), _right(-hi, -lo, v))).reshape(given[0].shape)


def nu_exact(mean: Array, variance: Array) -> Array:
    """(42) for a known mean. It takes the variance, as nu is very steep where that nears 0."""
    distance = np.abs(mean)
    return np.sqrt(_endpoint(1 + distance, np.minimum(variance, np.abs(1 - distance**2))))


def _endpoint(d: Array, V: Array) -> Array:
    """The logarithmic mean of d^2 and V^2/d^2 if V < d^2, else V."""
    with np.errstate(divide="ignore", invalid="ignore"):
        square = d * d
        r = V / square  # near 1, its rounding cancels between 1 - r and its logarithm
        return np.where(r < 1, (1 - r) * (square + V) / (-2 * np.log(r)), V)


def _variance(mean: Array, v: Array) -> Array:
    V = v - mean**2
    return np.where(4 * EPS * v < V, V, 0)


def _right(lo: Array, hi: Array, v: Array) -> Array:
    """The least nu^2 that satisfies (42) for t > 0."""
    P = _endpoint(1 - hi, _variance(hi, v))
    interior = np.flatnonzero((hi > v) & (lo < hi) & (v < 1))
    for block in blocks(len(interior), len(_LOG_U), 1 << 16):
        k = interior[block]
        P[k] = np.maximum(P[k], _rightmost_peak(lo[k], hi[k], v[k]))
    return P


def _rightmost_peak(lo: Array, hi: Array, v: Array) -> Array:
    """Search along the curve of worst means. Its left peak, if any, is the endpoint's value."""

    def ratio(log_u: Array) -> Array:
        u = np.exp(log_u)
        a = u / (2 * np.expm1(np.minimum(u, 700)) - u)
        t = u / (1 - a)
        mu = np.clip((a + v) / (1 + a), lo, hi)
        p = divide(_variance(mu, v), 1 - 2 * mu + v)
        with np.errstate(divide="ignore"):
            h = np.logaddexp(np.log(p) + t, np.log1p(-p) + t * (mu - v) / (1 - mu))
        return 2 * (h - hi * t) / t**2

    values = ratio(_LOG_U[:, None])
    rising = (np.diff(values, axis=0) > 0) & (values[1:] > 0)
    centre = _LOG_U[(rising * np.arange(1, len(_LOG_U))[:, None]).max(axis=0)]
    step = _LOG_U[1] - _LOG_U[0]
    best = ratio(centre)
    for _ in range(24):
        step /= 2
        left, right = ratio(centre - step), ratio(centre + step)
        side = np.maximum(left, right)
        centre = centre + np.where(side > best, np.where(right > left, step, -step), 0)
        best = np.maximum(best, side)
    return np.maximum(best, values.max(axis=0))
