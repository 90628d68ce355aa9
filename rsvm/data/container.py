"""`UncertainData`: the points, and what is known about them."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rsvm.arrays import Array, blocks
from rsvm.data import checks, images, replicates
from rsvm.data.covariances import SubjectCovariances
from rsvm.errors import MissingFieldError

ARRAYS = (*images.POSITIONS, "std", "cov", "radius", "D", "d")
ANNOTATIONS = (
    "row_labels",
    "column_labels",
    "groups",
    "correlations_unknown",
    "dependent",
    "allow_nan",
)


class UncertainData:
    """Best estimates of m points with n features, and their uncertainty.

    ``data[rows]`` and ``data[rows, columns]`` keep the uncertainty, so the data passes through
    scikit-learn's splitters and searches. Arrays are not copied: do not change them afterwards.
    pandas fields that carry the labels of `X` are matched by label.

    Parameters
    ----------
    X : array-like of shape (m, n)
        Beside `std`, `cov` or bounds, NaN marks a missing value, whose uncertainty may be NaN too.
        `UncertainImputer` fills those in.
    std : array-like that broadcasts to (m, n), optional
        Root mean square distance from `X`, with uncorrelated features.
    cov : array-like of shape (n, n) or (m, n, n), optional
        In place of `std`. It may be singular.
    lower, upper : array-like that broadcasts to (m, n), optional
        Hard bounds on the true values.
    mean_lower, mean_upper : array-like that broadcasts to (m, n), optional
        Bounds on the means. Without them the means are `X`.
    radius : float or array-like of shape (m,), optional
        A bound on the perturbation's norm, which is the estimator's `p`.
    D, d : array-like of shape (q, n) or (m, q, n), and (m, q), optional
        The polytope D_i x <= d_i, which must hold `X`.
    row_labels, column_labels : array-like of shape (m,), and (n,), optional
        By default those of `X`, if it is a DataFrame.
    groups : array-like of shape (m,), optional
        Each point's subject.
    correlations_unknown : bool, default=False
        If true, `std` does not claim that the features are uncorrelated.
    dependent : bool, default=False
        If true, the features are known not to be independent, as the Bernstein models assume.
    allow_nan : bool, default=False
        If true, `std`, `lower` and `upper` may be NaN beside a value that is there.

    Examples
    --------
    >>> from rsvm import UncertainData
    >>> data = UncertainData([[1.0, 5.0], [2.0, 7.0], [4.0, 6.0]], std=[0.1, 0.5])
    >>> data[:2].with_bounds(sigmas=2).upper
    array([[1.2, 6. ],
           [2.2, 8. ]])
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
        row_labels: Any = None,
        column_labels: Any = None,
        groups: ArrayLike | None = None,
        correlations_unknown: bool = False,
        dependent: bool = False,
        allow_nan: bool = False,
    ) -> None:
        points = checks.numbers("X", X)
        if points.ndim != 2 or not points.size:
            raise ValueError(f"X must have rows and columns, but its shape is {points.shape}")
        m, n = points.shape
        axes = getattr(X, "axes", (None, getattr(X, "columns", None)))
        self.row_labels = checks.axis_labels(
            "row_labels", axes[0] if row_labels is None else row_labels, m
        )
        self.column_labels = checks.axis_labels(
            "column_labels", axes[1] if column_labels is None else column_labels, n
        )
        self.groups = checks.axis_labels("groups", checks.aligned(groups, self.row_labels, None), m)
        for pair, first, second in (
            ("lower and upper", lower, upper),
            ("mean_lower and mean_upper", mean_lower, mean_upper),
            ("D and d", D, d),
        ):
            if (first is None) != (second is None):
                raise ValueError(f"{pair} go together, but one of them is missing")
        if std is not None and cov is not None:
            raise ValueError("give std or cov, not both")

        # The imputer can widen moments and boxes for a missing value, and no other kind of set.
        fillable = allow_nan or any(field is not None for field in (std, cov, lower))
        fillable &= all(field is None for field in (mean_lower, radius, D))
        missing = np.isnan(points) if fillable and np.isnan(points.sum()) else False
        self.allow_nan = fillable and (allow_nan or missing is not False)
        self.correlations_unknown, self.dependent = correlations_unknown, dependent
        names = self.feature_names

        def field(name: str, values: Any, shape: tuple[int, ...] = (m, n)) -> Array | None:
            if values is None:
                return None
            values = checks.aligned(values, self.row_labels, self.column_labels)
            return checks.shaped(name, values, shape, names, (allow_nan and fillable) or missing)

        self.X = checks.shaped("X", points, (m, n), names, missing)
        self.std, self.radius = field("std", std), field("radius", radius, (m,))
        self.lower, self.upper = field("lower", lower), field("upper", upper)
        self.mean_lower = field("mean_lower", mean_lower)
        self.mean_upper = field("mean_upper", mean_upper)
        self.covariances: Any = cov  # as they are kept; `cov` is the plain array
        if not (cov is None or (isinstance(cov, SubjectCovariances) and cov.shape == (m, n, n))):
            cov = checks.aligned(cov, self.column_labels, self.column_labels)
            self.covariances = checks.covariance(cov, m, n, names, missing)
        self.D: Array | None = None
        self.d: Array | None = None
        if D is not None:
            D = checks.aligned(D, None, self.column_labels)
            self.D, self.d = checks.polytope(D, checks.aligned(d, self.row_labels, None), self.X)
        self._check_agreement()

    def _check_agreement(self) -> None:
        std = None if self.mean_lower is None else self.marginal_std
        checks.agreement(self.arrays, std, self.feature_names)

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
        """Make one point of each subject's repeated measurements.

        Parameters
        ----------
        X : array-like of shape (rows, n)
            The measurements.
        groups : array-like of shape (rows,)
            The subject of each.
        confidence : float in (0, 1), optional
            By default a point has the covariance of its subject's next measurement. With
            `confidence` it has bounds on its means and second moments instead, which hold jointly
            with that probability.
        lower, upper : array-like, optional
            Bounds on every possible measurement, by feature, subject or row. `confidence` needs
            them.

        Returns
        -------
        UncertainData
            The subjects' means, in the sorted order that its `groups` holds.

        Examples
        --------
        >>> from rsvm import UncertainData
        >>> data = UncertainData.from_replicates([[1], [3], [10], [14]], ["b", "b", "a", "a"])
        >>> data.groups.tolist(), data.X.tolist()
        (['a', 'b'], [[12.0], [2.0]])
        """
        rows = cls(X, groups=groups)
        labels = np.asarray(rows.groups)
        absent = [label is None or label != label for label in labels.tolist()]
        checks.refuse(np.array(absent), "the group is missing")
        subjects, subject = np.unique(labels, return_inverse=True)
        bounds: dict[str, Any] = {"lower": lower, "upper": upper}
        for name, bound in bounds.items():
            order = rows.row_labels if np.shape(bound) == rows.shape else subjects
            bounds[name] = checks.aligned(bound, order, rows.column_labels)
        return cls(
            **replicates.summarise(rows.X, subject, confidence, bounds),
            row_labels=subjects,
            column_labels=rows.column_labels,
            groups=subjects,
        )

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of points and of features."""
        m, n = self.X.shape
        return m, n

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The columns' labels, if they are all text."""
        labels = self.column_labels
        named = labels is not None and all(isinstance(label, str) for label in labels)
        return tuple(map(str, labels)) if named else None

    @property
    def cov(self) -> Array | None:
        """The covariances, of shape (n, n) or (m, n, n), if there are any."""
        return getattr(self.covariances, "dense", self.covariances)

    @cov.setter
    def cov(self, values: Any) -> None:
        self.covariances = values

    @property
    def arrays(self) -> dict[str, Any]:
        """The points, and the fields of uncertainty that are present, by name."""
        kept = vars(self) | {"cov": self.covariances}
        return {name: kept[name] for name in ARRAYS if kept[name] is not None}

    @property
    def fields(self) -> dict[str, Any]:
        """The constructor's arguments that give the same data again."""
        noted = {name: getattr(self, name) for name in ANNOTATIONS}
        return self.arrays | {k: v for k, v in noted.items() if v is not None and v is not False}

    @property
    def is_plain(self) -> bool:
        """Whether it states no uncertainty."""
        return len(self.arrays) == 1

    @property
    def marginal_std(self) -> Array | None:
        """Each value's standard deviation, of shape (m, n), from `std` or `cov`."""
        if self.covariances is None:
            return self.std
        return np.broadcast_to(np.sqrt(self.covariances.diagonal(0, -2, -1)), self.shape)

    @property
    def is_correlated(self) -> bool:
        """Whether `cov` has an entry off its diagonal."""
        cov, n = self.covariances, self.shape[1]
        if cov is None:
            return False
        stack = cov if cov.ndim == 3 else cov[None]
        parts = (np.asarray(stack[block]) for block in blocks(stack.shape[0], n * n, 1 << 14))
        return any(
            np.count_nonzero(part) > np.count_nonzero(part.diagonal(0, 1, 2)) for part in parts
        )

    def box(self, user: str) -> tuple[Array, Array]:
        """The hard bounds as perturbations.

        Parameters
        ----------
        user : str
            What needs them, for the error that is raised if there are none.

        Returns
        -------
        lower, upper : ndarray of shape (m, n)
            The bounds less `X`.
        """
        if self.lower is None or self.upper is None:
            raise MissingFieldError(user, "box")
        return self.lower - self.X, self.upper - self.X

    def with_bounds(
        self, sigmas: float = 3, lower: ArrayLike | None = None, upper: ArrayLike | None = None
    ) -> Self:
        """Assume that the true values lie within some deviations, and within physical limits.

        Parameters
        ----------
        sigmas : float, default=3
            The half-width of the box, in standard deviations. At least 1.
        lower, upper : array-like that broadcasts to (m, n), optional
            The limits.

        Returns
        -------
        UncertainData
            A copy with `lower` and `upper`.
        """
        if (std := self.marginal_std) is None:
            raise MissingFieldError("with_bounds", "moments")
        if not 1 <= sigmas < np.inf:
            raise ValueError(f"sigmas must be at least 1, as no law fits in less; got {sigmas!r}")
        box = {}
        for name, bound, limit, tighter in (
            ("lower", self.X - sigmas * std, lower, np.maximum),
            ("upper", self.X + sigmas * std, upper, np.minimum),
        ):
            limit = checks.aligned(limit, self.row_labels, self.column_labels)
            for other in (limit, getattr(self, name)):
                bound = bound if other is None else tighter(bound, checks.numbers(name, other))
            box[name] = checks.shaped(name, bound, self.shape, self.feature_names, self.allow_nan)
        bounded = self.replace(**box)
        bounded._check_agreement()
        return bounded

    def replace(self, **fields: Any) -> Self:
        """A copy with other fields, unchecked: for changes that keep valid data valid.

        Parameters
        ----------
        **fields
            Arrays of the full shape, or None.

        Returns
        -------
        UncertainData
            It shares the other arrays.
        """
        other = copy.copy(self)
        for name, value in fields.items():
            setattr(other, name, value)
        return other

    def in_classes(self, sizes: Array) -> Self:
        """The data as a model must guard against it, given the size of each point's class.

        Parameters
        ----------
        sizes : ndarray of shape (m,)
            The number of training points in each one's class.

        Returns
        -------
        UncertainData
            Wider for the replicates of a small class, and otherwise the same.
        """
        if not isinstance(self.covariances, SubjectCovariances):
            return self
        return self.replace(cov=self.covariances.in_classes(sizes))

    def standardised(self, centre: Array, scale: Array) -> Self:
        """The image under x -> (x - centre) / scale. A ball becomes the ball around its image.

        Parameters
        ----------
        centre, scale : ndarray of shape (n,)
            The scales must be positive.

        Returns
        -------
        UncertainData
            With every field mapped.
        """
        return self.replace(**images.standardised(self.arrays, centre, scale))

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, key: Any) -> Self:
        """`data[rows]`, or `data[rows, columns]` with columns by position or name."""
        rows, columns = (*key, ...)[:2] if isinstance(key, tuple) else (key, ...)
        if not isinstance(rows, slice):
            if np.asarray(rows).dtype.kind == "U":
                return self._columns(rows)
            positions = isinstance(rows, np.ndarray) and rows.dtype.kind == "i" and rows.ndim == 1
            rows = rows if positions else np.atleast_1d(np.arange(len(self))[rows])
        by_row = self.arrays | {"groups": self.groups, "row_labels": self.row_labels}
        shared = [name for name in ("cov", "D") if getattr(by_row.get(name), "ndim", 0) == 2]
        taken = {k: v[rows] for k, v in by_row.items() if v is not None and k not in shared}
        subset = self.replace(**taken)
        return subset if columns is ... else subset._columns(columns)

    def _columns(self, key: Any) -> Self:
        names, labels = self.feature_names or (), self.column_labels
        if not isinstance(key, slice) and np.asarray(key).dtype.kind in "UO":
            if unknown := [str(k) for k in np.atleast_1d(key) if k not in names]:
                raise KeyError(f"no feature is named {unknown[0]!r}")
            key = [names.index(name) for name in np.atleast_1d(key)]
        j = np.atleast_1d(np.arange(self.shape[1])[key])
        new = images.projected(self.arrays, j)
        return self.replace(**new, column_labels=None if labels is None else labels[j])

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        raise TypeError(
            "UncertainData does not convert to an array, which would drop its uncertainty: "
            "scale it with UncertainScaler, or take .X for the points alone"
        )

    def __repr__(self) -> str:
        return f"UncertainData({len(self)} x {self.shape[1]}: {', '.join(self.arrays)})"


def as_uncertain(X: Any) -> UncertainData:
    """`X` as `UncertainData` in which nothing is missing."""
    data = X if isinstance(X, UncertainData) else UncertainData(X)
    for name in ("X", "std", "lower", "upper") if data.allow_nan else ():
        if name in data.arrays:
            cause = f"UncertainImputer must come first: {name} is NaN"
            checks.refuse(np.isnan(data.arrays[name]), cause, data.feature_names)
    return data
