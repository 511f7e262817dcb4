"""The run folder: finished jobs while a run goes on, and its result when it ends."""

from __future__ import annotations

import csv
import io
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from secim.api.versions import plugin_versions
from secim.errors import InputError
from secim.io.files import explaining_write_errors, locked, remove_scratch_files, require_apart
from secim.notes import note
from secim.study.comparison import TABLES as COMPARISON_TABLES
from secim.study.comparison import Comparison
from secim.study.fingerprints import Fingerprints, digest_of, paths_named_by
from secim.study.jobs import Job
from secim.study.outcome import Outcome, Selected
from secim.study.plan import Plan
from secim.study.records import TABLES, Records
from secim.study.result import FORMAT, RESULT_FILE, RUN_FILE, SPEC_FILE, Result
from secim.study.run_files import RunFiles
from secim.study.spec.schema import ALL, Spec
from secim.text import spreadsheet_safe

_WORK = ".secim"
_EARLIER = "earlier"


@dataclass(frozen=True)
class RunFolder:
    """A folder that this process alone is writing. `result.json` marks a finished run."""

    path: Path
    fingerprints: Fingerprints

    @classmethod
    @contextmanager
    def opened(
        cls, path: Path, plan: Plan, plugins: tuple[Path, ...], spec_file: Path | None
    ) -> Iterator[RunFolder]:
        """Lock a folder for a plan, making it if need be. One with other files is refused."""
        inputs = inputs_of(plan.spec, spec_file, plugins)
        folder = cls(path, Fingerprints(plan))
        with _claimed(path, inputs):
            _set_aside_other_experiment(path, folder.fingerprints.experiment)
            folder._write_spec_and_versions(plan, plugins, inputs)
            yield folder

    def prepared(self, job: Job) -> Job:
        """The job, with a file for the scores of its search, and its selection if that is saved."""
        job = replace(job, checkpoint=self._file(job, "scores").resolve())
        with suppress(FileNotFoundError, ValidationError):
            saved = Selected.model_validate_json(self._selection_file(job).read_bytes())
            return replace(job, selected=saved)
        return job

    def load(self, job: Job) -> Outcome | None:
        """The job's outcome, if it is saved and whole."""
        with suppress(FileNotFoundError, ValidationError):
            return Outcome.model_validate_json(self._file(job, "json").read_bytes())
        return None

    def save(self, job: Job, outcome: Outcome) -> None:
        """Save an outcome. A failure is not saved, so that the next run tries again."""
        if outcome.error is None:
            # A file cut short does not parse, and is done again; so a plain write is enough.
            with explaining_write_errors(file := self._file(job, "json")):
                file.write_text(outcome.model_dump_json(), encoding="utf-8")
                self._file(job, "scores").unlink(missing_ok=True)
                # Another model can use a selection that did not depend on this one.
                selected = outcome.selected
                if selected and not selected.uses_study_model and job.name != ALL:
                    self._selection_file(job).write_text(selected.model_dump_json(), "utf-8")

    def finish(self, result: Result) -> None:
        """Write the tables, then the result."""
        _write_result(self.path, result, TABLES)

    def _file(self, job: Job, ending: str) -> Path:
        return self.path / _WORK / f"{self.fingerprints.outcome(job)}.{ending}"

    def _selection_file(self, job: Job) -> Path:
        return self.path / _WORK / f"{self.fingerprints.selection(job)}.selection"

    def _write_spec_and_versions(
        self, plan: Plan, plugins: tuple[Path, ...], inputs: list[Path]
    ) -> None:
        facts = {
            "data_fingerprint": self.fingerprints.data,
            "versions": self.fingerprints.versions | plugin_versions(plan.spec.components),
        }
        record = _record(self.path, self.fingerprints.experiment, facts, plugins, inputs)
        RunFiles(self.path).write({SPEC_FILE: plan.spec.as_toml(), RUN_FILE: record})


@dataclass(frozen=True)
class ComparisonFolder:
    """The folder of several studies, each of which has a run folder of its own inside."""

    path: Path
    plugins: Sequence[Path]
    inputs: Sequence[Path]

    @classmethod
    @contextmanager
    def opened(
        cls, path: Path, specs: Sequence[Spec], plugins: Sequence[Path], spec_file: Path | None
    ) -> Iterator[ComparisonFolder]:
        """Lock the folder, making it if need be."""
        inputs = (file for spec in specs for file in inputs_of(spec, spec_file, plugins))
        folder = cls(path, plugins, list(dict.fromkeys(inputs)))
        with _claimed(path, folder.inputs):
            yield folder

    def finish(self, comparison: Comparison) -> None:
        """Write the summary. That of other experiments, on other data too, is kept."""
        studies = (
            (each.dataset, each.model, _experiment_in(self.path / each.folder))
            for each in comparison.studies
            if each.result
        )
        experiment, facts = digest_of(*studies), {"comparison": True, "data_fingerprint": None}
        _set_aside_other_experiment(self.path, experiment)
        record = _record(self.path, experiment, facts, self.plugins, self.inputs)
        RunFiles(self.path).write({RUN_FILE: record})
        _write_result(self.path, comparison, COMPARISON_TABLES)


def _write_result(
    path: Path, result: Result | Comparison, tables: Mapping[str, Callable[[Any], Records]]
) -> None:
    """Write a result's tables, and then the result."""
    files = RunFiles(path)
    with suppress(InputError):
        # A job that failed may have been mended, and the old views would still show it.
        if type(result).load(path).to_json() != result.to_json():
            files.remove_views()
    texts = {f"{name}.csv": _csv(records(result)) for name, records in tables.items()}
    files.write(texts | {RESULT_FILE: result.to_json() + "\n"})


@contextmanager
def _claimed(path: Path, inputs: Sequence[Path]) -> Iterator[None]:
    require_usable(path, inputs)
    with explaining_write_errors(path):
        (path / _WORK).mkdir(parents=True, exist_ok=True)
    with locked(
        path / _WORK / "lock", f"another run is writing to {path}. Wait, or give another --out"
    ):
        with explaining_write_errors(path):
            remove_scratch_files(path)
        yield


def _set_aside_other_experiment(path: Path, experiment: str) -> None:
    """Move a different, finished experiment to ``earlier/N``. Its jobs stay, for reuse."""
    staging = path / _WORK / _EARLIER
    with explaining_write_errors(path):
        if (path / RESULT_FILE).exists() and _experiment_in(path) != experiment:
            staging.mkdir(exist_ok=True)
        # The files gather in one place first, so that the next run can finish a killed move.
        if staging.exists():
            RunFiles(path).move_to(staging)
            (path / _EARLIER).mkdir(exist_ok=True)
            places = (path / _EARLIER / str(number) for number in count(1))
            place = staging.rename(next(each for each in places if not os.path.lexists(each)))
            note(f"{path} held the result of a different experiment, now kept in {place}")


def _record(
    path: Path,
    experiment: str,
    facts: Mapping[str, Any],
    plugins: Sequence[Path],
    inputs: Sequence[Path],
) -> str:
    record = {
        "format": FORMAT,
        "experiment": experiment,
        **facts,
        "plugins": [file.as_posix() for file in plugins],
        "inputs": [_relative(file, path) for file in inputs],
    }
    return json.dumps(record, indent=2) + "\n"


def inputs_of(spec: Spec, spec_file: Path | None, plugins: Sequence[Path]) -> list[Path]:
    """The files that a run reads, those that its components' options name included."""
    named = (path for each in spec.components for path in paths_named_by(each))
    return list(
        dict.fromkeys(filter(None, (spec_file, spec.data.path, spec.data.test, *plugins, *named)))
    )


def require_usable(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse a folder that serves something else, or in which a run would replace an input."""
    with explaining_write_errors(path):
        is_run_folder = _experiment_in(path) is not None or (path / _WORK).is_dir()
        if path.exists() and not is_run_folder and (not path.is_dir() or any(path.iterdir())):
            raise InputError(
                f"{path} is in use for something else. Give --out a new or empty folder"
            )
    for file in RunFiles(path).paths():
        require_apart([file], inputs)


def _experiment_in(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / RUN_FILE).read_bytes())
        return str(record["experiment"]) if "data_fingerprint" in record else None
    return None


def _relative(file: Path, folder: Path) -> str:
    """A path from the run folder, which stays right when the whole project is moved."""
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    return file.resolve().as_posix()


def _csv(records: Records) -> str:
    text = io.StringIO()
    rows = [list(records[0]), *(record.values() for record in records)] if records else []
    csv.writer(text).writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    # Without a byte-order mark, Excel garbles every letter outside ASCII.
    return "\ufeff" + text.getvalue()
