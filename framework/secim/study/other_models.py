"""A quick trial of other kinds of model, in case the study's is the wrong kind for its table."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from secim.api.component import AUTO, Model
from secim.errors import SecimError
from secim.notes import collecting_notes
from secim.study.outcome import Scores
from secim.study.plan import Plan

_MAX_SPLITS, _MAX_ROWS, _MAX_COLUMNS = 3, 3000, 2000
_KINDS = [{"logistic", "ridge", "lda"}, {"boosting", "forest"}]
_QUICK: dict[str, Any] = {"boosting": {"trees": 40, "rate": 0.2, "bins": 31}}


def other_models(plan: Plan) -> list[str]:
    """The names of the models to try."""
    study = plan.study
    if (
        not plan.spec.checks.other_models
        or study.model.name == AUTO
        or plan.splits[0].pooled
        or len(study.table.features.columns) > _MAX_COLUMNS
    ):
        return []
    names = ["logistic" if study.table.classes else "ridge", "boosting"]
    return [name for name, kind in zip(names, _KINDS, strict=True) if study.model.name not in kind]


def trial_scores(plan: Plan, name: str) -> list[Scores]:
    """A model's scores on all columns, on the first few splits; none if it cannot be loaded."""
    model, scores = Model.named({"use": name, **_QUICK.get(name, {})}), []
    with suppress(SecimError), collecting_notes():
        for split in plan.splits[:_MAX_SPLITS]:
            both = plan.study.training_data(plan.spec.seed, split.train, split.test)
            test = both.validation
            assert test is not None
            fitted = replace(both, validation=None).sample(_MAX_ROWS).fit(model)
            scores.append(Scores(test=test.metric.score(test.y, fitted.predict_rows(test))))
    return scores
