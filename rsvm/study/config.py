"""The study's typed config. config/default.yaml holds the values, and explains them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    ValidationError,
    model_validator,
)

from rsvm.study.catalogue import FIGURES
from rsvm.study.plugins import registries

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if any(value in values[:k] for k, value in enumerate(values)):
        raise ValueError("a value is listed twice")
    return values


Values = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Risk = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Dataset(Section):
    geometry: Literal["separable", "overlapping", "imbalanced", "wdbc"]
    n: Annotated[int, Field(ge=1, le=1000)] = 10
    noises: Values[str] | None = None

    @property
    def name(self) -> str:
        return self.geometry if self.geometry == "wdbc" else f"{self.geometry}_{self.n}"


class Sizes(Section):
    train: Annotated[int, Field(ge=10, le=10**6)]
    validation: Annotated[int, Field(ge=10, le=10**6)]
    test: Annotated[int, Field(ge=10, le=10**6)]
    noise: Positive


class Grid(Section):
    C: Values[Annotated[float, Field(gt=0)]]
    eta: Values[Annotated[float, Field(ge=0, allow_inf_nan=False)]]
    epsilon: Values[Risk]
    p: Values[Annotated[float, Field(ge=1)]]


class Focus(Section):
    dataset: str
    noise: str
    C: Positive
    eta: Positive
    epsilon: Risk


class Experiments(Section):
    draws: Count
    repeats: Count
    replicates: Values[Annotated[int, Field(ge=2, le=10**4)]]
    variances: Values[Annotated[float, Field(gt=0, le=1)]]
    nonlinear_points: Annotated[int, Field(ge=20, le=10**5)]
    nonlinear_draws: Count


class Style(Section):
    formats: Values[Literal["pdf", "png", "svg"]]
    width: Annotated[float, Field(ge=2, le=40)]
    font: str
    font_size: Annotated[float, Field(ge=4, le=40)]
    dpi: Annotated[int, Field(ge=50, le=1200)]
    models: dict[str, Values[str]]


class Study(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    seeds: Annotated[int, Field(ge=1, le=10**4)]
    solver: str
    draws: Count
    test_draws: Count
    sizes: Sizes
    datasets: Values[Dataset]
    formulations: Values[str] | None
    grid: Grid
    plugins: list[FilePath]
    knobs: dict[str, dict[str, Values[int | float | str]]]
    focus: Focus
    experiments: Experiments
    figures: Style

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        formulations, laws = registries(self.plugins)
        if self.name in ("reference", "examples"):
            raise ValueError(f"name: {self.name!r} is reserved for committed files")
        _distinct([dataset.name for dataset in self.datasets])
        _known("formulations", self.formulations or [], formulations)
        _known("knobs", self.knobs, formulations)
        _known("figures.models", self.figures.models, FIGURES)
        _known("focus.noise", [self.focus.noise], laws)
        for figure, names in self.figures.models.items():
            _known(f"figures.models.{figure}", names, formulations)
        for name, knobs in self.knobs.items():
            _known(f"knobs.{name}", knobs, formulations[name].get_params())
        for dataset in self.datasets:
            _known("datasets.noises", dataset.noises or [], laws)
            if dataset.geometry == "wdbc" and dataset.n != 10:
                raise ValueError("datasets.n: wdbc has 10 features")
        _check_solver(self.solver)
        return self

    @property
    def cells(self) -> dict[tuple[str, str], Dataset]:
        """Each pair of a dataset's name and a noise law's."""
        laws = registries(self.plugins)[1]
        return {(d.name, noise): d for d in self.datasets for noise in d.noises or laws}

    def part(self, *keys: str) -> dict[str, Any]:
        """One rule's slice, as plain values: changing anything else does not rerun that rule."""
        return {**self.model_dump(include=set(keys)), "plugins": list(map(str, self.plugins))}


def _known(key: str, names: Any, known: Any) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: unknown name {name!r}; choose from {', '.join(known)}")


def _check_solver(solver: str) -> None:
    """A solver that is missing or unlicensed would fail every fit, so try it once."""
    if solver not in ("auto", "native"):
        from rsvm.sets import Point
        from rsvm.solvers import Problem, solve

        y, ones = np.array([1.0, -1.0]), np.ones(2)
        try:
            solve(Problem(y[:, None], y, ones, ones, Point(1)), solver)
        except RuntimeError as error:
            raise ValueError(f"solver: {error}") from None


class ConfigError(ValueError):
    """The config has an unknown key or an impossible value."""


def load(config: dict[str, Any]) -> Study:
    try:
        return Study.model_validate(config)
    except ValidationError as error:
        raise ConfigError("invalid config: " + "; ".join(map(_explain, error.errors()))) from None


def _explain(error: Any) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    message = error["msg"].removeprefix("Value error, ")
    return f"{key}: {message} (got {error['input']!r})" if key else message


def project_root() -> Path:
    """Where the Snakefile is: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_project" if (package / "_project").is_dir() else package.parent
