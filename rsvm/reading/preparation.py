"""From a table's measurements to `UncertainData`, by steps that are fitted without labels."""

from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.extmath import randomized_svd

from rsvm.arrays import Array, divide
from rsvm.data import UncertainData
from rsvm.data.covariances import refuse_size
from rsvm.preprocessing.averager import ReplicateAverager
from rsvm.preprocessing.deconvolver import Deconvolver
from rsvm.preprocessing.imputer import UncertainImputer
from rsvm.preprocessing.scaler import UncertainScaler
from rsvm.reading.correlations import matrices
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements

# A wider table's gaps are filled from a few factors, so that its model stays small.
MAX_FULL_FEATURES = 200


def preparation(layout: Layout, scaling: str = "robust", deconvolved: bool = False) -> Pipeline:
    """The steps that come before a classifier, unfitted. The last one scales."""
    keep_gaps = deconvolved and not layout.has_replicates
    steps: list[tuple[str, Any]] = [("imputer", TableImputer(layout, keep_gaps))]
    if layout.has_replicates:
        steps.append(("averager", ReplicateAverager()))
    if deconvolved:
        steps.append(("deconvolver", Deconvolver()))
    elif layout.sigmas is not None:  # they count stated errors, and not a posterior's
        sigmas = {"sigmas": layout.sigmas}
        steps.append(("bounds", FunctionTransformer(UncertainData.with_bounds, kw_args=sigmas)))
    return Pipeline([*steps, ("scaler", UncertainScaler(scaling))])


class TableImputer(UncertainImputer):
    """`UncertainImputer` for `Measurements`, whose features may differ in what they state.

    Parameters
    ----------
    layout : Layout
        What each feature states.
    keep_gaps : bool, default=False
        Fill in only the errors, and leave empty values to a `Deconvolver`.
    """

    factors_: tuple[Array, Array] | None = None

    def __init__(self, layout: Layout, keep_gaps: bool = False) -> None:
        super().__init__()
        self.layout, self.keep_gaps = layout, keep_gaps

    def fit(self, X: Measurements, y: Any = None) -> Self:
        if (empty := np.isnan(X.values).all(axis=0)).any():
            name = self.layout.names[empty.argmax()]
            raise ValueError(f"{name!r} has too few values to train on: leave it out of --features")
        super().fit(self._stated(X))
        n, self.factors_ = len(self.mean_), None
        if n > MAX_FULL_FEATURES:
            self.keep_factors(
                *_leading_factors(self.covariance_, max(16, MAX_FULL_FEATURES**2 // n))
            )
        return self

    def keep_factors(self, loadings: Array, variances: Array) -> None:
        """Let these stand for the covariance, as they do in a model file."""
        self.factors_ = loadings, variances
        self.covariance_ = loadings @ loadings.T + np.diag(variances)

    def transform(self, X: Measurements | UncertainData) -> UncertainData:
        if isinstance(X, UncertainData):
            return super().transform(X)
        data, layout = self._stated(X), self.layout
        if X.errors is not None and X.unstated is not None and X.unstated.any():
            # One side of an error bar is only the least that the error can be.
            typical = np.where(self.error_ > 0, self.error_, np.nan)
            data = data.replace(std=np.where(X.unstated, np.fmax(X.errors, typical), X.errors))
        data = super().transform(data)
        if data.lower is not None and data.upper is not None:
            # No deviation exceeds the distance to the further bound.
            only_bounds = [bool(f.bounds and not f.has_errors) for f in layout.features]
            further = np.maximum(data.X - data.lower, data.upper - data.X)
            data = data.replace(std=np.where(only_bounds, further, np.asarray(data.std)))
        uncertain = layout.has_gaps or np.isnan(X.values).any()
        if not (layout.has_moments or (uncertain and not layout.has_box)):
            data = data.replace(std=None)
        if X.correlations is not None and (std := data.std) is not None:
            refuse_size(*data.shape, "--ignore the correlations, or use fewer features")
            cov = matrices(X.correlations, X.pairs, data.shape[1])
            cov *= std[:, :, None] * std[:, None, :]
            data = data.replace(std=None, cov=cov)
        if self.keep_gaps:
            data = data.replace(X=np.where(np.isnan(X.values), np.nan, data.X), allow_nan=True)
        return data if layout.has_box else data.replace(lower=None, upper=None)

    def _stated(self, rows: Measurements) -> UncertainData:
        return UncertainData(
            rows.values,
            std=0 if rows.errors is None else rows.errors,
            lower=rows.lower,
            upper=rows.upper,
            column_labels=self.layout.names,
            groups=rows.subjects,
            allow_nan=True,
        )


def _leading_factors(cov: Array, rank: int) -> tuple[Array, Array]:
    """Loadings, by probabilistic PCA of the correlations, and the variances that they leave."""
    scale = np.sqrt(cov.diagonal())
    axes, values, _ = randomized_svd(divide(cov, np.outer(scale, scale)), rank, random_state=0)
    rest = max(np.count_nonzero(scale) - values.sum(), 0) / (len(cov) - rank)
    loadings = scale[:, None] * axes * np.sqrt(np.maximum(values - rest, 0))
    return loadings, np.maximum(scale**2 - (loadings**2).sum(axis=1), 1e-6 * scale**2)
