"""Write the UCI wine table from scikit-learn's copy: python make_wine.py"""

from pathlib import Path

from sklearn.datasets import load_wine

wine = load_wine(as_frame=True)
table = wine.data.assign(cultivar=wine.target + 1)
table.to_csv(Path(__file__).with_name("wine.csv"), index=False, lineterminator="\n")
