"""secim as scikit-learn estimators: a selector, a classifier and a regressor."""
