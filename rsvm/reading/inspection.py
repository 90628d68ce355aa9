"""How a table is read, as the YAML that `--layout` takes back."""

from pathlib import Path
from typing import Any

import yaml

from rsvm.errors import OpenQuestionsError
from rsvm.reading.draft import Draft, draft
from rsvm.reading.feature import Feature
from rsvm.reading.options import TableOptions
from rsvm.reading.table import cells_for, finished

# The features and the columns left out say all that these do.
ABSORBED = {"features", "exact", "ignore", "errors", "bounds", "confidence", "layout"}


def inspect_table(path: str | Path, options: TableOptions) -> tuple[str, list[str]]:
    """The layout, and the notes on the table or else the message with its open questions."""
    cells, found = cells_for(path, options), None
    try:
        with cells.questions:
            found = draft(cells, options)
        notes = list(finished(found, options).notes)
    except OpenQuestionsError as error:
        if found is None:
            raise
        notes = [str(error)]
    return _written(found, options), notes


def _written(found: Draft, options: TableOptions) -> str:
    said = options.model_dump(mode="json", exclude=ABSORBED, exclude_defaults=True)
    settings = {"label": found.layout.label} | {k: v for k, v in said.items() if k != "label"}
    parts = {
        "features": {feature.name: _entry(feature) for feature in found.layout.features},
        "left_out": found.choice.left_out,
        "undecided": {k: v.rsplit(": ", 1)[0] for k, v in found.choice.undecided.items()},
    }
    # Short lists and each feature stand on one line, and each other column on its own.
    texts = [
        _dumped({key: value}, isinstance(value, list) and None) for key, value in settings.items()
    ]
    texts += [_dumped({key: part}, False) for key, part in parts.items() if part]
    return "".join(texts)


class _Line(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Line, lambda dumper, line: dumper.represent_mapping("tag:yaml.org,2002:map", line, True)
)


def _entry(feature: Feature) -> _Line:
    entry = feature.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
    if len(feature.errors) == 1:
        entry["errors"] = feature.errors[0]
    if feature.has_errors:
        entry["scale"] = feature.scale
    if "range" in entry:
        entry["range"] = [f"{end:.17g}" for end in feature.range]
    return _Line({key: entry[key] for key in Feature.model_fields if key in entry})


def _dumped(content: dict[str, Any], flow: bool | None) -> str:
    style = {"allow_unicode": True, "sort_keys": False, "width": float("inf")}
    return str(yaml.dump(content, Dumper=_Dumper, default_flow_style=flow, **style))
