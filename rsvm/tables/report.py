"""The files that a comparison leaves: its page, tables, figure and conclusions."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from rsvm.reporting.atomic import write_text
from rsvm.reporting.page import Section, provenance, write_page
from rsvm.reporting.style import GUIDE, Looks, save
from rsvm.reporting.tables import write_table
from rsvm.tables import conclusions as findings
from rsvm.tables.comparison import Comparison, Outcome

METHOD = (
    "Every method is scored on the same {folds}. Scaling, filled-in cells and settings are all "
    "found without the fold that is scored. The settings shown are those that all the folds "
    "choose. Differences are from the plain SVM (nominal), with 95% intervals that cover the "
    "sampling of the scored points, but not the variation between training sets. not_covered is "
    "the share of training points that the guarantee leaves out. The score is {measure}."
)


def write_report(folder: Path, comparison: Comparison, results: list[Outcome]) -> None:
    """Write them all to `folder`."""
    settings = comparison.settings
    folds, outcomes = comparison.folds, {outcome.method: outcome for outcome in results}
    summary, knobs = findings.summary(comparison, outcomes), findings.by_knob(folds, outcomes)
    for name, table in (("comparison", summary), ("knobs", knobs)):
        write_table(table, [folder / f"{name}.{suffix}" for suffix in ("csv", "md", "tex")])
    scored = summary[summary.accuracy.notna()]
    save(_figure(scored), image := folder / "comparison.png")
    conclusions = findings.conclusions(comparison, outcomes)
    write_text(folder / "conclusions.txt", "\n".join(conclusions) + "\n")
    measure = "balanced accuracy" if settings.fit.balanced else "accuracy"
    method = METHOD.format(folds=folds.description, measure=measure)
    promises = [f"{o.method}. {' '.join(o.guarantee)}" for o in results if o.guarantee]
    sections = [
        Section("Conclusions", tuple(conclusions), image),
        Section("Scores", (method,), table=scored.round(4)),
        Section("The price of a guarantee", ("With C tuned at each value.",), table=knobs.round(4)),
        Section("Guarantees", tuple(promises) or ("No method that applies makes one.",)),
        Section(
            "Skipped", table=pd.DataFrame(comparison.skipped.items(), columns=["method", "why"])
        ),
        Section("How the table was read", comparison.table.notes),
        Section("Settings", code=settings.model_dump_json(indent=2), folded=True),
        provenance(),
    ]
    write_page(folder / "report.html", f"Formulations on {Path(settings.file).name}", sections)


def _figure(scored: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(6.5, 0.9 + 0.3 * len(scored)), dpi=150, layout="constrained")
    axes, look = figure.subplots(), Looks(scored.method)
    axes.axvline(0, **GUIDE)
    for i, row in enumerate(scored.itertuples()):
        half = row.difference_high - row.difference
        axes.errorbar(row.difference, i, xerr=half, **look(row.method))
    axes.set_yticks(range(len(scored)), scored.method)
    axes.set_xlabel("score minus the plain SVM's, with its 95% interval")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return figure
