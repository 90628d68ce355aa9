"""Solve a `Problem`, and return nothing that is not certified."""

from rsvm.solvers.certificate import Certified
from rsvm.solvers.problem import Problem, Regulariser
from rsvm.solvers.routes import solve
from rsvm.solvers.solution import Solution

__all__ = ["Certified", "Problem", "Regulariser", "Solution", "solve"]
