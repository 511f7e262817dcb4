"""The tables and the keys of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import (
    Field,
    NonNegativeFloat,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_serializer,
    model_validator,
)

from secim.api.component import AUTO, Component, Model, Reader, Selector
from secim.api.metric import Metric
from secim.api.reading import reader_name
from secim.api.registry import installed
from secim.api.splitter import Splitter
from secim.data.kinds import TaskName, Transform
from secim.errors import InputError, unknown_name_message
from secim.options import Options, error_at
from secim.study.spec.grid import MAX_SELECTORS, expanded

ALL = "all"
"""The name of the result that keeps every column."""
MAX_PERMUTATIONS = 100_000
FILE_KEYS = ("path", "test")
"""The keys of ``[data]`` that name a table."""


class Data(Options):
    """The table and the roles of its columns. Any further key is an option of its reader.

    Where columns are listed, `*` stands for any text and `?` for any one character.
    """

    path: Path | None = Field(None, description="The table, relative to the spec.")
    target: str = Field(description="The column to predict.")
    ignore: tuple[str, ...] = Field((), description="Columns that are not candidates.")
    categorical: tuple[str, ...] = Field((), description="Columns whose numbers are only labels.")
    group: str | None = Field(
        None, description="Rows that share this column's value stay together."
    )
    time: str | None = Field(None, description="Test rows come after training rows in this column.")
    task: TaskName | None = Field(None, description="By default it follows from the target.")
    positive: str | int | bool | None = Field(
        None, description="The positive one of two classes; by default the last in sorted order."
    )
    transform: Transform | None = Field(
        None, description="Learn from the logarithm of a numeric target. Scores stay in its units."
    )
    weight: str | None = Field(None, description="The column that says how much each row counts.")
    keep: tuple[str, ...] = Field((), description="Columns or families that every selection holds.")
    families: dict[str, tuple[str, ...]] = Field(
        {}, description="By a name of your choice, columns that are kept or dropped as one."
    )
    costs: dict[str, NonNegativeFloat] = Field(
        {}, description="The cost of a column or of a family. The others cost 1."
    )
    test: Path | None = Field(
        None, description="An outside cohort, on which each final selection is scored once."
    )
    use: Reader | None = Field(None, description="The reader; by default it follows from `path`.")

    @model_validator(mode="before")
    @classmethod
    def _gather_reader_options(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return given
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        if not isinstance(given.get("path"), str | Path):
            return {key: value for key, value in given.items() if key != "use"}
        registry = info.context or installed()
        try:
            name = given.get("use") or reader_name(Path(given["path"]), registry)
            reader = registry.find("reader", name)
        except InputError as error:
            raise error_at(["use" if "use" in given else "path"], str(error)) from None
        options = {key: value for key, value in given.items() if key not in own}
        for key in options.keys() - reader.model_fields:
            raise error_at(
                [key], unknown_name_message("key", key, [*cls.model_fields, *reader.model_fields])
            )
        return {**own, "use": reader.model_validate(options, context=registry)}

    @property
    def reading(self) -> dict[str, Any]:
        """The file's name, with its reader and the options that are set; empty for a frame."""
        if self.path is None or self.use is None:
            return {}
        return {"path": self.path.name, **self.use.model_dump(mode="json", exclude_none=True)}

    @model_serializer
    def _as_table(self) -> dict[str, Any]:
        return {**dict(self), **(self.use.model_dump() if self.use else {})}


class Checks(Options):
    """Further runs that put the scores in perspective."""

    leak: bool = Field(False, description="Also select on all rows, to show what that would add.")
    permutations: int = Field(
        0,
        ge=0,
        le=MAX_PERMUTATIONS,
        description="Rerun the whole procedure on this many shuffled targets, for a p-value.",
    )
    curve: bool = Field(
        True, description="Score other sizes too, for a selector that ranks, such as auto."
    )
    other_models: bool = Field(
        True, description="Try a linear model and boosting, to see if either does far better."
    )


class Spec(Options):
    """An experiment: a table, a way to split it, a model, and the selectors to compare."""

    title: str | None = Field(None, description="A heading for the result.")
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes the splits and every random choice.")
    metric: Metric | None = Field(
        None,
        description="By default accuracy, or r2 for regression. Of a list, the first guides "
        "searches and the verdict, and the rest are `other_metrics`.",
    )
    other_metrics: tuple[Metric, ...] = Field((), description="These only score the test rows.")
    tolerance: float | None = Field(
        None,
        ge=0,
        description="The loss, in the metric's units, that fewer columns are worth. By default "
        "0.01; for an error of a numeric target, 1% of the baseline's.",
    )
    data: Data
    split: Splitter = Field("kfold", validate_default=True)
    model: Model | None = Field(
        None,
        description="By default auto beside the selector auto; otherwise logistic, or ridge for "
        "regression.",
    )
    selectors: dict[str, Selector] = Field({AUTO: AUTO}, validate_default=True)
    checks: Checks = Field(default_factory=Checks)

    @property
    def components(self) -> list[Component]:
        """The components that it names."""
        metrics = (self.metric, *self.other_metrics)
        named = (self.data.use, self.model, *metrics, self.split, *self.selectors.values())
        return [each for each in named if each]

    def as_toml(self) -> str:
        """The spec with every default filled in, and with paths that hold from any folder."""
        tables = _without_nulls(self.model_dump(mode="json"))
        for key in tables["data"].keys() & FILE_KEYS:
            tables["data"][key] = getattr(self.data, key).resolve().as_posix()
        tables["data"] = {key: each for key, each in tables["data"].items() if each != {}}
        if others := tables.pop("other_metrics"):
            tables["metric"] = [tables["metric"], *others] if "metric" in tables else others
        return tomli_w.dumps(tables)

    @field_serializer("metric")
    def _name_metric(self, metric: Metric | None) -> Any:
        return metric and (metric.model_dump() if dict(metric) else metric.name)

    @field_serializer("other_metrics")
    def _name_other_metrics(self, metrics: tuple[Metric, ...]) -> Any:
        return list(map(self._name_metric, metrics))

    @model_validator(mode="before")
    @classmethod
    def _split_metrics(cls, given: Any) -> Any:
        if not (isinstance(given, Mapping) and isinstance(given.get("metric"), list | tuple)):
            return given
        if not given["metric"] or "other_metrics" in given:
            raise error_at(
                ["metric"], "a list needs a metric, and takes the place of other_metrics"
            )
        first, *others = given["metric"]
        return {**given, "metric": first, "other_metrics": others}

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
        if (tolerance := info.data.get("tolerance")) is not None:
            for name, selector in selectors.items():
                if selector.name == AUTO and dict(selector)["tolerance"] is None:
                    selectors[name] = selector.model_copy(update={"tolerance": tolerance})
        return selectors


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
