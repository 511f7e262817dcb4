"""The terms of a study: training data, splits, metrics and the subset scorer."""
