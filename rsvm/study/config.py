"""The study's typed config. config/default.yaml holds the values, and explains them.

Each stage gets a slice of its own type, so that changing any other key does not rerun it.
"""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, FilePath, ValidationError, model_validator

from rsvm.errors import ConfigError
from rsvm.knobs import PARAMETERS
from rsvm.schema import Strict, faults
from rsvm.study.catalogue import FIGURES

T = TypeVar("T")
S = TypeVar("S", bound=Strict)


def _distinct(values: list[T]) -> list[T]:
    if any(value in values[:k] for k, value in enumerate(values)):
        raise ValueError("a value is listed twice")
    return values


Values = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Size = Annotated[int, Field(ge=10, le=10**6)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Dataset(Strict):
    """An entry of `datasets`."""

    geometry: str
    n: Annotated[int, Field(ge=1, le=1000)] | None = None
    noises: Values[str] | None = None


class Sizes(Strict):
    """The key `sizes`."""

    train: Size
    validation: Size
    test: Size
    noise: Positive


class Focus(Strict):
    """The key `focus`."""

    dataset: str
    noise: str
    C: Positive
    eta: Positive
    epsilon: Annotated[float, Field(gt=0, lt=1)]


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


class Generation(Strict):
    """The slice that makes a dataset."""

    plugins: list[FilePath]
    seeds: Annotated[int, Field(ge=1, le=10**4)]
    sizes: Sizes


class Roster(Strict):
    """The slice that says which models take part."""

    plugins: list[FilePath]
    formulations: Values[str] | None
    knobs: dict[str, dict[str, Values[bool | int | float | str]]]


class Sweep(Roster):
    """The slice that trains them."""

    grid: dict[str, Values[float]]
    solver: str


class Sampling(Strict):
    """The slice that measures them."""

    plugins: list[FilePath]
    draws: Count
    test_draws: Count


class SideStudies(Strict):
    """The slice of the experiments outside the sweep."""

    experiments: Experiments
    solver: str


class Drawing(Strict):
    """The slice of a figure."""

    figures: Figures
    focus: Focus


class Study(Generation, Sweep, Sampling, SideStudies, Drawing):
    """The whole config."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
    datasets: Values[Dataset]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        from rsvm.formulations.plugins import registries  # the jobs' slices do without

        formulations, laws = registries(self.plugins)
        if self.name in ("reference", "examples"):
            raise ValueError(f"name: {self.name!r} is reserved for committed files")
        _known("formulations", self.formulations or [], formulations)
        _known("knobs", self.knobs, formulations)
        _known("figures.models", self.figures.models, FIGURES)
        _known("focus.noise", [self.focus.noise], laws)
        for figure, names in self.figures.models.items():
            _known(f"figures.models.{figure}", names, formulations)
        for _, noise in self.cells:
            _known("datasets.noises", [noise], laws)
        _check_knobs("grid", self.grid, PARAMETERS)
        for name, knobs in self.knobs.items():
            declared, own = formulations[name].declared_knobs(), formulations[name].get_params()
            _check_knobs(f"knobs.{name}", knobs, {knob: declared[knob] for knob in own})
        _check_solver(self.solver)
        return self

    @property
    def cells(self) -> dict[tuple[str, str], Dataset]:
        """Each pair of a dataset's name and a noise law's."""
        from rsvm.formulations.plugins import registries
        from rsvm.study.datasets import GEOMETRIES, name_of

        _known("datasets.geometry", [dataset.geometry for dataset in self.datasets], GEOMETRIES)
        laws, names = registries(self.plugins)[1], _distinct(list(map(name_of, self.datasets)))
        named = zip(names, self.datasets, strict=True)
        return {(name, noise): each for name, each in named for noise in each.noises or laws}

    def slice(self, kind: type[S]) -> S:
        """One stage's part."""
        return kind(**{key: getattr(self, key) for key in kind.model_fields})


def _known(key: str, names: Any, known: Any) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: unknown name {name!r}; choose from {', '.join(known)}")


def _check_knobs(key: str, grids: dict[str, Any], declared: dict[str, Any]) -> None:
    """In place, so that a number which YAML read as text becomes one."""
    for name, values in grids.items():
        if name not in declared:
            raise ValueError(f"{key}.{name}: unknown key")
        values[:] = [declared[name].check(f"{key}.{name}.{k}", x) for k, x in enumerate(values)]


def _check_solver(solver: str) -> None:
    """A solver that is missing or unlicensed would fail every fit, so try it once."""
    if solver not in ("auto", "native"):
        from rsvm.estimators.svc import RobustSVC

        try:
            RobustSVC(solver=solver).fit([[-1], [1]], [0, 1])
        except RuntimeError as error:
            raise ValueError(f"solver: {error}") from None


def load(config: dict[str, Any]) -> Study:
    """The checked config, or a `ConfigError` that names the keys at fault."""
    try:
        return Study.model_validate(config)
    except ValidationError as error:
        raise ConfigError(f"invalid config: {faults(error)}") from None
