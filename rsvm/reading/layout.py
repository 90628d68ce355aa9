"""What the columns of a table mean, and how it was written."""

from typing import Literal

from pydantic import Field

from rsvm.reading.feature import Feature
from rsvm.reading.options import FileOptions


class Layout(FileOptions):
    """All that a model must remember in order to read another table in the same way."""

    features: tuple[Feature, ...]
    label: str
    id: str | None = None
    replicates: str | None = None
    sigmas: float | None = None
    limits: Literal["drop", "range"] | None = None
    units: dict[str, str] = Field(default_factory=dict)  # by column, as the file stated them
    remarks: tuple[str, ...] = ()  # those of the file on scales, which the features allow for
    has_gaps: bool = False  # then every fold has a std, even one without an empty value
    decimal_commas: bool = False  # the numbers showed some

    @property
    def names(self) -> tuple[str, ...]:
        """Those of the features."""
        return tuple(feature.name for feature in self.features)

    @property
    def has_replicates(self) -> bool:
        """In rows or in columns."""
        return self.replicates is not None or any(f.replicates for f in self.features)

    @property
    def has_errors(self) -> bool:
        """Whether there are error bars. A limit's range is one, unless it can be a box."""
        ranges = self.limits == "range" and not self.has_box
        return ranges or any(feature.has_errors for feature in self.features)

    @property
    def has_moments(self) -> bool:
        """Whether there are error bars or replicates."""
        return self.has_replicates or self.has_errors

    @property
    def has_box(self) -> bool:
        """Whether every feature is bounded, or exact."""
        uncertain = [feature for feature in self.features if feature.is_uncertain]
        return not self.has_replicates and bool(uncertain) and all(f.bounds for f in uncertain)

    @property
    def states_uncertainty(self) -> bool:
        """Whether there are error bars, replicates or bounds."""
        return self.has_moments or self.has_box
