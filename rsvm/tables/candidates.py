"""From a user's options to what cross-validation chooses among, and on which folds."""

import numpy as np

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.errors import InseparableError, SmallClassError, UncertifiedError
from rsvm.estimators.base import fit_quietly
from rsvm.estimators.svc import RobustSVC
from rsvm.formulations import FORMULATIONS, Formulation, resolve
from rsvm.formulations.plugins import registries
from rsvm.knobs import PARAMETERS
from rsvm.reading.table import Table
from rsvm.selection.folds import Folds
from rsvm.selection.grids import grid
from rsvm.tables.messages import explain, flag
from rsvm.tables.options import FitOptions

# Past these, more points cost much time and barely narrow a score's interval.
MAX_POINTS, MAX_KERNEL_POINTS = 20_000, 2_000
GAMMAS = (0.25, 1, 4)  # over the number of features, which are scaled


def known_formulations(
    options: FitOptions, wanted: tuple[str | None, ...]
) -> dict[str, Formulation]:
    """The built-in ones and the plugins', which must include those `wanted` and the knobs given."""
    known = registries(options.plugins)[0]
    if unknown := {*wanted} - {*known, "auto", None}:
        raise ValueError(f"no formulation is named {unknown.pop()!r}: see {', '.join(known)}")
    for name in options.required:
        declared = [
            knobs[name] for each in known.values() if name in (knobs := each.declared_knobs())
        ]
        if not declared:
            raise ValueError(f"no formulation takes {flag(name)}")
        for value in options.knobs[name] if len(declared) == 1 else ():
            declared[0].check(name, value)
    return known


def folds_of(table: Table, options: FitOptions) -> Folds:
    """The table's folds."""
    most = MAX_POINTS if options.kernel == "linear" else MAX_KERNEL_POINTS
    try:
        return Folds.of(table.y, table.groups, options.folds, options.seed, options.balanced, most)
    except SmallClassError as error:
        raise SmallClassError(f"{error}; leave it out with --classes") from None


def candidates(
    formulation: Formulation, options: FitOptions, n: int, weak: bool = False
) -> list[RobustSVC]:
    """The formulation's grid for n features. A knob that was given takes only those values."""
    declared = PARAMETERS | formulation.declared_knobs()
    given = {
        name: [declared[name].check(name, value) for value in values]
        for name, values in options.knobs.items()
        if name in declared
    }
    fixed = options.model_dump(include=set(RobustSVC._get_param_names()), exclude_none=True)
    fixed.pop("formulation", None)
    fixed["class_weight"] = "balanced" if options.balanced else None
    tuned = options.kernel != "linear" and options.gamma is None
    gammas = [{"gamma": gamma / n} for gamma in GAMMAS] if tuned else [{}]
    return [each for gamma in gammas for each in grid(formulation, given, weak, **fixed, **gamma)]


def can_weaken(formulation: Formulation, options: FitOptions) -> bool:
    """Whether weaker values are left to try, if all the usual ones collapse."""
    declared = formulation.declared_knobs()
    return any(knob.weak_grid for name, knob in declared.items() if name not in options.knobs)


def why_inapplicable(
    formulation: Formulation, options: FitOptions, data: UncertainData, y: Array
) -> str | None:
    """The formulation's own objection to the table, found by fitting a few points."""
    few = np.concatenate([np.flatnonzero(y == label)[:3] for label in np.unique(y)[:2]])
    hard = np.inf in options.knobs.get("C", ())
    try:
        weakest = candidates(formulation, options, data.shape[1])[-1]
        fit_quietly(weakest.set_params(C=np.inf if hard else 1.0), data[few], y[few])
    except (InseparableError, UncertifiedError):
        return None
    except ValueError as error:
        return explain(error)
    return None


def contenders(options: FitOptions, data: UncertainData, y: Array) -> list[Formulation]:
    """The one asked for; or else one that suits the data and the knobs given, and the plugins'."""
    known, knobs = known_formulations(options, (options.formulation,)), options.required
    named = options.formulation not in (None, "auto")
    first = known[str(options.formulation)] if named else resolve("auto", data)
    flags = " and ".join(map(flag, sorted(knobs)))
    able = [each for each in known.values() if knobs <= each.declared_knobs().keys()]
    built_in = (
        [first] if first in able else [f for f in able if f.promise and f.name in FORMULATIONS]
    )
    plugins = [each for each in able if each.name not in FORMULATIONS and not named]
    if (named and first not in able) or not (built_in or plugins):
        raise ValueError(
            f"{f'{first.name} does not take' if named else 'no formulation takes'} {flags}"
        )
    reasons = {each.name: why_inapplicable(each, options, data, y) for each in built_in + plugins}
    if refused := [each.name for each in plugins if reasons[each.name]]:
        raise ValueError(f"the plugin's {refused[0]} does not apply: {reasons[refused[0]]}")
    if chosen := [each for each in built_in if not reasons[each.name]][:1] + plugins:
        return chosen
    if not (named or knobs) and options.kernel != "linear" and options.noise is None:
        return []  # no guarantee was asked for, and the plain SVM needs no law
    lead = "" if first in able else f"no formulation with {flags} suits this table: "
    raise ValueError(lead + str(reasons[built_in[0].name]))
