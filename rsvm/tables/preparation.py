"""From measurements with gaps to `UncertainData`, by rules fitted without labels."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData, replicates
from rsvm.estimators.imputer import UncertainImputer
from rsvm.estimators.scaler import UncertainScaler
from rsvm.tables.columns import Feature
from rsvm.tables.measurements import Measurements
from rsvm.tables.options import Strict

# An error is seldom missing because the measurement went well, so the median would flatter it.
ERROR_PERCENTILE = 90


class Layout(Strict):
    """What the columns of a table mean."""

    features: tuple[Feature, ...]
    label: str
    id: str | None = None
    replicates: str | None = None
    sigmas: float | None = None
    missing: tuple[str, ...] = ()  # the user's own codes for no value
    has_gaps: bool = False  # then every fold has a std, even one without an empty value

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def has_moments(self) -> bool:
        return self.replicates is not None or any(feature.errors for feature in self.features)

    @property
    def has_box(self) -> bool:
        """Whether every feature is bounded, or exact."""
        uncertain = [feature for feature in self.features if feature.is_uncertain]
        return self.replicates is None and bool(uncertain) and all(f.bounds for f in uncertain)


@dataclass(frozen=True)
class Preparation:
    """All that is learnt from the training rows before the classifier. Arrays are by feature."""

    layout: Layout
    mean: Array  # of the Gaussian that fills in values
    covariance: Array
    error: Array  # stands in for an empty error
    reach: Array  # how far from its value an empty bound lies
    least: Array  # the bounds of an empty value
    most: Array
    pooled: Array | None  # the covariance of replicates
    centre: Array
    scale: Array

    @classmethod
    def fit(
        cls, layout: Layout, rows: Measurements, scaling: str = "robust"
    ) -> tuple[Preparation, UncertainData]:
        """The rules, and the training points that they give, not yet scaled."""
        X, n = rows.values, len(layout.features)
        if (empty := np.isnan(X).all(axis=0)).any():
            name = layout.names[empty.argmax()]
            raise ValueError(f"{name!r} has too few values to train on: leave it out of --features")
        imputer = UncertainImputer().fit(X)
        low = X if rows.lower is None else np.fmin(rows.lower, X)
        high = X if rows.upper is None else np.fmax(rows.upper, X)
        least, most = np.nanmin(low, axis=0), np.nanmax(high, axis=0)
        error, reach = np.zeros(n), np.zeros(n)
        for j, feature in enumerate(layout.features):
            # With nothing to go by, all of a feature's spread could be error.
            if feature.errors and rows.errors is not None:
                error[j] = _high(rows.errors[:, j], ERROR_PERCENTILE, float(np.nanstd(X[:, j])))
            if feature.bounds:
                widths = np.fmax(X[:, j] - low[:, j], high[:, j] - X[:, j])
                reach[j] = _high(widths, 100, most[j] - least[j])
        moments, unscaled = (imputer.mean_, imputer.covariance_), (np.zeros(n), np.ones(n))
        rules = cls(layout, *moments, error, reach, least, most, None, *unscaled)
        filled = rules._filled(rows)
        if rows.subjects is not None:
            rules = replace(rules, pooled=replicates.pooled(filled.X, rows.points()[1]))
        points = rules._points(filled, rows)
        scaler = UncertainScaler(scaling).fit(points)
        return replace(rules, centre=scaler.center_, scale=scaler.scale_), points

    def points(self, rows: Measurements) -> UncertainData:
        """In the table's own units."""
        return self._points(self._filled(rows), rows)

    def scaled(self, points: UncertainData) -> UncertainData:
        return points.standardised(self.centre, self.scale)

    def _points(self, data: UncertainData, rows: Measurements) -> UncertainData:
        if self.pooled is not None:
            data = _averaged(data, rows.points()[1], self.pooled)
        if self.layout.sigmas is not None:
            data = data.with_bounds(self.layout.sigmas)
        return data.replace(feature_names=self.layout.names)

    def _filled(self, rows: Measurements) -> UncertainData:
        layout, missing = self.layout, np.isnan(rows.values)
        X, std = rows.values, np.zeros(missing.shape)
        if missing.any():
            imputer = UncertainImputer()
            imputer.mean_, imputer.covariance_ = self.mean, self.covariance
            imputed = imputer.transform(X)
            X, std = imputed.X, np.asarray(imputed.std)
        if rows.errors is not None and rows.unstated is not None:
            # The Gaussian predicts the measurement, which has its own error on top.
            assumed = np.fmax(rows.errors, self.error)
            std = np.hypot(std, np.where(rows.unstated | missing, assumed, rows.errors))
        if rows.lower is not None and rows.upper is not None:
            X, lower, upper = self._boxed(X, missing, rows.lower, rows.upper)
            # No deviation exceeds the distance to the further bound.
            only_bounds = [bool(f.bounds and not f.errors) for f in layout.features]
            std = np.where(only_bounds, np.maximum(X - lower, upper - X), std)
            if layout.has_box:
                moments = std if layout.has_moments else None
                return UncertainData(X, std=moments, lower=lower, upper=upper)
        uncertain = layout.has_moments or layout.has_gaps or missing.any()
        return UncertainData(X, std=std if uncertain else None)

    def _boxed(
        self, X: Array, missing: Array, lower: Array, upper: Array
    ) -> tuple[Array, Array, Array]:
        floor = np.where(missing, np.fmin(self.least, upper - self.reach), X - self.reach)
        ceiling = np.where(missing, np.fmax(self.most, lower + self.reach), X + self.reach)
        lower = np.where(np.isnan(lower), floor, lower)
        upper = np.where(np.isnan(upper), ceiling, upper)
        return np.clip(X, lower, upper), lower, upper


def _averaged(rows: UncertainData, subject: Array, pool: Array) -> UncertainData:
    """With the pool from training, so that a subject does not depend on who else is in the file."""
    cov = replicates.next_measurement(rows.X, subject, pool)
    if rows.std is not None:
        np.einsum("ijj->ij", cov)[:] += replicates.means(rows.std**2, subject)
    return UncertainData(replicates.means(rows.X, subject)).replace(cov=cov)


def _high(sizes: Array, percentile: float, otherwise: float) -> float:
    positive = sizes[sizes > 0]
    return float(np.percentile(positive, percentile) if len(positive) else otherwise)
