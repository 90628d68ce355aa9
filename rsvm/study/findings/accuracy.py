"""Which method errs least, and where."""

import pandas as pd

from rsvm.study.findings.evidence import Evidence, Finding, joined
from rsvm.study.regimes.gains import PLAIN

TRAINING = {"exact": "true values", "noisy": "observations"}
NO_INTERVAL = "This study cannot say: that takes two or more methods and repeats."


def _simulated(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["shape"] != "stated"]


def _gain(e: Evidence, row: pd.Series) -> str:
    """One method's gain in one regime, in words."""
    where = f"{row.method}, {row.training} training, {row['shape']}, level {row.level:g}"
    before, after = (
        e.cite("regime_gains", f"{where}: {what}, in percent", 100 * value, ".1f")
        for what, value in (
            ("the plain SVM's error", row.error - row.difference),
            ("its error", row.error),
        )
    )
    return (
        f"from {before}% to {after}% by {e.label(row.method)}, trained on {TRAINING[row.training]} "
        f"with noise of the shape “{e.label(row['shape'])}” at level {row.level:g}"
    )


def which(e: Evidence) -> Finding | None:
    """The best method of each regime."""
    best, question = _simulated(e.tables["regime_winners"]), "When should I use which method?"
    if best.empty:
        return None
    gains = _simulated(e.tables["regime_gains"])
    if gains.low.isna().all():
        return Finding(question, NO_INTERVAL)
    won, sentences = gains[gains.high < 0], []
    for training, rows in best.groupby("training"):
        clear = (
            won[won.training == training].sort_values("error").drop_duplicates(["shape", "level"])
        )
        scope = f"regimes with {training} training"
        count = e.cite("regime_gains", f"{scope}: some method clearly wins", len(clear))
        sentence = (
            f"Trained on {TRAINING[training]}, some method clearly beats the plain SVM in {count} "
            f"of {e.cite('regime_gains', scope, len(rows))} regimes"
        )
        if len(clear):
            sentence += f", and the best is most often {e.labels(clear.method.mode())}"
        sentences.append(f"{sentence}.")
    if idle := sorted(set(best.level) - set(won.level)):
        sentences.append(f"None does at level {joined(map('{:g}'.format, idle))}.")
    detail = (
        f"The largest fall in error is {_gain(e, won.loc[won.difference.idxmin()])}."
        if len(won)
        else ""
    )
    caveat = "A gain that is not clear may still be real: more repeats would narrow its interval."
    return Finding(question, " ".join(sentences), f"{detail} {caveat}".strip())


def robustness(e: Evidence) -> Finding | None:
    """The models with a guarantee, on the stated values."""
    runs, gains = e.tables["runs"], _simulated(e.tables["regime_gains"])
    rows = gains[gains.method.isin(runs.formulation[runs.bound < 1])].dropna(subset="low")
    if rows.empty:
        return None
    parts = []
    for training, some in rows.groupby("training"):
        covers = f"robust models in regimes with {training} training"
        count = e.share("regime_gains", covers, "wins", some.high < 0)
        parts.append(f"{count} comparisons when trained on {TRAINING[training]}")
    won = rows[rows.high < 0]
    lost = e.cite("regime_gains", "robust models, simulated noise: losses", (rows.low > 0).sum())
    return Finding(
        "Does robustness buy accuracy?",
        f"{'In some regimes' if len(won) else 'Not clearly'}. {e.labels(rows.method.unique())}, "
        f"with their knobs tuned, clearly beat the plain SVM in {joined(parts)}. They clearly lose "
        f"in {lost} of these.",
        f"Their largest fall in error is {_gain(e, won.loc[won.difference.idxmin()])}."
        if len(won)
        else "",
    )


def real(e: Evidence) -> Finding | None:
    """The datasets that state their uncertainty."""
    gains = e.tables["regime_gains"]
    rows = gains[(gains["shape"] == "stated") & (gains.method != PLAIN)].dropna(subset="low")
    if rows.empty:
        return None
    count = e.share("regime_gains", "comparisons on real error bars", "wins", rows.high < 0)
    lost = e.cite("regime_gains", "comparisons on real error bars: losses", (rows.low > 0).sum())
    most = e.cite(
        "regime_gains",
        "real error bars: largest mean gain, in points",
        -100 * rows.difference.min(),
        "z.1f",
    )
    return Finding(
        "Do real error bars pay?",
        f"{'In some cases' if (rows.high < 0).any() else 'Not clearly'}. On "
        f"{e.labels(rows.dataset.unique())}, the plain SVM is clearly beaten in {count} "
        f"comparisons, and clearly wins {lost}. The largest mean gain on it is {most} points.",
        "Each rests on one dataset's splits, with the intervals corrected for all the regimes.",
    )


def losses(e: Evidence) -> Finding | None:
    """Where a baseline is the best of all."""
    regimes, errors = e.tables["regimes"], e.tables["regime_errors"]
    scored = regimes.dropna(subset="error").groupby("method", sort=False).certified.count()
    baselines, ours = scored.index[scored == 0], scored.index[scored > 0]
    if not len(baselines) or not len(ours):
        return None
    lead = errors[ours].min(axis=1) - errors[baselines].min(axis=1)
    beaten = lead > 1e-9
    count = e.share("regime_errors", "regimes of single datasets", "a baseline errs least", beaten)
    answer = (
        f"A baseline has a lower mean error than every SVM in {count} regimes of single datasets."
    )
    if beaten.any():
        row = errors.loc[lead.idxmax()]
        points = e.cite(
            "regime_errors", "a baseline's largest lead, in points", 100 * lead.max(), ".1f"
        )
        answer += (
            f" That happens most on {e.labels(errors.dataset[beaten].mode())}. The largest lead is "
            f"{points} points, by {e.label(row[baselines].astype(float).idxmin())} on "
            f"{e.label(row.dataset)}."
        )
    edge = e.share("regimes", "tuned choices", "on the edge of their grid", regimes.edge.notna())
    return Finding(
        "Where do the SVMs lose?",
        answer,
        "The SVMs are linear, and these counts carry no intervals. Of all methods' tuned choices, "
        f"{edge} lie on the edge of their grid.",
    )


def price(e: Evidence) -> Finding | None:
    """The sweep's models at a fixed guarantee."""
    runs, table = e.tables["runs"], e.tables["accuracy"]
    # Comonotone noise adapts to each model, and a mean without the collapsed seeds would flatter.
    fair = (table.noise != "comonotone") & (table.seeds == table.seeds.max())
    rows = table[fair & table.model.isin(runs.model[runs.bound < 1])].dropna(subset="difference")
    if rows.empty:
        return None
    scope = "robust rows of the sweep without comonotone noise or a collapsed seed"
    median, worst = (
        e.cite("accuracy", f"{scope}: {name} difference, in points", 100 * value, "+z.1f")
        for name, value in (
            ("median", rows.difference.median()),
            ("largest", rows.difference.max()),
        )
    )
    edge = e.cite(
        "accuracy", "the sweep's tuned C: share on the edge of the grid", table.edge.mean(), ".0%"
    )
    return Finding(
        "What does a guarantee cost in accuracy?",
        f"At the focus η and ε, it changes the plain SVM's error in the sweep by {median} points "
        f"in the median, and by {worst} at worst.",
        "That leaves out comonotone noise, and the models that collapsed on some seed. Only C is "
        f"tuned, and {edge} of the choices lie at an end of the sweep's grid.",
    )


def imputation(e: Evidence) -> Finding | None:
    """Missing pixels."""
    table = e.tables["imputation"]
    if (rows := table[table.formulation == "chebyshev"]).empty:
        return None
    row, plain = rows.loc[rows.difference.idxmin()], table[table.formulation == PLAIN].iloc[0]
    covers = f"chebyshev at ε = {row.epsilon:g} on missing pixels: difference, in points"
    return Finding(
        "Does it help with missing values?",
        f"{'Yes' if row.high < 0 else 'Not clearly'}. Imputation alone errs on "
        f"{e.cite('imputation', 'test error of imputation alone', plain.test_error, '.1%')}, and "
        "Chebyshev at best changes that by "
        f"{e.cite('imputation', covers, 100 * row.difference, '+.1f')} points.",
    )
