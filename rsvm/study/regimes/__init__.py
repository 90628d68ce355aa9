"""Where each method wins and loses: test error over the noise's level and shape."""

COLUMNS = [
    "dataset", "level", "shape", "training", "method", "repeat",
    "error", "certified", "collapsed", "bayes_error", "settings", "edge", "blind", "status",
]  # fmt: skip
