"""One self-contained HTML page. Everything that goes into it is escaped."""

import base64
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd

from rsvm.reporting.atomic import write_text
from rsvm.reporting.tables import numeric_columns, rows_of

LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "pandas", "cvxpy", "clarabel", "matplotlib")


class Answer(NamedTuple):
    """A question, its answer, and the title of the section that shows why."""

    question: str
    answer: str
    section: str = ""


@dataclass(frozen=True)
class Section:
    """A heading over any of: paragraphs, answers, a PNG image, a table and preformatted text.

    Its `exhibits` are figures and tables, whose titles and paragraphs are their captions.
    """

    title: str
    paragraphs: tuple[str, ...] = ()
    image: Path | None = None
    table: pd.DataFrame | None = None
    code: str = ""
    folded: bool = False
    answers: tuple[Answer, ...] = ()
    exhibits: tuple["Section", ...] = ()


def write_page(
    path: str | Path, title: str, sections: list[Section], contents: bool = False
) -> None:
    """Write the sections under the title, with a table of `contents` after the first if asked."""
    environment = jinja2.Environment(loader=jinja2.PackageLoader("rsvm.reporting"), autoescape=True)
    environment.filters |= {
        "rows": rows_of,
        "numeric": numeric_columns,
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()),
        "embedded": lambda image: base64.b64encode(image.read_bytes()).decode(),
    }
    page = environment.get_template("page.html")
    write_text(path, page.render(title=title, sections=sections, contents=contents))


def provenance() -> Section:
    """The versions, and the commit if rsvm runs from a checkout."""
    from rsvm import __version__

    versions = {"rsvm": __version__, "commit": _commit(), "python": platform.python_version()}
    versions |= {name: version(name) for name in LIBRARIES}
    return Section("Versions", code="\n".join(f"{k}: {v}" for k, v in versions.items()))


def _commit() -> str:
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return "none (an installed package)"
    if not shutil.which("git"):
        return "unknown (git is not installed)"
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
