"""Formulations: ways from uncertain rows to a hyperplane, with what each promises and assumes."""

from rsvm.formulations.base import ChanceConstrained, Formulation, Rows, WorstCase
from rsvm.formulations.registry import FORMULATIONS, resolve
from rsvm.knobs import Knobs
from rsvm.solvers import Solution

__all__ = [
    "FORMULATIONS",
    "ChanceConstrained",
    "Formulation",
    "Knobs",
    "Rows",
    "Solution",
    "WorstCase",
    "resolve",
]
