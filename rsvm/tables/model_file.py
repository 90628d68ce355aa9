"""The model file: versioned JSON, which runs no code when it is opened.

Version 2 adds keys, and each has the default under which version 1 means what it meant.
"""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError
from pydantic_core import from_json
from sklearn.pipeline import Pipeline

from rsvm import __version__
from rsvm.arrays import Array, square_root
from rsvm.data.replicates import Scatter
from rsvm.estimators.fitted import Classes, Fitted
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import FORMULATIONS, Formulation
from rsvm.kernels import KERNELS, FeatureMap
from rsvm.knobs import Knobs
from rsvm.preprocessing.deconvolver import Deconvolver
from rsvm.preprocessing.mixture import FactorMixture, Mixture
from rsvm.reading.layout import Layout
from rsvm.reading.preparation import preparation
from rsvm.reporting.atomic import write_text
from rsvm.schema import Strict, faults
from rsvm.selection.calibration import Calibration
from rsvm.tables.model import TableModel

FORMAT, VERSION = "rsvm model", 2
Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[Size, Field(gt=0)]
Vector = list[FiniteFloat]
Matrix = list[Vector]
# The step and the fitted attribute that each key of `preparation` holds.
STATE = {
    "centre": ("scaler", "center_"),
    "scale": ("scaler", "scale_"),
    **{k: ("imputer", f"{k}_") for k in ("mean", "error", "reach", "least", "most")},
}


class _Preparation(Strict):
    centre: Vector
    scale: list[Positive]
    mean: Vector
    covariance: Matrix | None = None
    loadings: Matrix | None = None  # with `variances`, in its place
    variances: list[Size] | None = None
    error: Vector
    reach: Vector
    least: Vector
    most: Vector
    pooled: Matrix | None = None  # version 1's, for the next two
    pooled_loadings: Matrix | None = None
    pooled_variances: list[Size] | None = None
    heterogeneity: Size = 0
    overfit: Size = 0


class _Kernel(Strict):
    name: str
    gamma: FiniteFloat
    degree: int
    coef0: FiniteFloat
    noise: Literal["gaussian", "uniform_box"] | None
    landmarks: Matrix
    whitening: Matrix
    linearised: bool = False


class _Deconvolver(Strict):
    """Its prior, in scaled units. `spreads` are covariances, or loadings beside `variances`."""

    centre: Vector
    scale: list[Positive]
    weights: list[Positive]
    means: Matrix
    spreads: list[Matrix]
    variances: list[list[Positive]] | None = None


class _Settings(Strict):
    formulation: str
    C: float
    eta: float
    epsilon: float
    p: float
    multi_class: str
    class_weight: Literal["balanced"] | None


class _Model(Strict):
    format: str
    version: int
    written_by: str
    summary: tuple[str, ...]
    scores: dict[str, float]
    settings: _Settings
    plugin_bound: Size | None = None  # a plugin's claim for one constraint
    classes: list[str]
    class_sizes: list[Annotated[float, Field(gt=0)]] | None = None
    coef: Matrix
    intercept: Vector
    layout: Layout
    preparation: _Preparation
    kernel: _Kernel | None
    deconvolver: _Deconvolver | None = None
    calibration: tuple[Positive, FiniteFloat, Size] | None = None


class _Plugin(Formulation):
    """What a file knows of a plugin without running it. Its flips are bounded as any model's."""

    def __init__(self, name: str, claim: float) -> None:
        vars(self).update(name=name)
        self.claim = claim

    def bound(self, knobs: Knobs) -> float:
        return self.claim


def save_model(model: TableModel, path: str | Path) -> None:
    """Write a model to a file: whole, or not at all.

    Parameters
    ----------
    model : TableModel
        From `fit_table` or `load_model`.
    path : str or Path
        A file that is there is replaced, and keeps its permissions.
    """
    svc, steps, kernel = model.classifier, model.pipeline.named_steps, None
    fitted, classes = svc.fitted_, svc.fitted_.classes
    assert classes is not None
    state = {key: getattr(steps[step], name) for key, (step, name) in STATE.items()}
    if (factors := steps["imputer"].factors_) is None:
        state["covariance"] = steps["imputer"].covariance_
    else:
        state["loadings"], state["variances"] = factors
    if "averager" in steps:
        keys = ("pooled_loadings", "pooled_variances", "heterogeneity", "overfit")
        state |= dict(zip(keys, astuple(steps["averager"].scatter_), strict=True))
    if (features := fitted.features) is not None:
        name = next(name for name, kind in KERNELS.items() if isinstance(features.kernel, kind))
        parts = {k: np.asarray(v).tolist() for k, v in vars(features).items() if k != "kernel"}
        kernel = {"name": name, **asdict(features.kernel), **parts}
    built_in = fitted.formulation.name in FORMULATIONS
    content = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"rsvm {__version__}",
        "summary": model.summary,
        "scores": model.scores,
        "settings": {
            "formulation": fitted.formulation.name,
            "C": svc.C,
            **vars(fitted.knobs),
            "multi_class": classes.scheme,
            "class_weight": svc.class_weight,
        },
        "plugin_bound": None if built_in else fitted.formulation.bound(fitted.knobs),
        "classes": classes.labels.tolist(),
        "class_sizes": classes.sizes.tolist(),
        "coef": fitted.coef.tolist(),
        "intercept": fitted.intercept.tolist(),
        "layout": model.layout,
        "preparation": {key: np.asarray(value).tolist() for key, value in state.items()},
        "kernel": kernel,
        "deconvolver": _prior(steps["deconvolver"]) if "deconvolver" in steps else None,
        "calibration": model.calibration,
    }
    write_text(path, _Model.model_validate(content).model_dump_json(indent=1) + "\n")


def _prior(step: Deconvolver) -> dict[str, Any]:
    arrays = (step.center_, step.scale_, *astuple(step.prior_))
    return dict(zip(_Deconvolver.model_fields, (each.tolist() for each in arrays), strict=False))


def load_model(path: str | Path) -> TableModel:
    """Open a model that `rsvm fit` or `save_model` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or Path
        The JSON file.

    Returns
    -------
    TableModel
        It predicts and bounds flips. The training points' slacks and multipliers are not kept.
    """
    try:
        content = from_json(Path(path).read_text(encoding="utf-8-sig"))
    except ValueError:
        raise ValueError(f"{path} is not a model file: it is not complete JSON") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{path} is not a model file of rsvm")
    if content.get("version") not in range(1, VERSION + 1):
        raise ValueError(
            f"{path} is a model file of version {content.get('version')}, and this release reads "
            f"those up to {VERSION}: upgrade rsvm"
        )
    try:
        saved = _Model.model_validate(content)
        calibration = saved.calibration and Calibration(*saved.calibration)
        return TableModel(saved.layout, _pipeline(saved), saved.scores, saved.summary, calibration)
    except ValueError as error:
        cause = faults(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"{path} is a damaged model file: {cause}") from None


def _array(name: str, values: Any, *shape: int) -> Array:
    array = np.array(values, dtype=float)
    if array.shape != shape or not array.size:
        raise ValueError(f"{name} has shape {array.shape}, and should have {shape}")
    return array


def _pipeline(saved: _Model) -> Pipeline:
    state, names, fitted = saved.preparation, saved.layout.names, _fitted(saved)
    svc = RobustSVC(**saved.settings.model_dump())
    if (kernel := saved.kernel) is not None:
        given = kernel.model_dump(include={"gamma", "degree", "coef0", "noise"})
        svc.set_params(kernel=kernel.name, **given)
    svc.fitted_, n = fitted, len(names)
    before = preparation(saved.layout, deconvolved=saved.deconvolver is not None)
    pipeline = Pipeline([*before.steps, ("classifier", svc)])
    steps = pipeline.named_steps
    for key, (step, name) in STATE.items():
        setattr(steps[step], name, _array(key, getattr(state, key), n))
    if state.loadings is None:
        steps["imputer"].covariance_ = _array("covariance", state.covariance, n, n)
    else:
        loadings = _array("loadings", state.loadings, n, np.shape(state.loadings)[-1])
        steps["imputer"].keep_factors(loadings, _array("variances", state.variances, n))
    if "averager" in steps:
        steps["averager"].scatter_ = _scatter(state, n)
    named = [steps["imputer"], steps["scaler"], svc]
    if saved.deconvolver is not None:
        named.append(_restored(steps["deconvolver"], saved.deconvolver, n))
    for step in named:
        step.n_features_in_, step.feature_names_in_ = n, np.array(names, dtype=object)
    return pipeline


def _scatter(state: _Preparation, n: int) -> Scatter:
    if state.pooled_loadings is None:
        parts = square_root(_array("pooled", state.pooled, n, n)), np.zeros(n)
    else:
        rank = np.shape(state.pooled_loadings)[-1]
        loadings = _array("pooled_loadings", state.pooled_loadings, n, rank)
        parts = loadings, _array("pooled_variances", state.pooled_variances, n)
    return Scatter(*parts, state.heterogeneity, state.overfit)


def _restored(step: Deconvolver, saved: _Deconvolver, n: int) -> Deconvolver:
    step.center_, step.scale_ = _array("centre", saved.centre, n), _array("scale", saved.scale, n)
    count, rank = len(saved.weights), np.shape(saved.spreads)[-1] if saved.variances else n
    weights, means = np.array(saved.weights), _array("means", saved.means, count, n)
    spreads = _array("spreads", saved.spreads, count, n, rank)
    if saved.variances is None:
        np.linalg.cholesky(spreads)  # raises if one is no covariance
        step.prior_ = Mixture(weights, means, spreads)
    else:
        variances = _array("variances", saved.variances, count, n)
        step.prior_ = FactorMixture(weights, means, spreads, variances)
    return step


def _fitted(saved: _Model) -> Fitted:
    settings, count = saved.settings, len(saved.classes)
    if sorted(set(saved.classes)) != saved.classes or count < 2:
        raise ValueError("it needs two or more distinct classes, in order")
    sizes = _array("class_sizes", saved.class_sizes or [np.inf] * count, count)
    classes = Classes(np.array(saved.classes), sizes, settings.multi_class)
    if saved.plugin_bound is not None:
        formulation: Formulation = _Plugin(settings.formulation, saved.plugin_bound)
    elif settings.formulation in FORMULATIONS:
        formulation = FORMULATIONS[settings.formulation]
    else:
        raise ValueError(f"no formulation is named {settings.formulation!r}")
    features, width = None, len(saved.layout.names)
    if (kernel := saved.kernel) is not None:
        if kernel.name not in KERNELS:
            raise ValueError(f"no kernel is named {kernel.name!r}")
        landmarks = _array("landmarks", kernel.landmarks, len(kernel.landmarks), width)
        width = np.shape(kernel.whitening)[-1]
        whitening = _array("whitening", kernel.whitening, len(landmarks), width)
        function = KERNELS[kernel.name](kernel.gamma, kernel.degree, kernel.coef0)
        features = FeatureMap(function, landmarks, whitening, kernel.noise, kernel.linearised)
    machines = classes.code.shape[1]
    coef = _array("coef", saved.coef, machines, width)
    intercept = _array("intercept", saved.intercept, machines)
    knobs = Knobs(settings.eta, settings.epsilon, settings.p)
    return Fitted(formulation, knobs, features, coef, intercept, classes)
