"""How a table was understood, in words."""

from collections import defaultdict

import numpy as np

from rsvm.arrays import Array
from rsvm.phrases import counted, listed
from rsvm.preprocessing.imputer import ERROR_PERCENTILE
from rsvm.reading import scales
from rsvm.reading.feature import Feature
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements


def describe(layout: Layout, rows: Measurements) -> list[str]:
    """Notes on the table's size, its kinds of uncertainty and its gaps."""
    size = counted(len(rows.firsts), "row")
    if layout.replicates is not None:
        size += f", replicates of {counted(len(rows.points()[0]), 'subject')}"
        size += f" by {layout.replicates!r}"
    kinds, names = defaultdict(list), layout.names
    table_has = layout.replicates is not None, layout.has_moments, layout.has_box
    for feature in layout.features:
        kinds[_kind(feature, *table_has)].append(feature.name)
    notes = [f"{size}; {counted(len(layout.features), 'feature')}"]
    notes += [f"features with {kind}: {listed(some, 60)}" for kind, some in kinds.items()]
    pairs = [f"{names[i]} with {names[j]}" for i, j in rows.pairs]
    notes += [f"correlated errors: {listed(pairs, 30)}"] * bool(pairs)
    if layout.limits == "range":
        notes.append("limits: each is read as anywhere between it and the end of its range")
    if layout.sigmas is not None:
        notes.append(f"bounds: assumed at {layout.sigmas:g} standard deviations")
    return notes + _gaps(layout, rows)


def classes(label: str, y: Array) -> str:
    """A note on the classes and their sizes."""
    names, counts = np.unique(y, return_counts=True)
    sizes = (f"{name} ({count:,})" for name, count in zip(names, counts, strict=True))
    return f"classes in {label!r}: {listed(sizes, len(names))}"


def _kind(feature: Feature, has_subjects: bool, has_moments: bool, has_box: bool) -> str:
    """Its uncertainty, in a table that has these."""
    kinds = ["the covariance of their replicates"] * has_subjects
    if feature.replicates:
        kinds = [f"{len(feature.replicates)} replicates in each row"]
    if feature.has_errors:
        kinds.append(_error_bars(feature))
    if feature.bounds:
        kinds.append("bounds" + " around their midpoint" * (feature.value is None))
        if has_moments and not feature.has_errors:
            kinds[-1] += ", the further one standing in for a standard deviation"
        elif not has_box:
            kinds[-1] += ", unused because other features have none"
    return ", and ".join(kinds) or "no stated uncertainty, taken as exact"


def _error_bars(feature: Feature) -> str:
    scale = "standard deviations" if feature.scale == scales.ONE_SIGMA else feature.scale
    scale += " confidence" * scale.endswith("%")
    what = "error bars" + " in their cells" * (feature.value in feature.errors)
    if feature.interval or len(feature.errors) == 2:
        what = f"{'intervals' if feature.interval else 'asymmetric error bars'}, the larger side"
    unit = f" in {listed([feature.error_unit])}" * bool(feature.error_unit)
    added = ", with a systematic error in quadrature" * bool(feature.systematic)
    return f"{what}{',' * ('side' not in what)} read as {scale}{unit}{added}"


def _gaps(layout: Layout, rows: Measurements) -> list[str]:
    value_rule = "each becomes its conditional mean and variance, given the rest of its row"
    if any(feature.bounds for feature in layout.features):
        value_rule += "; its bounds are the feature's range in training"
    rules = []
    if rows.errors is not None:
        rules.append(f"an error becomes the {ERROR_PERCENTILE}th percentile of those in training")
    if rows.lower is not None:
        rules.append("a bound lies as far out as any in training")
    gaps = [
        (np.isnan(rows.values) & ~rows.limited, "empty values", value_rule),
        (rows.unknown_uncertainty, "empty errors or bounds", "; ".join(rules)),
    ]
    if rows.errors is not None:
        zero = (rows.errors == 0) & [feature.has_errors for feature in layout.features]
        gaps.append((zero & ~rows.unknown_uncertainty, "errors of 0", "taken as exact"))
    return [
        f"{what}: {mask.sum():,} in {counted(int(mask.any(axis=1).sum()), 'row')}; {rule}"
        for mask, what, rule in gaps
        if mask.any()
    ]
