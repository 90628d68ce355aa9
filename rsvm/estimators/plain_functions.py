"""The plain SVM's own functions in a kernel's space: exactly by SMO, or roughly by libsvm."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import packed
from rsvm.estimators.task import Machine, Task
from rsvm.kernels import RBF, FeatureMap
from rsvm.kernels.base import Kernel
from rsvm.kernels.features import sample
from rsvm.sets.derivatives import NOTHING
from rsvm.solvers.smo import smo

MAX_LIBSVM_ROWS = 20_000  # its time grows with their square
MAX_POLYNOMIAL = 1e6  # of C k(x, x): past it, SMO's running sums lose too many digits


class Choice(NamedTuple):
    """A map; and if it was made for the plain SVM, the rows' features and each machine's answer."""

    features: FeatureMap
    image: Array | None = None
    guesses: Sequence[Any] = ()


def exact_map(kernel: Kernel, task: Task, C: float) -> Choice | None:
    """The optimal functions lie in this map's span, so its certificate holds for the kernel."""
    X, degree = task.data.X, 0 if isinstance(kernel, RBF) else kernel.degree
    size = kernel.diagonal(X).max()
    if np.isinf(C) or (degree and not max(C * task.heaviest, 1) * size <= MAX_POLYNOMIAL):
        return None
    parameters = float(kernel.gamma), float(kernel.coef0), degree
    coefficients, guesses = np.zeros((len(X), len(task.machines))), []
    for k, (points, sign, offset, weight) in enumerate(task.machines):
        m, rows = len(points), packed(X[points])
        guesses.append(smo(rows, parameters, sign, offset, C * weight, m, 200 * m + 1000, NOTHING))
        if not guesses[-1][2]:
            return None
        coefficients[:, k] = np.bincount(points, sign * guesses[-1][0], len(X))
    used = coefficients.any(axis=1)
    if not used.any():  # a tube that holds every target
        return None
    coefficients = coefficients[used]
    scores = FeatureMap(kernel, X[used], coefficients).transform(X)
    values, axes = np.linalg.eigh(coefficients.T @ scores[used])
    # Much less than this, and the functions would be the rounding of their coefficients.
    kept = values > max(1e-12 * values[-1], 1e-9 * size * (coefficients**2).sum(axis=0).max())
    lost = (axes[:, ~kept] ** 2 @ np.abs(values[~kept])) > 1e-10 * (axes**2 @ values)
    if lost.any() or not kept.any():
        return None
    basis = axes[:, kept] / np.sqrt(values[kept])
    return Choice(FeatureMap(kernel, X[used], coefficients @ basis), scores @ basis, guesses)


def rough_function(name: str, kernel: Kernel, X: Array, machine: Machine, C: float) -> Array:
    """Its coefficient on each row, by libsvm. It need not be exact: it only widens the span."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC, SVR

    points, sign, offset, weight = machine
    settings = vars(kernel) | {"kernel": name, "max_iter": 25 * MAX_LIBSVM_ROWS}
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
