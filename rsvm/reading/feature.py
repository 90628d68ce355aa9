"""One feature: its columns, and what their numbers mean."""

from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rsvm.reading.scales import ONE_SIGMA, checked_scale
from rsvm.schema import Strict

Columns = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Feature(Strict):
    """Without `value` it is the mean of its replicates, or the middle of its bounds or interval."""

    name: str
    value: str | None = None
    unit: str | None = None
    # An error bar, or its two sides. It is `value` itself if a cell holds both.
    errors: Columns = Field(default=(), max_length=2)
    systematic: str | None = None  # adds to that in quadrature
    interval: tuple[str, str] | None = None  # the ends of an error bar, in place of `errors`
    scale: Annotated[str, AfterValidator(checked_scale)] = ONE_SIGMA
    error_unit: str | None = None  # if it is not `unit`
    bounds: tuple[str, str] | None = None
    correlations: dict[str, str] = Field(default_factory=dict)  # the column, by the other feature
    covariances: dict[str, str] = Field(default_factory=dict)
    replicates: tuple[str, ...] = ()
    flag: str | None = None  # marks the values that are only limits
    limit: str | None = None  # of detection
    range: tuple[float, float] = (0, float("inf"))  # a limit lies within it

    @model_validator(mode="after")
    def _is_consistent(self) -> "Feature":
        for wrong, fault in (
            (self.errors and self.interval, "has both errors and an interval"),
            (self.value and self.replicates, "has both a value and replicates"),
            (len(set(self.replicates)) < max(len(self.replicates), 2 * bool(self.replicates)),
             "needs two or more different columns as its replicates"),
            (self.systematic and not self.has_errors, "has a systematic error, but no errors"),
            (self.scale != ONE_SIGMA and not self.has_errors, "has a scale, but no errors"),
            (not self.range[0] < self.range[1], "has an empty range"),
        ):  # fmt: skip
            if wrong:
                raise ValueError(f"{self.name!r} {fault}")
        return self

    def renamed(self, spelled: Callable[[str], str]) -> "Feature":
        """With each column under the name that `spelled` gives it."""
        update: dict[str, Any] = {}
        for key, field in self:
            if key in ("name", "unit", "scale", "error_unit", "range") or not field:
                continue
            if isinstance(field, dict):
                update[key] = {other: spelled(column) for other, column in field.items()}
            else:
                update[key] = spelled(field) if isinstance(field, str) else (*map(spelled, field),)
        return self.model_copy(update=update)

    def among(self, names: Collection[str]) -> "Feature":
        """With only its correlations with the features of these names."""
        update = {
            kind: {other: column for other, column in getattr(self, kind).items() if other in names}
            for kind in ("correlations", "covariances")
        }
        return self.model_copy(update=update)

    @property
    def value_columns(self) -> tuple[str, ...]:
        """Those without which it has no value."""
        return (
            (self.value,) if self.value else self.replicates or self.bounds or self.interval or ()
        )

    @property
    def uncertainty_columns(self) -> tuple[str, ...]:
        """Those that state how far the value may be off."""
        sides = (*self.errors, *(self.interval or ()), *(self.bounds or ()), *self.replicates)
        return (*sides, *filter(None, [self.systematic]))

    @property
    def columns(self) -> list[str]:
        """All of them."""
        others = (*self.correlations.values(), *self.covariances.values(), self.flag, self.limit)
        every = (self.value, *self.uncertainty_columns, *others)
        return list(dict.fromkeys(filter(None, every)))

    @property
    def has_errors(self) -> bool:
        """Whether it has error bars."""
        return bool(self.errors or self.interval)

    @property
    def is_uncertain(self) -> bool:
        """Whether it has error bars, bounds or replicates."""
        return bool(self.uncertainty_columns)
