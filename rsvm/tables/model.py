"""A classifier with all that it needs to score another table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rsvm.arrays import Array
from rsvm.estimators.svc import RobustSVC
from rsvm.tables import account
from rsvm.tables.candidates import in_flags
from rsvm.tables.cells import UNNAMED, Cells
from rsvm.tables.features import ID_NAME
from rsvm.tables.files import read_cells, typed_cells
from rsvm.tables.measurements import Measurements, measure
from rsvm.tables.numbers import is_numeric
from rsvm.tables.options import FileOptions
from rsvm.tables.preparation import Layout, Preparation
from rsvm.tables.table import grouping
from rsvm.tables.words import listed


@dataclass(frozen=True)
class TableModel:
    """`classifier` works on scaled features. `scores` and `summary` record how training went."""

    preparation: Preparation
    classifier: RobustSVC
    scores: dict[str, float]
    summary: tuple[str, ...]

    @property
    def layout(self) -> Layout:
        return self.preparation.layout

    def predict(
        self,
        source: str | Path | pd.DataFrame,
        *,
        id: str | None = None,
        keep: Sequence[str] = (),
        tell: Callable[[str], object] = len,
        **options: Any,
    ) -> pd.DataFrame:
        """A row for each of the table's: its id, `prediction`, `score`, `flip_bound` and `note`.

        `keep` copies other columns, `tell` is given each note on how the table was understood,
        and the `options` are `sheet`, `encoding`, `decimal` and `missing`.
        """
        layout, reading = self.layout, FileOptions(**options)
        reading = reading.model_copy(update={"missing": layout.missing + reading.missing})
        wanted = [column for feature in layout.features for column in feature.columns]
        if isinstance(source, pd.DataFrame):
            cells = typed_cells(pa.Table.from_pandas(source, preserve_index=False))
        else:
            cells = read_cells(source, wanted, reading)
        for feature in layout.features:
            for column in [feature.value] if feature.value else feature.columns:
                cells.names[column]
        subject = layout.replicates and cells.names.get(layout.replicates)
        subjects = grouping(cells, subject)
        if layout.replicates and subjects is None:
            subjects = np.arange(len(cells))
            cells.notes.append(f"no column {layout.replicates!r}: each row is a subject of its own")
        rows = measure(cells, list(layout.features), reading, subjects)
        id_ = cells.names[id] if id else self._id(cells, wanted, reading)
        copied = list(dict.fromkeys([*filter(None, [id_]), *(cells.names[name] for name in keep)]))
        results = self._results(rows, [c for c in wanted if cells.names.get(c) is None])
        used = {*map(cells.names.get, wanted), *copied, subject}
        if unused := [name for name in cells.columns if name not in used]:
            cells.notes.append(f"left out {listed(unused, 30)}: not in the model")
        for note in [*account.describe(layout, rows), self._meaning(), *cells.notes]:
            tell(note)
        front = {} if id_ else {"row": np.arange(len(cells)) + 1}
        taken = {*front, *results}
        front |= {
            f"input_{name}" if name in taken else name: cells.strings(name) for name in copied
        }
        return pd.DataFrame(front | results)

    def _id(self, cells: Cells, wanted: list[str], reading: FileOptions) -> str | None:
        """The model's, or a column named like an id, or a first column of distinct texts."""
        for name in filter(None, (self.layout.id, self.layout.replicates)):
            if found := cells.names.get(name):
                return found
        known = set(map(cells.names.get, [*wanted, self.layout.label]))
        others = [name for name in cells.columns if name not in known]
        for name in sorted(others, key=lambda name: name.startswith(UNNAMED)):
            if ID_NAME.fullmatch(name) and cells.text(name)[0].as_py():
                return name
        first = next(iter(cells.columns))
        distinct = first in others and len(cells.text(first).unique()) == len(cells)
        return first if distinct and not is_numeric(cells, first, reading) else None

    def _meaning(self) -> str:
        classes = self.classifier.classes_
        score = f"positive for {classes[1]}" if len(classes) == 2 else "that of the predicted class"
        return f"classes: {listed(classes, len(classes))}; the score is {score}"

    def _results(self, rows: Measurements, absent: list[str]) -> dict[str, Array]:
        missing, m = np.isnan(rows.values), len(rows)
        usable = np.asarray(~missing.all(axis=1))
        prediction, note = np.full(m, "", object), np.full(m, "", object)
        score, flip = np.full(m, np.nan), np.full(m, np.nan)
        note[rows.unknown_uncertainty.any(axis=1)] = "flip_bound assumes an empty error or bound"
        note[missing.any(axis=1)] = "empty values were estimated"
        if usable.any():
            part = rows if usable.all() else rows[usable]
            data, point = self.preparation.scaled(self.preparation.points(part)), part.points()[1]
            scores = self.classifier.decision_function(data)
            prediction[usable] = self.classifier.predict(data)[point]
            score[usable] = (scores if scores.ndim == 1 else scores.max(axis=1))[point]
            withheld, reason = self._without_bound(missing, absent)
            if not withheld.all():
                try:
                    flip[usable] = self.classifier.flip_bound(data)[point]
                except ValueError as error:
                    withheld, reason = usable, in_flags(str(error))
            flip[withheld] = np.nan
            estimated = np.where(missing.any(axis=1), note + "; ", "")
            note[withheld] = estimated[withheld] + f"no flip_bound: {reason}"
        note[~usable] = "no prediction: no feature has a value"
        return {"prediction": prediction, "score": score, "flip_bound": flip, "note": note}

    def _without_bound(self, missing: Array, absent: list[str]) -> tuple[Array, str]:
        """Rows whose uncertainty is unknown. A bound of 0 would pass them off as exact."""
        if absent:
            return np.ones(len(missing), bool), f"the table lacks {listed(absent, 2)}"
        stated = self.layout.has_moments or self.layout.has_box
        return (missing.sum(axis=1) == 0) & (not stated), "no uncertainty is stated"
