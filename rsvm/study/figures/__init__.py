"""One module a figure, each with a TITLE, a CAPTION and `draw(*tables, style)`."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from rsvm.reporting.style import save
from rsvm.reporting.tables import write_table
from rsvm.study import export
from rsvm.study.catalogue import FIGURES
from rsvm.study.config import Drawing
from rsvm.study.figures.layout import NothingToDraw, Style


def module(name: str) -> ModuleType:
    """That of the figure."""
    return import_module(f"{__name__}.{name}")


def render(name: str, folder: str | Path, config: Drawing, paths: Iterable[Any]) -> None:
    """Write the figure to each image path, and its plotted numbers to the CSV path."""
    style, tables = Style(name, config), [export.read(folder, each) for each in FIGURES[name]]
    with style.applied():
        try:
            figure, numbers = module(name).draw(*tables, style)
        except NothingToDraw:
            figure, numbers = style.figure(0.5), pd.DataFrame()
            figure.text(0.5, 0.5, "This study has nothing to show here.", ha="center")
        for path in map(Path, paths):
            if path.suffix == ".csv":
                write_table(numbers, [path])
            else:
                save(figure, path)
