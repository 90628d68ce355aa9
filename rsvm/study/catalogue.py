"""What the study makes. The workflow reads this, so it imports nothing."""

# Each experiment is a module of `experiments`, whose `run` gives the table of that name.
# Beside it stands the slice of the config that it reads.
EXPERIMENTS = {
    "inventory": "Inventory",
    **dict.fromkeys(["gallery", "clearance", "misstated"], "Roster"),
    **dict.fromkeys(["frontier", "tightness", "equivalences", "replicates"], "SideStudies"),
    **dict.fromkeys(["nonlinear", "boundaries", "missing"], "SideStudies"),
}
MEASURED = ("runs", "regimes", *EXPERIMENTS)

# Each summary is made by `summaries`, and written as CSV, Markdown and LaTeX.
SUMMARIES = (
    "datasets", "guarantee", "chebyshev_vs_bernstein", "crossing", "breaking", "estimated",
    "regime_winners", "regime_methods", "regime_gains", "regime_errors", "accuracy", "imputation",
    "identities", "findings",
)  # fmt: skip

# Each figure is a module of `figures`. Beside it stand the tables that it reads.
FIGURES = {
    "models": ("gallery",),
    "violation_epsilon": ("runs",),
    "violation_eta": ("runs",),
    "clearance": ("clearance",),
    "frontier": ("frontier",),
    "dimension": ("runs",),
    "tightness": ("tightness", "misstated"),
    "replicates": ("replicates",),
    "regimes": ("regimes",),
    "levels": ("regimes",),
    "price": ("runs",),
    "maps": ("runs",),
    "nonlinear": ("boundaries", "nonlinear"),
}
