"""Bounds on the chance that noise carries a point across a plane."""

import numpy as np

from rsvm.arrays import Array, divide
from rsvm.data import UncertainData
from rsvm.errors import MissingFieldError
from rsvm.sets.stated import ellipsoid, hard_bounds, mean_box


def beyond_means(data: UncertainData, G: Array, clearance: Array) -> Array:
    """The clearance that is left at the worst mean."""
    means = mean_box(data)
    return np.maximum(clearance - (0 if means is None else means.support(G)), 0)


def assumption_free_tail(data: UncertainData, p: float, G: Array, clearance: Array) -> Array:
    """0 where a hard bound stops short of the plane; otherwise Cantelli's inequality, or 1."""
    bounds = hard_bounds(data, p)
    if data.marginal_std is None and not bounds:
        raise MissingFieldError("flip_bound", "uncertainty")
    tail = np.ones(len(G))
    if data.marginal_std is not None:
        variance = ellipsoid(data, 1, "flip_bound").support(G) ** 2
        tail = divide(variance, variance + beyond_means(data, G, clearance) ** 2, fill=1)
    for bound in bounds:
        tail[bound.support(G) < clearance] = 0
    return tail
