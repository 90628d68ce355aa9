"""Which columns become the features, and why the others do not."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.phrases import listed
from rsvm.reading import limits
from rsvm.reading.cells import UNNAMED, Cells
from rsvm.reading.columns import Feature, looks_like_uncertainty, recognise
from rsvm.reading.names import Names
from rsvm.reading.numbers import is_empty, is_numeric
from rsvm.reading.options import TableOptions

ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|rowid|uuid)|id[\W_].*|index|idx|row|no\.|nr\.?|#|{UNNAMED}\d+"
    r"|unnamed: \d+|__index_level_\d+__)|.*[a-z](ID|Id)"
)


def choose_features(
    cells: Cells, options: TableOptions, roles: set[str], subjects: Array | None
) -> tuple[list[Feature], list[str]]:
    """The features, and notes on the other columns. `roles` are the label, the id and so on."""
    for name in (*options.features, *options.errors, *options.bounds):
        if cells.names.get(name) in roles:
            raise ValueError(f"{name!r} is the label, the id or a grouping, so it is no feature")
    found = recognise([name for name in cells.columns if name not in roles], options)
    count = len(options.features) or sum(f.is_uncertain for f in found) or len(found)
    limits.within(count, limits.MAX_FEATURES, "features", "choose some with --features")
    if options.features:
        chosen = _named(cells, found, options.features)
        used = {column for feature in chosen for column in feature.columns}
        reasons = {f.name: "not among --features" for f in found if not used & set(f.columns)}
    else:
        reasons = _reasons(cells, found, options, subjects)
        chosen = [feature for feature in found if feature.name not in reasons]
    by_reason = defaultdict(list)
    for name, reason in reasons.items():
        by_reason[reason].append(name)
    notes = [f"left out {listed(names, 30)}: {reason}" for reason, names in by_reason.items()]
    if not chosen:
        raise ValueError("; ".join(["no column can be a feature", *notes]))
    stray = [f.name for f in chosen if not f.is_uncertain and looks_like_uncertainty(f.name)]
    if stray and not options.features:
        notes.append(f"taken as features, for want of a matching column: {listed(stray)}")
    return chosen, notes


def _named(cells: Cells, found: list[Feature], wanted: tuple[str, ...]) -> list[Feature]:
    """A column of errors or bounds, if it is asked for, is an exact feature of its own."""
    features = {name: Feature(name=name, value=name) for name in cells.columns}
    features |= {feature.name: feature for feature in found}
    names = Names(features)
    chosen = [names[name] for name in wanted]
    name, count = Counter(chosen).most_common(1)[0]
    if count > 1:
        raise ValueError(f"--features names {name!r} more than once")
    return [features[name] for name in chosen]


def _reasons(
    cells: Cells, found: list[Feature], options: TableOptions, subjects: Array | None
) -> dict[str, str]:
    def blank(columns: tuple[str, ...] | list[str]) -> bool:
        return all(is_empty(cells, column, options) for column in columns)

    stated = {f.name for f in found if not blank([*f.errors, *(f.bounds or ())])}

    def reason(feature: Feature) -> str | None:
        if blank([*filter(None, [feature.value]), *(feature.bounds or ())]):
            return "empty"
        if feature.name in stated:
            return None
        if feature.is_uncertain and (stated or feature.value is None):
            return "the columns of its uncertainty are empty"
        if stated and subjects is None:
            return "no uncertainty is stated (--features can add such columns)"
        if feature.name in cells.index:
            return "the index, which names the rows"
        if not is_numeric(cells, feature.name, options):
            return "text, not numbers"
        return _bookkeeping(cells, feature.name, subjects)

    return {feature.name: why for feature in found if (why := reason(feature))}


def _bookkeeping(cells: Cells, name: str, subjects: Array | None) -> str | None:
    """Ids and counters give the label away whenever the rows are sorted by it."""
    text = cells.text(name)
    if ID_NAME.fullmatch(name) or pc.any(pc.match_substring_regex(text[:1000], r"^0\d+$")).as_py():
        return "ids or codes, by the name or by leading zeros"
    if subjects is not None:
        distinct = pd.Series(np.asarray(text)).groupby(subjects).nunique()
        if distinct.max() == 1:
            return "the same in all replicates, so without uncertainty (--features can add it)"
    if pc.all(pc.match_substring_regex(text[:1000], r"^\d{1,18}$")).as_py():
        values = pd.to_numeric(pd.Series(np.asarray(text)), errors="coerce")
        if _counts(values) or (subjects is not None and _counts_within(values, subjects)):
            return "a counter"
    return None


def _counts(values: pd.Series) -> bool:
    """Whole numbers that never repeat and leave few gaps, as after some rows were deleted."""
    dense = values.max() - values.min() < (2 if values.is_monotonic_increasing else 1) * len(values)
    return bool(len(values) >= 10 and values.is_unique and dense)


def _counts_within(values: pd.Series, subjects: Array) -> bool:
    groups = values.groupby(subjects)
    return bool((groups.nunique() == groups.size()).all() and values.max() <= groups.size().max())
