"""The default sweep's training against that of release 0.1.0: python benchmarks/sweep.py.

It needs the git history. Both run through Snakemake on two cores, so each job's start counts.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

ROOT, RELEASE = Path(__file__).parents[1], "16e2474"


def trained(code, folder, *targets):
    """The fits, the seconds by the wall clock, and the seconds within the fits."""

    def snakemake(*arguments):
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
        command += ["--snakefile", code / "Snakefile", "--configfile", config]
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(code)}}
        subprocess.run(command, **options, check=True, capture_output=True)

    config = folder.parent / "release" / "config" / "default.yaml"
    folder.mkdir()
    snakemake(*targets, "--until", "generate_dataset")
    start = time.perf_counter()
    snakemake(*targets, "--until", "train_models")
    seconds = time.perf_counter() - start
    fits = pd.concat(map(pd.read_parquet, folder.glob("results/*/fits/*/*.parquet")))
    assert (fits.status == "ok").all()
    return len(fits), seconds, fits.seconds.sum()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        then, now, release = (Path(temporary, name) for name in ("then", "now", "release"))
        subprocess.run(["git", "archive", RELEASE, "-o", f"{release}.zip"], cwd=ROOT, check=True)
        shutil.unpack_archive(f"{release}.zip", release)
        theirs = trained(release, then)
        cells = [path.relative_to(then) for path in then.glob("results/*/fits/*/*.parquet")]
        ours = trained(ROOT, now, *cells)
    print("| | Fits | Fits a second, by the wall clock | And on a core, within the fits |")
    print("|---|--:|--:|--:|")
    for name, (fits, wall, within) in (("0.1.0", theirs), ("Now", ours)):
        print(f"| {name} | {fits:,} | {fits / wall:.0f} | {fits / within:.0f} |")
    ratios = (f"{ours[0] / ours[k] * theirs[k] / theirs[0]:.1f}x" for k in (1, 2))
    print("| Ratio | |", " | ".join(ratios), "|")
