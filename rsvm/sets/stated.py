"""The sets that an `UncertainData` states, or validly implies."""

import numpy as np

from rsvm.arrays import Array, square_root
from rsvm.data import UncertainData
from rsvm.data.checks import facet_room
from rsvm.data.covariances import SubjectCovariances
from rsvm.errors import MissingFieldError
from rsvm.sets.ball import Ball
from rsvm.sets.base import UncertaintySet
from rsvm.sets.box import Box
from rsvm.sets.ellipsoid import CorrelatedEllipsoid, Ellipsoid, SubjectEllipsoid
from rsvm.sets.polytope import Polytope


def box(data: UncertainData, user: str, eta: float = 1.0) -> Box:
    """The stated box, scaled by eta about the point."""
    lower, upper = data.box(user)
    return Box(lower, upper) if eta == 1 else Box(eta * lower, eta * upper)


def radius(data: UncertainData, p: float, user: str) -> Array:
    """The stated radius, or that of the ball around the box; on a plain array, 1."""
    if data.radius is not None:
        return data.radius
    if data.is_plain:
        return np.ones(len(data))
    if data.lower is None:
        raise MissingFieldError(user, "ball")
    return box(data, user).reach(p, data.shape)


def polytope(data: UncertainData, user: str, eta: float = 1.0) -> Polytope | Box:
    """The stated polytope, or else the box, scaled by eta about the point."""
    if data.D is None or data.d is None:
        if data.lower is None:
            raise MissingFieldError(user, "polytope")
        return box(data, user, eta)
    room = facet_room(data.D, data.d, data.X)
    return Polytope(data.D, eta * room, np.ptp(data.X, axis=0) / 4)


def ellipsoid(data: UncertainData, kappa: float, user: str) -> Ellipsoid | CorrelatedEllipsoid:
    """The ellipsoid of kappa standard deviations."""
    if (std := data.marginal_std) is None:
        raise MissingFieldError(user, "moments")
    if data.is_correlated:
        in_parts = isinstance(data.covariances, SubjectCovariances)
        return (SubjectEllipsoid if in_parts else CorrelatedEllipsoid)(data.covariances, kappa)
    if data.correlations_unknown:  # by Cauchy and Schwarz, this covers any correlations
        kappa *= np.sqrt(data.shape[1])
    return Ellipsoid(std, kappa)


def gaussian_factor(data: UncertainData) -> Array:
    """The deviations (m, n), or square roots of the covariances (m, n, n)."""
    if data.cov is not None:
        return np.broadcast_to(square_root(data.cov), (*data.shape, data.shape[1]))
    if data.std is None:
        raise MissingFieldError("gaussian noise", "moments")
    return data.std


def gaussian_noise(data: UncertainData, z: Array) -> Array:
    """Perturbations with the stated moments, from standard normal z of shape (..., m, n)."""
    factor = gaussian_factor(data)
    return factor * z if factor.ndim == 2 else np.einsum("ijk,...ik->...ij", factor, z)


def mean_box(data: UncertainData) -> Box | None:
    """The allowed means as perturbations, if they are not simply X."""
    if data.mean_lower is None or data.mean_upper is None:
        return None
    lower, upper = data.mean_lower - data.X, data.mean_upper - data.X
    if data.lower is not None:
        support = box(data, "a mean")
        lower, upper = support.clip(lower), support.clip(upper)
    return Box(lower, upper) if lower.any() or upper.any() else None


def hard_bounds(data: UncertainData, p: float) -> list[UncertaintySet]:
    """Every stated set that surely holds the perturbation."""
    bounds: list[UncertaintySet] = []
    if data.radius is not None:
        bounds.append(Ball(data.radius, p, data.shape[1]))
    if data.lower is not None:
        bounds.append(box(data, "a bound"))
    if data.D is not None:
        bounds.append(polytope(data, "a bound"))
    return bounds
