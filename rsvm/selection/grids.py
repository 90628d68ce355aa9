"""The one grid: a formulation's estimators, over its declared knobs and C."""

import copy
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, cast

from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import Formulation
from rsvm.knobs import COST, SHARED


def ladders(
    formulation: Formulation, given: Mapping[str, Sequence[Any]], weak: bool = False
) -> dict[str, list[Any]]:
    """For each knob and C: those `given` values that it admits, or else its declared ones."""
    return {
        name: list(filter(knob.admits, given[name])) if name in given else knob.candidates(weak)
        for name, knob in (formulation.declared_knobs() | {"C": COST}).items()
    }


def grid(
    formulation: Formulation, given: Mapping[str, Sequence[Any]], weak: bool = False, **fixed: Any
) -> list[RobustSVC]:
    """An estimator for each combination of the `ladders`, with the `fixed` parameters.

    C varies fastest. `weak` asks for the knobs' weak grids.
    """
    values, estimators = ladders(formulation, given, weak), []
    for combination in product(*values.values()):
        chosen = dict(zip(values, combination, strict=True))
        own = {name: chosen.pop(name) for name in formulation.get_params()}
        estimators.append(RobustSVC(copy.copy(formulation).set_params(**own), **chosen, **fixed))
    return estimators


def knobs_of(estimator: RobustSVC) -> dict[str, Any]:
    """The values of the knobs that its formulation declares."""
    formulation = cast(Formulation, estimator.formulation)
    return {name: getattr(estimator, name) for name in formulation.knobs} | formulation.get_params()


def settings(values: Mapping[str, Any], equals: str = " = ") -> str:
    """As in "C = 1, epsilon = 0.1"."""
    shown = {k: f"{v:g}" if isinstance(v, float) else v for k, v in values.items()}
    return ", ".join(f"{name}{equals}{value}" for name, value in shown.items())


def label(estimator: RobustSVC) -> str:
    """The formulation's name, with those knobs that no table has as an axis: "ball (p=2)"."""
    formulation = cast(Formulation, estimator.formulation)
    details = {k: f"{getattr(estimator, k):g}" for k in formulation.knobs if not SHARED[k].safer}
    details |= {name: str(value) for name, value in formulation.get_params().items()}
    return formulation.name + (f" ({settings(details, '=')})" if details else "")
