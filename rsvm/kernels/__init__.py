"""Feature maps that reduce a kernel to the linear problem, and carry uncertainty through."""

from rsvm.kernels.features import FeatureMap
from rsvm.kernels.polynomial import Polynomial
from rsvm.kernels.rbf import RBF

KERNELS: dict[str, type[RBF] | type[Polynomial]] = {"rbf": RBF, "poly": Polynomial}

__all__ = ["KERNELS", "RBF", "FeatureMap", "Polynomial"]
