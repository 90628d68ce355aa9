"""The classes. Labels are text, so that 01 stays 01."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rsvm.arrays import Array
from rsvm.phrases import listed
from rsvm.reading import limits
from rsvm.reading.cells import Cells, number_text
from rsvm.reading.names import tidy
from rsvm.reading.options import TableOptions

# Unlike "none" or "-", these are seldom the name of a class.
PERHAPS_MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "?")
SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median):?", re.IGNORECASE)


def labelled(cells: Cells, name: str, options: TableOptions) -> tuple[Cells, Array]:
    """The rows to train on, and their labels."""
    cells = _without_totals(cells, name)
    codes, spellings = pd.factorize(cells.strings(name))
    # np.savetxt writes the class 1 as 1.000000000000000000e+00.
    saved = [re.fullmatch(r"-?\d\.\d{18}e[-+]\d\d", label) for label in spellings]
    found = [
        number_text(float(s[0])) if s else tidy(k) for k, s in zip(spellings, saved, strict=True)
    ]
    # A code for numbers, such as 0, says nothing about the labels.
    absent = {"", *(code for code in options.missing if isinstance(_meaning(code), str))}
    present = [label for label in dict.fromkeys(found) if label not in absent]
    classes = [_spelled(tidy(label), present, name) for label in options.classes] or present
    limits.within(len(classes), limits.MAX_CLASSES, f"classes in {name!r}", "is it the label?")

    if options.classes:
        found, note = _respelled(found, present, classes)
        present = [label for label in dict.fromkeys(found) if label not in absent]
        cells = replace(cells, notes=cells.notes + note)

    def rows(labels: list[str] | set[str]) -> Array:
        chosen = set(labels)
        return np.array([label in chosen for label in found])[codes]

    for label, cause in () if options.classes else _doubts(present, options):
        cells.refuse(rows([label]), name, cause)
    if len(set(classes)) < 2:
        held = f"one class only ({listed(set(classes))})" if classes else "no labels"
        raise ValueError(f"column {name!r} has {held}; a classifier needs two classes")
    others, empty = [label for label in present if label not in classes], rows(absent)
    kept = cells.without(empty, "no label")
    kept = kept.without(rows(others)[~empty], f"labelled {listed(others)}, not among --classes")
    known = np.array([label if label in classes else "" for label in found])
    return kept, known[codes[rows(classes)]]


def _without_totals(cells: Cells, name: str) -> Cells:
    """Leave out last rows that say "Total" or the like, if no other row shares their label."""
    labels, totals = cells.text(name), np.zeros(len(cells), bool)
    for i in reversed(range(len(cells))):
        said = any(SUMMARY.fullmatch(str(column[i]).strip()) for column in cells.columns.values())
        if not said or (labels[i].as_py() and pc.sum(pc.equal(labels, labels[i])).as_py() > 1):
            break
        totals[i] = True
    return cells.without(totals, "totals or averages of the others")


def _meaning(label: str) -> float | str:
    try:
        return float(label) if np.isfinite(float(label)) else label.casefold()
    except ValueError:
        return label.casefold()


def _spelled(wanted: str, present: list[str], name: str) -> str:
    alike = [label for label in present if _meaning(label) == _meaning(wanted)]
    if not alike:
        raise ValueError(f"no row has the class {wanted!r}: {name!r} holds {listed(present)}")
    return wanted if wanted in alike else alike[0]


def _respelled(
    found: list[str], present: list[str], classes: list[str]
) -> tuple[list[str], list[str]]:
    """A class that is listed in one spelling takes in its others, such as `BLL` for `bll`."""
    spellings = defaultdict(set)
    for label in classes:
        spellings[_meaning(label)].add(label)
    alike = {label: spellings[_meaning(label)] for label in present if label not in classes}
    same = {label: min(listed_as) for label, listed_as in alike.items() if len(listed_as) == 1}
    note = f"labels: {listed(f'{label} is read as {same[label]}' for label in same)}"
    return [same.get(label, label) for label in found], [note] * bool(same)


def _doubts(present: list[str], options: TableOptions) -> list[tuple[str, str]]:
    """Labels that may not be classes of their own, each with the cause."""
    alike, doubts = defaultdict(list), []
    codes = {code for code in map(_meaning, options.missing) if not isinstance(code, str)}
    for label in present:
        alike[_meaning(label)].append(label)
    for first, *others in alike.values():
        if others:
            remedy = "in --classes, list one of them to join them, or both to keep them apart"
            doubts.append((others[0], f"may be the same class as {first!r}: {remedy}"))
        if first.casefold() in PERHAPS_MISSING:
            remedy = f"list the --classes, or give --missing {first}"
            doubts.append((first, f"may be a class or a missing label: {remedy}"))
        if _meaning(first) in codes and abs(float(first)) >= 9 and len(alike) > 2:
            doubts.append((first, "may be a class or a missing label: list the --classes"))
    return doubts
