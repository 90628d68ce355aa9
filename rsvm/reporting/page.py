"""One self-contained HTML page. Everything that goes into it is escaped."""

import base64
import platform
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2
import pandas as pd

from rsvm.reporting.atomic import write_text
from rsvm.reporting.tables import rows_of

LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "cvxpy", "clarabel", "matplotlib")


@dataclass(frozen=True)
class Section:
    """A heading over any of: paragraphs, a PNG image, a table and preformatted text."""

    title: str
    paragraphs: tuple[str, ...] = ()
    image: Path | None = None
    table: pd.DataFrame | None = None
    code: str = ""
    folded: bool = False


def write_page(path: str | Path, title: str, sections: list[Section]) -> None:
    """Write the sections under the title."""
    environment = jinja2.Environment(loader=jinja2.PackageLoader("rsvm.reporting"), autoescape=True)
    environment.filters["rows"] = rows_of
    environment.filters["embedded"] = lambda image: base64.b64encode(image.read_bytes()).decode()
    write_text(path, environment.get_template("page.html").render(title=title, sections=sections))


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
