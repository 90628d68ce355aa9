"""A kernel's feature map, chosen for the training data."""

from functools import cached_property
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators.plain_functions import MAX_LIBSVM_ROWS, Choice, exact_map, rough_function
from rsvm.estimators.task import Task
from rsvm.formulations import Formulation
from rsvm.kernels import KERNELS, RBF, FeatureMap
from rsvm.kernels.base import Kernel
from rsvm.kernels.features import sample
from rsvm.knobs import checked
from rsvm.solvers.plain import MAX_SMO_ROWS

if TYPE_CHECKING:
    from rsvm.estimators.base import RobustSVM

WHOLE = "a whole number, at least 1"
# A fit costs rows x rank^2, and libsvm's about 6 rows^2 at a moderate C. Small ranks cost little.
MAX_QUICK_RANK, MODERATE_C = 250, 10
FEW_MONOMIALS = 100  # landmarks span so few exactly, and quickly
# Of gamma E||d||^2, on average over the rows. Past it, exact moments on few landmarks classify
# better than linearised ones.
MAX_LINEARISED_NOISE = 0.003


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
        self.is_free = self.is_plain and not (self.count or self.noise)  # to take any map
        self.is_exact = (
            self.is_free
            and (self.name == "rbf" or _monomials(self.kernel, task.data.shape[1]) > FEW_MONOMIALS)
            and model.solver in ("auto", "native")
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
        costly = 1000 < m <= MAX_LIBSVM_ROWS and rank > max(MAX_QUICK_RANK, np.sqrt(6 * m))
        return self.is_free and self.name == "rbf" and costly

    def choice(self, C: float) -> Choice:
        """That for a model of this cost."""
        task = self.task
        if self.is_exact and (exact := exact_map(self.kernel, task, C)):
            return exact
        (base, is_short), X = self._base, task.data.X
        if not (is_short or (self._is_slow and C * task.heaviest <= MODERATE_C)):
            return Choice(base)
        if self.is_plain and len(self._rows) <= MAX_LIBSVM_ROWS:
            # For the plain SVM, libsvm's function is the answer but for rounding.
            base = FeatureMap.fit(self.kernel, self._rows, 20, self.noise)
        functions = [rough_function(self.name, self.kernel, X, each, C) for each in task.machines]
        used = (coefficients := np.transpose(functions)).any(axis=1)
        return Choice(base.extended(X[used], coefficients[used]) if used.any() else base)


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


def _monomials(kernel: Kernel, n: int) -> int:
    """The dimension of the polynomial kernel's space."""
    return comb(n + kernel.degree - (kernel.coef0 == 0), kernel.degree)


def _can_extend(features: FeatureMap, data: UncertainData) -> bool:
    """So many landmarks leave only linearised moments, which are tight for small noise alone."""
    if features.noise is None or data.is_plain:
        return True
    size = features.noise_parameters(data)[1]
    variance = (size**2).sum() / len(size)
    variance /= 3 if features.noise == "uniform_box" else 1
    small = features.kernel.gamma * variance <= MAX_LINEARISED_NOISE
    return bool(small) and isinstance(features.kernel, RBF)
