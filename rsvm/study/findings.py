"""The findings, in sentences whose numbers and conclusions come from the tables."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pandas as pd

from rsvm.study.config import Focus
from rsvm.study.selection import RIVALS, at, usable

Tables = Mapping[str, pd.DataFrame]
# From a table's name, what a number covers, the number and its format, to its text.
Cite = Callable[[str, str, float, str], str]


def findings(tables: Tables, focus: Focus) -> tuple[list[str], pd.DataFrame]:
    """The sentences, and a table of each number in them, with what it covers and its source.

    A finding whose models or laws are not in this study is left out.
    """
    cited = []

    def cite(table: str, covers: str, value: float, form: str) -> str:
        cited.append((covers, value, table))
        return format(value, form)

    runs = tables["runs"]
    sentences = [
        *_conservativeness(cite, tables["chebyshev_vs_bernstein"], runs, focus),
        *_crossing(cite, tables["crossing"]),
        *_promises(cite, runs),
        *_dependence(cite, tables["guarantee"]),
        *_tightness(cite, tables["tightness"]),
        *_chernoff(cite, runs),
        *_accuracy(cite, tables["accuracy"], runs),
        *_cost(cite, runs, focus),
        *_replicates(cite, tables["replicates"]),
        *_kernels(cite, tables["nonlinear"]),
        *_imputation(cite, tables["imputation"]),
    ]
    return sentences, pd.DataFrame(cited, columns=["quantity", "value", "source"])


def _conservativeness(
    cite: Cite, table: pd.DataFrame, runs: pd.DataFrame, focus: Focus
) -> Iterator[str]:
    rows, runs = at(table.dropna(subset=RIVALS), focus, "noise"), at(runs, focus, "dataset")
    parts = []
    for row in rows.itertuples():
        where, values = f"ε = {row.epsilon:g}, {row.noise}, {runs.dataset.iloc[0]}", []
        for name in RIVALS:
            covers = f"{name}: median conservativeness of the fits that did not collapse, {where}"
            text = cite("chebyshev_vs_bernstein", covers, getattr(row, name), ".2f")
            fits = runs[(runs.formulation == name) & (runs.noise == row.noise)]
            flat = fits[fits.epsilon == row.epsilon].groupby("seed").collapsed.any()
            if flat.any():
                count = cite("runs", f"{name}: seeds that collapsed, {where}", flat.sum(), "d")
                seeds = cite("runs", f"{name}: seeds, {where}", len(flat), "d")
                text += f" (it collapsed on {count} of {seeds} seeds)"
            values.append(text)
        parts.append(f"{' against '.join(values)} at ε = {row.epsilon:g}")
    if parts:
        yield (
            "How conservative? Conservativeness is the clearance that a model demands over what "
            f"the true law needs. Under {rows.noise.iloc[0]} noise on {runs.dataset.iloc[0]}, "
            "among the fits that did not collapse, Chebyshev's against Bernstein's is "
            f"{'; '.join(parts)}."
        )


def _crossing(cite: Cite, crossing: pd.DataFrame) -> Iterator[str]:
    parts = [
        cite("crossing", f"ε at which the trained models tie, v = {v:.3g}", epsilon, ".4f")
        + f" at v = {v:.3g}"
        for v, epsilon in zip(crossing.v, crossing.trained_crossing, strict=True)
    ]
    if parts:
        miss = max((crossing.trained_crossing - crossing.closed_form).abs().max(), 1e-6)
        within = cite("crossing", "bound on their distance from the closed form", miss, ".0e")
        yield (
            "When to use which? Bernstein is the less conservative below a risk ε that depends on "
            "v = (std / half-width)², which is 1/3 for uniform noise; above it, Chebyshev is. The "
            f"trained models cross at ε = {', '.join(parts)}, within {within} of the closed form. "
            "Bernstein also needs true bounds and independent features. Without them, only "
            "Chebyshev still has a guarantee, given the true covariance."
        )


def _promises(cite: Cite, runs: pd.DataFrame) -> Iterator[str]:
    def count(covers: str, mask: pd.Series) -> str:
        return cite("runs", f"fits {covers}", mask.sum(), ",d")

    fits, scope = usable(runs), "that did not collapse, within their assumptions"
    inside, outside = fits.guaranteed, ~fits.guaranteed & (fits.bound < 1)
    violated, holds, undecided = (
        count(f"{scope}: {verdict}", inside & (fits.verdict == verdict))
        for verdict in ("violated", "holds", "undecided")
    )
    beyond = "that promise something and did not collapse, outside their assumptions"
    yield (
        f"Do the promises hold? Of {count('in all', runs.status.notna())} fits, "
        f"{count('that failed', runs.status != 'ok')} failed and "
        f"{count('that collapsed', runs.collapsed)} collapsed. Among the {count(scope, inside)} "
        f"others whose assumptions hold, {violated} are violated, {holds} hold and {undecided} "
        "cannot be decided with this many draws. Outside their assumptions, "
        f"{count(f'{beyond}: violated', outside & (fits.verdict == 'violated'))} of "
        f"{count(beyond, outside)} robust fits are violated."
    )


def _dependence(cite: Cite, guarantee: pd.DataFrame) -> Iterator[str]:
    worst = guarantee[guarantee.noise == "comonotone"].groupby("model").worst_over_bound.max()
    parts = [
        f"{cite('guarantee', f'{name}: largest sampled rate over ε, comonotone', ratio, '.2f')} ε "
        f"for {name}"
        for name, ratio in worst.reindex(RIVALS).dropna().items()
    ]
    if parts:
        yield (
            "What if the features are dependent? Under comonotone noise, which the models are told "
            "is uncorrelated, the largest sampled rate of any point in the sweep is "
            f"{' and '.join(parts)}. Chebyshev allows dependence only if it is told of it."
        )


def _tightness(cite: Cite, tightness: pd.DataFrame) -> Iterator[str]:
    ratio, case = tightness.violation_max / tightness.bound, tightness.case
    cite_, extremal = partial(cite, "tightness"), case == "extremal"
    least = cite_("least sampled rate over ε, extremal laws", ratio[extremal].min(), ".2f")
    most = cite_(
        "largest sampled rate over ε, uniform noise", ratio[case == "ordinary"].max(), ".2f"
    )
    broken = (extremal & (tightness.verdict == "violated")).sum()
    yield (
        "Are the bounds attained? On each bound's extremal law, which for Bernstein has one "
        f"feature, the worst point's rate is {least} ε or more, and "
        f"{cite_('fits violated by extremal laws', broken, 'd')} such fits are violated. At the "
        f"same risks, uniform noise on 10 features gives at most {most} ε."
    )


def _chernoff(cite: Cite, runs: pd.DataFrame) -> Iterator[str]:
    fits = runs[runs.guaranteed & runs.formulation.isin(["chernoff", "bernstein"])]
    keys = ["dataset", "noise", "seed", "C", "epsilon"]
    pairs = usable(fits).pivot(index=keys, columns="formulation", values="objective").dropna()
    if pairs.shape[1] == 2 and len(pairs):
        gain, scope = 1 - pairs.chernoff / pairs.bernstein, "guaranteed pairs of chernoff and (43)"
        median = cite("runs", f"{scope}: median gain", gain.median(), ".1%")
        most = cite("runs", f"{scope}: largest gain", gain.max(), ".0%")
        losses = cite("runs", f"{scope}: losses", (gain < -1e-6).sum(), "d")
        yield (
            "What does Chernoff gain? With Bernstein's assumptions and guarantee, its objective is "
            f"lower than that of (43) by {median} in the median and by up to {most}. It is higher "
            f"in {losses} of {cite('runs', scope, len(gain), ',d')} pairs without a collapse."
        )


def _accuracy(cite: Cite, accuracy: pd.DataFrame, runs: pd.DataFrame) -> Iterator[str]:
    robust = accuracy[accuracy.model.isin(runs.model[runs.bound < 1])].dropna(subset="difference")
    # Comonotone noise adapts to each model, so it is no fair test of accuracy.
    fair = robust[(robust.noise != "comonotone") & (robust.seeds == accuracy.seeds.max())]

    def tally(rows: pd.DataFrame, scope: str) -> str:
        counts = {"better": (rows.high < 0).sum(), "worse": (rows.low > 0).sum(), "all": len(rows)}
        better, worse, total = (
            cite("accuracy", f"{scope}: {k}", v, "d") for k, v in counts.items()
        )
        return f"below 0 in {better} and above it in {worse} of the {total}"

    if not len(fair):
        return
    if fair.low.isna().all():
        verdict = "One seed gives no interval, so this study cannot say"
    elif (fair.high < 0).sum() <= max((fair.low > 0).sum(), 0.05 * len(fair)):
        verdict = "Not at this study's level of noise"
    else:
        verdict = "In some cases"
    scope = "robust rows without comonotone noise or a collapsed seed"
    median = cite(
        "accuracy", f"{scope}: median, in points", 100 * fair.difference.median(), "+z.2f"
    )
    yield (
        f"Does robustness buy accuracy? {verdict}. With C tuned for each model, the 95% interval "
        f"of its noisy test error less the plain SVM's lies {tally(robust, 'robust rows')} rows "
        "of robust models. Leaving out comonotone noise, which adapts to each model, and the rows "
        f"in which a seed collapsed, it lies {tally(fair, scope)}, whose median difference is "
        f"{median} points. The intervals are not corrected for their number."
    )


def _cost(cite: Cite, runs: pd.DataFrame, focus: Focus) -> Iterator[str]:
    fits = at(runs[runs.formulation.isin(RIVALS)], focus, "dataset", "noise", "C")
    parts, epsilon = [], fits.epsilon.min()
    for name, rows in fits[fits.epsilon == epsilon].groupby("formulation"):
        scope, kept = f"{name} at the focus and ε = {epsilon:g}", usable(rows)
        flat = cite("runs", f"{scope}: collapsed", rows.collapsed.sum(), "d")
        total = cite("runs", f"{scope}: fits", len(rows), "d")
        parts.append(f"{name} collapses in {flat} of {total} fits")
        if len(kept):
            share = cite("runs", f"{scope}: mean share uncovered", kept.uncovered.mean(), ".0%")
            parts[-1] += f" and otherwise leaves {share} of the points uncovered"
    if parts:
        yield (
            "What does a small risk cost? The promise bounds misclassification only for covered "
            f"points, those with ξ < 1. At the focus and ε = {epsilon:g}, {'; '.join(parts)}."
        )


def _tally(cite: Cite, table: str, scope: str, fits: pd.DataFrame) -> str:
    """How many of the fits are violated, and how many more collapsed."""
    kept = fits[~fits.collapsed]
    counts = {"violated": (kept.verdict == "violated").sum(), "not collapsed": len(kept)}
    counts["collapsed"] = len(fits) - len(kept)
    violated, total, flat = (cite(table, f"{scope}: {k}", v, "d") for k, v in counts.items())
    return f"{violated} of {total} {scope} ({flat} more collapsed)"


def _replicates(cite: Cite, replicates: pd.DataFrame) -> Iterator[str]:
    k = replicates.k.min()
    parts = [
        _tally(cite, "replicates", f"fits of {name} with {moments} moments", rows)
        for (name, moments), rows in replicates[replicates.k == k].groupby(
            ["formulation", "moments"]
        )
    ]
    yield (
        f"What if the moments are estimated? From {k} replicates, the promise to the worst point "
        f"is violated in {'; '.join(parts)}."
    )


def _kernels(cite: Cite, nonlinear: pd.DataFrame) -> Iterator[str]:
    tally = _tally(cite, "nonlinear", "robust kernel models", nonlinear[nonlinear.bound < 1])
    yield f"Do kernels keep the guarantee? It is violated in {tally}."


def _imputation(cite: Cite, imputation: pd.DataFrame) -> Iterator[str]:
    plain, parts = imputation[imputation.formulation == "nominal"].test_error.iloc[0], []
    for _, row in imputation[imputation.formulation == "chebyshev"].iterrows():
        scope = f"chebyshev at ε = {row.epsilon:g} on missing pixels, in points"
        change, low, high = (
            cite("imputation", f"{scope}: {key}", 100 * row[key], "+.1f")
            for key in ("difference", "low", "high")
        )
        parts.append(f"{change} points ({low} to {high}) at ε = {row.epsilon:g}")
    error = cite("imputation", "test error of imputation alone", plain, ".1%")
    yield (
        "Does it help with missing values? With three quarters of the pixels missing, imputation "
        f"alone has a test error of {error}. Chebyshev changes that by {', '.join(parts)}."
    )
