"""One module a figure, each with a TITLE, a CAPTION and `draw(table, style)`."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rsvm.reporting.style import save
from rsvm.reporting.tables import write_table
from rsvm.study import export
from rsvm.study.catalogue import FIGURES
from rsvm.study.config import Drawing
from rsvm.study.figures.layout import Style


def module(name: str) -> ModuleType:
    """That of the figure."""
    return import_module(f"{__name__}.{name}")


def render(name: str, tables: str | Path, config: Drawing, paths: Iterable[Any]) -> None:
    """Write the figure to each image path, and its plotted numbers to the CSV path."""
    style, table = Style(config.figures, config.focus), export.read(tables, FIGURES[name])
    if models := config.figures.models.get(name):
        table = table[table.formulation.isin(models)] if "formulation" in table else table
    with style.applied():
        figure, numbers = module(name).draw(table, style)
        for path in map(Path, paths):
            if path.suffix == ".csv":
                write_table(numbers, [path])
            else:
                save(figure, path)
