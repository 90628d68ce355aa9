"""report.html: the findings, the figures, the tables, and how they were made."""

from pathlib import Path
from typing import Any

import yaml

from rsvm.study import export, figures
from rsvm.study.catalogue import EXPERIMENTS, FIGURES, SUMMARIES
from rsvm.study.findings import findings
from rsvm.study.page import Section, provenance, write_page


def write_report(path: Path, config: dict[str, Any]) -> None:
    names = ("runs", *EXPERIMENTS, *SUMMARIES)
    tables = {name: export.read(path.parent / "tables", name) for name in names}
    sections = [Section("Findings", tuple(findings(tables, config["focus"])))]
    for number, name in enumerate(FIGURES, 1):
        figure, image = figures.module(name), path.parent / "figures" / f"{name}.png"
        sections.append(Section(f"Figure {number}. {figure.TITLE}", (figure.CAPTION,), image))
    for name, (title, caption) in SUMMARIES.items():
        folded = len(tables[name]) > 25
        sections.append(Section(f"Table: {title}", (caption,), table=tables[name], folded=folded))
    sections += [Section("Config", code=yaml.safe_dump(config), folded=True), provenance()]
    write_page(
        path, f"Support vector machines on uncertain data: the {config['name']} study", sections
    )
