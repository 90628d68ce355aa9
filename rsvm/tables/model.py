"""A classifier with all that it needs to score another table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from rsvm.arrays import Array, blocks
from rsvm.estimators.margins import margins
from rsvm.estimators.multiclass import chosen
from rsvm.estimators.svc import RobustSVC
from rsvm.phrases import listed
from rsvm.reading.cells import UNNAMED, Cells
from rsvm.reading.contents import Sample
from rsvm.reading.formats import read_cells
from rsvm.reading.layout import Layout
from rsvm.reading.measurements import Measurements
from rsvm.reading.notes import describe
from rsvm.reading.options import FileOptions
from rsvm.reading.rereading import reread, restated
from rsvm.reading.rules import ID_NAME
from rsvm.reading.typed import frame_cells
from rsvm.selection.calibration import Calibration
from rsvm.tables.messages import explain


@dataclass(frozen=True)
class TableModel:
    """A model of a table, from `fit_table` or `load_model`.

    Attributes
    ----------
    layout : Layout
        What the table's columns mean, and how it was read.
    pipeline : Pipeline
        It fills in gaps, averages replicates, may deconvolve, scales and classifies. It takes a
        `Table`'s `rows` or its `data`.
    scores : dict of str to float
        The cross-validated `accuracy` with its `standard_error`; and that of the robust
        `formulation`, of the `plain` SVM and of a `constant` guess. `certified` is the
        held-out share that is right with a small flip bound, and `certified_low` its lower bound.
    summary : tuple of str
        The model, its scores and its guarantee, in words.
    calibration : Calibration or None
        From scores to the chance of being right, if the model was cross-validated.
    """

    layout: Layout
    pipeline: Pipeline
    scores: dict[str, float]
    summary: tuple[str, ...]
    calibration: Calibration | None = None

    @property
    def classifier(self) -> RobustSVC:
        """The pipeline's last step, which works on scaled features."""
        return self.pipeline[-1]

    def predict(
        self,
        source: str | Path | pd.DataFrame,
        *,
        id: str | None = None,
        keep: Sequence[str] = (),
        layout: str | Path | None = None,
        tell: Callable[[str], object] = len,
        **options: Any,
    ) -> pd.DataFrame:
        """Score a table, as `rsvm predict` does.

        Parameters
        ----------
        source : str, Path or DataFrame
            Its columns are matched by name.
        id : str, optional
            The column that names each row.
        keep : sequence of str, optional
            Other columns to copy, as text.
        layout : str or Path, optional
            A layout file, for a table that has the features in other columns or on another scale.
        tell : callable, optional
            It is given each note on how the table was understood.
        **options
            `sheet`, `encoding`, `decimal`, `missing` and `not_missing`, if not as in training.

        Returns
        -------
        DataFrame
            For each row its id, `prediction`, `score`, `flip_bound`, `note` and, if the model is
            calibrated, `probability`, under a DataFrame's own index.
        """
        reading, index = restated(self.layout, layout, FileOptions(**options)), None
        wanted = [column for feature in reading.features for column in feature.columns]
        if isinstance(source, pd.DataFrame):
            cells, index = frame_cells(source), source.index
        else:
            cells = read_cells(source, [*wanted, *reading.names], reading, self.layout)
        reading, rows = reread(cells, self.layout, reading, by_hand=layout is not None)
        wanted = [column for feature in reading.features for column in feature.columns]
        subject = cells.names.get(reading.replicates or "")
        id_ = cells.names[id] if id else self._id(cells, wanted, reading)
        copied = list(dict.fromkeys([*filter(None, [id_]), *(cells.names[name] for name in keep)]))
        absent = [c for c in wanted if cells.names.get(c) is None]
        needed = {c for f in reading.features for c in f.columns if c not in (f.flag, f.limit)}
        results = self._results(rows, [column for column in absent if column in needed])
        used = {*map(cells.names.get, wanted), *copied, subject}
        if unused := [name for name in cells.columns if name not in used]:
            cells.notes.append(f"left out {listed(unused, 30)}: not in the model")
        if unflagged := [column for column in absent if column not in needed]:
            cells.notes.append(f"no column {listed(unflagged)}: its values count as measured")
        for note in [*describe(reading, rows), self._meaning(), *cells.notes]:
            tell(note)
        front = {} if id_ else {"row": np.arange(len(cells)) + 1}
        for name in copied:
            header = name
            while header in (*front, *results) or (header != name and header in copied):
                header = f"input_{header}"
            front[header] = cells.strings(name)
        return pd.DataFrame(front | results, index=index)

    def _id(self, cells: Cells, wanted: list[str], reading: Layout) -> str | None:
        """The model's id, the file's index, a name like an id's, or a first column of texts."""
        for name in filter(None, (reading.id, reading.replicates, *cells.index)):
            if found := cells.names.get(name):
                return found
        known = set(map(cells.names.get, [*wanted, self.layout.label]))
        others = [name for name in cells.columns if name not in known]
        for name in sorted(others, key=lambda name: name.startswith(UNNAMED)):
            if ID_NAME.fullmatch(name) and cells.text(name)[0].as_py():
                return name
        first = next(iter(cells.columns))
        distinct = first in others and len(cells.text(first).unique()) == len(cells)
        return first if distinct and not Sample(cells, reading)[first].is_value else None

    def _meaning(self) -> str:
        classes = self.classifier.classes_
        score = f"positive for {classes[1]}" if len(classes) == 2 else "that of the predicted class"
        return f"classes: {listed(classes, len(classes))}; the score is {score}"

    def _results(self, rows: Measurements, absent: list[str]) -> dict[str, Array]:
        missing, m = np.isnan(rows.values), len(rows)
        limited = rows.in_table(rows.limited.any(axis=1))[rows.origin]
        usable = ~missing.all(axis=1) & ~limited
        prediction, note = np.full(m, "", object), np.full(m, "", object)
        score, flip, probability = np.full((3, m), np.nan)
        unknown, estimated = rows.unknown_uncertainty.any(axis=1), missing.any(axis=1)
        note[unknown] = "flip_bound assumes an empty error or bound"
        if "deconvolver" in self.pipeline.named_steps:
            note[unknown], estimated = "the prediction assumes an empty error", estimated | unknown
        note[missing.any(axis=1)] = "empty values were estimated"
        withheld, reason = self._without_bound(missing, absent)
        for i in self._batches(rows, usable):
            part, classifier = rows[i], self.classifier
            data, point = self.pipeline[:-1].transform(part), part.points()[1]
            scores = classifier.decision_function(data)
            prediction[i] = chosen(classifier.classes_, scores)[point]
            score[i] = (scores if scores.ndim == 1 else scores.max(axis=1))[point]
            if self.calibration is not None:
                found = margins(classifier.fitted_, data)
                probability[i] = self.calibration.probability(found, len(classifier.classes_))[
                    point
                ]
            if not withheld.all():
                try:
                    flip[i] = classifier.flip_bound(data)[point]
                except ValueError as error:
                    withheld, reason = np.ones(m, bool), explain(error)
        flip[withheld] = np.nan
        note[withheld] = np.where(estimated, note + "; ", "")[withheld] + f"no flip_bound: {reason}"
        note[~usable] = "no prediction: no feature has a value"
        note[limited] = "no prediction: a value is only a limit"
        results = {"prediction": prediction, "score": score, "flip_bound": flip, "note": note}
        results |= {} if self.calibration is None else {"probability": probability}
        return {name: column[rows.firsts] for name, column in results.items()}

    def _batches(self, rows: Measurements, usable: Array) -> list[Array]:
        """The usable rows, in parts whose covariances take little memory. Replicates stay whole."""
        (chosen,), n = np.nonzero(usable), rows.values.shape[1]
        width = n * n if rows.pairs or "deconvolver" in self.pipeline.named_steps else n
        width = max(width, len(self.classifier.coef_) // 2)
        budget = 1 << 22 if rows.subjects is None else len(rows) * width
        return [chosen[block] for block in blocks(len(chosen), width, budget)]

    def _without_bound(self, missing: Array, absent: list[str]) -> tuple[Array, str]:
        """Rows whose uncertainty is unknown. A bound of 0 would pass them off as exact."""
        if absent:
            return np.ones(len(missing), bool), f"the table lacks {listed(absent, 2)}"
        return (missing.sum(axis=1) == 0) & (
            not self.layout.states_uncertainty
        ), "no uncertainty is stated"
