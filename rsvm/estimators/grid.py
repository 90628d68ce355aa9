"""`fit_grid`: every model of a grid, at much less than the cost of fitting each."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.base import clone

from rsvm.errors import CollapseWarning
from rsvm.estimators.base import RobustSVM
from rsvm.estimators.trainer import Trainer
from rsvm.threads import one_thread

Grid = Mapping[str, Sequence[Any]]


def fit_grid(
    estimator: Any, data: Any, y: Any, grid: Grid | Sequence[Grid], sample_weight: Any = None
) -> list[Any]:
    """Fit a copy of the estimator at each point of a grid.

    The models share the checked data, their sets and a kernel's features. Each is certified on its
    own, and is what a fit of its own would give, to within `tol`.

    Parameters
    ----------
    estimator : RobustSVC or RobustSVR
        It stays as it is. Any other scikit-learn estimator is fitted anew at each point.
    data : UncertainData or array-like of shape (m, n)
        The training points.
    y : array-like of shape (m,)
        Their labels or targets.
    grid : dict of lists, or a list of them
        As for scikit-learn's `ParameterGrid`.
    sample_weight : array-like of shape (m,), optional
        Scales C for each point.

    Returns
    -------
    list
        The fitted models, in the order of ``ParameterGrid(grid)``.

    Warns
    -----
    CollapseWarning
        Once, if any has collapsed.

    Examples
    --------
    >>> from rsvm import RobustSVC, UncertainData, fit_grid
    >>> data = UncertainData([[-1.0], [1.0]], std=0.1)
    >>> models = fit_grid(RobustSVC(), data, [0, 1], {"C": [0.1, 10], "epsilon": [0.1, 0.5]})
    >>> [(model.C, model.epsilon, round(model.coef_.item(), 2)) for model in models]
    [(0.1, 0.1, 0.14), (0.1, 0.5, 0.18), (10, 0.1, 1.43), (10, 0.5, 1.11)]
    """
    from sklearn.model_selection import ParameterGrid

    points, blank = ParameterGrid(grid), clone(estimator)
    if not isinstance(blank, RobustSVM) or type(blank).fit is not RobustSVM.fit:
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        models = [clone(blank).set_params(**clone(point, safe=False)) for point in points]
        return [model.fit(data, y, **weights) for model in models]
    models = [varied(blank, point) for point in points]
    with one_thread():
        for i, error in Trainer(data, y, sample_weight).fit_each(models):
            if error is not None:
                error.add_note(f"at the grid's point {points[i]}")
                raise error
    if flat := [i for i, model in enumerate(models) if model.collapsed_]:
        warnings.warn(
            f"{len(flat)} of the {len(models)} models collapsed, such as that at "
            f"{points[flat[0]]}: w = 0 is optimal there. See each one's `collapsed_`",
            CollapseWarning,
            stacklevel=2,
        )
    return models


def varied(blank: RobustSVM, params: Mapping[str, Any]) -> Any:
    """A copy of an unfitted model with these parameters, without the cost of `clone`."""
    model = object.__new__(type(blank))
    own = {name: value for name, value in params.items() if name in vars(blank)}
    model.__dict__.update(vars(blank), **own)
    if not isinstance(model.formulation, str):
        model.formulation = copy.copy(model.formulation)
    rest = {name: value for name, value in params.items() if name not in own}
    return model.set_params(**rest) if rest else model
