"""The fitted state: all that predictions need, and nothing that can change."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.data import UncertainData, checks
from rsvm.errors import MissingFieldError
from rsvm.estimators import multiclass
from rsvm.formulations.base import Formulation, Linear
from rsvm.kernels import FeatureMap
from rsvm.knobs import Knobs
from rsvm.phrases import listed
from rsvm.sets.stated import hard_bounds

MAX_SCORES = 1 << 23  # at once: 50 classes have 1,225 machines


class Constraints(NamedTuple):
    """margin - protection >= offset - slack, with a row per point and a column per constraint.

    The margin is sign * score. A sign of 0 means that the point takes no part.
    """

    sign: Array
    offset: Array
    margin: Array
    protection: Array

    @property
    def worst_margin(self) -> Array:
        """The least margin over each point's set."""
        return np.where(self.sign == 0, np.inf, self.margin - self.protection)

    @property
    def slack(self) -> Array:
        """The survey's xi."""
        return np.maximum(self.offset - self.worst_margin, 0)

    @property
    def clearance(self) -> Array:
        """How far noise may lower the margin before it falls below offset - slack."""
        return np.maximum(self.margin - self.offset, self.protection)


@dataclass(frozen=True)
class Classes:
    """The classes of a classifier, their sizes in training, and how its machines divide them."""

    labels: Array
    sizes: Array
    scheme: str

    @cached_property
    def code(self) -> Array:
        """Each class's side in each machine, or 0."""
        return multiclass.code(self.scheme, len(self.labels))

    def positions(self, y: Array, ignored: Array | bool = False) -> Array:
        """Each label's position. One that is unknown must be `ignored`, and gets any."""
        k = np.minimum(np.searchsorted(self.labels, y), len(self.labels) - 1)
        checks.refuse((self.labels[k] != y) & ~np.asarray(ignored), "y has an unknown label")
        return k

    def winners(self, scores: Array) -> Array:
        """The position of the class that the machines' scores choose."""
        if scores.shape[1] == 1:
            return (scores[:, 0] > 0).astype(np.intp)
        return multiclass.class_scores(self.code, scores).argmax(axis=1)

    def contests(self, machines: Array) -> str:
        """Those machines by name, as in "ash against beech"."""
        sides = (
            [self.labels[k][0] if k.sum() == 1 else "the rest" for k in (side > 0, side < 0)]
            for side in self.code.T[machines]
        )
        return listed(f"{first} against {second}" for first, second in sides)


@dataclass(frozen=True)
class Fitted:
    """A trained model, which is an estimator's `fitted_` and what a model file stores.

    Parameters
    ----------
    formulation : Formulation
        A private copy.
    knobs : Knobs
        Those of one constraint.
    features : FeatureMap or None
        The kernel's.
    coef, intercept : ndarray of shape (machines, rank), and (machines,)
        The hyperplanes.
    classes : Classes or None
        None in regression.
    tube : float, default=0
        The half-width of the tube in regression.
    """

    formulation: Formulation
    knobs: Knobs
    features: FeatureMap | None
    coef: Array
    intercept: Array
    classes: Classes | None
    tube: float = 0.0

    def __post_init__(self) -> None:
        self.coef.flags.writeable = self.intercept.flags.writeable = False

    @property
    def collapsed(self) -> Array:
        """For each machine, whether it ignores its input."""
        return np.array([not np.count_nonzero(w) for w in self.coef])

    @property
    def bound(self) -> float:
        """The claimed chance, at most, that a point violates any of its constraints."""
        count = 2 if self.classes is None else int(np.count_nonzero(self.classes.code[0]))
        return min(1.0, count * self.formulation.bound(self.knobs))

    def scores(self, X: Array) -> Array:
        """Each machine's w.phi(x) + b, of shape (m, machines)."""
        if self.features is None:
            return X @ self.coef.T + self.intercept
        return self.features.scores(X, self.coef) + self.intercept

    def constraints(self, data: UncertainData, y: Array) -> Constraints:
        """The constraints that these points would have had in training."""
        data, sign, offset = sides(self.classes, self.tube, data, y)
        linear = linearised(self.formulation, self.features, data, self.knobs)
        return self.measure(linear, sign, offset)

    def measure(
        self, linear: Linear, sign: Array, offset: Array, protection: Array | None = None
    ) -> Constraints:
        """The constraints on points that are in feature space already."""
        formulation, data, knobs = linear
        if protection is None:
            W = np.broadcast_to(self.coef, (sign.shape[1], self.coef.shape[1]))
            directions = (np.outer(-side, w) for side, w in zip(sign.T, W, strict=True))
            protection = np.transpose([formulation.protection(data, knobs, G) for G in directions])
        return Constraints(
            sign, offset, sign * (data.X.dot(self.coef.T) + self.intercept), protection
        )

    def decisions(self, X: Array) -> Array:
        """The one machine's score, or a score for each class."""
        assert self.classes is not None
        if len(self.coef) == 1:
            return self.scores(X)[:, 0]
        code, parts = self.classes.code, blocks(len(X), len(self.coef), 1 << 18)
        return np.concatenate([multiclass.class_scores(code, self.scores(X[i])) for i in parts])

    def flip_bound(self, data: UncertainData) -> Array:
        """For each point, a bound on the chance that its noise changes the predicted class."""
        parts = blocks(len(data), len(self.coef), MAX_SCORES)
        return np.concatenate([self._flip_bound(data[i] if parts[1:] else data) for i in parts])

    def _flip_bound(self, data: UncertainData) -> Array:
        assert self.classes is not None
        winners = self.classes.winners(scores := self.scores(data.X))
        image, knobs = self._image(data.in_classes(self.classes.sizes[winners]))

        def crossing(rows: Array, k: int, rival: int | None) -> Array:
            w, b, lead = self.coef[k], self.intercept[k], scores[rows, k]
            if rival is not None:
                w, b = w - self.coef[rival], b - self.intercept[rival]
                lead = lead - scores[rows, rival]
            if not (w.any() and len(rows)):
                return np.zeros(len(rows))
            part, side = (
                image if len(self.coef) == 1 else image[rows],
                np.where(lead > 0, 1.0, -1.0),
            )
            clearance = np.maximum(side * (part.X @ w + b), 0)
            return self.formulation.tail(part, knobs, np.outer(-side, w), clearance)

        return multiclass.flip_bound(self.classes.code, scores, winners, crossing)

    def _image(self, data: UncertainData) -> tuple[UncertainData, Knobs]:
        """What is validly known of the points' features, whatever set the model was trained on."""
        if self.features is None:
            return data, self.knobs
        if self.features.noise is not None:
            return self.features.moment_image(data), self.knobs
        if not (bounds := hard_bounds(data, self.knobs.p)):
            raise MissingFieldError("with a kernel and no bounds, flip_bound", "law")
        reach = np.min([bound.reach(2, data.shape) for bound in bounds], axis=0)
        return self.features.ball_image(data.X, reach), Knobs()


def sides(
    classes: Classes | None,
    tube: float,
    data: UncertainData,
    y: Array,
    ignored: Array | bool = False,
) -> tuple[UncertainData, Array, Array]:
    """The data as the model guards against it, and the sign and offset of each constraint."""
    if classes is None:
        sign = np.tile([1.0, -1.0], (len(y), 1))
        return data, sign, sign * checks.finite("y", checks.numbers("y", y))[:, None] - tube
    k = classes.positions(y, ignored)
    sign = classes.code[k] * (classes.labels[k] == y)[:, None]
    return data.in_classes(classes.sizes[k]), sign, np.abs(sign)


def linearised(
    formulation: Formulation, features: FeatureMap | None, data: UncertainData, knobs: Knobs
) -> Linear:
    """The linear model to which a kernel, if there is one, reduces the formulation."""
    if features is None:
        return Linear(formulation, data, knobs)
    return formulation.kernelised(features, data, knobs)
