"""Users' own formulations and noise laws, from files that a config or a command names."""

import inspect
import runpy
from collections.abc import Iterable
from dataclasses import Field
from functools import cache
from pathlib import Path
from typing import Any

from rsvm.formulations.base import Formulation
from rsvm.formulations.registry import FORMULATIONS
from rsvm.noise import LAWS, NoiseLaw


def registries(paths: Iterable[str | Path]) -> tuple[dict[str, Formulation], dict[str, NoiseLaw]]:
    """The built-in ones, followed by each class in those files that sets a `name`."""
    formulations, laws = dict(FORMULATIONS), dict(LAWS)
    for path in paths:
        for defined in _definitions(str(path), Path(path).read_bytes()):
            registry: dict[str, Any] = formulations if issubclass(defined, Formulation) else laws
            if defined.name in registry or not defined.name.isidentifier():
                raise ValueError(f"plugins: the name {defined.name!r} is taken, or no identifier")
            if any(isinstance(value, Field) for value in vars(defined).values()):
                raise ValueError(
                    f"plugins: {path}: {defined.__name__} has knobs, so needs @dataclass"
                )
            try:
                registry[defined.name] = defined()
            except TypeError as error:
                raise ValueError(f"plugins: {path}: {error}") from None
    return formulations, laws


def own_formulations(paths: Iterable[str | Path]) -> list[Formulation]:
    """Those that the files add."""
    return [each for name, each in registries(paths)[0].items() if name not in FORMULATIONS]


@cache
def _definitions(path: str, source: bytes) -> list[Any]:
    """The source is part of the cache's key, so that an edit takes effect."""
    try:
        defined = runpy.run_path(path, run_name="rsvm_plugin")
    except Exception as error:
        raise ValueError(f"plugins: {path}: {type(error).__name__}: {error}") from error
    found = [
        value
        for value in defined.values()
        if inspect.isclass(value)
        and issubclass(value, Formulation | NoiseLaw)
        and value.__module__ == "rsvm_plugin"
        and "name" in vars(value)
    ]
    if not found:
        raise ValueError(f"plugins: {path} defines no Formulation or NoiseLaw with a `name`")
    return found
