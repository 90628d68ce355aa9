"""Solve a `Problem`, and return nothing that is not certified."""

from rsvm.solvers.certificate import Solution
from rsvm.solvers.problem import Problem, Regulariser
from rsvm.solvers.routes import InseparableError, UncertifiedError, solve

__all__ = ["InseparableError", "Problem", "Regulariser", "Solution", "UncertifiedError", "solve"]
