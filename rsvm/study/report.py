"""report.html: the findings, the figures, the tables, and how they were made."""

from pathlib import Path

import yaml

from rsvm.reporting.page import Section, provenance, write_page
from rsvm.study import export, figures
from rsvm.study.catalogue import EXPERIMENTS, FIGURES, SUMMARIES
from rsvm.study.config import Study
from rsvm.study.findings import findings

TERMS = (
    "Each model promises that noise takes a training point's margin below 1 - ξ, where ξ is its "
    "slack, with probability at most ε, or never. That event is a violation. Each point is "
    "perturbed {draws:,} times, and a fit is judged by its worst point: it is violated if that "
    "point's interval lies above the bound. Clearance is how far a point's margin lies above "
    "1 - ξ. A fit collapses when w = 0 is optimal, and is then left out of averages. Equation "
    "numbers are those of Wang and Pardalos, A Survey of Support Vector Machines with "
    "Uncertainties (2014)."
)


def write_report(path: Path, config: Study) -> None:
    """From the tables and figures beside `path`."""
    names = ("runs", *EXPERIMENTS, *SUMMARIES)
    tables = {name: export.read(path.parent / "tables", name) for name in names}
    sections = [
        Section("Findings", tuple(findings(tables, config.focus)[0])),
        Section("Terms", (TERMS.format(draws=config.draws),)),
    ]
    for number, name in enumerate(FIGURES, 1):
        figure, image = figures.module(name), path.parent / "figures" / f"{name}.png"
        sections.append(Section(f"Figure {number}. {figure.TITLE}", (figure.CAPTION,), image))
    for name, (title, caption) in SUMMARIES.items():
        folded = len(tables[name]) > 25
        sections.append(Section(f"Table: {title}", (caption,), table=tables[name], folded=folded))
    settings = yaml.safe_dump(config.model_dump() | {"plugins": list(map(str, config.plugins))})
    sections += [Section("Config", code=settings, folded=True), provenance()]
    write_page(
        path, f"Support vector machines on uncertain data: the {config.name} study", sections
    )
