"""The findings, in sentences whose numbers and conclusions come from the tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from rsvm.study.selection import at, usable
from rsvm.study.summaries import RIVALS

Tables = Mapping[str, pd.DataFrame]
PROMISE_NOTHING = ["nominal", "best_case"]


def findings(tables: Tables, focus: dict[str, Any]) -> list[str]:
    """A finding whose models or laws are not in this study is left out."""
    return [
        *_conservativeness(tables, focus),
        *_crossing(tables["crossing"]),
        *_promises(tables),
        *_tightness(tables["tightness"]),
        *_chernoff(tables["runs"]),
        *_accuracy(tables["accuracy"], tables["runs"]),
        *_cost(tables["runs"], focus),
        *_replicates(tables["replicates"]),
        *_beyond(tables["nonlinear"], tables["imputation"]),
    ]


def _conservativeness(tables: Tables, focus: dict[str, Any]) -> Iterator[str]:
    rows = tables["chebyshev_vs_bernstein"].dropna(subset=["chebyshev", "bernstein"])
    rows = at(rows, focus, "noise")
    if len(rows):
        parts = [
            f"{row.chebyshev:.2f} against {row.bernstein:.2f} at ε = {row.epsilon:g}"
            for row in rows.itertuples()
        ]
        dataset = at(tables["runs"], focus, "dataset").dataset.iloc[0]
        yield (
            "How conservative? Conservativeness is the clearance that a model demands over what "
            f"the true law needs. Under {rows.noise.iloc[0]} noise on {dataset}, Chebyshev's "
            f"against Bernstein's is {'; '.join(parts)}."
        )


def _crossing(crossing: pd.DataFrame) -> Iterator[str]:
    if len(crossing):
        parts = [f"{row.trained_crossing:.4f} at v = {row.v:.3g}" for row in crossing.itertuples()]
        miss = (crossing.trained_crossing - crossing.closed_form).abs().max()
        yield (
            "When to use which? Bernstein is the less conservative below a risk ε that depends on "
            "v = (std / half-width)², which is 1/3 for uniform noise; above it, Chebyshev is. The "
            f"trained models cross at ε = {', '.join(parts)}, within {max(miss, 1e-6):.0e} of the "
            "closed form. Bernstein also needs true bounds and independent features. Without "
            "them, only Chebyshev still has a guarantee, given the true covariance."
        )


def _promises(tables: Tables) -> Iterator[str]:
    runs = tables["runs"]
    fits = usable(runs)
    verdicts = fits[fits.guaranteed].verdict.value_counts()
    outside = fits[~fits.guaranteed & ~fits.formulation.isin(PROMISE_NOTHING)]
    yield (
        f"Do the promises hold? Of {len(runs):,} fits, {(runs.status != 'ok').sum():,} failed and "
        f"{runs.collapsed.sum():,} collapsed. Among the {verdicts.sum():,} others whose "
        f"assumptions hold, {verdicts.get('violated', 0):,} are violated, "
        f"{verdicts.get('holds', 0):,} hold and {verdicts.get('undecided', 0):,} cannot be decided "
        "with this many draws. Outside their assumptions, "
        f"{(outside.verdict == 'violated').sum():,} of {len(outside):,} robust fits are violated."
    )


def _tightness(tightness: pd.DataFrame) -> Iterator[str]:
    ratio = (tightness.violation_max / tightness.bound).groupby(
        [tightness.case, tightness.formulation]
    )
    low, high = ratio.min(), ratio.max()
    yield (
        "Can the bounds be improved? Hardly, for their classes of laws. On each bound's extremal "
        f"law, the worst point's rate is {low['extremal'].min():.2f} ε or more, and "
        f"{(tightness[tightness.case == 'extremal'].verdict == 'violated').sum()} such fits are "
        f"violated; at the same risks, uniform noise gives at most {high['ordinary'].max():.2f} ε. "
        "With dependent features, Bernstein's rate "
        f"reaches {high['comonotone', 'bernstein']:.0f} ε. Chebyshev allows dependence but needs "
        f"the true covariance: told that there is none, it reaches "
        f"{high['comonotone', 'chebyshev']:.1f} ε."
    )


def _chernoff(runs: pd.DataFrame) -> Iterator[str]:
    fits = runs[runs.guaranteed & runs.formulation.isin(["chernoff", "bernstein"])]
    keys = ["dataset", "noise", "seed", "C", "epsilon"]
    pairs = usable(fits).pivot(index=keys, columns="formulation", values="objective").dropna()
    if pairs.shape[1] == 2 and len(pairs):
        gain = 1 - pairs.chernoff / pairs.bernstein
        yield (
            "What does Chernoff gain? With Bernstein's assumptions and guarantee, its objective is "
            f"lower than that of (43) by {gain.median():.1%} in the median and by up to "
            f"{gain.max():.0%}. It is higher in {(gain < -1e-6).sum()} of {len(gain):,} pairs."
        )


def _accuracy(accuracy: pd.DataFrame, runs: pd.DataFrame) -> Iterator[str]:
    # Comonotone noise adapts to each model, so it is no fair test of accuracy.
    robust = ~accuracy.model.isin(PROMISE_NOTHING) & (accuracy.noise != "comonotone")
    rows = accuracy[robust & (accuracy.seeds == accuracy.seeds.max())].dropna(subset="difference")
    if len(rows):
        better, worse = (rows.high < 0).sum(), (rows.low > 0).sum()
        if rows.low.isna().all():
            verdict = "One seed gives no interval, so this study cannot say"
        elif better <= max(worse, 0.05 * len(rows)):
            verdict = "No: it buys a guarantee"
        else:
            verdict = "In some cases"
        by_risk = rows.model.isin(runs.model[runs.epsilon.notna()])
        kinds = by_risk.map({True: "chance-constrained", False: "worst-case"})
        medians = rows.difference.groupby(kinds).median()
        parts = [
            f"{100 * change:+z.2f} points for the {kind} models" for kind, change in medians.items()
        ]
        yield (
            f"Does robustness buy accuracy? {verdict}. With C tuned for each model, the noisy test "
            f"error differs from the plain SVM's by a median of {' and '.join(parts)}. The 95% "
            f"interval lies below 0 in {better} of {len(rows)} comparisons, and above it in "
            f"{worse}; the intervals are not corrected for their number."
        )


def _cost(runs: pd.DataFrame, focus: dict[str, Any]) -> Iterator[str]:
    fits = at(runs[runs.formulation.isin(RIVALS)], focus, "dataset", "noise", "C")
    parts = []
    for name, rows in fits[fits.epsilon == fits.epsilon.min()].groupby("formulation"):
        kept = usable(rows)
        rest = f" and leaves {kept.uncovered.mean():.0%} of the points uncovered" * (len(kept) > 0)
        parts.append(f"{name} collapses in {rows.collapsed.sum()} of {len(rows)} fits{rest}")
    if parts:
        yield (
            "What does a small risk cost? The promise bounds misclassification only for covered "
            f"points, those with ξ < 1. At ε = {fits.epsilon.min():g}, {'; '.join(parts)}."
        )


def _replicates(replicates: pd.DataFrame) -> Iterator[str]:
    fewest = replicates[replicates.k == replicates.k.min()]
    parts = []
    for (name, moments), rows in fewest.groupby(["formulation", "moments"]):
        kept = rows[~rows.collapsed]
        count = f"{(kept.verdict == 'violated').sum()} of {len(kept)}" if len(kept) else "none"
        collapsed = f" ({rows.collapsed.sum()} more collapsed)" if rows.collapsed.any() else ""
        parts.append(f"{count} fits of {name} with {moments} moments{collapsed}")
    yield (
        f"What if the moments are estimated? From {fewest.k.iloc[0]} replicates, the promise to "
        f"the worst point is violated in {'; '.join(parts)}."
    )


def _beyond(nonlinear: pd.DataFrame, imputation: pd.DataFrame) -> Iterator[str]:
    robust = nonlinear[nonlinear.formulation != "nominal"]
    yield (
        f"Do kernels keep the guarantee? {(robust.verdict == 'violated').sum()} of {len(robust)} "
        f"robust kernel models are violated, and {robust.collapsed.sum()} collapsed."
    )
    plain = imputation[imputation.formulation == "nominal"].test_error.iloc[0]
    parts = [
        f"{100 * row.difference:+.1f} points ({100 * row.low:+.1f} to {100 * row.high:+.1f}) at "
        f"ε = {row.epsilon:g}"
        for row in imputation[imputation.formulation == "chebyshev"].itertuples()
    ]
    yield (
        "Does it help with missing values? With three quarters of the pixels missing, imputation "
        f"alone has a test error of {plain:.1%}. Chebyshev changes that by {', '.join(parts)}."
    )
