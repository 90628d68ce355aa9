"""What a comparison shows: its tables, and its conclusions in words."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rsvm.arrays import Array
from rsvm.formulations import FORMULATIONS
from rsvm.tables.candidates import PLAIN
from rsvm.tables.comparison import BOOSTING, ERRORS_ALONE, Comparison, Outcome
from rsvm.tables.folds import Folds
from rsvm.tables.guarantee import gap_hint

Outcomes = dict[str, Outcome]


def interval(folds: Folds, values: Array, tests: int = 1) -> tuple[float, float, float]:
    """The mean, within limits that hold for this many `tests` together with 95% confidence."""
    mean, error = folds.mean(values)
    # One imagined disagreement each way, or two methods that agree on a small table would seem
    # certain to agree everywhere.
    error = np.hypot(error, np.sqrt(2) / folds.units)
    half = float(stdtrit(folds.units - 1, 1 - 0.025 / tests) * error)
    return mean, mean - half, mean + half


def _row(folds: Folds, right: Array, plain: Array) -> dict[str, float]:
    names = ("difference", "difference_low", "difference_high")
    limits = (0.0, 0.0, 0.0) if right is plain else interval(folds, right - plain)
    return {"accuracy": folds.mean(right)[0], **dict(zip(names, limits, strict=True))}


def summary(comparison: Comparison, outcomes: Outcomes) -> pd.DataFrame:
    """A row a method. Differences are from the plain SVM."""
    plain = outcomes[PLAIN.name].right
    rows = [
        {
            "method": name,
            **_row(comparison.folds, outcome.right, plain),
            "not_covered": outcome.uncovered,
            "settings": outcome.settings,
            "note": f"{outcome.failures} fits failed, and scored 0" if outcome.failures else "",
        }
        for name, outcome in outcomes.items()
    ]
    skipped = [{"method": k, "note": f"skipped: {why}"} for k, why in comparison.skipped.items()]
    return pd.DataFrame(rows + skipped)


def by_knob(folds: Folds, outcomes: Outcomes) -> pd.DataFrame:
    """What each strength of guarantee costs."""
    plain = outcomes[PLAIN.name].right
    rows = [
        {"method": name, "knob": knob}
        | ({"note": "collapses or fails"} if right is None else _row(folds, right, plain))
        for name, outcome in outcomes.items()
        for knob, right in outcome.by_knob.items()
    ]
    return pd.DataFrame(rows, columns=["method", "knob", *_row(folds, plain, plain), "note"])


def conclusions(folds: Folds, outcomes: Outcomes) -> list[str]:
    plain, constant = outcomes[PLAIN.name].right, folds.mean(folds.guess)[0]
    lines = [
        f"A plain SVM scores {folds.mean(plain)[0]:.3f}, and always guessing one class "
        f"{constant:.3f}.",
        _robustness(folds, outcomes),
    ]
    gain, low, _ = interval(folds, outcomes[BOOSTING].right - plain)
    verdict = "better than" if low > 0 else "no clear gain on"
    lines.append(
        f"Gradient boosting scores {folds.mean(outcomes[BOOSTING].right)[0]:.3f}, {verdict} the "
        f"plain SVM ({gain:+.3f})."
    )
    if (alone := outcomes.get(ERRORS_ALONE)) is not None:
        score = f"{folds.mean(alone.right)[0]:.3f} against {constant:.3f}"
        if interval(folds, alone.right - folds.guess)[1] > 0:
            lines.append(
                f"The error bars alone predict the label ({score}). So they carry signal, which a "
                "robust SVM treats as noise; check that they were not set with the label known."
            )
        else:
            lines.append(f"The error bars alone do not clearly predict the label ({score}).")
    return lines


def _robustness(folds: Folds, outcomes: Outcomes) -> str:
    plain = outcomes[PLAIN.name].right
    robust = [o for name, o in outcomes.items() if name in FORMULATIONS and name != PLAIN.name]
    if not (working := [outcome for outcome in robust if not outcome.collapsed]):
        why = "every formulation that applies collapses" if robust else "no formulation applies"
        return f"Robustness does not help on this table: {why}{gap_hint(folds.table)}."
    best = max(working, key=lambda outcome: np.round(folds.mean(outcome.right)[0], 12))
    # The best of several is picked after the fact, so its interval must allow for all of them.
    gain, low, high = interval(folds, best.right - plain, tests=len(robust))
    found = (
        f"the best formulation, {best.method} ({best.settings}), scores "
        f"{folds.mean(best.right)[0]:.3f}, which is {gain:+.3f} from the plain SVM (95% interval "
        f"{low:+.3f} to {high:+.3f}, allowing for the {len(robust)} tried)"
    )
    if low > 0:
        return f"Robustness helps accuracy: {found}."
    rest = "a loss" if high < 0 else "within noise"
    collapses = any(right is None for right in best.by_knob.values())
    more = f" It collapses under stronger guarantees{gap_hint(folds.table)}." * collapses
    return f"Robustness does not help accuracy on this table: {found}. That is {rest}.{more}"
