"""The result of a run. Its fields are the keys of the JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import Field, JsonValue, PrivateAttr, ValidationError, ValidationInfo, field_validator

from secim.api.selection import Step
from secim.data.kinds import Task
from secim.errors import InputError, join_names, unknown_name_message
from secim.study.outcome import Record
from secim.study.spec.grid import without_grid

if TYPE_CHECKING:
    from secim.sklearn.models import Classifier, Regressor
    from secim.study.plan import Plan

FORMAT = 1
RESULT_FILE = "result.json"
RUN_FILE = "run.json"
SPEC_FILE = "spec.toml"
STUDIES = "studies"

Interval = tuple[float, float]


Saved = TypeVar("Saved", bound=Record)


def loaded(kind: type[Saved], folder: str | PathLike[str]) -> Saved:
    """What a run folder's result file holds."""
    path = Path(folder) / RESULT_FILE
    try:
        saved = json.loads(path.read_bytes())
        if isinstance(saved, dict) and saved.get("format", FORMAT) != FORMAT:
            raise InputError(f"{path} has format {saved['format']}: upgrade secim to open it")
        return kind.model_validate(saved)
    except OSError as error:
        raise InputError(f"{folder} holds no finished run: {path}: {error.strerror}") from None
    except (ValidationError, json.JSONDecodeError, UnicodeDecodeError):
        raise InputError(f"{path} is damaged, or is not a result of secim") from None


def holds_comparison(folder: Path) -> bool:
    """Whether a run folder is that of several studies."""
    with suppress(OSError, ValueError, AttributeError):
        return bool(json.loads((folder / RUN_FILE).read_bytes()).get("comparison"))
    return False


class SplitResult(Record):
    """What a selector chose on one split, and how that did."""

    columns: tuple[str, ...]
    train: float | None
    test: float | None
    """None under leave-one-out, where all splits are scored together."""
    claimed: float | None
    model: str | None = None
    """The model that the study's model chose here, if it is one that chooses, such as `auto`.
    Under `tune` it has the chosen options, as in ``logistic[C=0.1]``."""
    cost: float | None = None


def counts_of(splits: Iterable[SplitResult]) -> dict[str, int]:
    """How many splits chose each column, the commonest first."""
    return dict(Counter(chain.from_iterable(split.columns for split in splits)).most_common())


class SelectorResult(Record):
    """One row of a result. What does not apply is None, as is nearly all after an `error`."""

    name: str
    dataset: str | None = None
    """The name of the table's file, without its ending; None for a frame."""
    model: str | None = None
    selector: str = Field(default_factory=lambda row: without_grid(row["name"]))
    """Its name in the spec, which the rows of a grid share."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """`use` and every option of the selector, as it ran."""
    columns: tuple[str, ...] | None = None
    """The selection to use, best first. Under k-fold it is made anew on all rows."""
    cost: float | None = None
    """That of `columns`, if the spec has costs."""
    train: float | None = None
    test: float | None = None
    """The honest score: on rows that selection never saw, each of which counts by its weight."""
    interval: Interval | None = None
    cohort: float | None = None
    """The score of `columns`, fitted on all rows, on the outside cohort."""
    cohort_interval: Interval | None = None
    gain: float | None = None
    """`test` less that of ``all``."""
    gain_interval: Interval | None = None
    claimed: float | None = None
    """The selector's own, optimistic score."""
    inflation: float | None = None
    """`claimed` less the test score of the model that made the claim."""
    leaky_train: float | None = None
    leaky_test: float | None = None
    """The score that selecting on all rows first would have shown. Never report it."""
    leak: float | None = None
    """`leaky_test` less `test`."""
    stability: float | None = None
    p_value: float | None = None
    seconds: float = 0.0
    """The time spent selecting, summed over `splits`."""
    splits: tuple[SplitResult, ...] = ()
    metrics: dict[str, tuple[float | None, ...]] = Field(default_factory=dict)
    """The test score of each split, by metric."""
    other_tests: dict[str, float | None] = Field(default_factory=dict)
    """What `test` is under each of the study's other metrics."""
    frequency: dict[str, float] = Field(default_factory=dict)
    """For each column that was ever chosen, the share of splits that chose it."""
    counts: dict[str, int] = Field(default_factory=lambda row: counts_of(row["splits"]))
    """The same as the number of splits."""
    scores: tuple[float | None, ...] | None = None
    """The selector's own score for each of `columns`."""
    p_values: dict[str, float] = Field(default_factory=dict)
    """For each column that was ever chosen, if the selector tests columns."""
    q_values: dict[str, float] = Field(default_factory=dict)
    """The same, adjusted for all the columns that were tested (Benjamini and Hochberg, 1995)."""
    out_of_budget: bool = False
    """Whether a search was cut short, in any split."""
    rows: tuple[tuple[int, int], ...] = ()
    """The table's rows that `columns` was learned from, as ranges [start, stop) counted from 0."""
    optimistic_path: tuple[Step, ...] = ()
    """The search that led to `columns`, with its inner scores."""
    optimistic_best_by_size: tuple[Step, ...] = ()
    shuffled: tuple[float, ...] = ()
    """The honest score on each shuffled target."""
    notes: tuple[str, ...] = ()
    error: str | None = None

    @property
    def sizes(self) -> list[int]:
        """How many columns each split chose. It is these that earned `test`."""
        return [len(split.columns) for split in self.splits]

    @property
    def test_of_claim(self) -> float | None:
        """The honest score that goes with `claimed`: `test`, unless a search has its own model."""
        if self.claimed is None or self.inflation is None:
            return self.test
        return self.claimed - self.inflation


class Verdict(Record):
    """What the scores support."""

    beats_baseline: bool
    best: str | None
    """The row with the best mean score, if anything beats the baseline."""
    recommended: str | None
    text: str
    """Three sentences: what to keep, what to report and what to beware of."""
    suspicions: tuple[str, ...] = ()
    """The leaks that may have earned the recommended score."""
    better_model: str | None = None
    """Another model that scored far better than any row."""


@dataclass(frozen=True)
class Source:
    """Where a result's table is to be had. It is no part of what the result says."""

    plan: Plan | None = field(default=None, compare=False)
    folder: Path | None = field(default=None, compare=False)


class Result(Record):
    """Honest scores for each selector of a spec. ``result["name"]`` gives one row."""

    format: int = FORMAT
    title: str | None
    metric: str
    model: str
    greater_is_better: bool
    baseline: float
    """The score of the majority class, or of the mean."""
    results: tuple[SelectorResult, ...]
    """First ``all``, the model on every column; then the selectors, in the spec's order."""
    verdict: Verdict
    target: str
    task: Task
    classes: tuple[str, ...]
    n_rows: int
    design: str
    """The splits, in words."""
    notes: tuple[str, ...]
    curve: tuple[SelectorResult, ...] = ()
    """The first so many columns of a selector's ranking, as rows named like ``auto@10``."""
    near_copies: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """For a chosen column, others that could stand in for it."""
    other_metrics: dict[str, bool] = Field(default_factory=dict)
    """For each metric after the first, whether greater is better."""
    cohort_rows: int | None = None
    cohort_baseline: float | None = None
    spec: str | None = Field(None, exclude=True)
    """The spec as it ran, in TOML. It is no part of the JSON."""
    _source: Source = PrivateAttr(Source())

    @field_validator("results")
    @classmethod
    def _with_keys(cls, rows: tuple[SelectorResult, ...], info: ValidationInfo) -> Any:
        """A row that names no model and no metric has those of the study."""

        def keys(row: SelectorResult) -> dict[str, Any]:
            tests = {info.data.get("metric"): tuple(each.test for each in row.splits)}
            return {"model": row.model or info.data.get("model"), "metrics": row.metrics or tests}

        return tuple(row.model_copy(update=keys(row)) for row in rows)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Result:
        """Open the result in a run folder."""
        if holds_comparison(Path(folder)):
            raise InputError(
                f"{folder} holds several studies. Name one of the folders in its {STUDIES}/, "
                "or open them all with secim.Comparison.load"
            )
        result, path = loaded(cls, folder), Path(folder) / RESULT_FILE
        result._source = Source(folder=Path(folder))
        with suppress(OSError, UnicodeDecodeError):
            spec = path.with_name(SPEC_FILE).read_text(encoding="utf-8")
            return result.model_copy(update={"spec": spec})
        return result

    def __getitem__(self, name: str) -> SelectorResult:
        by_name = {row.name: row for row in (*self.results, *self.curve)}
        if name not in by_name:
            raise InputError(unknown_name_message("selector", name, by_name))
        return by_name[name]

    @property
    def recommended(self) -> SelectorResult | None:
        """The row that the verdict recommends, if any."""
        return None if self.verdict.recommended is None else self[self.verdict.recommended]

    @property
    def failed(self) -> list[SelectorResult]:
        """The rows whose selector, or whose model, raised an error."""
        return [row for row in self.results if row.error is not None]

    def chosen(self, name: str | None = None) -> SelectorResult:
        """The row of this name, by default the recommended one. Raises unless it has columns."""
        if (row := self.recommended if name is None else self[name]) is None:
            names = join_names(each.name for each in self.results)
            raise InputError(f"the run recommends nothing. Name a row with --selector: {names}")
        if row.error is not None or row.columns is None:
            raise InputError(f"selector {name!r} failed, so it chose nothing: {row.error}")
        return row

    def fit(
        self, selector: str | None = None, data: Any = None, *, plugins: Iterable[str | Path] = ()
    ) -> Classifier | Regressor:
        """Fit the study's model on all rows and the chosen columns, as a scikit-learn estimator.

        Args:
            selector: A row's name, or a point of the curve. By default, the recommended one.
            data: A frame or a file to fit on. By default it is the run's own table, which a result
                of `secim.run` holds, and a loaded one reads again.
            plugins: For a loaded result, the Python files of components that are not installed.
        """
        from secim.api.registry import Registry, installed
        from secim.sklearn.models import as_estimator
        from secim.study.final import final_model

        registry = Registry(plugins) if plugins else installed()
        return as_estimator(*final_model(self, self.chosen(selector), data, registry))

    def to_json(self) -> str:
        """The whole result, on one line."""
        return json.dumps(self.model_dump(mode="json"), allow_nan=False)

    def to_frame(
        self,
        library: Literal["polars", "pandas"] = "polars",
        *,
        table: Literal["scores", "columns", "splits", "curve"] = "scores",
    ) -> Any:
        """One of the run folder's tables, unrounded. By default it has a row for each selector."""
        from secim.study.records import TABLES, frame_of

        return frame_of(self, TABLES, table, library)

    def __str__(self) -> str:
        from secim.report.terminal import as_text

        return as_text(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from secim.report.notebook import as_html

        return as_html(self)
