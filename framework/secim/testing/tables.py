"""Training data for tests."""

from collections.abc import Mapping
from typing import Any

from secim.components import Model
from secim.experiment.study import Study
from secim.experiment.training import TrainingData
from secim.table.assembly import assemble
from secim.table.kinds import Aim


def training_data(
    X: Any,
    y: Any,
    *,
    model: str | Mapping[str, Any] | Model | None = None,
    metric: str | None = None,
    task: Aim | None = None,
    groups: Any = None,
    times: Any = None,
    inner_folds: int = 5,
    seed: int = 0,
) -> TrainingData:
    """What a selector or a model would be handed if these were the training rows of a split.

    `X` is an array, a dict of columns, or a pandas or Polars frame.
    """
    table = assemble(X, y, aim=task, groups=groups, times=times)
    chosen = None if model is None else Model.named(model)
    return Study.of(table, chosen, metric, inner_folds).with_copies().training_data(seed)
