"""The whole of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import Field, ValidationInfo, field_serializer, field_validator

from secim.api.component import Component, Model, Selector
from secim.api.metric import Metric
from secim.api.splitter import Splitter
from secim.options import Options, error_at
from secim.study.spec.data import Data
from secim.study.spec.grid import MAX_SELECTORS, expanded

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
    metric: Metric | None = Field(None, description="By default accuracy, or r2 for regression.")
    tolerance: float | None = Field(
        None,
        ge=0,
        description="The loss, in the metric's units, that fewer columns are worth. By default "
        "0.01; for an error of a numeric target, 1% of the baseline's.",
    )
    data: Data
    split: Splitter = Field("kfold", validate_default=True)
    model: Model | None = Field(None, description="By default logistic, or ridge for regression.")
    selectors: dict[str, Selector]
    checks: Checks = Field(default_factory=Checks)

    @property
    def components(self) -> list[Component]:
        """The components that it names."""
        named = (self.data.use, self.model, self.metric, self.split, *self.selectors.values())
        return [each for each in named if each]

    @field_serializer("metric")
    def _name_metric(self, metric: Metric | None) -> Any:
        return metric and (metric.model_dump() if dict(metric) else metric.name)

    @field_validator("split", mode="before")
    @classmethod
    def _default_to_kfold(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "use" in given or given.keys() & {"test", "column"}:
            return given
        return {"use": "kfold", **given}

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
