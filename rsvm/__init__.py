"""Support vector machines on uncertain data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rsvm import bernstein as bernstein
    from rsvm.data import UncertainData as UncertainData
    from rsvm.errors import CollapseWarning as CollapseWarning
    from rsvm.estimators.contract import check_formulation as check_formulation
    from rsvm.estimators.grid import fit_grid as fit_grid
    from rsvm.estimators.svc import RobustSVC as RobustSVC
    from rsvm.estimators.svr import RobustSVR as RobustSVR
    from rsvm.estimators.threshold import collapse_threshold as collapse_threshold
    from rsvm.evaluation.bounds import compare_bounds as compare_bounds
    from rsvm.evaluation.exact import exact_rates as exact_rates
    from rsvm.evaluation.pipelines import flip_bound as flip_bound
    from rsvm.evaluation.sampling import replicate_rates as replicate_rates
    from rsvm.evaluation.sampling import violation_rates as violation_rates
    from rsvm.formulations import Formulation as Formulation
    from rsvm.knobs import Knob as Knob
    from rsvm.noise import NoiseLaw as NoiseLaw
    from rsvm.preprocessing.deconvolver import Deconvolver as Deconvolver
    from rsvm.preprocessing.imputer import UncertainImputer as UncertainImputer
    from rsvm.preprocessing.scaler import UncertainScaler as UncertainScaler
    from rsvm.reading.table import read_table as read_table
    from rsvm.reporting.bounds import plot_bounds as plot_bounds
    from rsvm.reporting.plane import plot_model as plot_model
    from rsvm.sets import UncertaintySet as UncertaintySet
    from rsvm.tables.model_file import load_model as load_model

__version__ = "0.2.0"

# Names load on first use: scikit-learn and pandas would otherwise cost every job a second.
_HOMES = {
    "CollapseWarning": "errors",
    "Deconvolver": "preprocessing.deconvolver",
    "Formulation": "formulations",
    "Knob": "knobs",
    "NoiseLaw": "noise",
    "RobustSVC": "estimators.svc",
    "RobustSVR": "estimators.svr",
    "UncertainData": "data",
    "UncertainImputer": "preprocessing.imputer",
    "UncertainScaler": "preprocessing.scaler",
    "UncertaintySet": "sets",
    "check_formulation": "estimators.contract",
    "collapse_threshold": "estimators.threshold",
    "compare_bounds": "evaluation.bounds",
    "exact_rates": "evaluation.exact",
    "fit_grid": "estimators.grid",
    "flip_bound": "evaluation.pipelines",
    "load_model": "tables.model_file",
    "plot_bounds": "reporting.bounds",
    "plot_model": "reporting.plane",
    "read_table": "reading.table",
    "replicate_rates": "evaluation.sampling",
    "violation_rates": "evaluation.sampling",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "bernstein":
        return import_module("rsvm.bernstein")
    if name not in _HOMES:
        raise AttributeError(f"module 'rsvm' has no attribute {name!r}")
    return getattr(import_module(f"rsvm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "bernstein"]
