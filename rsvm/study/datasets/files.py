"""Points from a table: one of the project's, or a user's."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.phrases import listed
from rsvm.study.datasets.source import Counts, Facts, Sample, Source
from rsvm.study.seeds import stream

if TYPE_CHECKING:  # reading loads scikit-learn, which most jobs do without
    from rsvm.reading.table import Table

SPLITS_TRIED = 200


@dataclass(frozen=True)
class TableFile(Source):
    """A file with the `options` of `read_table`. A `positive` class stands against the rest.

    With `values_only` its uncertainty is ignored. With `whole`, every row that is not trained on
    is held out, however few are asked for.
    """

    path: Path
    options: Mapping[str, Any] = field(default_factory=dict)
    about: str = ""
    positive: str | None = None
    values_only: bool = False
    whole: bool = False

    @cached_property
    def table(self) -> Table:
        """As `rsvm fit` would read it."""
        from rsvm.reading.table import read_table

        table = read_table(self.path, **self.options)
        if self.positive is not None and self.positive not in table.y:
            known = listed(np.unique(table.y))
            raise ValueError(f"positive: no class is named {self.positive!r}; choose from {known}")
        return table

    @property
    def states_uncertainty(self) -> bool:
        return not self.values_only and self.table.rows.states_uncertainty

    @cached_property
    def y(self) -> Array:
        """+1 and -1 for two classes, and otherwise their numbers."""
        labels, k = np.unique(self.table.y, return_inverse=True)
        if self.positive is None and len(labels) > 2:
            return k
        return np.where(self.table.y == (self.positive or labels[1]), 1.0, -1.0)

    def with_two_classes(self) -> TableFile:
        """Of more, the largest stands against the rest."""
        labels, sizes = np.unique(self.table.y, return_counts=True)
        if self.positive is not None or len(labels) == 2:
            return self
        return replace(self, positive=str(labels[sizes.argmax()]))

    def facts(self) -> Facts:
        labels, sizes = np.unique(self.table.y, return_counts=True)
        classes = [f"{label} ({size:,})" for label, size in zip(labels, sizes, strict=True)]
        if self.positive is not None:
            classes = [
                classes[list(labels).index(self.positive)],
                f"the rest ({(self.y < 0).sum():,})",
            ]
        said = " against ".join(classes) if len(classes) == 2 else listed(classes)
        return Facts(self.about or self.path.name, len(self.table.layout.names), said, len(self.y))

    def draw(self, name: str, seed: int, counts: Counts) -> list[Sample]:
        """Gaps are filled in, and features standardised, by the training part alone."""
        from rsvm.reading.preparation import preparation

        parts = self._split(stream(name, seed), counts)
        rows = [self.table.take(np.sort(i)) for i in parts]
        steps = preparation(self.table.layout, "standard").fit(rows[0])
        return [
            Sample(self._kept(steps.transform(some)[i.argsort().argsort()]), self.y[i])
            for i, some in zip(parts, rows, strict=True)
        ]

    def _kept(self, data: UncertainData) -> UncertainData:
        if not self.states_uncertainty:
            return UncertainData(data.X, std=1)
        if data.marginal_std is not None:
            return UncertainData(**data.arrays)
        # Bounds alone say nothing of the moments. These are the uniform law's.
        lower, upper = data.box("a table")
        return UncertainData(**data.arrays, std=np.sqrt((lower**2 + lower * upper + upper**2) / 3))

    def _split(self, rng: np.random.Generator, counts: Counts) -> list[Array]:
        """At most half of the points train, and the rest are halved. A group stays in one part."""
        m, groups, classes = len(self.y), self.table.groups, len(np.unique(self.y))
        group = np.arange(m) if groups is None else np.unique(groups, return_inverse=True)[1]
        sizes, train = np.bincount(group), min(counts[0], m // 2)
        for _ in range(SPLITS_TRIED):
            order = rng.permutation(len(sizes))
            starts, rank = np.cumsum(sizes[order]) - sizes[order], order.argsort()[group]
            part = np.searchsorted([train, (train + m) // 2], starts, side="right")[rank]
            points = rank.argsort(kind="stable")
            parts = [points[part[points] == k][: m if self.whole else counts[k]] for k in range(3)]
            if all(len(np.unique(self.y[i])) == classes for i in parts):
                return parts
        raise ValueError(
            f"{self.path.name} has too few {'points' if groups is None else 'groups'} of some "
            "class for a training, a validation and a test part: leave it out by `classes`, or "
            "train on more"
        )
