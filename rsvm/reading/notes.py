"""How a table was understood, in words."""

from collections import defaultdict

import numpy as np

from rsvm.arrays import Array
from rsvm.phrases import counted, listed
from rsvm.preprocessing.imputer import ERROR_PERCENTILE
from rsvm.reading.columns import Feature
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements


def describe(layout: Layout, rows: Measurements) -> list[str]:
    """Notes on the table's size, its kinds of uncertainty and its gaps."""
    size = counted(len(rows), "row")
    if layout.replicates is not None:
        size += f", replicates of {counted(len(rows.points()[0]), 'subject')}"
        size += f" by {layout.replicates!r}"
    kinds = defaultdict(list)
    for feature in layout.features:
        kinds[_kind(feature, layout)].append(feature.name)
    notes = [f"{size}; {counted(len(layout.features), 'feature')}"]
    notes += [f"features with {kind}: {listed(names, 60)}" for kind, names in kinds.items()]
    if layout.sigmas is not None:
        notes.append(f"bounds: assumed at {layout.sigmas:g} standard deviations")
    return notes + _gaps(layout, rows)


def classes(label: str, y: Array) -> str:
    """A note on the classes and their sizes."""
    names, counts = np.unique(y, return_counts=True)
    sizes = (f"{name} ({count:,})" for name, count in zip(names, counts, strict=True))
    return f"classes in {label!r}: {listed(sizes, len(names))}"


def _kind(feature: Feature, layout: Layout) -> str:
    kinds = ["the covariance of their replicates"] * (layout.replicates is not None)
    if len(feature.errors) == 1:
        kinds.append("error bars, read as standard deviations")
    elif feature.errors:
        kinds.append("asymmetric error bars, the larger side read as the standard deviation")
    if feature.bounds:
        kinds.append("bounds" + " around their midpoint" * (feature.value is None))
        if layout.has_moments and not feature.errors:
            kinds[-1] += ", the further one standing in for a standard deviation"
        elif not layout.has_box:
            kinds[-1] += ", unused because other features have none"
    return ", and ".join(kinds) or "no stated uncertainty, taken as exact"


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
        (np.isnan(rows.values), "empty values", value_rule),
        (rows.unknown_uncertainty, "empty errors or bounds", "; ".join(rules)),
    ]
    if rows.errors is not None:
        zero = (rows.errors == 0) & [bool(feature.errors) for feature in layout.features]
        gaps.append((zero & ~rows.unknown_uncertainty, "errors of 0", "taken as exact"))
    return [
        f"{what}: {mask.sum():,} in {counted(int(mask.any(axis=1).sum()), 'row')}; {rule}"
        for mask, what, rule in gaps
        if mask.any()
    ]
