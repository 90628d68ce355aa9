"""The settings that the study trains: each formulation, over the knobs that it reads."""

import copy
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from rsvm.formulations import Formulation, Knobs
from rsvm.study.plugins import registries


class Setting(NamedTuple):
    formulation: Formulation
    knobs: dict[str, float]  # those of eta, epsilon and p that it reads

    @property
    def label(self) -> str:
        """The name, with whatever else tells this model from others of the same formulation."""
        details = {"p": f"{self.knobs['p']:g}"} if "p" in self.knobs else {}
        listed = ", ".join(f"{k}={v}" for k, v in (details | self.formulation.get_params()).items())
        return self.formulation.name + (f" ({listed})" if listed else "")


def settings(config: dict[str, Any], grid: dict[str, list[float]]) -> Iterator[Setting]:
    known = registries(config["plugins"])[0]
    for name in config["formulations"] or known:
        for own in _combinations(config["knobs"].get(name, {})):
            formulation = copy.copy(known[name]).set_params(**own)
            for knobs in _combinations({knob: grid[knob] for knob in formulation.knobs}):
                if formulation.accepts(Knobs(**knobs)):
                    yield Setting(formulation, knobs)


def _combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
