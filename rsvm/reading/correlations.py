"""Correlations between the errors of two features: their columns, and their matrices."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rsvm.arrays import Array, blocks
from rsvm.reading.contents import Sample
from rsvm.reading.feature import Feature
from rsvm.reading.markers import markings
from rsvm.reading.words import WORD, plain_key, split_unit, unnumbered

Pairs = Sequence[tuple[int, int]]
# Correlations that are rounded to two decimals can make an eigenvalue this negative.
ROUNDING = 0.03


def with_correlations(
    features: list[Feature], columns: list[str], sample: Sample
) -> tuple[list[Feature], list[str]]:
    """Attach the `columns` that name two features. Also gives those that seem to, and do not."""
    barred = [feature.name for feature in features if feature.has_errors]
    by_key, by_first = defaultdict(list), defaultdict(list)
    for name in barred:
        by_key[plain_key(split_unit(name, unbracketed=True)[0])].append(name)
        by_first[plain_key("".join(WORD.findall(name)[:1]))].append(name)  # RA for RA_ICRS
    known = {key: names[0] for key, names in (by_first | by_key).items() if len(names) == 1 and key}
    found: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    paired, unmatched, order = set(), [], [feature.name for feature in features]
    place = {column: j for j, column in enumerate(sample.cells.columns)}
    for column in columns if len(barred) > 1 else ():
        ways = [way for way in markings(unnumbered(column)) if way.joins_two]
        if not ways or sample[column].kind not in ("numbers", "empty"):
            continue
        within = bool((np.abs(sample[column].numbers) <= 1).all())
        pairs = [
            (way.role, known[stem[:cut]], known[stem[cut:]])
            for way in ways
            for stem in [plain_key(way.stem)]
            for cut in range(1, len(stem))
            if stem[:cut] in known and stem[cut:] in known
        ]
        # A bare `rho` follows its two isotope ratios.
        bare = any(way.stem.lower() == "xy" or not (way.stem or way.words == "r") for way in ways)
        bare &= all(way.role == "correlations" for way in ways)
        if bare and within:
            before = [name for name in order if place.get(name, 0) < place[column]][-2:]
            if len(before) == 2 and set(before) <= set(barred):
                pairs = [("correlations", before[0], before[1])]
        role, first, second = pairs[0] if pairs else ("", "", "")
        stated = (found[a][kind] for a in (first, second) for kind in list(found[a]))
        if first != second and not any({first, second} & others.keys() for others in stated):
            found[first][role][second] = column
            paired.add(column)
        elif any(len(w.words) > 1 and (within or w.role == "covariances") for w in ways):
            unmatched += [column] * bool(len(sample[column].numbers))
    taken = {*paired, *unmatched}
    kept = (feature for feature in features if feature.name not in taken)
    return [feature.model_copy(update=found.get(feature.name)) for feature in kept], unmatched


def matrices(correlations: Array, pairs: Pairs, n: int) -> Array:
    """Each row's correlation matrix, (m, n, n), from those of the pairs, (m, pairs)."""
    first, second = np.array(pairs).T
    out = np.zeros((len(correlations), n, n))
    out[:, first, second] = out[:, second, first] = correlations
    np.einsum("ijj->ij", out)[:] = 1
    return out


def made_valid(correlations: Array, errors: Array, pairs: Pairs) -> Array:
    """Widen the errors in place to allow for empty and rounded correlations, and adjust those.

    It gives a mask of the rows whose correlations contradict each other by more than rounding.
    """
    involved, local = np.unique(pairs, return_inverse=True)
    local, n = local.reshape(-1, 2), len(involved)
    # To add the two variances once more covers any correlation between them.
    unknown, widening = np.isnan(correlations), np.ones((len(errors), n))
    correlations[unknown] = 0
    for j, pair in enumerate(local):
        widening[:, pair] += unknown[:, [j]]
    lack = np.zeros(len(errors))
    for block in blocks(len(errors), n * n):
        part = matrices(correlations[block], [*map(tuple, local)], n)
        np.einsum("ijj->ij", part)[:] = widening[block]
        lack[block] = np.maximum(-np.linalg.eigvalsh(part)[:, 0], 0)
    widening = np.sqrt(widening + lack[:, None])
    errors[:, involved] *= widening
    correlations /= widening[:, local].prod(axis=2)
    return lack > ROUNDING
