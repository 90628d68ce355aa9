"""What a comparison shows: its tables, and its conclusions in words."""

import pandas as pd

from rsvm.arrays import Array
from rsvm.formulations import FORMULATIONS
from rsvm.selection.folds import Folds
from rsvm.selection.ranking import ranking
from rsvm.tables.comparison import BOOSTING, ERRORS_ALONE, NO_UNCERTAINTY, Comparison, Outcome
from rsvm.tables.messages import gap_hint
from rsvm.tables.methods import PLAIN

Outcomes = dict[str, Outcome]
FOR_ACCURACY = ("expected_hinge", "deconvolved nominal", "deconvolved expected_hinge")


def _row(folds: Folds, right: Array, plain: Array) -> dict[str, float]:
    names = ("difference", "difference_low", "difference_high")
    limits = (0.0, 0.0, 0.0) if right is plain else folds.difference(right, plain)
    return {"accuracy": folds.score(right).mean, **dict(zip(names, limits, strict=True))}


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


def conclusions(comparison: Comparison, outcomes: Outcomes) -> list[str]:
    """The plain SVM, robustness, and the two yardsticks, in a sentence or two each."""
    folds, plain, boosting = comparison.folds, outcomes[PLAIN.name].right, outcomes[BOOSTING].right
    constant, (gain, low, _) = folds.score(folds.guess).mean, folds.difference(boosting, plain)
    lines = [
        f"A plain SVM scores {folds.score(plain).mean:.3f}, and always guessing one class "
        f"{constant:.3f}.",
        *_error_bars(folds, outcomes),
        _robustness(comparison, outcomes),
        f"Gradient boosting scores {folds.score(boosting).mean:.3f}, "
        f"{'better than' if low > 0 else 'no clear gain on'} the plain SVM ({gain:+z.3f}).",
    ]
    built_in = (*FORMULATIONS, *FOR_ACCURACY, BOOSTING, ERRORS_ALONE)
    for name, outcome in outcomes.items():
        if not outcome.robust and name not in built_in:
            gain, low, high = folds.difference(outcome.right, plain)
            lines.append(
                f"{name} ({outcome.settings}), which promises nothing, is {gain:+z.3f} from the "
                f"plain SVM (95% interval {low:+z.3f} to {high:+z.3f})."
            )
    if (alone := outcomes.get(ERRORS_ALONE)) is not None:
        score = f"{folds.score(alone.right).mean:.3f} against {constant:.3f}"
        if folds.difference(alone.right, folds.guess)[1] > 0:
            lines.append(
                f"The error bars alone predict the label ({score}). So they carry signal, which a "
                "robust SVM treats as noise; check that they were not set with the label known."
            )
        else:
            lines.append(f"The error bars alone do not clearly predict the label ({score}).")
    return lines


def _error_bars(folds: Folds, outcomes: Outcomes) -> list[str]:
    """On the methods that spend the error bars on accuracy, and promise nothing."""
    if not (tried := [outcomes[name] for name in FOR_ACCURACY if name in outcomes]):
        return []
    found, low, high = _best(folds, tried, len(tried), outcomes[PLAIN.name].right)[1:]
    if low > 0:
        return [f"The error bars pay: the best method that promises nothing, {found}."]
    rest = "a loss" if high < 0 else "within noise"
    found = f"the best method that promises nothing, {found}"
    return [f"The error bars do not clearly pay: {found}. That is {rest}."]


def _best(
    folds: Folds, among: list[Outcome], tried: int, plain: Array
) -> tuple[Outcome, str, float, float]:
    """The best, its result in words, and the limits of its gain."""
    best = among[ranking([-folds.score(outcome.right).mean for outcome in among])[0]]
    # The best of several is picked after the fact, so its interval must allow for all of them.
    gain, low, high = folds.difference(best.right, plain, tests=tried)
    found = (
        f"{best.method} ({best.settings}), scores {folds.score(best.right).mean:.3f}, which is "
        f"{gain:+z.3f} from the plain SVM (95% interval {low:+z.3f} to {high:+z.3f}, allowing for "
        f"the {tried} tried)"
    )
    return best, found, low, high


def _robustness(comparison: Comparison, outcomes: Outcomes) -> str:
    folds, table, plain = comparison.folds, comparison.table, outcomes[PLAIN.name].right
    robust = [outcome for outcome in outcomes.values() if outcome.robust]
    if not (table.layout.states_uncertainty or table.layout.has_gaps):
        return f"Robustness was not tested: {NO_UNCERTAINTY}."
    if not robust:
        return "Robustness was not tested: no formulation that makes a promise was run."
    if not (working := [outcome for outcome in robust if not outcome.collapsed]):
        return (
            "Robustness was not tested: every robust formulation that applies collapses, unless "
            f"its guarantee is weaker than those tried first{gap_hint(table)}."
        )
    best, found, low, high = _best(folds, working, len(robust), plain)
    found = f"the best robust formulation, {found}"
    if low > 0:
        return f"Robustness helps accuracy: {found}."
    rest = "a loss" if high < 0 else "within noise"
    collapses = any(right is None for right in best.by_knob.values())
    more = f" It collapses under stronger guarantees{gap_hint(table)}." * collapses
    return f"Robustness does not help accuracy on this table: {found}. That is {rest}.{more}"
