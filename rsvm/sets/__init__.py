"""Uncertainty sets: one set of perturbations per point."""

from rsvm.sets.ball import Ball
from rsvm.sets.base import Conic, UncertaintySet
from rsvm.sets.box import Box
from rsvm.sets.clipped import ClippedEllipsoid
from rsvm.sets.ellipsoid import CorrelatedEllipsoid, Ellipsoid
from rsvm.sets.intersection import Intersection
from rsvm.sets.orthant import OrthantSet
from rsvm.sets.point import Point
from rsvm.sets.polytope import Polytope
from rsvm.sets.widened import Widened

__all__ = [
    "Ball",
    "Box",
    "ClippedEllipsoid",
    "Conic",
    "CorrelatedEllipsoid",
    "Ellipsoid",
    "Intersection",
    "OrthantSet",
    "Point",
    "Polytope",
    "UncertaintySet",
    "Widened",
]
