"""Everything about a run that is settled before the first fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from secim.api.metric import Metric
from secim.api.registry import Registry
from secim.api.splitter import Split
from secim.arrays import FloatArray, IntArray
from secim.data.frames import as_frame, is_frame, summary
from secim.data.metadata import Rows
from secim.data.positions import positions_of
from secim.data.table import Table
from secim.errors import InputError, prefixing_errors
from secim.fitting.study import Study
from secim.notes import collecting_notes, log, note
from secim.study.cohort import read_cohort
from secim.study.diagnostics import Suspects, diagnose
from secim.study.roles import ignored_columns, read_table, table_of
from secim.study.spec.loading import read_toml, validated
from secim.study.spec.schema import FILE_KEYS, Spec
from secim.study.spec.several import Part

MAX_JOBS = 1_000_000
_BLOCKS = 30
_CURVE_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500)
_MANY_ROWS = 100_000
_LARGEST_TARGET = 1e120

SpecSource = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Plan:
    """A checked spec, with its defaults filled in, its table read and its rows split."""

    spec: Spec
    study: Study
    splits: list[Split]
    notes: tuple[str, ...]
    suspects: Suspects
    cohort: Table | None = None
    is_permuted: bool = False
    _last_permuted: dict[int, Plan] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def test_sizes(self) -> FloatArray:
        """How many test rows each split has, or their weight."""
        weights = self.study.rows.weights
        sizes = [
            each.is_test.sum() if weights is None else weights @ each.is_test
            for each in self.splits
        ]
        return np.array(sizes, dtype=np.float64)

    @cached_property
    def blocks(self) -> IntArray:
        """The rows that are ever tested, in blocks: stretches of time, or random groups or rows."""
        tested = np.flatnonzero(reduce(np.logical_or, (split.is_test for split in self.splits)))
        rows, blocks = self.study.rows.take(tested), np.full(len(self.study.rows), -1)
        if rows.times is not None and rows.groups is None:
            numbers = rows.times.argsort(kind="stable").argsort() * _BLOCKS // len(rows)
        else:
            units = rows.units
            numbers = np.random.default_rng(0).permutation(units.max() + 1)[units] % _BLOCKS
        blocks[tested] = np.unique(numbers, return_inverse=True)[1]
        return blocks

    @cached_property
    def n_blocks(self) -> int:
        return int(self.blocks.max()) + 1

    @cached_property
    def curve_sizes(self) -> list[int]:
        """The numbers of columns at which a ranking is scored. A family counts as one."""
        table, constraints = self.study.table, self.study.table.constraints
        fewest = len(constraints.kept_heads) if constraints else 0
        n_columns = len(constraints.heads if constraints else table.features.columns)
        sizes = {max(size, fewest) for size in _CURVE_SIZES[:: 1 if len(table) < _MANY_ROWS else 2]}
        return [size for size in sorted(sizes) if self.spec.checks.curve and size < n_columns]

    def leading(self, ranking: Sequence[str], size: int) -> tuple[str, ...]:
        """The first so many columns of a ranking, with a family as one."""
        table, columns = self.study.table, self.study.table.features.columns
        if table.constraints is None or not ranking:
            return tuple(ranking[:size])
        chosen = table.constraints.first(positions_of(ranking, columns), size)
        return tuple(columns[position] for position in chosen)

    def cost_of(self, columns: Sequence[str]) -> float:
        """What a selection costs. Without costs, that is its size, with a family as one."""
        table = self.study.table
        if table.constraints is None:
            return len(columns)
        return table.constraints.cost_of(positions_of(columns, table.features.columns))

    @property
    def design(self) -> str:
        """The splits in words."""
        train, test = (
            round(np.mean([len(getattr(split, part)) for split in self.splits]))
            for part in ("train", "test")
        )
        count = f"{len(self.splits):,} {'splits' if self.splits[1:] else 'split'}"
        sizes = f"{train:,} training and {test:,} test rows"
        data = self.spec.data
        roles = {"grouped by": data.group, "in order of": data.time, "weighted by": data.weight}
        held = [f"{role} {column!r}" for role, column in roles.items() if column]
        held += ["scored together"] * self.splits[0].pooled
        return ", ".join([f"{self.spec.split.name}: {count} of {sizes}", *held])

    def permuted(self, shuffle: int) -> Plan:
        """Shuffle the target and split again. Raises `InputError` if that cannot be scored.

        The last one is remembered, since the jobs of one shuffle follow each other.
        """
        if (plan := self._last_permuted.get(shuffle)) is None:
            rows, spec = self.study.rows, self.spec
            order = _permutation(rows, np.random.default_rng([spec.seed, shuffle, 1]))
            # A weight often follows from the target, as in a case-control study.
            shuffled = rows.take(order)
            study = self.study.with_rows(target=shuffled.target, weights=shuffled.weights)
            splits = spec.split.checked_splits(study.rows, study.metric, spec.seed)
            plan = replace(self, study=study, splits=splits, is_permuted=True)
            self._last_permuted.clear()
            self._last_permuted[shuffle] = plan
        return plan


def make_plan(
    source: SpecSource, frame: Any, registry: Registry, name: str = "", *, quietly: bool = False
) -> Plan:
    """Load a spec and its table (or `frame`), and refuse, under `name`, whatever cannot be run."""
    name = name or ("spec" if isinstance(source, Mapping) else str(source))
    with collecting_notes(pass_on=True) as notes:
        spec, frames = _spec_and_frames(source, name, frame, registry)
        with prefixing_errors(f"{name}: "):
            _check_time(spec)
            frame = as_frame(frames["path"]) if "path" in frames else read_table(spec.data)
            table, inner_folds = table_of(spec, frame), spec.split.inner_folds
            selectors = spec.selectors.values()
            study = Study.of(table, spec.model, spec.metric, inner_folds, registry, selectors)
            read = summary(len(table), table.features.kinds, spec.data.target)
            if not quietly:
                log.info(
                    "%s: %s (%s)", spec.data.path or "frame", read, table.rows.target.described
                )
            _check_study(spec, study)
            others = _other_metrics(spec, study)
            study = study.with_copies().with_rows(time_gap=spec.split.gap)
            splitter = spec.split.for_table(table)
            splits = splitter.checked_splits(study.rows, study.metric, spec.seed)
            _check_size(spec, len(splits))
            cohort = None
            if "test" in frames or spec.data.test:
                with prefixing_errors("data.test: "):
                    cohort = read_cohort(spec.data, frames.get("test"), frame, study, registry)
        suspects = diagnose(
            study, splits, [frame[name] for name in ignored_columns(spec.data, frame)]
        )
    resolved = spec.model_copy(
        update={
            "model": study.model,
            "metric": study.metric,
            "other_metrics": others,
            "split": splitter,
        }
    )
    return Plan(resolved, study, splits, tuple(notes), suspects, cohort)


def specs_of(parts: Sequence[Part], frame: Any, registry: Registry, name: str) -> list[Spec]:
    """Check the spec of each of several studies, without reading a table."""
    if frame is not None and len({part.dataset for part in parts}) > 1:
        raise InputError("data: for several tables, give each frame as its dataset's path")
    with collecting_notes():
        return [
            _spec_and_frames(part.tables, f"{name}: {part.place}", frame, registry)[0]
            for part in parts
        ]


def _spec_and_frames(
    source: SpecSource, name: str, frame: Any, registry: Registry
) -> tuple[Spec, dict[str, Any]]:
    """The spec, and by key the frames that stand in for its files."""
    tables = source if isinstance(source, Mapping) else read_toml(Path(source))
    if isinstance(frame, str | PathLike):
        raise InputError("data: this is for a frame. Give a file as the spec's data.path")
    frames = {}
    if isinstance(data := tables.get("data"), Mapping):
        frames = {key: data[key] for key in FILE_KEYS if is_frame(data.get(key))}
        tables = {**tables, "data": {**data, **dict.fromkeys(frames)}}
    spec = validated(tables, registry, name)
    if frame is not None:
        frames["path"] = frame
        no_file = spec.data.model_copy(update={"path": None, "use": None})
        spec = spec.model_copy(update={"data": no_file})
    return spec, frames


def _other_metrics(spec: Spec, study: Study) -> tuple[Metric, ...]:
    task, metrics = study.rows.target.task, list[Metric]()
    for metric in spec.other_metrics:
        if task not in metric.tasks:
            note(f"{metric.name} cannot score {task.described}, so it is left out")
            continue
        metrics.append(metric := metric.for_rows(study.rows))
        study.check(metric)
        metric.check(task, study.model)
    names = [each.name for each in (study.metric, *metrics)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"metric: {twice[0]} is listed twice")
    return tuple(metrics)


def _check_size(spec: Spec, n_splits: int) -> None:
    if (jobs := (len(spec.selectors) + 1) * (n_splits + spec.checks.permutations)) > MAX_JOBS:
        raise InputError(f"this run has {jobs:,} jobs, above the limit of {MAX_JOBS:,}")


def _check_time(spec: Spec) -> None:
    if spec.split.gap and not spec.data.time:
        raise InputError("split.gap: this is a span of time, so it needs data.time")
    if spec.checks.permutations and spec.data.time:
        raise InputError(
            "checks.permutations: rows in time order cannot be shuffled fairly. "
            "Remove this key, or data.time"
        )


def _check_study(spec: Spec, study: Study) -> None:
    if (study.rows.y == study.rows.y[0]).all():
        raise InputError(f"data.target: every row has the same {spec.data.target!r}")
    y = study.rows.target.restored(study.rows.y)
    if abs(extreme := y[np.abs(y).argmax()]) > _LARGEST_TARGET:
        raise InputError(
            f"data.target: {spec.data.target!r} holds {extreme:g}, and errors of that size cannot "
            "be squared. If it stands for a missing value, add it to data.na_values"
        )
    for name, selector in spec.selectors.items():
        with prefixing_errors(f"selectors.{name}: "):
            study.check(selector)


def _permutation(rows: Rows, rng: np.random.Generator) -> IntArray:
    """For each row, the row whose target it gets.

    The targets of a group, or of a set of copies, stay together. They go to any other such unit if
    each has a single target, and otherwise, in a new order, to a unit of the same size.
    """
    units = rows.units
    if (firsts := rows.one_of_each_unit()) is not None:
        return rng.permutation(firsts)[units]
    sizes, sources = np.bincount(units), np.empty(len(units), dtype=np.int64)
    row_sizes, unit_order = sizes[units], rng.permutation(len(sizes))[units]
    places = np.lexsort((units, row_sizes))
    sources[places] = np.lexsort((rng.random(len(units)), unit_order, row_sizes))
    return sources
