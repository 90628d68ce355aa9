"""What the study makes. The workflow reads this, so it imports nothing."""

# Each experiment is a module of `experiments`, whose `run` gives the table of that name.
# Beside it stands the slice of the config that it reads.
EXPERIMENTS = {
    "gallery": "Roster",
    **dict.fromkeys(["clearance", "frontier", "tightness", "equivalences"], "SideStudies"),
    **dict.fromkeys(["replicates", "nonlinear", "boundaries", "missing"], "SideStudies"),
}

# Each summary is a function of `summaries`, and is written as CSV, Markdown and LaTeX.
SUMMARIES = {
    "chebyshev_vs_bernstein": (
        "Chebyshev against Bernstein",
        "On the focus dataset. A column named after a model holds its median conservativeness. "
        "bernstein_wins is the share of pairs, on the same data and C, in which (43) has a lower "
        "objective than (38). _exact is the largest exact violation probability, _error the noisy "
        "test error at tuned C, and _collapsed the share of fits that collapsed. Errors are means "
        "over the seeds on which neither collapsed.",
    ),
    "crossing": (
        "Where they cross",
        "The risk at which both demand the same, for v = (std / half-width)^2: in closed form, "
        "and where the trained models' objectives meet.",
    ),
    "guarantee": (
        "Guarantee by model and noise",
        "Counts of fits, apart for those whose assumptions hold. Collapsed fits, and models that "
        "promise nothing, have no verdict."
        " The last columns are the largest sampled rate of any point, and its ratio to the "
        "bound, which sampling error lifts above 1 for a model that sits on its bound.",
    ),
    "accuracy": (
        "Accuracy at tuned C",
        "At the focus eta and epsilon, with C tuned on the validation part. The difference is from "
        "the plain SVM's noisy test error on the same seeds, with its 95% interval. uncovered is "
        "the share of training points with a slack of 1 or more.",
    ),
    "identities": (
        "Equivalences and duality gaps",
        "The largest relative difference between objectives that must agree.",
    ),
    "imputation": (
        "Missing pixels",
        "Test error at tuned C, and the difference from imputation alone with its 95% interval.",
    ),
    "findings": (
        "The numbers in the findings",
        "Each with what it covers, and the table that it is computed from.",
    ),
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
