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


def _votes(code: Array, scores: Array) -> Array:
    return (scores >= 0) @ np.maximum(code, 0).T + (scores < 0) @ np.maximum(-code, 0).T


def flip_bound(
    code: Array, scores: Array, winners: Array, crossing: Callable[[Array, Array], Array]
) -> Array:
    """A union bound over the sign changes without which the winner stays.

    `crossing(rows, contrast)` bounds the chance that scores @ contrast changes its sign.
    """
    identity, bound = np.eye(code.shape[1]), np.zeros(len(scores))
    if len(code) == 2:
        return crossing(np.ones(len(scores), bool), identity[0])
    if code.all():
        for k, rival in permutations(range(len(code)), 2):
            bound[winners == k] += crossing(winners == k, identity[k] - identity[rival])
        return np.minimum(bound, 1)
    # A class that wins all its duels needs only those. Otherwise every duel counts.
    second, first = np.sort(_votes(code, scores), axis=1)[:, -2:].T
    for duel, contrast in zip(code.T, identity, strict=True):
        rows = (duel[winners] != 0) | (first < len(code) - 1)
        bound[rows] += crossing(rows, contrast)
    return np.where(first > second, np.minimum(bound, 1), 1)
