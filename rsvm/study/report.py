"""report.html: the questions and their answers, the data and the method, and then the evidence."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pandas as pd
import yaml

from rsvm.phrases import counted, renamed
from rsvm.reporting.page import Answer, Section, provenance, write_page
from rsvm.study import export, figures
from rsvm.study.captions import CAPTIONS, presented
from rsvm.study.catalogue import FIGURES, MEASURED, SUMMARIES
from rsvm.study.config import Presentation, Study
from rsvm.study.findings import findings
from rsvm.study.selection import at

# Each section's key in the findings, its title, and its figures and tables.
OUTLINE = (
    ("data", "Data", "datasets"),
    ("method", "Method", "models"),
    ("promises", "The promises", "violation_epsilon violation_eta guarantee"),
    (
        "bounds",
        "Chebyshev against Bernstein",
        "clearance frontier dimension chebyshev_vs_bernstein crossing",
    ),
    ("strain", "The guarantees under strain", "tightness breaking replicates estimated"),
    (
        "regimes",
        "Which method, when",
        "regimes regime_winners regime_methods levels regime_errors regime_gains",
    ),
    ("price", "The price of a guarantee", "price maps accuracy"),
    ("beyond", "Kernels and missing values", "nonlinear imputation"),
    ("checks", "Checks", "identities findings"),
)
LONGEST_OPEN_TABLE = 30
OPENING = (
    "A support vector machine can guard against the noise in its training points, and promise how "
    "seldom that noise will matter. This study trains such models, holds each to its promise by "
    "sampling, and measures what the promise costs. Every number below comes from its tables."
)
DATA = (
    "The sweep draws each dataset with {seeds}, in parts of at most {sizes.train:,} training, "
    "{sizes.validation:,} validation and {sizes.test:,} test points. A table gives at most half of "
    "its rows to training, keeps related rows together, and is standardised on the training part. "
    "If it states its uncertainty, it keeps it. Any other dataset gets noise with a mean deviation "
    "of {levels}, where a synthetic class or a table's feature has 1.",
    "The noise follows one law at a time: Gaussian; uniform in a box or a ball; a skewed beta; two "
    "points; comonotone, in which all features move against the model at once; or Gaussian with "
    "correlations of 0.5. A model is told the law's true moments and bounds. The exceptions count "
    "as outside its assumptions: a box of three deviations for Gaussian noise, no correlations for "
    "comonotone noise, and only the marginals of correlated noise for a model that needs more.",
)
METHOD = (
    "Each robust model promises that noise takes a training point's margin below 1 − ξ, where ξ is "
    "its slack, with probability at most ε, or never within η times its bounds. That event is a "
    "violation. Clearance is the margin that a point keeps in reserve, and conservativeness is the "
    "clearance demanded over what the true law needs. A fit collapses when w = 0 is optimal, and "
    "is then left out of the sweep's averages. Equation numbers are those of Wang and Pardalos, A "
    "Survey of Support Vector Machines with Uncertainties, Annals of Data Science 1 (2014).",
    "The sweep trains every model over a grid of C, η and ε. Each training point is perturbed "
    "{draws:,} times, and a fit is judged by its worst point: it is violated if that point's "
    "interval, at level 1 − 1e-7, lies above the bound. Where a figure needs one setting, it takes "
    "the focus: {focus}.",
    "The regimes measure test error alone, under Gaussian noise whose median deviation is the "
    "level. By its shape, the noise is equal everywhere, differs by feature or by value by a "
    "factor of exp(N(0, 1)), or has correlations of ±0.5. With exact training, the training points "
    "are true values and the noise is still to come, as in the survey. With noisy training they "
    "are observations. Held-out points are always observations with their error bars, and a small "
    "table's are observed several times. Deconvolving replaces an observation by an estimate of "
    "its true value, under a prior that is fitted to the training points.",
    "There, every method is trained on at most {regimes.train:,} points, tuned on a validation "
    "part over wide grids, one parameter at a time, and scored on a test "
    "part. All meet the same {repeats} of each dataset, unless the config gives it its own number. "
    "A table's splits share its rows, so the intervals are about these rows, and not about the "
    "population that they come from.",
)


def write_report(path: Path, config: Study) -> None:
    """From the tables and figures beside `path`."""
    tables = {name: export.read(path.parent / "tables", name) for name in (*MEASURED, *SUMMARIES)}
    found, numbers = (
        findings(tables, config.slice(Presentation))[0],
        {"Figure": count(1), "Table": count(1)},
    )
    facts = dict(config) | {
        "focus": _focus(tables["runs"], config),
        "seeds": counted(config.seeds, "seed"),
        "repeats": counted(config.regimes.repeats, "split"),
        "levels": " or ".join(f"{level:g}" for level in config.sizes.noise),
    }
    prose = {"data": DATA, "method": METHOD if config.regimes.datasets else METHOD[:2]}

    def exhibits(names: list[str]) -> Iterator[Section]:
        for name in names:
            image = path.parent / "figures" / f"{name}.png"
            if name in FIGURES and image.with_suffix(".csv").read_bytes().strip():
                figure = figures.module(name)
                yield Section(
                    f"Figure {next(numbers['Figure'])}. {figure.TITLE}", (figure.CAPTION,), image
                )
            elif name in SUMMARIES and len(tables[name]):
                title, text, *_ = CAPTIONS[name]
                table = presented(name, tables[name], config.labels)
                title, folded = (
                    f"Table {next(numbers['Table'])}. {title}",
                    len(table) > LONGEST_OPEN_TABLE,
                )
                yield Section(title, (text,), table=table, folded=folded)

    sections: dict[str, Section] = {}
    for key, title, names in OUTLINE:
        answers = tuple(
            Answer(each.question, f"{each.answer} {each.detail}") for each in found.get(key, ())
        )
        paragraphs = tuple(text.format(**facts) for text in prose.get(key, ()))
        if (shown := tuple(exhibits(names.split()))) or answers or paragraphs:
            sections[key] = Section(
                f"{len(sections) + 1}. {title}", paragraphs, answers=answers, exhibits=shown
            )
    answers = tuple(Answer(*each[:2], sections[key].title) for key in found for each in found[key])
    settings = yaml.safe_dump(
        config.model_dump(mode="json", exclude_defaults=True), allow_unicode=True
    )
    write_page(
        path,
        f"Support vector machines on uncertain data: the {config.name} study",
        [
            Section("Questions and answers", (OPENING,), answers=answers),
            *sections.values(),
            Section("Config", code=settings, folded=True),
            provenance(),
        ],
        contents=True,
    )


def _focus(runs: pd.DataFrame, config: Study) -> str:
    """What stands in for each of its values in this study."""
    words = {key: key for key in ("dataset", "level", "noise")} | {
        "C": "C =",
        "eta": "η =",
        "epsilon": "ε =",
    }
    parts, runs = [], at(runs, config.focus, "dataset")
    for key, word in words.items():
        for value in at(runs, config.focus, key)[key].dropna()[:1]:
            text = f"“{renamed(value, config.labels)}”" if isinstance(value, str) else f"{value:g}"
            parts.append(f"{word} {text}")
    return ", ".join(parts)
