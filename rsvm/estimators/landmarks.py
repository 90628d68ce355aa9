"""A kernel's feature map, chosen for the training data."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import packed
from rsvm.data import UncertainData
from rsvm.estimators.task import Machine, Task
from rsvm.formulations import Formulation
from rsvm.kernels import KERNELS, RBF, FeatureMap
from rsvm.kernels.base import Kernel
from rsvm.kernels.features import sample
from rsvm.knobs import checked
from rsvm.sets.derivatives import NOTHING
from rsvm.solvers.plain import MAX_SMO_ROWS
from rsvm.solvers.smo import smo

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM

WHOLE = "a whole number, at least 1"
MAX_LIBSVM_ROWS = 20_000  # its time grows with their square
# A fit costs rows x rank^2, and libsvm's about 6 rows^2 at a moderate C. Small ranks cost little.
MAX_QUICK_RANK, MODERATE_C = 250, 10
# Of gamma E||d||^2, on average over the rows. Past it, exact moments on few landmarks classify
# better than linearised ones.
MAX_LINEARISED_NOISE = 0.003


class Choice(NamedTuple):
    """A map; and if it was made for the plain SVM, the rows' features and each machine's answer."""

    features: FeatureMap
    image: Array | None = None
    guesses: Sequence[Any] = ()


class Landmarks:
    """The map on the default or the given number of landmarks.

    With heavy tails or many features, no few landmarks span what the rows do. The default map
    then also takes in the plain SVM's own function, so that a model loses nothing against it.
    For the plain SVM itself, on few enough rows, the map is those functions alone.
    """

    def __init__(self, model: "RobustSVM", task: Task, formulation: Formulation) -> None:
        self.name, self.task, self.count = model.kernel, task, model.n_landmarks
        self.kernel = _kernel(model, task.data.X, task.weights)
        if self.count is not None:
            self.count = int(
                checked("n_landmarks", self.count, lambda x: x >= 1 and x % 1 == 0, WHOLE)
            )
        self.noise = model.noise or (None if task.data.is_plain else formulation.noise)
        self.is_plain = formulation.name == "nominal"
        self.is_plain_rbf = self.is_plain and self.name == "rbf" and not (self.count or self.noise)
        self.is_exact = (
            self.is_plain_rbf
            and model.solver in ("auto", "native")
            and task.classes is not None
            and max(len(machine.points) for machine in task.machines) <= MAX_SMO_ROWS
        )

    @property
    def depends_on_cost(self) -> bool:
        """Whether each C has a map of its own."""
        return self.is_exact or self._base[1] or self._is_slow

    @cached_property
    def _rows(self) -> Array:
        return self.task.data.X[self.task.weights > 0]

    @cached_property
    def _base(self) -> tuple[FeatureMap, bool]:
        """The map on landmarks, and whether it leaves out too much."""
        base = FeatureMap.fit(self.kernel, self._rows, self.count, self.noise)
        if self.count is not None or not _can_extend(base, self.task.data):
            return base, False
        return base, bool(base.unrepresented(sample(self._rows, 2000)).mean() > 1e-3)

    @cached_property
    def _is_slow(self) -> bool:
        """Whether the plain SVM takes longer on that map than libsvm does, and is no more exact."""
        m, rank = len(self._rows), self._base[0].whitening.shape[1]
        return self.is_plain_rbf and m > 1000 and rank > max(MAX_QUICK_RANK, np.sqrt(6 * m))

    def choice(self, C: float) -> Choice:
        """That for a model of this cost."""
        if self.is_exact and np.inf > C and (exact := self._exact(C)):
            return exact
        (base, is_short), X = self._base, self.task.data.X
        if self.is_plain and len(self._rows) <= MAX_LIBSVM_ROWS:
            largest = C * max(machine.weight.max() for machine in self.task.machines)
            if is_short or (self._is_slow and largest <= MODERATE_C):
                # For the plain SVM, libsvm's function is the answer but for rounding.
                base, is_short = FeatureMap.fit(self.kernel, self._rows, 20, self.noise), True
        if not is_short:
            return Choice(base)
        functions = [_plain_function(self.name, base, X, each, C) for each in self.task.machines]
        used = (coefficients := np.transpose(functions)).any(axis=1)
        return Choice(base.extended(X[used], coefficients[used]) if used.any() else base)

    def _exact(self, C: float) -> Choice | None:
        """The optimal functions lie in this map's span, so its certificate holds for the kernel."""
        X, machines, guesses = self.task.data.X, self.task.machines, []
        coefficients = np.zeros((len(X), len(machines)))
        for k, (points, sign, offset, weight) in enumerate(machines):
            m, rows, gamma = len(points), packed(X[points]), self.kernel.gamma
            guesses.append(smo(rows, gamma, sign, offset, C * weight, m, 200 * m + 1000, NOTHING))
            if not guesses[-1][2]:
                return None
            coefficients[points, k] = sign * guesses[-1][0]
        used = coefficients.any(axis=1)
        coefficients = coefficients[used]
        scores = FeatureMap(self.kernel, X[used], coefficients).transform(X)
        values, axes = np.linalg.eigh(coefficients.T @ scores[used])
        # Much less than this, and the functions would be the rounding of their coefficients.
        kept = values > max(1e-12 * values[-1], 1e-9 * (coefficients**2).sum(axis=0).max())
        lost = (axes[:, ~kept] ** 2 @ np.abs(values[~kept])) > 1e-10 * (axes**2 @ values)
        if lost.any() or not kept.any():
            return None
        basis = axes[:, kept] / np.sqrt(values[kept])
        return Choice(
            FeatureMap(self.kernel, X[used], coefficients @ basis), scores @ basis, guesses
        )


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
