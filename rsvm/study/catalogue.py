"""What the study makes. The workflow reads this, so it imports nothing."""

# Each experiment is a module of `experiments`, whose `run` gives the table of that name.
# Beside it stand the config's keys that it reads.
EXPERIMENTS = {
    "gallery": ("formulations", "knobs"),
    "clearance": (),
    "frontier": ("experiments", "solver"),
    "tightness": ("experiments", "solver"),
    "equivalences": (),
    "replicates": ("experiments", "solver"),
    "nonlinear": ("experiments", "solver"),
    "boundaries": ("solver",),
    "missing": ("experiments", "solver"),
}

# Each summary is a function of `summaries`, and is written as CSV, Markdown and LaTeX.
SUMMARIES = {
    "guarantee": "Guarantee by model and noise",
    "chebyshev_vs_bernstein": "Chebyshev against Bernstein",
    "crossing": "Where Chebyshev and Bernstein cross",
    "accuracy": "Accuracy at tuned C",
    "identities": "Equivalences and duality gaps",
    "imputation": "Missing pixels: Chebyshev against imputation alone",
}

# Each figure is a module of `figures`. Beside it stands the table that it reads.
FIGURES = {
    "models": "gallery",
    "violation_epsilon": "runs",
    "violation_eta": "runs",
    "clearance": "clearance",
    "frontier": "frontier",
    "dimension": "runs",
    "tightness": "tightness",
    "maps": "runs",
    "price": "runs",
    "replicates": "replicates",
    "boundaries": "boundaries",
    "nonlinear": "nonlinear",
    "missing": "missing",
}
