"""The whole of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from secim.api.component import Model, Selector
from secim.api.metric import metric_named
from secim.errors import join_names, unknown_name_message
from secim.options import Options, error_at
from secim.study.spec.data import Data
from secim.study.spec.grid import MAX_SELECTORS, expanded
from secim.study.spec.splits import SPLITS, ByColumn, Holdout, KFold

ALL = "all"
"""The name of the result that keeps every column."""
MAX_PERMUTATIONS = 100_000


class Checks(Options):
    """Further runs that put the scores in perspective."""

    leak: bool = Field(False, description="Also select on all rows, to show what that would add.")
    permutations: int = Field(
        0,
        ge=0,
        le=MAX_PERMUTATIONS,
        description="Rerun the whole procedure on this many shuffled targets, for a p-value.",
    )


class Spec(Options):
    """An experiment: a table, a way to split it, a model, and the selectors to compare."""

    title: str | None = Field(None, description="A heading for the result.")
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes the splits and every random choice.")
    metric: str | None = Field(None, description="By default accuracy, or r2 for regression.")
    tolerance: float | None = Field(
        None,
        ge=0,
        description="The loss, in the metric's units, that fewer columns are worth. By default "
        "0.01; for an error of a numeric target, 1% of the baseline's.",
    )
    data: Data
    split: KFold | Holdout | ByColumn = Field(default_factory=KFold)
    model: Model | None = Field(None, description="By default logistic, or ridge for regression.")
    selectors: dict[str, Selector]
    checks: Checks = Field(default_factory=Checks)

    @field_validator("metric")
    @classmethod
    def _check_metric(cls, name: str | None) -> str | None:
        return None if name is None else metric_named(name).name

    @field_validator("split", mode="before")
    @classmethod
    def _choose_split(cls, given: Any) -> Any:
        table = {"use": given} if isinstance(given, str) else given
        use = str(table.get("use", "kfold")) if isinstance(table, Mapping) else "kfold"
        if use not in SPLITS:
            raise error_at(["use"], unknown_name_message("split", use, SPLITS))
        if isinstance(table, Mapping) and "use" not in table and table.keys() & {"test", "column"}:
            raise error_at(["use"], f"name the kind of split. Allowed: {join_names(SPLITS)}")
        return SPLITS[use].model_validate(table)

    @field_validator("selectors", mode="before")
    @classmethod
    def _expand_grids(cls, tables: Any, info: ValidationInfo) -> dict[str, Selector]:
        if not isinstance(tables, Mapping) or not tables or isinstance(tables.get("use"), str):
            raise ValueError("give each selector a table of its own, such as [selectors.first]")
        selectors: dict[str, Selector] = {}
        for key, table in tables.items():
            for name, selector in expanded(key, table, info.context):
                if name in (ALL, "baseline") or name in selectors:
                    raise error_at(
                        [key], f"the name {name!r} is taken by another row of the result"
                    )
                selectors[name] = selector
            if len(selectors) > MAX_SELECTORS:
                raise ValueError(f"there are more than the limit of {MAX_SELECTORS:,} selectors")
        return selectors
