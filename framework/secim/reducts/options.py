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

from secim.data.kinds import Label
from secim.errors import join_names
from secim.options import Options, error_at, validation_errors

Preserve: TypeAlias = Literal["pairs", "decision", "positive"]
Missing: TypeAlias = Literal["value", "any"]
Cutting: TypeAlias = Literal["exact", "mdl", "quantile", "width", "discernibility"]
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
    neighbourhood: float | None = Field(None, ge=0, lt=1)
    dominance: bool = False
    order: Annotated[
        Mapping[str, tuple[Label, ...]],
        BeforeValidator(lambda given: {"*": given} if isinstance(given, list | tuple) else given),
    ] = {}
    descending: NameList = ()

    @property
    def relation(self) -> str | None:
        """The option by which rows may match without being equal, if one is set."""
        if self.dominance:
            return "dominance"
        return None if self.neighbourhood is None else "neighbourhood"

    @model_validator(mode="before")
    @classmethod
    def _default_to_consistent_rows(cls, given: Any) -> Any:
        return {"preserve": "positive", **given} if given.get("dominance") else given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.dominance and self.neighbourhood is not None:
            raise error_at(["dominance"], "ask for dominance or for a neighbourhood, not both")
        if self.relation and self.discretise != "exact":
            raise error_at(["discretise"], f"{self.relation} compares numbers without cutting them")
        if (self.order or self.descending) and not self.dominance:
            raise error_at(["order" if self.order else "descending"], "only dominance uses it")
        return self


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


class Sampling(Options):
    """The seed of an estimate, and the share of it within which its interval is to lie."""

    seed: NonNegativeInt = 0
    precision: float = Field(0.02, gt=0, lt=1)


class RuleOptions(Options):
    """Which rules are wanted."""

    cover: bool = False
    classes: Annotated[
        tuple[Label, ...],
        BeforeValidator(lambda given: [given] if isinstance(given, Label) else given),
    ] = ()
    max_length: NonNegativeInt | None = None
    min_support: PositiveInt = 1
    min_confidence: float = Field(0.0, ge=0, le=1)
    min_coverage: float = Field(0.0, ge=0, le=1)
    limit: PositiveInt | None = None


def is_clause_file(path: Path) -> bool:
    """Whether a file's ending says that it holds clauses rather than a table."""
    return path.suffix.lower() == ".hg"


def validated_options(kind: type[Chosen], given: Mapping[str, Any]) -> Chosen:
    """Validate keyword arguments. One that is None counts as left out."""
    with validation_errors():
        return kind(**{key: value for key, value in given.items() if value is not None})
