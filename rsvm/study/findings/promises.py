"""Whether the promises hold: within their assumptions, and under strain."""

import pandas as pd

from rsvm.study.findings.evidence import Evidence, Finding, joined
from rsvm.study.selection import RIVALS, usable


def _violated(e: Evidence, table: str, covers: str, fits: pd.DataFrame) -> str:
    return e.share(table, covers, "violated", fits.verdict == "violated")


def _yes(fits: pd.DataFrame) -> str:
    return "No" if (fits.verdict == "violated").any() else "Yes"


def hold(e: Evidence) -> Finding | None:
    """The verdicts of the sweep."""
    runs = e.tables["runs"]
    fits, scope = usable(runs), "fits that did not collapse, within their assumptions"
    inside, outside = fits[fits.guaranteed], fits[~fits.guaranteed & (fits.bound < 1)]
    if inside.empty:
        return None
    undecided = e.cite("runs", f"{scope}: undecided", (inside.verdict == "undecided").sum())
    beyond = "fits that promise something and did not collapse, outside their assumptions"
    return Finding(
        "Do the promises hold?",
        f"{_yes(inside)}: {_violated(e, 'runs', scope, inside)} fits are violated where their "
        f"assumptions hold, and {_violated(e, 'runs', beyond, outside)} where they do not.",
        f"Of the former, {undecided} lie too near their bound to be decided with this many draws. "
        f"Left out are the {e.share('runs', 'fits in all', 'collapsed', runs.collapsed)} fits that "
        f"collapsed, and {e.cite('runs', 'fits that failed', (runs.status != 'ok').sum())} that "
        "failed.",
    )


def correlations(e: Evidence) -> Finding | None:
    """Dependence that is stated, and dependence that is not."""
    fits, answer, detail = usable(e.tables["runs"]), "", ""
    chebyshev, bernstein = (fits[(fits.noise == "correlated") & (fits.model == k)] for k in RIVALS)
    if len(chebyshev):
        count = _violated(e, "runs", "chebyshev's fits under stated correlations", chebyshev)
        answer = f"{_yes(chebyshev)}, if it is told of them: {count} fits are violated."
        if len(bernstein):
            count = _violated(e, "runs", "bernstein's fits under correlations", bernstein)
            answer += f" Bernstein can take only the marginals, and {count} of its fits are."
    table = e.tables["guarantee"]
    worst = table[table.noise == "comonotone"].groupby("model").worst_over_bound.max()
    parts = [
        f"{e.cite('guarantee', f'{name}: largest sampled rate over ε, comonotone', ratio, '.2f')} "
        f"ε for {name.title()}"
        for name, ratio in worst.reindex(RIVALS).dropna().items()
    ]
    if parts:
        detail = (
            "Where the features all move against the model, and it is told that they are "
            f"uncorrelated, the worst sampled rate is {joined(parts)}."
        )
    if not answer + detail:
        return None
    return Finding("Does Chebyshev survive correlations?", answer or detail, detail * bool(answer))


def misstated(e: Evidence) -> Finding | None:
    """How far the true deviation may exceed the stated one."""
    table = e.tables["breaking"]
    rows, sentences = table[(table.noise == "uniform_box") & table.model.isin(RIVALS)], []
    for epsilon, some in rows.groupby("epsilon", sort=False):
        parts = []
        for name, ratio in zip(some.model, some.breaks_at, strict=True):
            covers = f"{name}: ratio at which it breaks, uniform noise, ε = {epsilon:g}"
            parts.append(f"{e.cite('breaking', covers, ratio, '.1f')} for {name.title()}")
        sentences.append(f"{joined(parts)} at ε = {epsilon:g}")
    if not sentences:
        return None
    return Finding(
        "How wrong may an error bar be?",
        "A promise breaks once uniform noise is some times what was stated: "
        f"{'; '.join(sentences)}.",
        "That slack is the bound's conservativeness, and belongs to this law: on its extremal law "
        "a bound has next to none.",
    )


def estimated(e: Evidence) -> Finding:
    """Moments from a few replicates."""
    table = e.tables["replicates"]
    fits, k = table[~table.collapsed], table.k.min()
    parts = [
        f"{_violated(e, 'replicates', f'fits with {moments} moments from {k} replicates', rows)} "
        f"with {moments} moments"
        for moments, rows in fits[fits.k == k].groupby("moments")
    ]
    reach = table[table.formulation == "bernstein"].groupby("k").reach.mean()
    first, most = (
        e.cite(
            "replicates", f"bernstein's reach over the bounds', {at} replicates", reach[at], ".2f"
        )
        for at in (k, reach.idxmax())
    )
    detail = (
        f"With {k} replicates the bounds on a mean fill most of the box, which leaves the noise no "
        f"room: Bernstein's set reaches {first} times as far as the box. With {reach.idxmax()} "
        "they leave room for an ellipsoid, which (43) adds without cutting it, and the set reaches "
        f"{most} times as far. So (43) can collapse more often with more replicates; (47) stays in "
        "the box."
    )
    return Finding(
        "What if the moments are estimated?",
        f"It depends on the estimate. From {k} replicates, the violated fits are {joined(parts)}.",
        detail * bool(reach.idxmax() != k),
    )


def kernels(e: Evidence) -> Finding:
    """The verdicts on the kernel models."""
    table = e.tables["nonlinear"]
    fits = table[(table.bound < 1) & ~table.collapsed]
    count = _violated(e, "nonlinear", "robust kernel models that did not collapse", fits)
    return Finding(
        "Do kernels keep the guarantee?",
        f"{_yes(fits)}: {count} fits are violated.",
        "With a kernel, Chebyshev's promise is for the law that it is told.",
    )
