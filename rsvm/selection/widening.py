"""Tuning on a held-out part, over a grid that widens until the choice lies inside it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

from rsvm.selection.ranking import ranking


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


def widen(grid: Mapping[str, Sequence[Any]], attempt: Callable[[dict[str, Any]], Trial]) -> Choice:
    """The best of the candidates that `attempt` is called on.

    Three or more numbers form a ladder. The search starts with the middle three of each, and adds
    the next rung wherever the best lies on the last one tried, or everywhere while none is usable.
    Any other list is tried whole. Of equals, the nearest to the middle wins.
    """
    names = list(grid)
    ladders = {k for k, name in enumerate(names) if _is_ladder(grid[name])}
    values = [sorted(grid[name]) if k in ladders else grid[name] for k, name in enumerate(names)]
    middle = [(len(each) - 1) // 2 for each in values]
    spans = [range(len(each)) for each in values]
    for k in ladders:
        spans[k] = range(middle[k] - 1, middle[k] + 2)

    def at(place: tuple[int, ...]) -> dict[str, Any]:
        return {name: each[i] for name, each, i in zip(names, values, place, strict=True)}

    trials: dict[tuple[int, ...], Trial] = {}
    while True:
        trials |= {place: attempt(at(place)) for place in product(*spans) if place not in trials}
        places = sorted(trials, key=lambda place: sum(abs(place[k] - middle[k]) for k in ladders))
        errors, usable, _ = zip(*(trials[place] for place in places), strict=True)
        best, before = places[ranking(errors, usable)[0]], list(spans)
        for k in ladders:
            down, up = (best[k] == spans[k][end] or not any(usable) for end in (0, -1))
            spans[k] = range(max(spans[k].start - down, 0), min(spans[k].stop + up, len(values[k])))
        if spans == before:
            edges = [names[k] for k in sorted(ladders) if _is_edge(values[k], best[k])]
            return Choice(trials[best], at(best), edges)


def _is_edge(ladder: Sequence[Any], i: int) -> bool:
    """A count of 1 is none, as no grid could go lower."""
    is_least_count = ladder[i] == 1 and all(isinstance(value, int) for value in ladder)
    return i == len(ladder) - 1 or (i == 0 and not is_least_count)


def _is_ladder(values: Sequence[Any]) -> bool:
    return len(values) >= 3 and all(isinstance(value, Real) for value in values)
