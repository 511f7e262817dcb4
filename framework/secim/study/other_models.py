"""A quick trial of other kinds of model, in case the study's is the wrong kind for its table."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from secim.api.component import AUTO, Model
from secim.api.splitter import Split
from secim.errors import SecimError
from secim.notes import collecting_notes
from secim.study.evaluation import evaluate
from secim.study.outcome import Scores
from secim.study.plan import Plan

_MAX_SPLITS, _MAX_ROWS, _MAX_COLUMNS = 3, 3000, 2000
_KINDS = [{"logistic", "ridge", "lda"}, {"boosting", "forest"}]
_QUICK: dict[str, Any] = {"boosting": {"trees": 40, "rate": 0.2, "bins": 31}}


def other_models(plan: Plan) -> dict[str, Model]:
    """The models to try, by name. One that cannot be loaded, or cannot be scored, is left out."""
    study = plan.study
    if (
        not plan.spec.checks.other_models
        or study.model.name == AUTO
        or plan.splits[0].pooled
        or len(study.table.features.columns) > _MAX_COLUMNS
    ):
        return {}
    names, models = ["logistic" if study.table.classes else "ridge", "boosting"], {}
    for name, kind in zip(names, _KINDS, strict=True):
        if study.model.name not in kind:
            with suppress(SecimError):
                study.check(model := Model.named({"use": name, **_QUICK.get(name, {})}))
                models[name] = model
    return models


def trial_scores(plan: Plan, name: str) -> list[Scores]:
    """A model's test scores on all columns, on the first few splits."""
    model, rows, seed = other_models(plan)[name], plan.study.rows, plan.spec.seed
    columns, scores = plan.study.table.features.columns, []
    with collecting_notes():
        for split in plan.splits[:_MAX_SPLITS]:
            train = split.train[rows.take(split.train).sample(_MAX_ROWS, seed)]
            smaller = Split.of(len(rows), train, split.test)
            scores.append(evaluate(plan, smaller, columns, seed, model, figures="test")[0])
    return scores
