"""The study's typed config. config/default.yaml holds the values, and explains them.

Each stage gets a slice of its own type, so that changing any other key does not rerun it.
"""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, model_validator

from rsvm.schema import Strict

T = TypeVar("T")
S = TypeVar("S", bound=Strict)


def _distinct(values: list[T]) -> list[T]:
    if any(value in values[:k] for k, value in enumerate(values)):
        raise ValueError("a value is listed twice")
    return values


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _number(value: Any) -> Any:
    """YAML reads 1e-6 as text."""
    if isinstance(value, str) and "e" in value.lower():
        with suppress(ValueError):
            return float(value)
    return value


Values = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Repeats = Annotated[int, Field(ge=1, le=10**4)]
Size = Annotated[int, Field(ge=10, le=10**6)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Risk = Annotated[float, Field(gt=0, lt=1)]
Levels = Annotated[Values[Annotated[float, Field(ge=1e-6, le=1e6)]], BeforeValidator(_listed)]
Name = Annotated[str, Field(pattern=r"^\w[\w .+-]*$")]
Setting = Annotated[Any, BeforeValidator(_number)]
Shape = Literal["equal", "by_feature", "by_value", "correlated"]
Training = Literal["exact", "noisy"]


class Dataset(Strict):
    """An entry of `datasets`: a geometry, or a file with the `options` of `read_table`."""

    geometry: str | None = None
    n: Annotated[int, Field(ge=1, le=1000)] | None = None
    file: FilePath | None = None
    name: Annotated[str, Field(pattern=r"^\w{1,100}$")] | None = None
    positive: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    noises: Values[str] | None = None  # of the sweep
    repeats: Repeats | None = None  # of the regimes

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, entry: Any) -> Any:
        if not isinstance(entry, dict) or "options" in entry:
            return entry
        own = {key: value for key, value in entry.items() if key in cls.model_fields}
        return own | {"options": {key: entry[key] for key in entry if key not in own}}

    @model_validator(mode="after")
    def _each_key_counts(self) -> Self:
        if (self.geometry is None) == (self.file is None):
            raise ValueError("give either a `geometry` or a `file`")
        if self.file is not None and self.n is not None:
            raise ValueError("`n` has no effect on a file: choose its columns with `features`")
        idle = [*self.options, *(key for key in ("name", "positive") if getattr(self, key))]
        if self.file is None and idle:
            raise ValueError(f"`{idle[0]}` has no effect on a geometry, only on a file")
        return self


class Sizes(Strict):
    """The key `sizes`."""

    train: Size
    validation: Size
    test: Size
    noise: Levels


class Focus(Strict):
    """The key `focus`."""

    dataset: str
    noise: str
    level: Positive
    shape: Shape
    C: Positive
    eta: Positive
    epsilon: Risk


class Regimes(Strict):
    """The key `regimes`."""

    datasets: Annotated[list[Dataset], AfterValidator(_distinct)]
    levels: Levels
    shapes: Values[Shape]
    training: Annotated[Values[Training], BeforeValidator(_listed)]
    repeats: Repeats
    methods: Values[str] | None
    grid: dict[str, Values[float]]
    train: Size
    held_out: Size
    epsilon: Risk


class Baseline(Strict):
    """An entry of `baselines`."""

    estimator: str
    params: dict[str, Setting] = Field(default_factory=dict)
    grid: dict[str, Annotated[Values[Setting], BeforeValidator(_listed)]] = Field(
        default_factory=dict
    )


class Experiments(Strict):
    """The key `experiments`."""

    draws: Count
    repeats: Count
    replicates: Values[Annotated[int, Field(ge=2, le=10**4)]]
    variances: Values[Annotated[float, Field(gt=0, le=1)]]
    nonlinear_points: Annotated[int, Field(ge=20, le=10**5)]
    nonlinear_draws: Count


class Figures(Strict):
    """The key `figures`."""

    formats: Values[Literal["pdf", "png", "svg"]]
    width: Annotated[float, Field(ge=2, le=40)]
    font: str
    font_size: Annotated[float, Field(ge=4, le=40)]
    dpi: Annotated[int, Field(ge=50, le=1200)]
    models: dict[str, Values[str]]
    panels: dict[str, Values[str]]
    colours: dict[str, str]


class Generation(Strict):
    """The slice that makes a dataset."""

    plugins: list[FilePath]
    seeds: Repeats
    sizes: Sizes


class Roster(Strict):
    """The slice that says which models take part."""

    plugins: list[FilePath]
    formulations: Values[str] | None
    knobs: dict[str, dict[str, Values[bool | int | float | str]]]
    solver: str


class Sweep(Roster):
    """The slice that trains them."""

    grid: dict[str, Values[float]]


class Sampling(Strict):
    """The slice that measures them."""

    plugins: list[FilePath]
    draws: Count
    test_draws: Count


class SideStudies(Strict):
    """The slice of the experiments outside the sweep."""

    experiments: Experiments
    solver: str


class RegimeStudy(Roster):
    """The slice of the regimes."""

    regimes: Regimes
    baselines: dict[Name, Baseline | None]


class Inventory(Strict):
    """The slice that lists the datasets of the sweep, and of the regimes."""

    datasets: list[Dataset]
    regime_datasets: list[Dataset]


class Presentation(Strict):
    """The slice of the summaries."""

    focus: Focus
    labels: dict[str, str]


class Drawing(Presentation):
    """The slice of a figure. `others` are the plugins' formulations, and the baselines."""

    figures: Figures
    others: list[str]


class Study(Generation, Sweep, Sampling, SideStudies, RegimeStudy, Presentation):
    """The whole config. `loading.load` also checks the names in it."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    datasets: Values[Dataset]
    figures: Figures

    @property
    def regime_datasets(self) -> list[Dataset]:
        """Those of the regimes."""
        return self.regimes.datasets

    def slice(self, kind: type[S], **own: Any) -> S:
        """One stage's part, with any values of its `own`."""
        return kind(
            **{key: getattr(self, key) for key in kind.model_fields if key not in own}, **own
        )
