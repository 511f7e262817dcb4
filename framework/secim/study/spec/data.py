"""The ``[data]`` table of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, model_serializer, model_validator

from secim.api.component import Reader
from secim.api.reading import reader_name
from secim.api.registry import installed
from secim.data.kinds import TaskName
from secim.errors import InputError, unknown_name_message
from secim.options import Options, error_at


class Data(Options):
    """The table and the roles of its columns. Any further key is an option of its reader."""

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

    @model_serializer
    def _as_table(self) -> dict[str, Any]:
        return {**dict(self), **(self.use.model_dump() if self.use else {})}
