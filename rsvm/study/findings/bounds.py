"""The headline: how much each bound demands."""

import numpy as np

from rsvm.study.findings.evidence import Evidence, Finding, joined
from rsvm.study.selection import RIVALS, at, at_focus, usable


def conservativeness(e: Evidence) -> Finding | None:
    """Which demands less at each risk, and by how much at the smallest."""
    table = e.tables["chebyshev_vs_bernstein"]
    # Outside its assumptions a bound may demand less only because its promise is broken.
    promised = table.chebyshev_guaranteed.eq(True) & table.bernstein_guaranteed.eq(True)
    finite = np.isfinite(table[RIVALS].astype(float)).all(axis=1)
    rows = at(table[promised & finite], e.focus, "noise")
    if rows.empty:
        return None
    runs, row = at_focus(e.tables["runs"], e.focus), rows.iloc[0]
    where, demands, notes = f"ε = {row.epsilon:g}, {row.noise}, {runs.dataset.iloc[0]}", [], ""
    for name in RIVALS:
        covers = f"{name}: median conservativeness of the fits that did not collapse, {where}"
        demands.append(e.cite("chebyshev_vs_bernstein", covers, row[name], ".2f"))
        fits = runs[
            (runs.model == name) & (runs.noise == row.noise) & (runs.epsilon == row.epsilon)
        ]
        if (flat := fits.groupby("seed").collapsed.any()).any():
            share = e.share("runs", f"{name}: seeds, {where}", "collapsed", flat)
            notes += f" {name.title()} collapsed there on {share} seeds, which are left out."
    sides = [
        f"{name} demands less at ε = {joined(map('{:g}'.format, risks))}"
        for name, lower in (("Bernstein", True), ("Chebyshev", False))
        if len(risks := rows.epsilon[(rows.bernstein < rows.chebyshev) == lower])
    ]
    return Finding(
        "How conservative is Chebyshev against Bernstein?",
        f"{'; '.join(sides)}. At ε = {row.epsilon:g}, Chebyshev demands {demands[0]} times the "
        f"clearance that the noise needs, and Bernstein {demands[1]} times.{notes}",
        f"That is for the dataset “{e.label(runs.dataset.iloc[0])}”, under the noise "
        f"“{e.label(row.noise)}”{f' at level {row.level:g}' * bool(row.level > 0)}.",
    )


def crossing(e: Evidence) -> Finding | None:
    """The risk at which they demand the same."""
    if (table := e.tables["crossing"]).empty:
        return None
    row = table.loc[(table.v - 1 / 3).abs().idxmin()]
    covers = f"ε at which the trained models tie, v = {row.v:.3g}"
    epsilon = e.cite("crossing", covers, row.trained_crossing, ".4f")
    miss = max((table.trained_crossing - table.closed_form).abs().max(), 1e-6)
    within = e.cite("crossing", "bound on their distance from the closed form", miss, ".0e")
    noise = "uniform noise" if abs(row.v - 1 / 3) < 1e-6 else f"v = {row.v:.3g}"
    return Finding(
        "Where do they cross?",
        f"At ε = {epsilon} for {noise}, and lower the looser the bounds are beside the deviation.",
        "The crossing depends only on v = (std / half-width)². Trained models meet within "
        f"{within} of its closed form. Bernstein also needs true bounds and independent features.",
    )


def tightness(e: Evidence) -> Finding:
    """Whether anything with the same assumptions demands less."""
    table, runs = e.tables["tightness"], e.tables["runs"]
    ratios = (table.violation_max / table.bound)[table.case == "extremal"].groupby(
        table.formulation
    )
    least = {
        name: e.cite("tightness", f"{name}: least sampled rate over ε, extremal law", ratio, ".2f")
        for name, ratio in ratios.min().items()
    }
    answer = "Chebyshev's cannot, from the moments alone: some law with those moments attains it."
    detail = (
        f"On that law its least sampled rate is {least['chebyshev']} ε, with a sampling error. "
        f"Bernstein's is nearly attained, at {least['bernstein']} ε, by a law on one feature, "
        "which says nothing of more."
    )
    fits = usable(runs[runs.guaranteed & runs.formulation.isin(["chernoff", "bernstein"])])
    keys = ["dataset", "noise", "level", "seed", "C", "epsilon"]
    pairs = fits.pivot(index=keys, columns="formulation", values="objective").dropna()
    if pairs.shape[1] == 2 and len(pairs):
        gain, scope = 1 - pairs.chernoff / pairs.bernstein, "guaranteed pairs of chernoff and (43)"
        median = e.cite("runs", f"{scope}: median gain", gain.median(), ".1%")
        most = e.cite("runs", f"{scope}: largest gain", gain.max(), ".0%")
        answer += (
            f" Bernstein's {'can' if gain.max() > 1e-6 else 'could not here'}: with the same "
            f"assumptions, Chernoff's objective is lower by {median} in the median, and by up to "
            f"{most}."
        )
        detail += (
            " Chernoff's objective is the higher in "
            f"{e.share('runs', scope, 'losses', gain < -1e-6)} pairs."
        )
    return Finding("Can the bounds be improved?", answer, detail)


def cost(e: Evidence) -> Finding | None:
    """How many points the promise leaves out at the smallest risk."""
    runs = e.tables["runs"]
    fits = at_focus(runs[runs.formulation.isin(RIVALS)], e.focus, "noise", "C")
    parts, epsilon = [], fits.epsilon.min()
    for name, rows in usable(fits[fits.epsilon == epsilon]).groupby("formulation"):
        covers = f"{name} at the focus and ε = {epsilon:g}: mean share uncovered"
        parts.append(f"{name.title()} {e.cite('runs', covers, rows.uncovered.mean(), '.0%')}")
    if not parts:
        return None
    return Finding(
        "What does a small risk cost?",
        f"Coverage. At ε = {epsilon:g} the models leave these shares of the training points "
        f"uncovered: {joined(parts)}.",
        "A promise bounds misclassification only for covered points, those with a slack below 1. "
        "A fit that collapsed covers none, and is left out here.",
    )
