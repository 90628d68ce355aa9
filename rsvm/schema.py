"""The base of all that is read from a config, a command line or a model file."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Strict(BaseModel):
    """Frozen, and without unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, ser_json_inf_nan="strings"
    )

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Settings that the workflow has written as JSON."""
        return cls.model_validate_json(Path(path).read_bytes())


def faults(error: ValidationError) -> str:
    """The first few faults on one line, each with its key."""
    found = []
    for fault in error.errors()[:5]:
        key, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key"
        elif fault["type"] not in ("value_error", "missing"):
            cause += f" (got {fault['input']!r:.60})"
        found.append(f"{key}: {cause}" if key and not cause.startswith(key) else cause)
    return "; ".join(found)
