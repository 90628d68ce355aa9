"""From a config's keys to a study that can run: every name is known, and every file reads."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from rsvm.errors import ConfigError
from rsvm.formulations import FORMULATIONS
from rsvm.formulations.plugins import registries
from rsvm.knobs import PARAMETERS
from rsvm.project import project_root
from rsvm.schema import faults
from rsvm.study.catalogue import FIGURES
from rsvm.study.config import Baseline, Dataset, Drawing, Study
from rsvm.study.datasets import GEOMETRIES, name_of, source_of
from rsvm.study.generate import natural_law, under


def defaults() -> dict[str, Any]:
    """The default config, into which every other is merged."""
    return yaml.safe_load((project_root() / "config" / "default.yaml").read_bytes())


def load(config: dict[str, Any], to_run: bool = True) -> Study:
    """The checked config, or a `ConfigError` that names the keys at fault.

    Unless it is `to_run`, its tables and baselines are not opened.
    """
    try:
        with _under():
            study = Study.model_validate(config)
            _check_names(study)
            _check_style(study)
            if to_run:
                cells(study)
                _check_regimes(study)
                _check_solver(study.solver)
    except ValueError as error:
        raise ConfigError(f"invalid config: {error}") from None
    return study


def cells(study: Study) -> dict[tuple[str, str], Dataset]:
    """Each pair of a dataset's name and a noise law's, in the sweep."""
    laws = registries(study.plugins)[1]
    found: dict[tuple[str, str], Dataset] = {}
    for k, dataset in enumerate(study.datasets):
        with _under(f"datasets.{k}"):
            name, noises = name_of(dataset), dataset.noises or list(laws)
            _known("noises", noises, laws)
            if dataset.repeats:
                raise ValueError("`repeats` has no effect here: the sweep has `seeds`")
            if dataset.file is not None:
                counts = study.sizes.train, study.sizes.validation, study.sizes.test
                data = source_of(dataset).with_two_classes().draw(name, 0, counts)[0].data
                if natural := natural_law(data):
                    noises = dataset.noises or [natural]
                    for noise in noises:
                        under(laws[noise], data)
        found |= {(name, noise): dataset for noise in noises}
    return found


def own_modules() -> list[str]:
    """Those in this folder that the baselines have imported, so that an edit reruns them."""
    here, package = Path.cwd(), Path(__file__).parents[1]
    files = (Path(str(getattr(module, "__file__", ""))) for module in list(sys.modules.values()))
    return sorted(
        str(file.relative_to(here))
        for file in files
        if file.suffix == ".py" and file.is_relative_to(here)
        if not any(map(file.is_relative_to, [package, Path(sys.prefix), Path(sys.base_prefix)]))
        if "site-packages" not in file.parts
    )


def drawing(study: Study, figure: str) -> Drawing:
    """That figure's slice, in which the other figures' models and panels play no part."""
    own = {
        key: {name: v for name, v in getattr(study.figures, key).items() if name == figure}
        for key in ("models", "panels")
    }
    return study.slice(Drawing, figures=study.figures.model_copy(update=own), others=_others(study))


def _others(study: Study) -> list[str]:
    baselines = [name for name, baseline in study.baselines.items() if baseline]
    return [
        *(name for name in registries(study.plugins)[0] if name not in FORMULATIONS),
        *baselines,
    ]


def _machines(study: Study) -> list[str]:
    names = registries(study.plugins)[0]
    return [*names, *(f"deconvolved {name}" for name in names)]


@contextmanager
def _under(key: str = "") -> Iterator[None]:
    """Say under which key an error lies."""
    try:
        yield
    except (ValueError, OSError) as error:
        cause = faults(error) if isinstance(error, ValidationError) else str(error)
        raise ValueError(f"{key}: {cause}" if key else cause) from None


def _known(key: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: unknown name {name!r}; choose from {', '.join(known)}")


def _check_names(study: Study) -> None:
    formulations, laws = registries(study.plugins)
    if study.name in ("reference", "examples", "public"):
        raise ValueError(f"name: {study.name!r} is reserved for committed files")
    _known("formulations", study.formulations or [], formulations)
    _known("knobs", study.knobs, formulations)
    _known("focus.noise", [study.focus.noise], laws)
    _known("regimes.methods", study.regimes.methods or [], [*_machines(study), *_others(study)])
    for name in study.baselines.keys() & set(_machines(study)):
        raise ValueError(f"baselines: the name {name!r} is a formulation's")
    _check_knobs("grid", study.grid, PARAMETERS)
    _check_knobs("regimes.grid", study.regimes.grid, PARAMETERS)
    for name, knobs in study.knobs.items():
        declared, own = formulations[name].declared_knobs(), formulations[name].get_params()
        _check_knobs(f"knobs.{name}", knobs, {knob: declared[knob] for knob in own})
    for key, datasets in (
        ("datasets", study.datasets),
        ("regimes.datasets", study.regime_datasets),
    ):
        _known(f"{key}.geometry", [each.geometry for each in datasets if each.geometry], GEOMETRIES)
        with _under(key):
            names = list(map(name_of, datasets))
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"{key}: {name!r} is listed twice; a file may have its own `name`")


def _check_knobs(key: str, grids: dict[str, Any], declared: dict[str, Any]) -> None:
    """In place, so that a number which YAML read as text becomes one."""
    for name, values in grids.items():
        if name not in declared:
            raise ValueError(f"{key}.{name}: unknown key")
        values[:] = [declared[name].check(f"{key}.{name}.{k}", x) for k, x in enumerate(values)]


def _check_style(study: Study) -> None:
    figures, methods = study.figures, [*_machines(study), *study.baselines]
    _known("figures.models", figures.models, FIGURES)
    _known("figures.panels", figures.panels, [name for name in FIGURES if name != "frontier"])
    for figure, names in figures.models.items():
        _known(f"figures.models.{figure}", names, methods)
    # "ball (p=2)" and "overlapping_10" may be named whole, or by their stems.
    _known("figures.colours", [name.partition(" (")[0] for name in figures.colours], methods)
    named = [*methods, *registries(study.plugins)[1], *GEOMETRIES]
    named += [*defaults()["labels"], *map(name_of, [*study.datasets, *study.regime_datasets])]
    _known("labels", [name.partition(" (")[0] for name in study.labels], dict.fromkeys(named))
    if figures.colours:
        from matplotlib.colors import is_color_like

        for name, colour in figures.colours.items():
            if not is_color_like(colour):
                raise ValueError(f"figures.colours.{name}: {colour!r} is no colour")


def _check_regimes(study: Study) -> None:
    regimes = study.regimes
    for k, dataset in enumerate(regimes.datasets):
        with _under(f"regimes.datasets.{k}"):
            if dataset.noises:
                raise ValueError("`noises` has no effect here: the regimes have `shapes`")
            if dataset.file is not None:
                counts = regimes.train, regimes.held_out, regimes.held_out
                source_of(dataset).draw(name_of(dataset), 0, counts)
    shipped = defaults()["baselines"]
    for name, baseline in study.baselines.items():
        # The default ones are not imported here, as that would cost every run a second.
        if baseline and (name not in shipped or baseline != Baseline(**shipped[name])):
            from rsvm.study.regimes.methods import estimator_of

            with _under(f"baselines.{name}"):
                if not regimes.datasets:
                    raise ValueError("it has no effect, as `regimes.datasets` is empty")
                estimator_of(baseline)


def _check_solver(solver: str) -> None:
    """A solver that is missing or unlicensed would fail every fit, so try it once."""
    if solver not in ("auto", "native"):
        from rsvm.estimators.svc import RobustSVC

        try:
            RobustSVC(solver=solver).fit([[-1], [1]], [0, 1])
        except RuntimeError as error:
            raise ValueError(f"solver: {error}") from None
