"""Several classes from binary machines.

A code has a row per class and a column per machine: the class's side, or 0 if it takes no part.
"""

from itertools import combinations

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
    return np.transpose([identity[k] - identity[l] for k, l in combinations(range(classes), 2)])


def class_scores(code: Array, scores: Array) -> Array:
    """A score per class. Duels count votes, and their summed scores break ties."""
    if code.shape[1] == 1:
        return scores * code.T
    if code.all():
        return scores
    votes = (scores >= 0) @ np.maximum(code, 0).T + (scores < 0) @ np.maximum(-code, 0).T
    total = scores @ code.T
    return votes + total / (3 * (np.abs(total) + 1))


def contrasts(code: Array, k: int) -> Array:
    """Combinations of the machines' scores that, if all are positive, ensure class k."""
    if code.all() and code.shape[1] > 1:
        identity = np.eye(len(code))
        return identity[k] - np.delete(identity, k, axis=0)
    return np.diag(code[k])[code[k] != 0]
