"""The options of a table and of a question, which Python, the command and the selectors share."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from secim.errors import join_names
from secim.options import Options, error_at, validation_errors

Preserve: TypeAlias = Literal["pairs", "decision", "positive"]
Missing: TypeAlias = Literal["value", "any"]
Cutting: TypeAlias = Literal["exact", "mdl", "quantile", "width"]
Route: TypeAlias = Literal["auto", "pairs", "sampled"]
Heuristic: TypeAlias = Literal["johnson", "quickreduct"]

NameList: TypeAlias = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]

Chosen = TypeVar("Chosen", bound=Options)

LISTING_LIMIT = 100_000


class EncodingOptions(Options):
    """How a table's rows become clauses."""

    preserve: Preserve = "pairs"
    missing: Missing = "value"
    discretise: Cutting = "exact"
    bins: int = Field(5, ge=2, le=1_000_000)
    categorical: NameList = ()
    route: Route = "auto"


class ReductOptions(Options):
    """Which reducts are wanted. Columns are names."""

    shortest: bool = False
    costs: Mapping[str, NonNegativeFloat] | None = None
    max_size: NonNegativeInt | None = None
    hold: NameList = ()
    avoid: NameList = ()
    limit: PositiveInt | None = None

    @property
    def is_optimal(self) -> bool:
        """Whether only the shortest or the cheapest are wanted."""
        return self.shortest or self.costs is not None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if both := [name for name in self.hold if name in self.avoid]:
            raise error_at(["hold"], f"{join_names(map(repr, both))} cannot also be avoided")
        if self.shortest and self.costs is not None:
            raise error_at(["costs"], "ask for the cheapest or for the shortest, not both")
        return self


class Limits(Options):
    """The threads, seconds and steps of work that each question may use."""

    jobs: PositiveInt | None = None
    timeout: PositiveFloat | None = None
    effort: PositiveInt | None = None


class GreedyOptions(Options):
    """The heuristic of a greedy reduct, and the share that it may leave undiscerned."""

    heuristic: Heuristic = "johnson"
    approximate: float = Field(0.0, ge=0, lt=1)


class Subsampling(Options):
    """The subsamples on which a dynamic reduct must still be a reduct."""

    samples: PositiveInt = 20
    fraction: float = Field(0.8, gt=0, le=1)
    min_stability: float = Field(0.5, ge=0, le=1)
    seed: NonNegativeInt = 0


def is_clause_file(path: Path) -> bool:
    """Whether a file's ending says that it holds clauses rather than a table."""
    return path.suffix.lower() == ".hg"


def validated_options(kind: type[Chosen], given: Mapping[str, Any]) -> Chosen:
    """Validate keyword arguments. One that is None counts as left out."""
    with validation_errors():
        return kind(**{key: value for key, value in given.items() if value is not None})
