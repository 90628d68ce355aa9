"""One name, colour and marker for each model, and figures whose bytes repeat."""

from collections.abc import Iterable, Mapping
from colorsys import hls_to_rgb
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rsvm.phrases import renamed
from rsvm.reporting.atomic import atomic

# From the palettes of Okabe and Ito, and of Paul Tol. Markers repeat what the colours say.
LOOKS = {
    "nominal": ("#000000", "o"),
    "best_case": ("#888888", "X"),
    "ball": ("#44AA99", "o"),
    "ball_lp": ("#999933", "P"),
    "interval": ("#882255", "s"),
    "polyhedral": ("#332288", "h"),
    "chebyshev": ("#D55E00", "o"),
    "chebyshev_box": ("#E69F00", "D"),
    "gaussian": ("#CC79A7", "*"),
    "bernstein": ("#0072B2", "s"),
    "bernstein_box": ("#56B4E9", "P"),
    "chernoff": ("#009E73", "^"),
    "expected_hinge": ("#661100", "X"),
    "deconvolved nominal": ("#117733", "D"),
    "deconvolved chebyshev": ("#DDAA33", "^"),
}
SPARE_COLOURS = ("#AA4499", "#66CCEE", "#EE3377", "#7755EE", "#88AA00", "#004455")
SPARE_MARKERS = "<>dpH8"
DASHES = ("-", "--", ":", "-.")
# A cut set follows its parent until the box takes over, so it is dashed on a broad line.
BROAD = {"linewidth": 2.4, "markersize": 5, "zorder": 1.5}
TWINS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(["chebyshev", "bernstein"], BROAD),
    "interval": BROAD | {"alpha": 0.6, "zorder": 1.4},
    "chebyshev_box": {"linestyle": (0, (2, 2)), "markersize": 2.5},
    "bernstein_box": {"linestyle": (2, (2, 2)), "markersize": 3},
}
NORMS = {"(p=2)": 0, "(p=inf)": 1, "(p=1)": 2}
GUIDE: dict[str, Any] = {"color": "0.3", "linestyle": "--", "linewidth": 0.8, "zorder": 1}
EPSILON, ETA = "risk ε", "set size η"
# Without a date, the same figure has the same bytes.
UNDATED: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


class Looks:
    """How models such as "ball (p=2)" are drawn. A formulation's variants differ by their dashes.

    A user's own take the spare colours and markers in turn, starting with those in `others`.
    """

    def __init__(
        self,
        others: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
        colours: Mapping[str, str] | None = None,
    ) -> None:
        self.labels, self.colours = labels or {}, colours or {}
        self._looks: dict[str, tuple[Any, Any]] = dict(LOOKS)
        self._variants: dict[str, list[str]] = {}
        for name in others:
            self(name)

    def __call__(self, model: str) -> dict[str, Any]:
        """Arguments for `plot`."""
        name = model.partition(" (")[0]
        if name not in self._looks:
            self._looks[name] = _spare(len(self._looks) - len(LOOKS))
        (colour, marker), variants = self._looks[name], self._variants.setdefault(name, [])
        if (details := model[len(name) + 1 :]) and details not in variants:
            variants.append(details)
        dash = NORMS.get(details, variants.index(details)) if details else 0
        return {
            "color": self.colours.get(model, self.colours.get(name, colour)),
            "marker": marker,
            "linestyle": DASHES[dash % len(DASHES)],
            "fillstyle": "none" if dash % 2 else "full",
            "label": self.label(model),
        }

    def line(self, model: str) -> dict[str, Any]:
        """The same, for a plot in which twins would hide each other."""
        return self(model) | TWINS.get(model, {})

    def place(self, model: str) -> int:
        """Its place in a legend."""
        self(model)
        return list(self._looks).index(model.partition(" (")[0])

    def colour(self, model: str) -> Any:
        """Its colour alone."""
        return self(model)["color"]

    def label(self, name: str) -> str:
        """What a figure calls a model, a dataset or a noise."""
        return as_text(renamed(name, self.labels))


def _spare(k: int) -> tuple[Any, Any]:
    if k < len(SPARE_COLOURS):
        return SPARE_COLOURS[k], SPARE_MARKERS[k]
    # The golden ratio keeps any number of hues apart. The markers are stars, of ever more points.
    return hls_to_rgb(0.618 * k % 1, 0.4, 0.7), (k - 3, 1, 0)


def as_text(label: object) -> str:
    """So that Matplotlib takes none of it for mathematics."""
    return str(label).replace("$", r"\$")


def risk_axis(axes: Axes) -> None:
    """A logarithmic x axis of epsilon, with ordinary numbers."""
    axes.set(xscale="log", xlabel=EPSILON)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")


def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the suffix names."""
    with atomic(path) as temporary:
        figure.savefig(temporary, metadata=UNDATED.get(path.suffix))
    # Each pass of the layout moves things a little: keep the first for all formats.
    figure.set_layout_engine("none")
