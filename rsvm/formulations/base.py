"""What a formulation is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.formulations.tails import assumption_free_tail
from rsvm.kernels import FeatureMap
from rsvm.knobs import SHARED, Knob, Knobs, declarations
from rsvm.noise import NoiseLaw
from rsvm.sets import Point, UncertaintySet
from rsvm.solvers import Problem, Regulariser, Solution, solve


class Rows(NamedTuple):
    """What one hyperplane is fitted to. Row i asks for sign_i (w.x_i + b) >= offset_i.

    Attributes
    ----------
    data : UncertainData
        The m points, in a kernel's feature space if there is one.
    sign : ndarray of shape (m,)
        +1 or -1: the side of each point's class, or of the tube in regression.
    offset : ndarray of shape (m,)
        1 in classification.
    cost : ndarray of shape (m,)
        C times each row's weight.
    """

    data: UncertainData
    sign: Array
    offset: Array
    cost: Array


class Linear(NamedTuple):
    """A linear model's ingredients: in input space, or in a kernel's feature space."""

    formulation: Formulation
    data: UncertainData
    knobs: Knobs


@dataclass
class Formulation:
    """A method that fits a hyperplane to uncertain rows.

    To guard against a set, subclass `WorstCase` or `ChanceConstrained` and define
    `uncertainty_set`. Any other method subclasses this class and defines `fit`. Dataclass fields
    are a subclass's own knobs: see `Knob`.

    Attributes
    ----------
    name : str
        Its name in configs, commands and tables.
    knobs : tuple of str
        Which of the estimators' `eta`, `epsilon` and `p` it reads.
    promise : str or None
        What it guarantees, as the end of the sentence "A covered point stays on its side".
    noise : str or None
        The law under which a kernel's moments are taken, unless the estimator names one.

    Examples
    --------
    >>> from rsvm import Formulation, RobustSVC
    >>> from rsvm.formulations import Solution
    >>> class NearestMean(Formulation):
    ...     name = "nearest_mean"
    ...
    ...     def fit(self, rows, knobs, solver, tol):
    ...         high, low = (rows.data.X[rows.sign == side].mean(axis=0) for side in (1, -1))
    ...         return Solution(w=high - low, b=(low @ low - high @ high) / 2)
    >>> RobustSVC(NearestMean()).fit([[0], [1], [5], [6]], list("aabb")).predict([[2], [4]])
    array(['a', 'b'], dtype='<U1')
    """

    name: ClassVar[str]
    knobs: ClassVar[tuple[str, ...]] = ()
    promise: ClassVar[str | None] = None
    noise: ClassVar[str | None] = None

    def fit(self, rows: Rows, knobs: Knobs, solver: str, tol: float) -> Solution:
        """Fit one hyperplane. By default: the hinge loss, at the worst point of each set.

        Parameters
        ----------
        rows : Rows
            The points, their sides and their costs.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.
        solver, tol : str, float
            The estimator's.

        Returns
        -------
        Solution
            At least `w` and `b`.
        """
        return solve(self._problem(rows, knobs), solver, tol)

    def _problem(self, rows: Rows, knobs: Knobs) -> Problem:
        if (uncertainty := self.uncertainty_set(rows.data, knobs)) is None:
            raise ValueError(f"{self.name} must define uncertainty_set or fit")
        # A plain SVM is compared with others to many digits, and gets them in one more step.
        polish = 1e-3 if isinstance(uncertainty, Point) else 1.0
        parts = uncertainty, self.regulariser(knobs), polish
        return Problem(rows.data.X, rows.sign, rows.cost, rows.offset, *parts)

    def uncertainty_set(self, data: UncertainData, knobs: Knobs) -> UncertaintySet | None:
        """The perturbations that each point must withstand, or None for a method without a set.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.

        Returns
        -------
        UncertaintySet or None
            One set for each point.
        """
        return None

    def protection(self, data: UncertainData, knobs: Knobs, G: Array) -> Array:
        """The margin that each point keeps in reserve against G_i = -sign_i w, beyond its offset.

        It is the set's support function, or 0 without a set.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.
        G : ndarray of shape (m, n)
            A direction for each point.

        Returns
        -------
        ndarray of shape (m,)
            In units of the margin.
        """
        uncertainty = self.uncertainty_set(data, knobs)
        return np.zeros(len(G)) if uncertainty is None else uncertainty.support(G)

    def regulariser(self, knobs: Knobs) -> Regulariser:
        """The penalty on w.

        Parameters
        ----------
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.

        Returns
        -------
        Regulariser
            By default, half the squared norm.
        """
        return Regulariser()

    def bound(self, knobs: Knobs) -> float:
        """The chance of a violation that the model claims for each point; 1 claims nothing.

        Parameters
        ----------
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.

        Returns
        -------
        float
            For one constraint.
        """
        return 1.0

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        """Whether that claim follows, under `law` with the parameters in `data`.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.
        law : NoiseLaw
            The true law.

        Returns
        -------
        bool
            False where that is not known.
        """
        return False

    def tail(self, data: UncertainData, knobs: Knobs, G: Array, clearance: Array) -> Array:
        """A bound on P(G_i.d > clearance_i) under this formulation's assumptions.

        Parameters
        ----------
        data : UncertainData of shape (m, n)
            The points.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.
        G : ndarray of shape (m, n)
            A direction for each point.
        clearance : ndarray of shape (m,)
            How far each point lies from the plane, along its direction.

        Returns
        -------
        ndarray of shape (m,)
            By default 0 beyond a hard bound, and otherwise Cantelli's.
        """
        return assumption_free_tail(data, knobs.p, G, clearance)

    def kernelised(self, features: FeatureMap, data: UncertainData, knobs: Knobs) -> Linear:
        """A linear model on a kernel's features that keeps this formulation's guarantee.

        Parameters
        ----------
        features : FeatureMap
            The kernel's.
        data : UncertainData of shape (m, n)
            The points.
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.

        Returns
        -------
        Linear
            The formulation, data and knobs to fit instead. By default there is none.
        """
        raise ValueError(
            f"{self.name} has no valid form with a kernel; "
            "use ball or interval with the rbf kernel, or chebyshev"
        )

    def declared_knobs(self) -> dict[str, Knob]:
        """The declarations of the shared knobs that it reads, and then of its own."""
        return {name: SHARED[name] for name in self.knobs} | declarations(self)

    def knob_values(self, knobs: Knobs) -> dict[str, Any]:
        """The value of each declared knob, or an error if one is out of its range.

        Parameters
        ----------
        knobs : Knobs
            The estimator's `eta`, `epsilon` and `p`.

        Returns
        -------
        dict
            By name.
        """
        values = vars(knobs) | self.get_params()
        try:
            return {k: knob.check(k, values[k]) for k, knob in self.declared_knobs().items()}
        except ValueError as error:
            raise ValueError(f"for {self.name}, {error}") from None

    def parameter(self, knob: str) -> str:
        """The knob's name in an estimator's `set_params`.

        Parameters
        ----------
        knob : str
            A declared knob.

        Returns
        -------
        str
            Such as "epsilon" or "formulation__gamma".
        """
        return f"formulation__{knob}" if knob in declarations(self) else knob

    def size_knob(self) -> str | None:
        """The first knob that has a safer direction, and so can collapse the model."""
        return next((name for name, knob in self.declared_knobs().items() if knob.safer), None)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Its own knobs' values, which scikit-learn's searches reach as ``formulation__name``.

        Parameters
        ----------
        deep : bool, default=True
            It has no effect.

        Returns
        -------
        dict
            By name.
        """
        return {name: getattr(self, name) for name in declarations(self)}

    def set_params(self, **params: Any) -> Self:
        """Set its own knobs.

        Parameters
        ----------
        **params
            Each is checked against its declaration.

        Returns
        -------
        Formulation
            Itself.
        """
        own = declarations(self)
        if unknown := params.keys() - own.keys():
            raise ValueError(f"{self.name} has no knob {min(unknown)!r}")
        vars(self).update({name: own[name].check(name, value) for name, value in params.items()})
        return self


class WorstCase(Formulation):
    """Promises no violation at all, provided that its set contains the noise's support."""

    knobs: ClassVar[tuple[str, ...]] = ("eta",)
    promise = "wherever it lies within {eta:g} times its stated bounds"

    def bound(self, knobs: Knobs) -> float:
        return 0.0

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        if (support := law.support(data)) is None:
            return False
        uncertainty = self.uncertainty_set(data, knobs)
        return uncertainty is not None and uncertainty.contains(support, data.shape)


class ChanceConstrained(Formulation):
    """Promises a violation probability of at most epsilon, for laws with its `assumptions`.

    Attributes
    ----------
    assumptions : frozenset of str
        Among "moments", "bounded", "independent" and "gaussian": see `NoiseLaw`.
    """

    knobs: ClassVar[tuple[str, ...]] = ("epsilon",)
    assumptions: ClassVar[frozenset[str]]
    promise = "with probability at least 1 - {epsilon:g}, when fresh noise is added to its values"

    def bound(self, knobs: Knobs) -> float:
        return knobs.epsilon

    def guaranteed(self, data: UncertainData, knobs: Knobs, law: NoiseLaw) -> bool:
        return self.assumptions <= law.properties(data)
