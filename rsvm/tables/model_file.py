"""The model file: versioned JSON, which runs no code when it is opened."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import FiniteFloat, ValidationError
from pydantic_core import from_json

from rsvm import __version__
from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.estimators import multiclass
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import resolve
from rsvm.kernels import KERNELS, FeatureMap
from rsvm.study.files import atomic
from rsvm.tables.model import TableModel
from rsvm.tables.options import Strict
from rsvm.tables.preparation import Layout, Preparation

FORMAT, VERSION = "rsvm model", 1
Vector = list[FiniteFloat]
Matrix = list[Vector]


class SavedPreparation(Strict):
    centre: Vector
    scale: Vector
    mean: Vector
    covariance: Matrix
    error: Vector
    reach: Vector
    least: Vector
    most: Vector
    pooled: Matrix | None


class SavedKernel(Strict):
    name: str
    gamma: FiniteFloat
    degree: int
    coef0: FiniteFloat
    noise: str | None
    landmarks: Matrix
    whitening: Matrix


class SavedSettings(Strict):
    formulation: str
    C: float
    eta: float
    epsilon: float
    p: float
    multi_class: str
    class_weight: Literal["balanced"] | None


class SavedModel(Strict):
    format: str
    version: int
    written_by: str
    summary: tuple[str, ...]
    scores: dict[str, float]
    settings: SavedSettings
    classes: list[str]
    coef: Matrix
    intercept: Vector
    layout: Layout
    preparation: SavedPreparation
    kernel: SavedKernel | None


def save_model(model: TableModel, path: str | Path) -> None:
    """Write the whole file, or leave what is there."""
    svc, kernel = model.classifier, None
    if (features := svc.features_) is not None:
        arrays = _lists(features, ["landmarks", "whitening"])
        kernel = {"name": svc.kernel, "noise": features.noise} | asdict(features.kernel) | arrays
    saved = SavedModel.model_validate(
        {
            "format": FORMAT,
            "version": VERSION,
            "written_by": f"rsvm {__version__}",
            "summary": model.summary,
            "scores": model.scores,
            "settings": {name: getattr(svc, name) for name in SavedSettings.model_fields},
            "classes": svc.classes_.tolist(),
            "coef": svc.coef_.tolist(),
            "intercept": svc.intercept_.tolist(),
            "layout": model.layout,
            "preparation": _lists(model.preparation, SavedPreparation.model_fields),
            "kernel": kernel,
        }
    )
    with atomic(path) as temporary:
        temporary.write_text(saved.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _lists(owner: object, names: Any) -> dict[str, Any]:
    return {name: np.asarray(getattr(owner, name)).tolist() for name in names}


def load_model(path: str | Path) -> TableModel:
    """A model that `rsvm fit` or `save_model` wrote, in this release or an earlier one."""
    try:
        content = from_json(Path(path).read_text(encoding="utf-8-sig"))
    except ValueError:
        raise ValueError(f"{path} is not a model file: it is not complete JSON") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{path} is not a model file of rsvm")
    if content.get("version") != VERSION:
        raise ValueError(
            f"{path} is a model file of version {content.get('version')}, and this release reads "
            f"version {VERSION}: upgrade rsvm"
        )
    try:
        saved = SavedModel.model_validate(content)
        return TableModel(_preparation(saved), _classifier(saved), saved.scores, saved.summary)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except ValueError as error:
        cause = str(error)
    raise ValueError(f"{path} is a damaged model file: {cause}")


def _array(name: str, values: Any, *shape: int) -> Array:
    array = np.array(values, dtype=float)
    if array.shape != shape or not array.size:
        raise ValueError(f"{name} has shape {array.shape}, and should have {shape}")
    return array


def _preparation(saved: SavedModel) -> Preparation:
    n = len(saved.layout.features)
    shapes = {"covariance": (n, n), "pooled": (n, n)}
    arrays: dict[str, Any] = {"pooled": None}
    for name, values in saved.preparation:
        if name != "pooled" or saved.layout.replicates is not None:
            arrays[name] = _array(name, values, *shapes.get(name, (n,)))
    rules = Preparation(saved.layout, **arrays)
    if not (rules.scale > 0).all():
        raise ValueError("a scale is not positive")
    return rules


def _classifier(saved: SavedModel) -> RobustSVC:
    """It predicts and bounds flips. The training points' slacks and multipliers are not kept."""
    svc, names = RobustSVC(**saved.settings.model_dump()), saved.layout.names
    svc.n_features_in_, svc.feature_names_in_ = len(names), np.array(names, dtype=object)
    svc._formulation = resolve(svc.formulation, UncertainData([[0]]))
    svc.formulation_, svc.features_, width = svc._formulation.name, None, len(names)
    if (kernel := saved.kernel) is not None:
        if kernel.name not in KERNELS:
            raise ValueError(f"no kernel is named {kernel.name!r}")
        shape = kernel.model_dump(include={"gamma", "degree", "coef0"})
        count, width = len(kernel.landmarks), np.shape(kernel.whitening)[-1]
        svc.set_params(kernel=kernel.name, noise=kernel.noise, n_landmarks=count, **shape)
        svc.features_ = FeatureMap(
            KERNELS[kernel.name](**shape),
            _array("landmarks", kernel.landmarks, count, len(names)),
            _array("whitening", kernel.whitening, count, width),
            kernel.noise,
        )
    if len(set(saved.classes)) < max(2, len(saved.classes)):
        raise ValueError("it needs two or more distinct classes")
    machines = multiclass.code(svc.multi_class, len(saved.classes)).shape[1]
    svc.classes_ = np.array(saved.classes)
    svc.coef_ = _array("coef", saved.coef, machines, width)
    svc.intercept_ = _array("intercept", saved.intercept, machines)
    return svc
