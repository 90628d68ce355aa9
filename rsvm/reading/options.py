"""What the user can say of a table."""

from typing import Literal

from pydantic import Field

from rsvm.schema import Strict


class FileOptions(Strict):
    """How the file is written, where it does not show."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: tuple[str, ...] = ()


class TableOptions(FileOptions):
    """What the columns mean."""

    label: str
    features: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    replicates: str | None = None
    split_by: str | None = None
    independent_rows: bool = False
    id: str | None = None
    errors: dict[str, tuple[str] | tuple[str, str] | str] = Field(default_factory=dict)
    bounds: dict[str, tuple[str, str]] = Field(default_factory=dict)
    drop_incomplete: bool = False
    sigmas: float | None = Field(default=None, ge=1, allow_inf_nan=False)
