"""Everything about a run that is settled before the first fit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from secim.api.reading import read_frame
from secim.api.registry import Registry
from secim.api.splitter import Split
from secim.arrays import FloatArray, IntArray
from secim.data.build import assemble
from secim.data.frames import as_frame, is_frame, summary
from secim.data.metadata import Rows
from secim.data.table import Table
from secim.errors import InputError, require_columns
from secim.notes import collecting_notes, log
from secim.study.diagnostics import Suspects, diagnose
from secim.study.spec.loading import read_toml, validated
from secim.study.spec.schema import Spec
from secim.study.study import Study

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
    is_permuted: bool = False
    _last_permuted: dict[int, Plan] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def test_sizes(self) -> FloatArray:
        """How many test rows each split has."""
        return np.array([np.count_nonzero(each.is_test) for each in self.splits], dtype=np.float64)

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

    @property
    def curve_sizes(self) -> list[int]:
        """The numbers of columns at which a ranking is scored."""
        wanted = self.spec.checks.curve and not self.is_permuted
        n_columns = len(self.study.table.features.columns)
        sizes = _CURVE_SIZES[:: 1 if len(self.study.table) < _MANY_ROWS else 2]
        return [size for size in sizes if wanted and size < n_columns]

    @property
    def design(self) -> str:
        """The splits in words."""
        train, test = (
            round(np.mean([len(getattr(split, part)) for split in self.splits]))
            for part in ("train", "test")
        )
        count = f"{len(self.splits):,} {'splits' if self.splits[1:] else 'split'}"
        sizes = f"{train:,} training and {test:,} test rows"
        roles = {"grouped by": self.spec.data.group, "in order of": self.spec.data.time}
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
            study = self.study.with_rows(target=rows.target.take(order))
            splits = spec.split.checked_splits(study.rows, study.metric, spec.seed)
            plan = replace(self, study=study, splits=splits, is_permuted=True)
            self._last_permuted.clear()
            self._last_permuted[shuffle] = plan
        return plan


def make_plan(source: SpecSource, frame: Any, registry: Registry) -> Plan:
    """Load a spec and its table (or `frame`), and refuse whatever could not be run."""
    name = "spec" if isinstance(source, Mapping) else str(source)
    with collecting_notes(pass_on=True) as notes:
        spec, frame = _spec_and_frame(source, name, frame, registry)
        with _prefix_errors(f"{name}: "):
            _check_time(spec)
            frame = _read(spec) if frame is None else as_frame(frame)
            table, inner_folds = _table(spec, frame), spec.split.inner_folds
            selectors = spec.selectors.values()
            study = Study.of(table, spec.model, spec.metric, inner_folds, registry, selectors)
            features = study.table.features
            read = summary(len(study.table), features.kinds, spec.data.target)
            log.info(
                "%s: %s (%s)", spec.data.path or "frame", read, study.table.rows.target.described
            )
            _check_study(spec, study)
            study = study.with_copies().with_rows(time_gap=spec.split.gap)
            splits = spec.split.checked_splits(study.rows, study.metric, spec.seed)
            _check_size(spec, len(splits))
        suspects = diagnose(study, splits, [frame[name] for name in spec.data.ignore])
    resolved = spec.model_copy(update={"model": study.model, "metric": study.metric})
    return Plan(resolved, study, splits, tuple(notes), suspects)


@contextmanager
def _prefix_errors(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(prefix + str(error)) from None


def _spec_and_frame(
    source: SpecSource, name: str, frame: Any, registry: Registry
) -> tuple[Spec, Any]:
    """The spec, and the frame that stands in for its file, given beside it or as its path."""
    tables = source if isinstance(source, Mapping) else read_toml(Path(source))
    data = tables.get("data")
    if isinstance(frame, str | PathLike):
        raise InputError("data: this is for a frame. Give a file as the spec's data.path")
    if isinstance(data, Mapping) and is_frame(data.get("path")):
        frame = data["path"] if frame is None else frame
        tables = {**tables, "data": {**data, "path": None}}
    spec = validated(tables, registry, name)
    if frame is not None:
        no_file = spec.data.model_copy(update={"path": None, "use": None})
        spec = spec.model_copy(update={"data": no_file})
    return spec, frame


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


def _read(spec: Spec) -> pl.DataFrame:
    if spec.data.path is None or spec.data.use is None:
        raise InputError("data.path: this key is required")
    with _prefix_errors("data.path: "):
        return read_frame(spec.data.path, spec.data.use, categorical=spec.data.categorical)


def _table(spec: Spec, frame: pl.DataFrame) -> Table:
    data = spec.data
    roles = {
        "data.target": data.target,
        "data.group": data.group,
        "data.time": data.time,
        "split.column": (labels := spec.split.label_column),
    }
    for key, column in roles.items():
        require_columns(key, [] if column is None else [column], frame.columns)
        if column == data.target and key != "data.target":
            raise InputError(f"{key}: {column!r} is the target")
    require_columns("data.ignore", data.ignore, frame.columns)
    require_columns("data.categorical", data.categorical, frame.columns)
    candidates = frame.clone()
    for name in filter(None, {*roles.values(), *data.ignore}):
        candidates.drop_in_place(name)
    if not candidates.width:
        raise InputError("data: no column is left to select from")
    return assemble(
        candidates,
        frame[data.target],
        task=data.task,
        if_ambiguous=spec.metric.implied_task if spec.metric else None,
        positive=data.positive,
        categorical=data.categorical,
        groups=None if data.group is None else frame[data.group],
        times=None if data.time is None else frame[data.time],
        split_labels=None if labels is None else frame[labels],
    )


def _check_study(spec: Spec, study: Study) -> None:
    if (study.rows.y == study.rows.y[0]).all():
        raise InputError(f"data.target: every row has the same {spec.data.target!r}")
    if abs(extreme := study.rows.y[np.abs(study.rows.y).argmax()]) > _LARGEST_TARGET:
        raise InputError(
            f"data.target: {spec.data.target!r} holds {extreme:g}, and errors of that size cannot "
            "be squared. If it stands for a missing value, add it to data.na_values"
        )
    for name, selector in spec.selectors.items():
        with _prefix_errors(f"selectors.{name}: "):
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
