"""How another table is read for a model: as in training, unless it or the user says otherwise."""

from pathlib import Path

import numpy as np

from rsvm.phrases import listed
from rsvm.reading import scales, units
from rsvm.reading.cells import Cells
from rsvm.reading.choice import located
from rsvm.reading.claims import Claims
from rsvm.reading.contents import Sample
from rsvm.reading.groups import grouping
from rsvm.reading.layout import Layout
from rsvm.reading.markers import is_bare
from rsvm.reading.measurements import Measurements, measure
from rsvm.reading.options import FileOptions, TableOptions
from rsvm.reading.words import unnumbered


def restated(trained: Layout, path: str | Path | None, given: FileOptions) -> Layout:
    """With the options and the layout file that were given for the new table."""
    update = {}
    if path is not None:
        said = given.model_dump(exclude_defaults=True) | {"layout": path, "label": trained.label}
        given = stated = TableOptions.model_validate(said)
        features = {f.name: f for f in stated.layout.features} if stated.layout else {}
        if lacking := [name for name in trained.names if name not in features]:
            raise ValueError(f"the layout lacks the model's features {listed(lacking)}")
        update = stated.model_dump(include={"id", "replicates", "limits"}, exclude_none=True)
        update["features"] = tuple(features[name].among(trained.names) for name in trained.names)
    update |= given.model_dump(include={"sheet", "encoding", "decimal"})
    update |= {
        key: getattr(trained, key) + getattr(given, key) for key in ("missing", "not_missing")
    }
    return trained.model_copy(update=update)


def reread(
    cells: Cells, trained: Layout, layout: Layout, by_hand: bool
) -> tuple[Layout, Measurements]:
    """The layout that serves, and the numbers. `by_hand` says that a layout file was given."""
    cells.usual_mark = trained.decimal
    cells.decimal_commas = trained.decimal_commas or trained.decimal == ","
    with cells.questions:
        layout = _compatible(cells, trained, layout) if by_hand else _checked(cells, layout)
        for feature in layout.features:
            enough = any(map(cells.names.get, feature.replicates))
            for column in () if enough else feature.value_columns:
                cells.names[column]
        subjects = grouping(cells, layout.replicates and cells.names.get(layout.replicates))
        if trained.has_replicates and subjects is None:
            subjects = np.arange(len(cells))
            if layout.replicates:
                cells.notes.append(f"no column {layout.replicates!r}: each row is its own subject")
        return layout, measure(cells, layout, subjects)


def _compatible(cells: Cells, trained: Layout, layout: Layout) -> Layout:
    """A layout file may move and rescale the uncertainty, but not change its kind."""
    features = []
    for feature, old in zip(layout.features, trained.features, strict=True):
        new = located(feature, cells.names)
        if (new.has_errors, bool(new.bounds)) != (old.has_errors, bool(old.bounds)):
            raise ValueError(f"the layout and the model differ in what {new.name!r} states")
        # A unit that the file gives is converted.
        if old.unit and new.unit not in (None, old.unit) and new.value not in cells.units:
            raise ValueError(f"the model has {new.name!r} in {old.unit}, and not in {new.unit}")
        own = new.error_unit or (new.unit if new.scale not in scales.POWERS else None)
        own = own if new.value not in new.errors and not new.interval else new.error_unit
        features.append(new.model_copy(update={"unit": old.unit or new.unit, "error_unit": own}))
    layout = layout.model_copy(update={"features": tuple(features)})
    if layout.has_replicates and not trained.has_replicates:
        raise ValueError("the layout has replicates, and the model was trained without")
    return layout


def _checked(cells: Cells, layout: Layout) -> Layout:
    """Take in flags that training's table lacked, and ask where this one says something else."""
    used = {cells.names.get(column) for feature in layout.features for column in feature.columns}
    # pandas numbers a repeated `2s` by its place.
    numbered = any(unnumbered(c) != c and is_bare(unnumbered(c)) for c in cells.columns)
    free = [column for column in cells.columns if column not in used or numbered]
    claims = Claims(Sample(cells, layout), free).found
    flags = {c.target: c.column for c in claims.values() if c.marking.role == "flag"}
    for line in layout.remarks:
        cells.scale_remarks.pop(line, None)
    features = []
    for feature in layout.features:
        value = cells.names.get(feature.value or "")
        for column in filter(None, map(cells.names.get, feature.errors or feature.interval or ())):
            known = {feature.scale, scales.UNKNOWN if feature.error_unit in units.RELATIVE else ""}
            if remark := cells.remark_on_scale(column, known):
                cause = f"was {feature.scale} in training, but this file says {remark!r}"
                cells.questions.ask(column, f"{cause}: give its scale in a --layout")
            if column in claims and is_bare(unnumbered(column)) and claims[column].target != value:
                cause = (
                    f"belonged to {feature.name!r} in training, but stands beside another column"
                )
                cells.questions.ask(column, f"{cause}: pair it in a --layout")
        lacks_flag = value in flags and not cells.names.get(feature.flag or "")
        features.append(
            feature.model_copy(update={"flag": flags[str(value)]} if lacks_flag else None)
        )
    return layout.model_copy(update={"features": tuple(features)})
