"""scikit-learn transformers that carry the uncertainty along with the points."""
