"""A fitted model as the noise meets it, whether it stands alone or ends a pipeline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.data import UncertainData, as_uncertain
from rsvm.evaluation.events import Planes

if TYPE_CHECKING:  # the study's sampling jobs do without scikit-learn
    from rsvm.estimators.base import RobustSVM
    from rsvm.estimators.fitted import Constraints, Fitted

MAX_MACHINES = 100  # whose scores are held at once


@dataclass(frozen=True)
class Unwrapped:
    """Noise is added to `data`, and then passes through the `scalers` to the `estimator`.

    Adding it afterwards would change its law: a ball, once scaled, is no longer a ball.
    """

    data: UncertainData
    scalers: list[Any]
    estimator: "RobustSVM"

    @property
    def is_plane(self) -> bool:
        """Whether it is a linear classifier of two classes."""
        fitted = self.estimator.fitted_
        return fitted.features is None and fitted.classes is not None and len(fitted.coef) == 1

    @property
    def scaled(self) -> UncertainData:
        """The data as the estimator sees it."""
        return reduce(lambda data, scaler: scaler.transform(data), self.scalers, self.data)

    @property
    def scale(self) -> Any:
        """What the scalers, together, divide each feature by."""
        return np.prod([scaler.scale_ for scaler in self.scalers], axis=0)

    def constraints(self, y: Any) -> "Constraints":
        """Those to which the points are held."""
        return self.estimator.constraints(self.scaled, y)

    def scores(self, X: Array, fitted: "Fitted | None" = None) -> Array:
        """Each machine's score of other points. `fitted` stands in for the estimator's."""
        for scaler in self.scalers:
            X = (X - scaler.center_) / scaler.scale_
        return (fitted or self.estimator.fitted_).scores(X)

    def plane(self, y: Any) -> Planes:
        """The model in the data's units."""
        found, W = self.constraints(y), self.estimator.coef_ / self.scale
        return Planes(W, found.sign.T, found.margin.T, found.clearance.T)


class Scorer:
    """Scores other points by several models. Those of one grid evaluate their kernel once."""

    def __init__(self, models: dict[int, Unwrapped]) -> None:
        alike: dict[Any, list[int]] = {}
        fitted = {k: model.estimator.fitted_ for k, model in models.items()}
        for k, each in fitted.items():
            key = id(each.features or each), *map(id, models[k].scalers)
            alike.setdefault(key, []).append(k)
        self.groups = []
        for keys in alike.values():
            for part in blocks(len(keys), len(fitted[keys[0]].coef), MAX_MACHINES):
                W = [fitted[k].coef for k in keys[part]]
                b = np.concatenate([fitted[k].intercept for k in keys[part]])
                joint = replace(fitted[keys[0]], coef=np.vstack(W), intercept=b)
                ends = np.cumsum([len(w) for w in W[:-1]], dtype=int)
                self.groups.append((keys[part], models[keys[0]], joint, ends))

    def __call__(self, points: Array) -> Iterator[tuple[int, Array]]:
        """Each model's key, with its machines' scores."""
        for keys, first, joint, ends in self.groups:
            yield from zip(keys, np.split(first.scores(points, joint), ends, axis=1), strict=True)


def unwrap(model: Any, data: Any) -> Unwrapped:
    """Take a fitted estimator, pipeline or search apart."""
    from rsvm.estimators.base import RobustSVM
    from rsvm.preprocessing.scaler import UncertainScaler

    *steps, estimator = _steps(model)
    if not isinstance(estimator, RobustSVM):
        raise ValueError("a model must be a RobustSVC or RobustSVR, or a Pipeline that ends in one")
    if not hasattr(estimator, "fitted_"):
        raise ValueError("a model is not fitted yet: call fit first")
    scalers: list[Any] = []
    while steps and isinstance(steps[-1], UncertainScaler):
        scalers.insert(0, steps.pop())
    for step in steps:
        data = step.transform(data)
    return Unwrapped(as_uncertain(data), scalers, estimator)


def unwrap_all(models: Any, data: Any) -> list[Unwrapped]:
    """The same for one model or a list."""
    if not (listed := list(models) if isinstance(models, list | tuple) else [models]):
        raise ValueError("the list of models is empty")
    return [unwrap(model, data) for model in listed]


def _steps(model: Any) -> list[Any]:
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "steps"):
        return [] if model in (None, "passthrough") else [model]
    return [step for _, part in model.steps for step in _steps(part)] or [None]


def flip_bound(model: Any, data: Any) -> Array:
    """Bound the chance that each point's noise changes its predicted class.

    This is `RobustSVC.flip_bound`, through a pipeline.

    Parameters
    ----------
    model : RobustSVC or Pipeline
        Fitted.
    data : UncertainData of shape (m, n)
        The points, as the model's first step takes them.

    Returns
    -------
    ndarray of shape (m,)
        Probabilities.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from rsvm import RobustSVC, UncertainData, UncertainScaler, flip_bound
    >>> data = UncertainData([[10.0], [30.0]], std=1)
    >>> pipeline = make_pipeline(UncertainScaler(), RobustSVC()).fit(data, [0, 1])
    >>> flip_bound(pipeline, UncertainData([[23.0]], std=1)).round(3)  # 1 / (1 + 3^2)
    array([0.1])
    """
    found = unwrap(model, data)
    if found.estimator.fitted_.classes is None:
        raise ValueError("flip_bound needs a classifier")
    return found.estimator.flip_bound(found.scaled)
