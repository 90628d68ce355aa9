"""A kernel's feature map, chosen for the training data."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.task import Machine, Task
from rsvm.formulations import Formulation
from rsvm.kernels import KERNELS, RBF, FeatureMap
from rsvm.kernels.base import Kernel
from rsvm.kernels.features import sample
from rsvm.knobs import checked

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM

WHOLE = "a whole number, at least 1"
MAX_LIBSVM_ROWS = 20_000  # its time grows with their square
# Of gamma E||d||^2, on average over the rows. Past it, exact moments on few landmarks classify
# better than linearised ones.
MAX_LINEARISED_NOISE = 0.003


class Landmarks:
    """The map on the default or the given number of landmarks.

    With heavy tails or many features, no few landmarks span what the rows do. The default map
    then also takes in the plain SVM's own function, so that a model loses nothing against it.
    """

    def __init__(self, model: "RobustSVM", task: Task, formulation: Formulation) -> None:
        self.name, self.task, data = model.kernel, task, task.data
        kernel, X = _kernel(model, data.X, task.weights), data.X[task.weights > 0]
        if (count := model.n_landmarks) is not None:
            count = int(checked("n_landmarks", count, lambda x: x >= 1 and x % 1 == 0, WHOLE))
        noise = model.noise or (None if data.is_plain else formulation.noise)
        self.base = FeatureMap.fit(kernel, X, count, noise)
        self.depends_on_cost = (
            count is None
            and _can_extend(self.base, data)
            and self.base.unrepresented(sample(X, 2000)).mean() > 1e-3
        )
        # For the plain SVM, that function is the answer but for rounding.
        if self.depends_on_cost and formulation.name == "nominal" and len(X) <= MAX_LIBSVM_ROWS:
            self.base = FeatureMap.fit(kernel, X, 20, noise)

    def feature_map(self, C: float) -> FeatureMap:
        """The map for a model of that cost."""
        if not self.depends_on_cost:
            return self.base
        X, machines = self.task.data.X, self.task.machines
        functions = [_plain_function(self.name, self.base, X, each, C) for each in machines]
        used = (coefficients := np.transpose(functions)).any(axis=1)
        return self.base.extended(X[used], coefficients[used]) if used.any() else self.base


def _kernel(model: "RobustSVM", X: Array, weights: Array) -> Kernel:
    if model.kernel not in KERNELS:
        raise ValueError(f"kernel must be linear, {' or '.join(KERNELS)}; got {model.kernel!r}")
    n, mean = X.shape[1], np.average(X.mean(axis=1), weights=weights)
    variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
    gamma = {"scale": 1 / (n * variance or 1), "auto": 1 / n}.get(str(model.gamma), model.gamma)
    return KERNELS[model.kernel](
        checked("gamma", gamma, lambda x: 0 < x < np.inf, "positive, 'scale' or 'auto'"),
        int(checked("degree", model.degree, lambda x: x >= 1 and x % 1 == 0, WHOLE)),
        checked("coef0", model.coef0, lambda x: 0 <= x < np.inf, "finite and at least 0"),
    )


def _can_extend(features: FeatureMap, data: UncertainData) -> bool:
    """So many landmarks leave only linearised moments, which are tight for small noise alone."""
    if features.noise is None or data.is_plain:
        return True
    size = features.noise_parameters(data)[1]
    variance = (size**2).sum() / len(size)
    variance /= 3 if features.noise == "uniform_box" else 1
    small = features.kernel.gamma * variance <= MAX_LINEARISED_NOISE
    return bool(small) and isinstance(features.kernel, RBF)


def _plain_function(name: str, features: FeatureMap, X: Array, machine: Machine, C: float) -> Array:
    """Its coefficient on each row, by libsvm. It need not be exact: it only widens the span."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC, SVR

    points, sign, offset, weight = machine
    settings = vars(features.kernel) | {"kernel": name, "max_iter": 25 * MAX_LIBSVM_ROWS}
    peer, target, rows = SVC(**settings), sign, np.arange(len(points))
    if len(np.unique(points)) < len(points):  # the two sides of a tube
        above, below = np.split(offset, 2)
        peer, target = SVR(epsilon=-(above + below).mean() / 2, **settings), (above - below) / 2
        rows = rows[: len(above)]
    rows, coefficients = sample(rows, MAX_LIBSVM_ROWS), np.zeros(len(X))
    if np.ptp(target[rows]):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            peer.fit(X[points[rows]], target[rows], np.minimum(C * weight[rows], 1e4))
        coefficients[points[rows[peer.support_]]] = peer.dual_coef_[0]
    return coefficients / (np.abs(coefficients).max() or 1)
