"""The paper's tables."""

from pathlib import Path

import pandas as pd

from rsvm.study import export
from rsvm.study.catalogue import MEASURED
from rsvm.study.config import Presentation
from rsvm.study.findings import findings
from rsvm.study.regimes import gains
from rsvm.study.selection import RIVALS, at, paired, tuned, usable

FIT = ["dataset", "noise", "level", "seed", "C", "epsilon"]


def summarise(tables: Path, config: Presentation) -> dict[str, pd.DataFrame]:
    """Each summary by name, from a folder of the study's other tables."""
    read = {name: export.read(tables, name) for name in MEASURED}
    runs, regimes, focus = read["runs"], read["regimes"], config.focus
    gained = gains.gains(regimes)
    summaries = {
        "datasets": read["inventory"],
        "guarantee": guarantee(runs),
        "chebyshev_vs_bernstein": chebyshev_vs_bernstein(at(runs, focus, "dataset", "level")),
        "crossing": crossing(read["frontier"]),
        "breaking": breaking(read["misstated"]),
        "estimated": estimated(read["replicates"]),
        "regime_winners": gains.winners(gained),
        "regime_methods": gains.records(regimes, gained),
        "regime_gains": gained,
        "regime_errors": gains.errors(regimes),
        "accuracy": accuracy(at(runs, focus, "eta", "epsilon")),
        "imputation": imputation(read["missing"]),
        "identities": identities(read["equivalences"], runs),
    }
    return summaries | {"findings": findings(read | summaries, config)[1]}


def guarantee(runs: pd.DataFrame) -> pd.DataFrame:
    """Verdicts by model and law, apart for the fits whose assumptions hold."""
    keys = ["model", "noise", "guaranteed"]
    kept = usable(runs).reindex(runs.index)
    counts = runs[keys].assign(
        fits=1,
        failed=runs.status != "ok",
        collapsed=runs.collapsed,
        **{verdict: kept.verdict == verdict for verdict in ("holds", "undecided", "violated")},
    )
    worst = runs[keys].assign(
        worst_violation=kept.violation_max,
        worst_over_bound=kept.violation_max / kept.bound.where(kept.bound.between(0, 1, "neither")),
    )
    return counts.groupby(keys).sum().join(worst.groupby(keys).max()).reset_index()


def chebyshev_vs_bernstein(runs: pd.DataFrame) -> pd.DataFrame:
    """By law and risk: each bound's conservativeness, and who wins on the same data and C."""
    keys, ok = ["noise", "epsilon"], runs[runs.status == "ok"]
    rivals = ok[ok.formulation.isin(RIVALS)]
    chances = ok[ok.bound.between(0, 1, "neither") & ok.epsilon.notna()]
    table = chances.groupby(keys).size().to_frame()[[]]

    def by_model(rows: pd.DataFrame, column: str, how: str, name: str) -> pd.Series:
        return rows[rows.model == name].groupby(keys)[column].agg(how)

    for name in dict.fromkeys([*RIVALS, "bernstein_box", "chernoff", *sorted(set(chances.model))]):
        table[name] = by_model(usable(ok), "conservativeness", "median", name)
    objectives = rivals.pivot(index=FIT, columns="formulation", values="objective")
    objectives = objectives.reindex(columns=RIVALS).dropna()
    lower = objectives.bernstein < objectives.chebyshev * (1 - 1e-6)
    table["bernstein_wins"] = lower.groupby(keys).mean()
    best = tuned(rivals)
    both = best[best.duplicated(["noise", "epsilon", "seed"], keep=False)]
    for name in RIVALS:
        table[f"{name}_guaranteed"] = by_model(ok, "guaranteed", "all", name)
        table[f"{name}_exact"] = by_model(usable(ok), "violation_exact", "max", name)
        table[f"{name}_error"] = by_model(both, "noisy_test_error", "mean", name)
        table[f"{name}_collapsed"] = by_model(ok, "collapsed", "mean", name)
    return table.reset_index().assign(level=runs.level.max())


def crossing(frontier: pd.DataFrame) -> pd.DataFrame:
    """For each relative variance, where the bounds meet in closed form and as trained."""
    table = frontier[frontier.kind != "trained"].pivot_table("epsilon", "v", "kind")
    return table.reindex(columns=["closed_form", "trained_crossing"]).dropna().reset_index()


def breaking(misstated: pd.DataFrame) -> pd.DataFrame:
    """By law, model and risk: how many times the stated noise the true noise may be."""
    columns = ["noise", "model", "epsilon", "guaranteed", "breaks_at"]
    return misstated[columns].drop_duplicates(ignore_index=True)


def estimated(replicates: pd.DataFrame) -> pd.DataFrame:
    """By estimate and number of replicates: how many fits collapsed, or are violated."""
    rows = replicates.assign(violated=(replicates.verdict == "violated") & ~replicates.collapsed)
    counts = {name: (name, "sum") for name in ("collapsed", "violated")}
    groups = rows.groupby(["formulation", "moments", "k"])
    return groups.agg(fits=("seed", "size"), **counts, reach=("reach", "mean")).reset_index()


def accuracy(runs: pd.DataFrame) -> pd.DataFrame:
    """Noisy test error at tuned C, and its difference from the plain SVM's on the same seeds."""
    best, cell = tuned(runs), ["dataset", "noise", "level", "seed"]
    plain = best[best.formulation == "nominal"].set_index(cell).noisy_test_error.rename("plain")
    keys = ["dataset", "noise", "level", "model"]
    table = paired(best, keys, "noisy_test_error", best.join(plain, on=cell).plain)
    groups = best.assign(edge=best.C.isin([runs.C.min(), runs.C.max()])).groupby(keys, dropna=False)
    others = groups[["test_error", "worst_case_test_error", "uncovered"]].mean()
    others["median_C"], others["edge"] = groups.C.median(), groups.edge.mean()
    return table.join(others, on=keys)


def identities(equivalences: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """The largest relative difference between programs that should agree, primal and dual too."""
    pairs = pd.DataFrame({"check": equivalences.identity, "fits": 2, "largest": equivalences.gap})
    gaps = runs.dropna(subset="gap").groupby("model").gap.agg(fits="size", largest="max")
    gaps.insert(0, "check", gaps.index + ": primal = dual")
    return pd.concat([pairs, gaps], ignore_index=True)


def imputation(missing: pd.DataFrame) -> pd.DataFrame:
    """Test error on missing pixels, and its paired difference from imputation alone."""
    plain = missing[missing.formulation == "nominal"].set_index("seed").test_error
    kept = missing[~missing.collapsed]
    return paired(kept, ["formulation", "epsilon"], "test_error", kept.seed.map(plain))
