"""What the config says of a figure: its size, font, models, panels, labels and colours."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rsvm.phrases import listed
from rsvm.reporting.style import Looks
from rsvm.reporting.tables import cell
from rsvm.study.config import Drawing

T = TypeVar("T")
FALLBACK_FONT = "DejaVu Sans"  # it comes with Matplotlib, and has the Greek letters


class NothingToDraw(Exception):
    """The study has none of the models or data that a figure is about."""


class Style:
    """That of the figure `name`. `look` gives a model's colour, marker and label."""

    def __init__(self, name: str, config: Drawing) -> None:
        self.name, self.settings, self.focus = name, config.figures, config.focus
        self.look = Looks(config.others, config.labels, config.figures.colours)
        self.label = self.look.label

    @property
    def room(self) -> float:
        """The width in inches, as if the font had 8 points."""
        return self.settings.width * 8 / self.settings.font_size

    def applied(self) -> AbstractContextManager[None]:
        """A context with Matplotlib set accordingly."""
        size, fonts = self.settings.font_size, [self.settings.font, FALLBACK_FONT]
        try:
            font_manager.findfont(
                font_manager.FontProperties(family=fonts[:1]), fallback_to_default=False
            )
        except ValueError:
            print(
                f"the font {fonts.pop(0)!r} is not installed: using {FALLBACK_FONT}",
                file=sys.stderr,
            )
        return mpl.rc_context(
            {
                "font.family": fonts,
                **dict.fromkeys(["font.size", "axes.titlesize", "figure.labelsize"], size),
                **dict.fromkeys(
                    ["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], size - 1
                ),
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.linewidth": 0.6,
                "lines.linewidth": 1.1,
                "lines.markersize": 3.5,
                "legend.frameon": False,
                "savefig.dpi": self.settings.dpi,
                "pdf.fonttype": 42,
                "svg.hashsalt": "rsvm",
            }
        )

    def models(self, table: pd.DataFrame, column: str = "model") -> pd.DataFrame:
        """The rows of the models to show, in the order of a legend."""
        if shown := self.settings.models.get(self.name):
            table = table.loc[[name.partition(" (")[0] in shown for name in table[column]]]
        places = {name: self.look.place(name) for name in table[column].unique()}
        return table.sort_values(column, key=lambda names: names.map(places), kind="stable")

    def chosen(self, panels: Iterable[T]) -> list[T]:
        """Those of these panels that the config lists, in its order; by default all."""
        names = {cell(panel): panel for panel in panels}
        if not names:
            raise NothingToDraw
        wanted = [
            name if name in names else _as_number(name)
            for name in self.settings.panels.get(self.name, names)
        ]
        if unknown := [name for name in wanted if name not in names]:
            cause = f"no panel is {unknown[0]!r}; choose from {listed(names)}"
            raise ValueError(f"figures.panels.{self.name}: {cause}")
        return [names[name] for name in wanted]

    def figure(self, height: float) -> Figure:
        """At the configured width. The height is in inches at 8 points."""
        size = self.settings.width, height * self.settings.font_size / 8
        return Figure(figsize=size, layout="constrained")

    def grid(self, count: int, columns: int, least: float = 1.5) -> tuple[int, int]:
        """The rows and columns for so many panels, each at `least` so many inches wide."""
        if not count:
            raise NothingToDraw
        rows = -(-count // max(1, min(columns, int(self.room / least))))
        rows = count if rows > 1 and count <= 3 else rows
        return rows, -(-count // rows)

    def panels(
        self, count: int, columns: int, aspect: float = 0.85, least: float = 1.5, **shared: Any
    ) -> tuple[Figure, list[Axes]]:
        """In fewer `columns` if the figure is narrow."""
        rows, columns = self.grid(count, columns, least)
        tallest = 1.75 if rows > 1 else 3
        figure = self.figure(rows * min(tallest, max(1.1, aspect * self.room / columns)) + 0.3)
        axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
        for k in range(count, len(axes)):
            axes[k].remove()
            axes[k - columns].tick_params(labelbottom=True)
        return figure, axes[:count]

    def legend(self, figure: Figure, keys: dict[str, dict[str, Any]] | None = None) -> None:
        """One under all the panels, with their labelled lines and then these `keys`."""
        lines = (line for axes in figure.axes for line in axes.lines)
        entries = {
            name: line for line in lines if not (name := str(line.get_label())).startswith("_")
        }
        entries |= {name: Line2D([], [], **line) for name, line in (keys or {}).items()}
        if not entries:
            return
        for columns in range(min(len(entries), 6), 0, -1):
            legend = figure.legend(
                entries.values(),
                entries,
                loc="outside lower center",
                ncols=columns,
                columnspacing=1.2,
            )
            box = legend.get_window_extent()
            if box.width <= 0.96 * figure.bbox.width or columns == 1:
                break
            legend.remove()
        figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)


def _as_number(name: str) -> str:
    """So that 1.0 and 1e-2 name the panels 1 and 0.01."""
    try:
        return cell(float(name))
    except ValueError:
        return name
