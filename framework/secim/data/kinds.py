"""The kinds of column and of target."""

from enum import StrEnum
from typing import Literal, TypeAlias

TaskName: TypeAlias = Literal["classification", "regression"]
"""What a user may declare a target to be."""
Transform: TypeAlias = Literal["log", "log1p"]
Label: TypeAlias = bool | int | float | str


class Kind(StrEnum):
    """What a column holds. All but categorical ones have an order, and are used as numbers."""

    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    ORDINAL = "ordinal"
    BOOLEAN = "boolean"
    DATE = "date"


class Task(StrEnum):
    """What the target holds."""

    BINARY = "binary"
    MULTICLASS = "multiclass"
    REGRESSION = "regression"

    @property
    def described(self) -> str:
        """The task in words, for a message."""
        words = {"binary": "two classes", "multiclass": "three or more classes"}
        return words.get(self, "a numeric target")

    @classmethod
    def classification(cls) -> frozenset["Task"]:
        """Both tasks whose target is a class."""
        return frozenset({cls.BINARY, cls.MULTICLASS})
