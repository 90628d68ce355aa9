"""Formulations: from data and knobs to a set, with what it promises and what it assumes."""

from rsvm.formulations.base import ChanceConstrained, Formulation, Knobs, WorstCase
from rsvm.formulations.registry import FORMULATIONS, resolve

__all__ = ["FORMULATIONS", "ChanceConstrained", "Formulation", "Knobs", "WorstCase", "resolve"]
