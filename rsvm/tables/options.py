"""What the user can choose of a model. The commands and the workflow share these."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from rsvm.knobs import PARAMETERS
from rsvm.reading.options import TableOptions
from rsvm.schema import Strict


class FitOptions(Strict):
    """None leaves a setting to cross-validation, or to the estimator's default."""

    formulation: str | None = None
    deconvolve: bool | None = None
    plugins: tuple[Path, ...] = ()
    knobs: dict[str, Any] = Field(default_factory=dict)  # a value, or several to choose among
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

    @model_validator(mode="before")
    @classmethod
    def _gather_knobs(cls, options: Any) -> Any:
        """The knobs that are the estimator's parameters, such as C, are also options by name."""
        if not isinstance(options, dict):
            return options
        named = {k: v for k, v in options.items() if k in PARAMETERS and v is not None}
        knobs: dict[str, list[Any]] = {}
        for name, value in (*options.get("knobs", {}).items(), *named.items()):
            knobs.setdefault(name, []).extend(value if isinstance(value, list | tuple) else [value])
        for name in knobs.keys() & PARAMETERS.keys():
            knobs[name] = [float(PARAMETERS[name].check(name, value)) for value in knobs[name]]
        return {k: v for k, v in options.items() if k not in PARAMETERS} | {"knobs": knobs}

    @model_validator(mode="after")
    def _nothing_is_idle(self) -> Self:
        for name in ("gamma", "degree", "coef0", "noise", "n_landmarks"):
            if self.kernel == "linear" and getattr(self, name) is not None:
                raise ValueError(f"--{name.replace('_', '-')} has no effect without a --kernel")
        if empty := [name for name, values in self.knobs.items() if not values]:
            raise ValueError(f"the knob {empty[0]} needs a value")
        return self

    @property
    def required(self) -> set[str]:
        """The knobs that were given, which a model must therefore have."""
        return self.knobs.keys() - {"C"}


class CompareSettings(Strict):
    """The workflow's config, under the key `compare`."""

    file: str
    table: TableOptions
    fit: FitOptions = FitOptions()
    formulations: tuple[str, ...] = ()  # by default, all
    name: str | None = None  # of the results' folder; by default, the file's

    @property
    def stem(self) -> str:
        """That name, in characters that are safe in a path, a shell and a Snakemake pattern."""
        path = Path(self.file)
        packed = path.suffix in (".gz", ".bz2", ".xz", ".zip", ".zst")
        return re.sub(r"[^\w-]+", "_", self.name or Path(path.stem if packed else path).stem[:60])

    @property
    def folder(self) -> Path:
        """Where the results go."""
        return Path("results", f"compare_{self.stem}")

    def folder_is_free(self) -> bool:
        """Whether it holds this table's results, or nothing."""
        for record in ("config.yaml", "settings/compare.json"):
            with suppress(OSError, ValueError, LookupError, AttributeError, yaml.YAMLError):
                content = yaml.safe_load((self.folder / record).read_bytes())
                owner = content.get("compare", content)["file"]
                return Path(owner).resolve() == Path(self.file).resolve()
        return not any(self.folder.glob("[!.]*"))
