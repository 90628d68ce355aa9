"""Tuning on a held-out part, one parameter at a time."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

from rsvm.selection.ranking import ranking

MAX_WHOLE_GRID = 27
Place = tuple[int, ...]


class Trial(NamedTuple):
    """A candidate's held-out error. It is `usable` if it neither failed nor collapsed."""

    error: float
    usable: bool
    model: Any


class Choice(NamedTuple):
    """The best trial, its values, and the names of those that lie at an end of their ladder."""

    trial: Trial
    values: dict[str, Any]
    edges: list[str]


def search(grid: Mapping[str, Sequence[Any]], attempt: Callable[[dict[str, Any]], Trial]) -> Choice:
    """The best of the candidates that `attempt` is called on.

    A small grid is tried whole. In a larger one, each parameter in turn runs through all its
    values with the others at their best so far, until none gains. Three or more numbers form a
    ladder, and of equals the nearest to its middle wins.
    """
    names = list(grid)
    ladders = {k for k, name in enumerate(names) if _is_ladder(grid[name])}
    values = [sorted(grid[name]) if k in ladders else grid[name] for k, name in enumerate(names)]
    middle = tuple((len(each) - 1) // 2 * (k in ladders) for k, each in enumerate(values))
    trials: dict[Place, Trial] = {}

    def at(place: Place) -> dict[str, Any]:
        return {name: each[i] for name, each, i in zip(names, values, place, strict=True)}

    def best_with(places: list[Place]) -> Place:
        trials.update({place: attempt(at(place)) for place in places if place not in trials})
        tried = sorted(trials, key=lambda place: sum(abs(place[k] - middle[k]) for k in ladders))
        errors, usable, _ = zip(*(trials[place] for place in tried), strict=True)
        return tried[ranking(errors, usable)[0]]

    whole = list(product(*(range(len(each)) for each in values)))
    best, before = best_with(whole if len(whole) <= MAX_WHOLE_GRID else [middle]), None
    while best != before:
        before = best
        for k, each in enumerate(values):
            best = best_with([(*best[:k], i, *best[k + 1 :]) for i in range(len(each))])
    edges = [names[k] for k in sorted(ladders) if _is_edge(values[k], best[k])]
    return Choice(trials[best], at(best), edges)


def _is_edge(ladder: Sequence[Any], i: int) -> bool:
    """A count of 1 is none, as no grid could go lower."""
    is_least_count = ladder[i] == 1 and all(isinstance(value, int) for value in ladder)
    return i == len(ladder) - 1 or (i == 0 and not is_least_count)


def _is_ladder(values: Sequence[Any]) -> bool:
    return len(values) >= 3 and all(isinstance(value, Real) for value in values)
