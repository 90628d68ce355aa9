"""Choosing a model: grids of knobs, folds, nested tuning and baselines."""
