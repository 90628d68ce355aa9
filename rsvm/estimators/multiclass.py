"""Several classes from binary machines.

A code has a row per class and a column per machine: the class's side, or 0 if it takes no part.
"""

from collections.abc import Callable
from itertools import combinations, permutations

import numpy as np

from rsvm.arrays import Array


def code(scheme: str, classes: int) -> Array:
    """With the signs of scikit-learn's SVC: binary favours the second class, a duel the first."""
    if scheme not in ("ovo", "ovr"):
        raise ValueError(f"multi_class must be 'ovo' or 'ovr'; got {scheme!r}")
    if classes == 2:
        return np.array([[-1.0], [1.0]])
    identity = np.eye(classes)
    if scheme == "ovr":
        return 2 * identity - 1
    return np.transpose([identity[j] - identity[k] for j, k in combinations(range(classes), 2)])


def class_scores(code: Array, scores: Array) -> Array:
    """A score per class. Duels count votes, and their summed scores break ties."""
    if code.all():
        return scores
    total = scores @ code.T
    return _votes(code, scores) + total / (3 * (np.abs(total) + 1))


def chosen(labels: Array, decisions: Array) -> Array:
    """The label that the one machine's score picks, or the classes' scores."""
    return labels[(decisions > 0).astype(np.intp) if decisions.ndim == 1 else decisions.argmax(1)]


def _votes(code: Array, scores: Array) -> Array:
    won = (scores >= 0).astype(np.float32) @ code.T.astype(np.float32)
    return won + (code < 0).sum(axis=1)


def flip_bound(
    code: Array, scores: Array, winners: Array, crossing: Callable[[Array, int, int | None], Array]
) -> Array:
    """A union bound over the sign changes without which the winner stays.

    `crossing(rows, k, rival)` bounds the chance that machine k's score, less its rival's if it has
    one, changes its sign.
    """
    bound, members = np.zeros(len(scores)), [np.flatnonzero(winners == k) for k in range(len(code))]
    if len(code) == 2:
        return crossing(np.arange(len(scores)), 0, None)
    if code.all():
        for k, rival in permutations(range(len(code)), 2):
            bound[members[k]] += crossing(members[k], k, rival)
        return np.minimum(bound, 1)
    # A class that wins all its duels needs only those. Otherwise every duel counts.
    second, first = np.sort(_votes(code, scores), axis=1)[:, -2:].T
    bound[first == second] = 1
    unbeaten = [i[first[i] == len(code) - 1] for i in members]
    beaten = np.flatnonzero(first < len(code) - 1)
    for duel, (j, k) in enumerate(combinations(range(len(code)), 2)):
        beaten = beaten[bound[beaten] < 1]
        rows = np.concatenate([unbeaten[j], unbeaten[k], beaten])
        bound[rows] += crossing(rows, duel, None)
    return np.minimum(bound, 1)
