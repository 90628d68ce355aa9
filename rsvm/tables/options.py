"""What the user can choose. The commands, the workflow and the model file share these."""

import hashlib
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, ser_json_inf_nan="strings"
    )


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
    id: str | None = None
    errors: dict[str, tuple[str] | tuple[str, str] | str] = Field(default_factory=dict)
    bounds: dict[str, tuple[str, str]] = Field(default_factory=dict)
    drop_incomplete: bool = False
    sigmas: float | None = Field(default=None, ge=1, allow_inf_nan=False)


class FitOptions(Strict):
    """None leaves a setting to cross-validation, or to the estimator's default."""

    formulation: str | None = None
    C: float | None = Field(default=None, gt=0)
    eta: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    epsilon: float | None = Field(default=None, gt=0, le=1)
    p: float | None = Field(default=None, ge=1)
    kernel: str = "linear"
    gamma: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    degree: int | None = Field(default=None, ge=1)
    coef0: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    noise: str | None = None
    n_landmarks: int | None = Field(default=None, ge=1)
    multi_class: Literal["ovo", "ovr"] = "ovo"
    balanced: bool = False
    scaling: Literal["robust", "standard"] = "robust"
    folds: int = Field(default=5, ge=3, le=20)
    seed: int = Field(default=0, ge=0, lt=2**32)


class CompareSettings(Strict):
    """The workflow's config, under the key `compare`."""

    file: str
    table: TableOptions
    fit: FitOptions = FitOptions()
    formulations: tuple[str, ...] = ()  # by default, all
    name: str | None = None  # of the results' folder; by default, the file's

    @property
    def folder(self) -> str:
        """In characters that are safe in a path, a shell and a Snakemake pattern."""
        path = Path(self.file)
        packed = path.suffix in (".gz", ".bz2", ".xz", ".zip", ".zst")
        name = self.name or Path(path.stem if packed else path).stem
        return "results/compare_" + re.sub(r"[^\w-]+", "_", name)[:60]

    def digest(self) -> str:
        """Changes with the table's contents, whatever its date says."""
        with open(self.file, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
