"""Training data for tests."""

from collections.abc import Mapping
from typing import Any

from secim.api.component import Model
from secim.api.metric import Metric
from secim.api.training import TrainingData
from secim.data.build import assemble
from secim.data.kinds import TaskName
from secim.study.study import Study


def training_data(
    X: Any,
    y: Any,
    *,
    model: str | Mapping[str, Any] | Model | None = None,
    metric: str | Mapping[str, Any] | Metric | None = None,
    task: TaskName | None = None,
    groups: Any = None,
    times: Any = None,
    inner_folds: int = 5,
    seed: int = 0,
) -> TrainingData:
    """What a selector or a model would be handed if these were the training rows of a split.

    `X` is an array, a dict of columns, or a pandas or Polars frame.
    """
    table = assemble(X, y, task=task, groups=groups, times=times)
    model = None if model is None else Model.named(model)
    metric = None if metric is None else Metric.named(metric)
    return Study.of(table, model, metric, inner_folds).with_copies().training_data(seed)
