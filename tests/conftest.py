import io
import os

# Small matrices gain nothing from threads, and the test workers would fight over them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pandas as pd
import pytest

from rsvm.cli import main


@pytest.fixture
def rsvm(tmp_path, monkeypatch, capfd):
    """The commands, run in an empty folder. `out` and `err` hold what the last one printed."""
    monkeypatch.chdir(tmp_path)

    class Commands:
        def run(self, *words):
            status = main(list(map(str, words)))
            self.out, self.err = capfd.readouterr()
            return status

        def fit(self, frame, *flags, label="diagnosis"):
            frame.to_csv("t.csv", index=False)
            return self.run("fit", "t.csv", "--label", label, "-o", "m.json", *flags)

        def predict(self, table, *flags):
            if isinstance(table, pd.DataFrame):
                table.to_csv("new.csv", index=False)
                table = "new.csv"
            assert self.run("predict", "m.json", table, *flags) == 0, self.err
            return pd.read_csv(io.StringIO(self.out), dtype={"id": str})

    return Commands()
