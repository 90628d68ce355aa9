"""scikit-learn estimators. They only assemble the layers below."""
