"""What error bars are worth: python benchmarks/error_bars.py [--seed N] [--repeats N].

Each set's features are standardised and taken as the true values. They are then observed with
Gaussian errors, whose deviations the methods are told. All the methods meet the same splits.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline

from rsvm import Deconvolver, RobustSVC, UncertainData, UncertainScaler, collapse_threshold
from rsvm.knobs import COST
from rsvm.study.datasets.gaussians import Gaussians

PUBLIC = Path(__file__).parents[1] / "data/public"
TRAINING_ROWS, TEST_ROWS, LEVEL, EPSILON = 300, 2000, 0.5, 0.3


def public(name):
    table = pd.read_csv(PUBLIC / f"{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), table["class"].to_numpy(str)


def factors(rng):
    y = np.arange(2300) % 2
    hidden = rng.normal(size=(2300, 3)) + np.outer(y, [4, 0, 0])
    return hidden @ rng.normal(size=(3, 10)) + 0.3 * rng.normal(size=(2300, 10)), y


SETS = {
    "WDBC's ten means": lambda rng: ((d := load_breast_cancer()).data[:, :10], d.target),
    "Wine, one class against the rest": lambda rng: ((d := load_wine()).data, d.target == 0),
    "Heart": lambda rng: public("heart"),
    "Two Gaussians": lambda rng: Gaussians().points(2300, 1, rng)[:2],
    "Three factors": factors,
    "Ionosphere": lambda rng: public("ionosphere"),
    "Sonar": lambda rng: public("sonar"),
    "Two Gaussians, one rare": lambda rng: Gaussians(share=0.1).points(2300, 1, rng)[:2],
    "Two Gaussians with a gap": lambda rng: Gaussians(gap=1).points(2300, 1, rng)[:2],
}


def split(draw, uneven, rng):
    """The true values, their observations and the labels: for training, and for the test."""
    X, y = draw(rng)
    X, y = (X - X.mean(axis=0)) / X.std(axis=0), np.unique(y, return_inverse=True)[1]
    state, size = rng.integers(2**31), min(TRAINING_ROWS, int(0.6 * len(y)))
    train, test = train_test_split(
        np.arange(len(y)), train_size=size, stratify=y, random_state=state
    )
    for rows in (train, np.resize(test, TEST_ROWS)):  # a small set is observed several times
        std = LEVEL * np.exp(uneven * rng.normal(size=X[rows].shape))
        yield X[rows], UncertainData(X[rows] + std * rng.normal(size=std.shape), std=std), y[rows]


def error(formulation, train, y, test, truth):
    search = GridSearchCV(RobustSVC(formulation), {"C": COST.grid}, cv=5).fit(train, y)
    return 100 * np.mean(search.predict(test) != truth)


def trial(draw, uneven, rng):
    (true, train, y), (_, test, truth) = split(draw, uneven, rng)
    scaler = UncertainScaler("robust").fit(train)
    steps = make_pipeline(Deconvolver(), UncertainScaler("robust")).fit(train)
    stated = scaler.transform(train), y, scaler.transform(test), truth
    deconvolved = steps.transform(train), y, steps.transform(test), truth
    forest = RandomForestClassifier(300, random_state=0).fit(train.X, y)
    found = {
        "plain SVM": error("nominal", *stated),
        "expected hinge": error("expected_hinge", *stated),
        "random forest": 100 * np.mean(forest.predict(test.X) != truth),
        "deconvolved": error("nominal", *deconvolved),
        "both": error("expected_hinge", *deconvolved),
    }
    robust = RobustSVC("chebyshev", epsilon=EPSILON)
    for name, (data, *_) in {"collapse": stated, "collapse, deconvolved": deconvolved}.items():
        try:
            found[name] = collapse_threshold(data, y, robust)
        except ValueError:  # it collapses at every epsilon
            found[name] = 1
    if not robust.fit(deconvolved[0], y).collapsed_:
        margin = (2 * y - 1) * robust.decision_function(steps[-1].transform(true))
        found[f"violated at {EPSILON}"] = np.mean(margin < 1 - robust.slack_ - 1e-9)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for uneven, title in enumerate(["Equal errors", "Uneven errors"]):
        rng = np.random.default_rng([arguments.seed, uneven])
        runs = {
            k: [trial(d, uneven, rng) for _ in range(arguments.repeats)] for k, d in SETS.items()
        }
        means = pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in runs.items()}).T
        means = means[list(max((row for rows in runs.values() for row in rows), key=len))]
        ratios = means.iloc[:, :5].div(means["plain SVM"], axis=0)
        means.loc["Geometric mean, over the plain SVM's"] = np.exp(np.log(ratios).mean())
        print(f"{title}\n{means.round(3).to_string()}\n")
