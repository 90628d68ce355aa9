"""`UncertainData`: the points, and what is known about them."""

from __future__ import annotations

import copy
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from rsvm.arrays import EPS, Array, blocks
from rsvm.data import checks, replicates

POSITIONS = ("X", "lower", "upper", "mean_lower", "mean_upper")
FIELDS = (*POSITIONS, "std", "cov", "radius", "D", "d")


class MissingFieldError(ValueError):
    """The data lacks something that a formulation or a noise law needs."""


class UncertainData:
    """Best estimates `X` (m, n) of m points, with any of the following.

    std : broadcasts to (m, n)
        Root mean square distance from `X`, with uncorrelated coordinates.
    cov : (n, n) or (m, n, n)
        In place of `std`. It may be singular.
    lower, upper : broadcast to (m, n)
        Hard bounds on the true values.
    mean_lower, mean_upper : broadcast to (m, n)
        Bounds on the means. Without them the means are `X`.
    radius : scalar or (m,)
        A bound on the perturbation's norm, which is the estimator's `p`.
    D, d : (q, n) or (m, q, n), and (m, q)
        The polytope D_i x <= d_i, which must hold `X`.

    Arrays are not copied: do not change them afterwards.
    """

    ndim = 2

    def __init__(
        self,
        X: ArrayLike,
        *,
        std: ArrayLike | None = None,
        cov: ArrayLike | None = None,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        mean_lower: ArrayLike | None = None,
        mean_upper: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        D: ArrayLike | None = None,
        d: ArrayLike | None = None,
    ) -> None:
        columns = list(getattr(X, "columns", [None]))
        names = tuple(columns) if all(isinstance(name, str) for name in columns) else None
        points = checks.numbers("X", X)
        if points.ndim != 2 or not points.size:
            raise ValueError(f"X must have rows and columns, but its shape is {points.shape}")
        m, n = points.shape

        def field(name: str, values: Any, shape: tuple[int, ...] = (m, n)) -> Array | None:
            if values is None:
                return None
            return checks.shaped(name, checks.aligned(values, X), shape, names)

        for pair, first, second in (
            ("lower and upper", lower, upper),
            ("mean_lower and mean_upper", mean_lower, mean_upper),
            ("D and d", D, d),
        ):
            if (first is None) != (second is None):
                raise ValueError(f"{pair} go together, but one of them is missing")
        if std is not None and cov is not None:
            raise ValueError("give std or cov, not both")

        self.feature_names: tuple[str, ...] | None = names
        self.groups: Array | None = None
        self.correlations_unknown = False  # if true, `std` does not claim that there are none
        self.X = checks.shaped("X", points, (m, n), names)
        self.std = field("std", std)
        self.cov = (
            None if cov is None else checks.covariance(checks.by_name(cov, names), m, n, names)
        )
        self.lower, self.upper = field("lower", lower), field("upper", upper)
        self.mean_lower = field("mean_lower", mean_lower)
        self.mean_upper = field("mean_upper", mean_upper)
        self.radius = field("radius", radius, (m,))
        self.D: Array | None
        self.d: Array | None
        self.D, self.d = (
            (None, None)
            if D is None
            else checks.polytope(checks.by_name(D, names), checks.aligned(d, X), self.X)
        )
        self._check_agreement()

    def _check_agreement(self) -> None:
        X, names = self.X, self.feature_names
        if self.std is not None:
            checks.refuse(self.std < 0, "std is negative", names)
        if self.radius is not None:
            checks.refuse(self.radius < 0, "radius is negative")
        if self.lower is not None and self.upper is not None:
            checks.refuse(self.lower > self.upper, "lower is above upper", names)
            outside = (self.lower > X) | (self.upper < X)
            checks.refuse(outside, "X lies outside its bounds lower and upper", names)
        if self.mean_lower is not None and self.mean_upper is not None:
            lo, hi = self.mean_lower, self.mean_upper
            checks.refuse(lo > hi, "mean_lower is above mean_upper", names)
            cause = "no law has these moments: the bounds on the mean lie"
            if self.lower is not None and self.upper is not None:
                outside = (lo > self.upper) | (hi < self.lower)
                checks.refuse(outside, f"{cause} outside lower and upper", names)
            if (std := self.marginal_std) is not None:
                far = np.maximum(lo - X, X - hi) > std + 4 * EPS * (np.abs(X) + std)
                checks.refuse(far, f"{cause} further than std from X", names)

    @classmethod
    def from_replicates(
        cls,
        X: ArrayLike,
        groups: ArrayLike,
        *,
        confidence: float | None = None,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
    ) -> UncertainData:
        """One point per subject, in the sorted order that `.groups` then holds.

        By default the covariance is that of a subject's next measurement. With `confidence`, and
        bounds `lower` and `upper` that hold for every possible measurement, the point carries
        bounds on its means and second moments that hold jointly with that probability.
        """
        rows = cls(X)
        lower, upper = (checks.by_name(bound, rows.feature_names) for bound in (lower, upper))
        subjects, fields = replicates.summarise(rows.X, groups, confidence, lower, upper)
        return cls(**fields).replace(
            feature_names=rows.feature_names, groups=subjects, correlations_unknown="std" in fields
        )

    @property
    def shape(self) -> tuple[int, int]:
        m, n = self.X.shape
        return m, n

    @property
    def fields(self) -> dict[str, Array]:
        """The fields that are present, as arguments for the constructor."""
        return {name: value for name in FIELDS if (value := getattr(self, name)) is not None}

    @property
    def is_plain(self) -> bool:
        return len(self.fields) == 1

    @property
    def marginal_std(self) -> Array | None:
        if self.cov is None:
            return self.std
        return np.broadcast_to(np.sqrt(np.diagonal(self.cov, axis1=-2, axis2=-1)), self.shape)

    @property
    def is_correlated(self) -> bool:
        if self.cov is None:
            return False
        stack = self.cov.reshape(-1, *self.cov.shape[-2:])
        parts = (stack[block] for block in blocks(len(stack), stack[0].size, 1 << 14))
        return any(
            np.count_nonzero(part) > np.count_nonzero(part.diagonal(0, 1, 2)) for part in parts
        )

    def box(self, user: str) -> tuple[Array, Array]:
        """The hard bounds as perturbations, for a `user` that cannot do without them."""
        if self.lower is None or self.upper is None:
            raise MissingFieldError(
                f"{user} needs lower and upper, which are missing; "
                "a std is not a bound, but with_bounds(sigmas=...) makes it one"
            )
        return self.lower - self.X, self.upper - self.X

    def with_bounds(
        self, sigmas: float = 3, lower: ArrayLike | None = None, upper: ArrayLike | None = None
    ) -> UncertainData:
        """Assume that true values lie within `sigmas` deviations, and within physical limits."""
        std, names = self.marginal_std, self.feature_names
        if std is None:
            raise MissingFieldError("with_bounds needs std or cov, which are missing")
        if not 1 <= sigmas < np.inf:
            raise ValueError(f"sigmas must be at least 1, as no law fits in less; got {sigmas!r}")
        lower, upper = checks.by_name(lower, names), checks.by_name(upper, names)
        lo, hi = self.X - sigmas * std, self.X + sigmas * std
        for floor, ceiling in ((lower, upper), (self.lower, self.upper)):
            lo = lo if floor is None else np.maximum(lo, checks.numbers("lower", floor))
            hi = hi if ceiling is None else np.minimum(hi, checks.numbers("upper", ceiling))
        bounded = self.replace(
            lower=checks.shaped("lower", lo, self.shape, names),
            upper=checks.shaped("upper", hi, self.shape, names),
        )
        bounded._check_agreement()
        return bounded

    def replace(self, **fields: Any) -> UncertainData:
        """A copy with other fields, unchecked: for changes that keep valid data valid."""
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def standardised(self, centre: Array, scale: Array) -> UncertainData:
        """The image under x -> (x - centre) / scale. A ball becomes the ball around its image."""
        new = {k: (v - centre) / scale for k, v in self.fields.items() if k in POSITIONS}
        if self.std is not None:
            new["std"] = self.std / scale
        if self.cov is not None:
            new["cov"] = self.cov / np.outer(scale, scale)
        if self.radius is not None:
            new["radius"] = self.radius / scale.min()
        if self.D is not None and self.d is not None:
            room = checks.facet_room(self.D, self.d, self.X)
            new["D"] = self.D * scale
            new["d"] = room + checks.facet_values(new["D"], new["X"])
        return self.replace(**new)

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, key: Any) -> UncertainData:
        """`data[rows]`, or `data[rows, columns]` with columns by position or name."""
        rows, columns = (*key, ...)[:2] if isinstance(key, tuple) else (key, ...)
        if not isinstance(rows, slice):
            if np.asarray(rows).dtype.kind == "U":
                return self._columns(rows)
            rows = np.atleast_1d(np.arange(len(self))[rows])
        shared = [name for name in ("cov", "D") if np.ndim(getattr(self, name)) == 2]
        taken = {name: value[rows] for name, value in self.fields.items() if name not in shared}
        subset = self.replace(**taken, groups=None if self.groups is None else self.groups[rows])
        return subset if columns is ... else subset._columns(columns)

    def _columns(self, key: Any) -> UncertainData:
        names, n = self.feature_names, self.shape[1]
        if not isinstance(key, slice) and np.asarray(key).dtype.kind in "UO":
            if unknown := [str(k) for k in np.atleast_1d(key) if k not in (names or ())]:
                raise KeyError(f"no feature is named {unknown[0]!r}")
            key = [(names or ()).index(name) for name in np.atleast_1d(key)]
        j = np.atleast_1d(np.arange(n)[key])
        new = {k: v[:, j] for k, v in self.fields.items() if k in (*POSITIONS, "std")}
        if self.cov is not None:
            new["cov"] = self.cov[..., j[:, None], j]
        if self.D is not None and self.d is not None:
            # Keeping only the facets within these columns encloses the polytope's shadow.
            crossing = np.delete(self.D, j, axis=-1).any(axis=-1)
            if (crossing & self.D[..., j].any(axis=-1)).any():
                raise ValueError("a facet of the polytope D ties these columns to the others")
            new["D"], new["d"] = self.D[..., j], np.where(crossing, 0, self.d)
        return self.replace(**new, feature_names=names and tuple(names[k] for k in j))

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "UncertainData does not convert to an array, which would drop its uncertainty: "
            "scale it with UncertainScaler, or take .X for the points alone"
        )

    def __repr__(self) -> str:
        return f"UncertainData({len(self)} x {self.shape[1]}: {', '.join(self.fields)})"


def as_uncertain(X: Any) -> UncertainData:
    return X if isinstance(X, UncertainData) else UncertainData(X)
