"""Validation of the fields of `UncertainData`. Every message names the row and the feature."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rsvm.arrays import EPS, Array, blocks
from rsvm.data.definite import plainly_psd
from rsvm.errors import SparseError

Names = Sequence[str] | None


def feature(j: int, names: Names) -> str:
    """Feature j, as a message names it."""
    return f"feature {j}" if names is None else f"feature {j} ({names[j]!r})"


def refuse(bad: Array, cause: str, names: Names = None) -> None:
    """Raise for the first true entry of an (m,) or (m, n) mask."""
    if bad.any():
        i, *j = np.unravel_index(np.argmax(bad), bad.shape)
        place = f", {feature(int(j[0]), names)}" if j else ""
        raise ValueError(f"{cause} at row {i}{place}")


def numbers(name: str, values: Any) -> Array:
    """`values` as an array of floats, with NaN where they are masked."""
    if hasattr(values, "toarray"):
        raise SparseError(f"{name} is sparse, and sparse input is not supported: use .toarray()")
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers only: {error}") from None


def finite(name: str, values: Array, names: Names = None, gaps: Array | bool = False) -> Array:
    """`values`, unless any is infinite, or is NaN outside the mask `gaps`."""
    if not np.isfinite(values).all():
        if values.ndim == 3:
            values = values.sum(axis=2)
        refuse(np.isnan(values) & ~np.asarray(gaps), f"{name} is NaN", names)
        refuse(np.isinf(values), f"{name} is infinite", names)
    return values


def shaped(
    name: str, values: Any, shape: tuple[int, ...], names: Names = None, gaps: Array | bool = False
) -> Array:
    """`values` as a read-only array of the given shape, which is finite outside `gaps`."""
    array = numbers(name, values)
    try:
        array = np.broadcast_to(array, shape)
    except ValueError:
        hint = "; for one value a row, pass a column" if array.shape == shape[:1] else ""
        raise ValueError(
            f"{name} has shape {array.shape}, which does not broadcast to {shape}{hint}"
        ) from None
    return finite(name, array, names, gaps)


def axis_labels(name: str, values: Any, count: int) -> Any:
    """`count` labels, or None. A pandas index stays one."""
    if values is None:
        return None
    values = values if hasattr(values, "get_indexer") else np.asarray(values)
    if values.shape != (count,):
        raise ValueError(f"{name} has shape {values.shape}, and should have {(count,)}")
    return values


def aligned(values: Any, rows: Any, columns: Any) -> Any:
    """Reorder a pandas object that has these labels in another order. A Series may have either."""
    for axis, labels in enumerate(values.axes if hasattr(values, "reindex") else ()):
        for wanted in (columns, rows) if values.ndim == 1 else [(rows, columns)[axis]]:
            if wanted is None or len(wanted) != len(labels):
                continue
            if labels.equals(wanted):
                break
            if labels.is_unique and (order := labels.get_indexer(wanted)).min() >= 0:
                values = values.take(order, axis=axis)
                break
    return values


def covariance(values: Any, m: int, n: int, names: Names, gaps: Array | bool) -> Array:
    """Positive semidefinite covariances. Those of the missing values in `gaps` may be NaN."""
    cov = numbers("cov", values)
    if isinstance(gaps, np.ndarray) and cov.shape == (m, n, n):
        cov = np.where(np.isnan(cov) & (gaps[:, :, None] | gaps[:, None, :]), 0, cov)
    if cov.shape not in ((n, n), (m, n, n)):
        raise ValueError(f"cov has shape {cov.shape}; it must be {(n, n)} or {(m, n, n)}")
    stack = cov.reshape(-1, n, n)
    variance = np.diagonal(stack, axis1=1, axis2=2)
    refuse(variance < 0, "cov is not positive semidefinite: a negative variance", names)
    if not plainly_psd(stack):
        _diagnose(finite("cov", stack, names), variance, names)
    return cov


def _diagnose(stack: Array, variance: Array, names: Names) -> None:
    asymmetric, indefinite = np.zeros(variance.shape, bool), np.zeros(len(stack), bool)
    for block in blocks(len(stack), stack[0].size, 1 << 16):
        part, std = stack[block], np.sqrt(variance[block])
        skew = part - part.swapaxes(1, 2)
        asymmetric[block] = (np.abs(skew) > 1e-6 * std[:, :, None] * std[:, None, :]).any(axis=2)
        symmetric = (part + part.swapaxes(1, 2)) / 2
        if not plainly_psd(symmetric):
            indefinite[block] = [not plainly_psd(one[None]) for one in symmetric]
            break
    refuse(asymmetric, "cov is not symmetric", names)
    refuse(indefinite, "cov is not positive semidefinite (PSD)")


def polytope(D: Any, d: Any, X: Array) -> tuple[Array, Array]:
    """The facets D x <= d, if each point lies within its own."""
    m, n = X.shape
    D = numbers("D", D)
    if D.ndim < 2 or D.shape[-1] != n or D.shape[:-2] not in ((), (m,)) or not D.size:
        raise ValueError(f"D has shape {D.shape}; it must be (q, {n}) or ({m}, q, {n})")
    refuse(~np.isfinite(D).reshape(len(D), -1).all(axis=1), "D is NaN or infinite")
    q = D.shape[-2]
    refuse(~np.isfinite(np.atleast_2d(numbers("d", d))).all(axis=-1), "d is NaN or infinite")
    d = shaped("d", d, (m, q))
    rounding = 64 * n * EPS * (facet_values(np.abs(D), np.abs(X)) + np.abs(d))
    outside = facet_values(D, X) - d > rounding
    if outside.any():
        i, k = np.argwhere(outside)[0]
        raise ValueError(f"the polytope at row {i} is empty or does not hold X: see its facet {k}")
    return D, d


def facet_values(D: Array, X: Array) -> Array:
    """D_i x_i for shared or per-point facets."""
    return X @ D.T if D.ndim == 2 else (D @ X[:, :, None])[:, :, 0]


def facet_room(D: Array, d: Array, X: Array) -> Array:
    """d_i - D_i x_i, and exactly 0 for a facet that passes through x_i but for rounding."""
    room = d - facet_values(D, X)
    return room * (room > 4 * EPS * facet_values(np.abs(D), np.abs(X)))


def agreement(arrays: dict[str, Any], std: Array | None, names: Names) -> None:
    """Raise unless some law has all these fields. `std`, if given, limits the means."""
    X, lower, upper = arrays["X"], arrays.get("lower"), arrays.get("upper")
    for name in ("std", "radius"):
        if name in arrays:
            refuse(arrays[name] < 0, f"{name} is negative", names)
    if lower is not None and upper is not None:
        refuse(lower > upper, "lower is above upper", names)
        refuse((lower > X) | (upper < X), "X lies outside its bounds lower and upper", names)
    if "mean_lower" not in arrays:
        return
    lo, hi = arrays["mean_lower"], arrays["mean_upper"]
    refuse(lo > hi, "mean_lower is above mean_upper", names)
    cause = "no law has these moments: the bounds on the mean lie"
    if lower is not None and upper is not None:
        refuse((lo > upper) | (hi < lower), f"{cause} outside lower and upper", names)
    if std is not None:
        far = np.maximum(lo - X, X - hi) > std + 4 * EPS * (np.abs(X) + std)
        refuse(far, f"{cause} further than std from X", names)
