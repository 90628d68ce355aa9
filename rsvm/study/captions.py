"""The summaries as a paper prints them: titles, captions, headers, units and digits."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from rsvm.phrases import renamed
from rsvm.reporting.tables import cell
from rsvm.study.selection import RIVALS

NAME, YES = "name", "yes"  # in place of a format: a name that has a label, and yes or no
PERCENT, POINTS = ".1%", "+z.1%"  # written without the sign, which the header has


class Caption(NamedTuple):
    """The first `keys` columns name a row, and LaTeX makes headings of the first `groups`.

    A column without a header is a model's, and has the format `models`.
    """

    title: str
    text: str
    keys: int = 1
    groups: int = 0
    models: str = ".2f"
    headers: Mapping[str, tuple[str, str]] = {}
    omitted: tuple[str, ...] = ()


HEADERS = {
    "dataset": ("Dataset", NAME),
    "noise": ("Noise", NAME),
    "model": ("Model", NAME),
    "formulation": ("Model", NAME),
    "method": ("Method", NAME),
    "training": ("Training", NAME),
    "shape": ("Shape", NAME),
    "level": ("Level", "g"),
    "epsilon": ("ε", "g"),
    "guaranteed": ("Guaranteed", YES),
    "seeds": ("Seeds", "d"),
    "fits": ("Fits", ",d"),
    "failed": ("Failed", ",d"),
    "collapsed": ("Collapsed", ",d"),
    "violated": ("Violated", ",d"),
    "error": ("Error, %", PERCENT),
    "test_error": ("Test error, %", PERCENT),
    "difference": ("Change, points", POINTS),
    "low": ("95% interval", POINTS),
}
PAIRED = (
    "Differences are from the plain SVM on the same splits and noise, and are averaged over the "
    "datasets. The intervals hold for all methods and regimes together."
)
CAPTIONS = {
    "datasets": Caption(
        "The datasets",
        "A stated error is the median error bar, in the feature's standard deviations. A dataset "
        "without one is given noise at each level.",
        headers={
            "about": ("Points", ""),
            "features": ("Features", "d"),
            "classes": ("Classes", ""),
            "rows": ("Rows", ",.0f"),
            "stated": ("Stated error", ".2f"),
            "used": ("Used in", ""),
        },
    ),
    "guarantee": Caption(
        "Verdicts by model and noise",
        "Counts of fits. One is guaranteed if its assumptions hold. A fit that collapsed, or whose "
        "model promises nothing, has no verdict. The last columns are the largest sampled rate of "
        "any point, and its ratio to the bound, which sampling error lifts above 1 for a model "
        "that sits on its bound.",
        keys=3,
        groups=1,
        headers={
            "holds": ("Holds", ",d"),
            "undecided": ("Undecided", ",d"),
            "worst_violation": ("Worst rate", ".4f"),
            "worst_over_bound": ("Over its bound", ".2f"),
        },
    ),
    "chebyshev_vs_bernstein": Caption(
        "Chebyshev against Bernstein",
        "At the focus dataset and level. A model's column holds its median conservativeness: the "
        "clearance that it demands over what the noise needs. Bernstein wins a pair of fits, on "
        "the same data and C, if its objective is the lower.",
        keys=2,
        groups=1,
        omitted=(
            "level",
            *(f"{name}_{column}" for name in RIVALS for column in ("exact", "error")),
        ),
        headers={"bernstein_wins": ("Bernstein wins, %", ".0%")}
        | {
            f"{name}_{column}": (f"{name.title()}: {header}", form)
            for name in RIVALS
            for column, header, form in (
                ("guaranteed", "assumptions hold", YES),
                ("collapsed", "collapsed, %", ".0%"),
            )
        },
    ),
    "crossing": Caption(
        "Where they cross",
        "The risk at which both demand the same, by v = (std / half-width)².",
        headers={
            "v": ("Relative variance v", ".3g"),
            "closed_form": ("Closed form", ".4f"),
            "trained_crossing": ("Trained models", ".4f"),
        },
    ),
    "breaking": Caption(
        "How wrong an error bar may be",
        "The ratio of the true deviation to the stated one at which the worst point's exact "
        "violation reaches ε, on 10 features.",
        keys=3,
        headers={"breaks_at": ("Breaks at", ".2f")},
    ),
    "estimated": Caption(
        "Verdicts with estimated moments",
        "Counts of fits at ε = 0.1. The reach is how far a set extends towards the other class, "
        "over how far the true bounds do.",
        keys=3,
        headers={"moments": ("Moments", ""), "k": ("Replicates", "d"), "reach": ("Reach", ".2f")},
    ),
    "regime_winners": Caption(
        "The lowest error in each regime",
        f"{PAIRED} The runner-up may be as good.",
        keys=3,
        groups=1,
        headers={"plain": ("Plain SVM, %", PERCENT), "method": ("Best method", NAME)},
        omitted=("error",),
    ),
    "regime_methods": Caption(
        "Each method over all the regimes",
        "It wins or loses a regime if its interval against the plain SVM excludes 0. A certified "
        "test point is right, and has a small bound on the chance that its noise flips it. A "
        "choice is on the edge if a tuned value lies at an end of its grid. A blind method is not "
        "given the error bars, or ignores them.",
        headers={
            "wins": ("Wins", "d"),
            "losses": ("Losses", "d"),
            "difference": ("Mean change, points", POINTS),
            "certified": ("Certified, %", ".0%"),
            "collapsed": ("Collapsed, %", ".0%"),
            "edge": ("On the edge, %", ".0%"),
            "blind": ("Blind", YES),
        },
    ),
    "regime_gains": Caption(
        "Every method in every regime", PAIRED, keys=4, groups=3, omitted=("pairs",)
    ),
    "regime_errors": Caption(
        "Test error by dataset and regime",
        "Means over the repeats, in percent. The Bayes error is the least that any rule can have.",
        keys=4,
        groups=2,
        models=PERCENT,
        headers={"bayes_error": ("Bayes", PERCENT)},
    ),
    "accuracy": Caption(
        "Accuracy in the sweep",
        "At the focus η and ε, with C tuned on the validation part. The difference is from the "
        "plain SVM's noisy test error on the same seeds; its interval is not corrected for the "
        "number of rows. An uncovered training point has a slack of 1 or more.",
        keys=4,
        groups=3,
        omitted=("test_error",),
        headers={
            "noisy_test_error": ("Noisy error, %", PERCENT),
            "worst_case_test_error": ("Worst-case error, %", PERCENT),
            "uncovered": ("Uncovered, %", ".0%"),
            "median_C": ("Median C", ".2g"),
            "edge": ("C on the edge, %", ".0%"),
        },
    ),
    "imputation": Caption(
        "Missing pixels",
        "Digits 3 against 8, with three quarters of the pixels deleted from half of the training "
        "rows and from every test row. All models see the same conditional means, and Chebyshev "
        "their covariances too. Differences are from imputation alone, at tuned C.",
        keys=2,
    ),
    "identities": Caption(
        "Equivalences and duality gaps",
        "The largest relative difference between objectives that must agree.",
        headers={"check": ("Check", ""), "largest": ("Largest difference", ".1e")},
    ),
    "findings": Caption(
        "The numbers in the answers",
        "Each with what it covers, and the table that it is computed from.",
        headers={"quantity": ("Quantity", ""), "value": ("Value", ",.6g"), "source": ("Table", "")},
    ),
}


def presented(name: str, table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """That summary as text, without empty columns, or failures where there are none."""
    caption = CAPTIONS[name]
    columns: list[pd.Series] = []
    if name.startswith("regime_") and "dataset" in table and name != "regime_errors":
        # Real error bars have no level, and only they have a dataset.
        table = table.assign(shape=table.dataset.fillna(table["shape"])).drop(columns="dataset")
    for column, values in table.drop(columns=["high", *caption.omitted], errors="ignore").items():
        model = renamed(column, labels), caption.models
        header, form = caption.headers.get(column) or HEADERS.get(column, model)
        texts = [_text(value, form, labels) for value in values]
        if column == "low":
            ends = zip(texts, table.high, strict=True)
            texts = [low and f"{low} to {_text(high, form, labels)}" for low, high in ends]
        idle = column == "failed" and not values.any()
        if (any(texts) and not idle) or len(columns) < caption.keys:
            columns.append(pd.Series(texts, name=header, dtype=object))
    shown = pd.concat(columns, axis=1)
    shown.attrs["keys"] = caption.keys, caption.groups
    return shown


def _text(value: Any, form: str, labels: Mapping[str, str]) -> str:
    if pd.isna(value) or not form:
        return cell(value)
    if form in (NAME, YES):
        return renamed(str(value), labels) if form == NAME else "yes" if value else "no"
    return format(int(value) if form.endswith("d") else value, form).removesuffix("%")
