"""Metrics, under scikit-learn's names where it has them."""

import secim
from secim_plugins.metrics import labels, regression, scores


@secim.hookimpl
def secim_metrics() -> list[type[secim.Metric]]:
    return [
        each for module in (labels, scores, regression) for each in secim.Metric.among(vars(module))
    ]
