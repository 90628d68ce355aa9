"""What the user can say of a table: by options, or in a layout file."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, Field, model_validator

from rsvm.reading.feature import Columns, Feature
from rsvm.reading.scales import checked_scale
from rsvm.schema import Strict


def _level(level: str | float) -> str:
    """From 95, "95%" or 0.95; or a scale, such as "2 sigma"."""
    if not re.fullmatch(r"\d*\.?\d+%?", str(level)):
        return checked_scale(str(level))
    number = float(str(level).removesuffix("%"))
    return checked_scale(f"{number * (100 if number < 1 else 1):.10g}%")


class FileOptions(Strict):
    """How the file is written, where it does not show."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: Columns = ()
    not_missing: tuple[float, ...] = ()


class StatedLayout(Strict):
    """What a layout file says of the columns."""

    features: tuple[Feature, ...] = ()
    left_out: dict[str, str] = Field(default_factory=dict)  # with the reason
    undecided: dict[str, str] = Field(default_factory=dict)  # with the question

    @model_validator(mode="after")
    def _correlates_its_features(self) -> "StatedLayout":
        barred, pairs = {f.name: f.has_errors for f in self.features}, set()
        for feature in self.features:
            for other in (*feature.correlations, *feature.covariances):
                pair = frozenset((feature.name, other))
                if len(pair) < 2 or pair in pairs or not all(barred.get(f, True) for f in pair):
                    raise ValueError(
                        f"{feature.name!r} and {other!r} can be correlated only once, "
                        "and only if they are two features with errors"
                    )
                pairs.add(pair)
        return self


class TableOptions(FileOptions):
    """What the columns mean. `layout` may be the path of a file, whose options then count too."""

    label: str
    features: Columns = ()
    exact: Columns = ()
    ignore: Columns = ()
    classes: Columns = ()
    replicates: str | None = None
    split_by: str | None = None
    independent_rows: bool = False
    id: str | None = None
    errors: dict[str, Annotated[Columns, Field(min_length=1, max_length=2)]] = Field(
        default_factory=dict
    )
    bounds: dict[str, tuple[str, str]] = Field(default_factory=dict)
    confidence: Annotated[str, BeforeValidator(_level)] | None = None
    limits: Literal["drop", "range"] | None = None
    drop_incomplete: bool = False
    sigmas: float | None = Field(default=None, ge=1, allow_inf_nan=False)
    layout: StatedLayout | None = None

    @model_validator(mode="before")
    @classmethod
    def _open_layout(cls, options: Any) -> Any:
        if not isinstance(options, dict) or not isinstance(options.get("layout"), str | Path):
            return options
        given = {k: v for k, v in options.items() if v is not None and k != "layout"}
        stated = _loaded(Path(options["layout"]))
        columns = {k: stated.pop(k) for k in StatedLayout.model_fields if k in stated}
        features = columns.get("features", {})
        features = dict.fromkeys(features, "") if isinstance(features, list) else features
        entries = features.values() if isinstance(features, dict) else [features]
        if any(entry and not isinstance(entry, dict) for entry in entries):
            raise ValueError("a layout's features are written as `name: {value: COLUMN, ...}`")
        columns["features"] = [_filled(v or {}) | {"name": k} for k, v in features.items()]
        if isinstance(columns.get("left_out"), list):
            columns["left_out"] = dict.fromkeys(columns["left_out"], "not in the layout")
        return stated | given | {"layout": columns}


class _Loader(yaml.BaseLoader):
    """It reads every scalar as text, so that the columns `NO` and `01` keep their names."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        counts = Counter(str(key.value) for key, _ in node.value)
        if twice := [key for key, count in counts.items() if count > 1]:
            raise yaml.YAMLError(f"the key {twice[0]!r} stands twice")
        return super().construct_mapping(node, deep)


def _loaded(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{path} is no layout: `rsvm inspect` writes one")
    return _filled(content)


def _filled(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value not in ("", "null", "~")}
