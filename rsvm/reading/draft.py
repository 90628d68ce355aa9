"""A table as far as it can be understood, with the questions that are still open."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rsvm.arrays import Array
from rsvm.reading.cells import Cells
from rsvm.reading.choice import Choice, choose
from rsvm.reading.contents import Sample
from rsvm.reading.groups import Groups, find_groups, grouping
from rsvm.reading.labels import labelled
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements, measure
from rsvm.reading.options import FileOptions, TableOptions
from rsvm.reading.rules import ID_NAME


@dataclass(frozen=True)
class Draft:
    """`labels` and `groups` are by the rows of `cells`, which hold the questions."""

    cells: Cells
    choice: Choice
    layout: Layout
    rows: Measurements
    labels: Array
    groups: Array | None
    notes: tuple[str, ...] = ()


def draft(cells: Cells, options: TableOptions) -> Draft:
    """Find the labels, the features and their numbers, and the rows that belong together."""
    label = cells.names[options.label]
    subject, group, id_ = (
        None if name is None else cells.names[name]
        for name in (options.replicates, options.split_by, options.id)
    )
    if label in (subject, group):
        raise ValueError(f"{label!r} is the label, so it cannot also group the rows")
    cells, labels = labelled(cells, label, options)
    subjects, groups = grouping(cells, subject), grouping(cells, group)
    if subjects is not None:
        _refuse_variation(cells, subjects, {label: labels, group: groups})
    roles = set(filter(None, (label, subject, group, id_)))
    choice = choose(Sample(cells, options, roles), options, subjects)
    for column, cause in choice.undecided.items():
        cells.questions.ask(column, cause)
    used = {column for feature in choice.features for column in feature.columns}
    layout = Layout(
        features=tuple(choice.features),
        label=label,
        id=id_,
        replicates=subject,
        units={column: unit for column, unit in cells.units.items() if column in used},
        remarks=tuple(cells.scale_remarks),
        **options.model_dump(include={*FileOptions.model_fields, "sigmas", "limits"}),
    )
    if not (choice.features or choice.undecided):
        raise ValueError("; ".join(["no column can be a feature", *choice.notes]))
    rows = measure(cells, layout, subjects, ask_of_limits=True)
    found = Draft(cells, choice, layout, rows, labels, groups)
    if groups is not None or options.independent_rows:
        return found
    return _grouped(found, roles - {id_}, subjects, options)


def _grouped(found: Draft, roles: set[str], subjects: Array | None, options: TableOptions) -> Draft:
    """With related rows in groups. A feature that only numbers those is one no longer."""
    choice, layout, rows = found.choice, found.layout, found.rows
    groups, used, coarse = _related(found, roles)
    notes = [
        f"rows that agree in {' or in '.join(used[:5])} stay in one fold, as they seem "
        "related (--split-by names another column, --independent-rows none)"
    ] * bool(used)
    notes += [f"rows that agree in {name} are too many to keep in one fold" for name in coarse]
    whole = (np.nan_to_num(rows.values[:1000]) % 1 == 0).all(axis=0)
    asked = {found.cells.names[name] for name in options.exact}
    keys = [k for k, w in zip(layout.names, whole, strict=True) if w and repr(k) in used]
    keys = [] if options.features or options.layout else [k for k in keys if k not in asked]
    if 0 < len(keys) < len(layout.features):
        features = [feature for feature in layout.features if feature.name not in keys]
        reasons = choice.left_out | dict.fromkeys(keys, "numbers the groups (--exact adds it)")
        choice = replace(choice, features=features, left_out=reasons)
        layout = layout.model_copy(update={"features": tuple(features)})
        rows = measure(found.cells, layout, subjects, ask_of_limits=True)
    return replace(found, choice=choice, layout=layout, rows=rows, groups=groups, notes=(*notes,))


def _related(found: Draft, roles: set[str]) -> Groups:
    """The groups that the columns show, among the rows or else among the subjects."""
    cells, rows, layout = found.cells, found.rows, found.layout
    taken = roles.union(*(feature.columns for feature in layout.features))
    others = [name for name in cells.columns if name not in taken]
    ids = [name for name in others if name in (layout.id, *cells.index) or ID_NAME.fullmatch(name)]
    if rows.subjects is None:
        X = pd.DataFrame(rows.values, columns=list(layout.names), copy=False)
        exact = [feature.name for feature in layout.features if not feature.is_uncertain]
        return find_groups(cells, found.labels, X, others + exact, ids)
    later, subject = np.ones(len(cells), bool), np.empty(len(cells), int)
    later[rows.origin[rows.points()[0]]], subject[rows.origin] = False, rows.subjects
    groups = find_groups(
        cells.without(later, ""), found.labels[~later], pd.DataFrame(), others, ids
    )
    return groups if groups.codes is None else groups._replace(codes=groups.codes[subject])


def _refuse_variation(
    cells: Cells, subjects: Array, columns: dict[str | None, Array | None]
) -> None:
    first = np.unique(subjects, return_index=True)[1][subjects]
    for name, values in columns.items():
        if name is not None and values is not None:
            cause = "differs from an earlier replicate of the same subject"
            cells.refuse(values != values[first], name, cause)
