"""From the commands' arguments to the library's options."""

import sys
from pathlib import Path
from typing import Any

from rsvm.knobs import PARAMETERS
from rsvm.reading.options import TableOptions
from rsvm.tables.options import FitOptions

Arguments = dict[str, Any]


def tell(note: str) -> None:
    """Print a note where it does not mix with the output."""
    print(note, file=sys.stderr)


def fit_options(arguments: Arguments) -> FitOptions:
    """Those of the model."""
    given = {k: v for k, v in arguments.items() if k in (*FitOptions.model_fields, *PARAMETERS)}
    knobs: dict[str, list[str]] = {}
    for name, *values in given.pop("knobs", []):
        knobs.setdefault(name, []).extend(values)
    return FitOptions(**given, knobs=knobs)


def table_options(arguments: Arguments) -> TableOptions:
    """Those of the table."""
    given = {k: v for k, v in arguments.items() if k in TableOptions.model_fields}
    if any(len(words) not in (2, 3) for words in given.get("errors", [])):
        raise ValueError("--error takes a feature, and then one column or two")
    for key in ("errors", "bounds"):
        if key in given:
            given[key] = {feature: columns for feature, *columns in given[key]}
    return TableOptions(**given)


def check_output(output: Path, *inputs: str | Path | None) -> None:
    """Before the work, rather than after it."""
    if output.exists() and not output.is_file():
        raise ValueError(f"the output {output} is not an ordinary file")
    if output.exists() and any(map(output.samefile, filter(None, inputs))):
        raise ValueError(f"the output {output} is also an input: choose another name")
