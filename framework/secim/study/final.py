"""Fitting the final model of a finished run."""

from __future__ import annotations

import json
from contextlib import suppress
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from secim.api.given_splits import GivenSplits
from secim.api.reading import read_frame, reader_like
from secim.api.registry import Registry
from secim.api.splitter import inner_options
from secim.data.frames import array_column_names, as_frame
from secim.data.new_rows import require_present
from secim.errors import InputError, prefixing_errors
from secim.fitting.final_model import FinalModel, HonestScore, Origin
from secim.fitting.study import Study
from secim.notes import collecting_notes, note
from secim.parallel.thread_limits import one_thread
from secim.study.fingerprints import table_digest
from secim.study.result import RUN_FILE, SPEC_FILE, Result, SelectorResult
from secim.study.roles import read_table, table_of
from secim.study.spec.loading import read_toml, validated
from secim.study.spec.schema import ALL, Spec


def final_model(
    result: Result, row: SelectorResult, data: Any, registry: Registry
) -> tuple[FinalModel, Origin]:
    """Fit the study's model on a row's columns: of `data`, or else of the run's own table."""
    plan, folder = result._source.plan, result._source.folder
    spec = plan.spec if plan else _saved_spec(folder, registry)
    study = plan.study if plan and data is None else _study(spec, data, registry)
    assert row.columns is not None
    require_present(row.columns, study.table.features.columns)
    if not plan or data is not None:
        fingerprint = table_digest(plan.study.table) if plan else _saved_fingerprint(folder)
        if fingerprint not in (None, table_digest(study.table)):
            note("this is not the table as the run had it, so the run's score may not hold")
    with one_thread():
        model = FinalModel.of(study, row.columns, spec.seed)
    return model, _origin(result, row, spec, study)


def _saved_spec(folder: Path | None, registry: Registry) -> Spec:
    """A run's spec, less the selectors, whose work is done and whose plugins may be absent."""
    if folder is None:
        raise InputError("this result has no table. Open its folder with secim.Result.load")
    tables = read_toml(path := folder / SPEC_FILE)
    tables.pop("selectors", None)
    if tables.get("split", {}).get("use") == GivenSplits.name:
        tables["split"] = inner_options(tables["split"])
    return validated(tables, registry, str(path))


def _saved_fingerprint(folder: Path | None) -> str | None:
    """That of the run's table, unless another version of secim has encoded it."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((Path(folder or "") / RUN_FILE).read_bytes())
        if record["versions"]["secim"] == version("secim"):
            return str(record["data_fingerprint"])
    return None


def _study(spec: Spec, data: Any, registry: Registry) -> Study:
    if data is None and spec.data.path is None:
        raise InputError("the run was made on a frame. Give that table again, as `data` or --table")
    with collecting_notes():  # The run has made them.
        if data is None:
            with prefixing_errors("the run's table is needed; give it with --table. "):
                frame = read_table(spec.data)
        elif isinstance(data, str | PathLike):
            reader = reader_like(spec.data.reading, Path(data), {}, registry)
            frame = read_frame(Path(data), reader, categorical=spec.data.categorical)
        else:
            frame = as_frame(data)
        table = table_of(spec, frame)
    study = Study.of(table, spec.model, spec.metric, spec.split.inner_folds, registry)
    return study.with_copies().with_rows(time_gap=spec.split.gap)


def _origin(result: Result, row: SelectorResult, spec: Spec, study: Study) -> Origin:
    data, columns = spec.data, study.table.features.columns
    selector: dict[str, Any] | None = None if row.name == ALL else dict(row.options)
    if selector and row.name in (point.name for point in result.curve):
        size = int(row.name.rpartition("@")[2])
        selector |= {"k": size, "max_columns": None} if "k" in selector else {}
    parameters = {
        "selector": selector,
        "model": study.model,
        "metric": study.metric if dict(study.metric) else study.metric.name,
        **{key: getattr(data, key) for key in ("positive", "group", "time", "keep")},
        **{key: getattr(data, key) or None for key in ("families", "costs")},
        "ignore": (*data.ignore, *filter(None, [data.weight, spec.split.label_column])),
        "target_transform": data.transform,
        "inner_folds": spec.split.inner_folds,
        "seed": spec.seed,
    }
    assert row.test is not None
    assert row.interval is not None
    score = HonestScore(
        selector=row.name,
        metric=result.metric,
        test=row.test,
        interval=row.interval,
        design=result.design,
        cohort=row.cohort,
    )
    # Columns named by position came from a matrix, and the next rows will come in one as wide.
    is_matrix = columns == array_column_names(len(columns)) and data.path is None
    inputs = columns if is_matrix else row.columns or columns[:1]
    return Origin(inputs, not is_matrix, parameters, spec.data.reading, score)
