"""One colour and marker for each model, and figures whose bytes repeat."""

import zlib
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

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
    "expected_hinge": ("#661100", "v"),
}
SPARE = [("#AA4499", "<"), ("#117733", ">"), ("#CC6677", "d"), ("#DDCC77", "p")]
# Other models often coincide with these, so they are drawn wider, and underneath.
BROAD = ("chebyshev", "bernstein", "interval")
GUIDE: dict[str, Any] = {"color": "0.3", "linestyle": "--", "linewidth": 0.8, "zorder": 1}
# Without a date, the same figure has the same bytes.
UNDATED: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def look(model: str) -> dict[str, Any]:
    """Plot arguments for a model's label, such as "ball (p=2)"."""
    name, _, details = model.partition(" ")
    colour, marker = LOOKS.get(name) or SPARE[zlib.crc32(name.encode()) % len(SPARE)]
    dashes = {"": "-", "(p=2)": "-", "(p=inf)": "--", "(p=1)": ":"}
    dash = dashes.get(details) or ["-", "--", "-.", ":"][zlib.crc32(details.encode()) % 4]
    line = {"color": colour, "marker": marker, "linestyle": dash}
    weight = {"linewidth": 2.2, "markersize": 5, "zorder": 1.5} if name in BROAD else {}
    return line | weight | {"label": model.replace("$", r"\$")}


def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the suffix names."""
    with atomic(path) as temporary:
        figure.savefig(temporary, metadata=UNDATED.get(path.suffix))
    # Each pass of the layout moves things a little: keep the first for all formats.
    figure.set_layout_engine("none")
