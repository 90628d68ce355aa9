"""The study's questions, with answers whose numbers and conclusions come from the tables."""

from collections.abc import Mapping

import pandas as pd

from rsvm.study.config import Presentation
from rsvm.study.findings import accuracy, bounds, promises
from rsvm.study.findings.evidence import Evidence, Finding

# By the section of the report in which they stand.
QUESTIONS = {
    "bounds": (bounds.conservativeness, bounds.crossing, bounds.tightness, bounds.cost),
    "promises": (promises.hold, promises.correlations),
    "strain": (promises.misstated, promises.estimated),
    "regimes": (accuracy.which, accuracy.robustness, accuracy.real, accuracy.losses),
    "price": (accuracy.price,),
    "beyond": (promises.kernels, accuracy.imputation),
}


def findings(
    tables: Mapping[str, pd.DataFrame], config: Presentation
) -> tuple[dict[str, list[Finding]], pd.DataFrame]:
    """The findings by section, and a table of each number in them, with what it covers.

    A question whose models or laws are not in this study is left out.
    """
    evidence = Evidence(tables, config)
    found = {
        section: [finding for question in questions if (finding := question(evidence))]
        for section, questions in QUESTIONS.items()
    }
    return found, pd.DataFrame(evidence.cited, columns=["quantity", "value", "source"])
