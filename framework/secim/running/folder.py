"""The run folder: finished tasks while a run goes on, and its result when it ends."""

from __future__ import annotations

import csv
import io
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from secim.errors import InputError
from secim.files import explaining_write_errors, locked, write_text
from secim.notes import note
from secim.report.records import Records, column_records, score_records, split_records
from secim.report.text import spreadsheet_safe
from secim.results.outcome import Outcome
from secim.results.result import FORMAT, RESULT_FILE, RUN_FILE, SPEC_FILE, Result
from secim.running.fingerprints import Fingerprints
from secim.running.plan import Plan
from secim.running.tasks import Task

_WORK = ".secim"
_EARLIER = "earlier"
_VIEWS = ("report.html", "scores.md", "scores.tex", "figures")
_TABLES = {"scores.csv": score_records, "columns.csv": column_records, "splits.csv": split_records}
_RESULT_FILES = (RESULT_FILE, SPEC_FILE, RUN_FILE, *_TABLES, *_VIEWS)


@dataclass(frozen=True)
class RunFolder:
    """A folder that this process alone is writing. `result.json` marks a finished run."""

    path: Path
    fingerprints: Fingerprints

    @classmethod
    @contextmanager
    def opened(cls, path: Path, plan: Plan, plugins: tuple[Path, ...]) -> Iterator[RunFolder]:
        """Lock a folder for a plan, making it if need be. One with other files is refused."""
        is_finished = all((path / name).is_file() for name in (RUN_FILE, RESULT_FILE))
        ours = is_finished or (path / _WORK).is_dir()
        if path.exists() and not ours and (not path.is_dir() or any(path.iterdir())):
            raise InputError(
                f"{path} is in use for something else. Give --out a new or empty folder"
            )
        with explaining_write_errors(path):
            (path / _WORK).mkdir(parents=True, exist_ok=True)
        refusal = f"another run is writing to {path}. Wait, or give another --out"
        with locked(path / _WORK / "lock", refusal):
            folder = cls(path, Fingerprints(plan))
            with explaining_write_errors(path):
                folder._set_aside_other_experiment()
            folder._describe(plan, plugins)
            yield folder

    def journalled(self, task: Task) -> Task:
        """The task, with a file for the scores of its search."""
        return replace(task, journal=self._file(task, "scores").resolve())

    def recall(self, task: Task) -> Outcome | None:
        """The task's outcome, if it is saved and whole."""
        with suppress(FileNotFoundError, ValidationError):
            return Outcome.model_validate_json(self._file(task, "json").read_bytes())
        return None

    def remember(self, task: Task, outcome: Outcome) -> None:
        """Save an outcome. A failure is not saved, so that the next run tries again."""
        if outcome.error is None:
            # A file cut short does not parse, and is done again; so a plain write is enough.
            with explaining_write_errors(file := self._file(task, "json")):
                file.write_text(outcome.model_dump_json(), encoding="utf-8")
                self._file(task, "scores").unlink(missing_ok=True)

    def finish(self, result: Result) -> None:
        """Write the tables, then the result."""
        with suppress(InputError):
            # A task that failed may have been mended, and the old views would still show it.
            if Result.load(self.path) != result:
                self._remove_views()
        for name, records in _TABLES.items():
            write_text(self.path / name, _csv(records(result)))
        write_text(self.path / RESULT_FILE, result.to_json() + "\n")

    def _remove_views(self) -> None:
        for view in (self.path / name for name in _VIEWS):
            if view.is_dir():
                shutil.rmtree(view)
            view.unlink(missing_ok=True)

    def _file(self, task: Task, ending: str) -> Path:
        return self.path / _WORK / f"{self.fingerprints.task(task)}.{ending}"

    def _set_aside_other_experiment(self) -> None:
        """Move a different, finished experiment to ``earlier/N``. Its tasks stay, for reuse."""
        for scratch in self.path.glob(".partial-*"):
            scratch.unlink()
        staging = self.path / _WORK / _EARLIER
        is_finished = (self.path / RESULT_FILE).exists()
        if is_finished and self._experiment() != self.fingerprints.experiment:
            staging.mkdir(exist_ok=True)
        # The files gather in one place first, so that the next run can finish a killed move.
        if staging.exists():
            files = [each for each in self.path.iterdir() if each.name in _RESULT_FILES]
            for file in sorted(files, key=lambda each: each.name != RESULT_FILE):
                file.rename(staging / file.name)
            (self.path / _EARLIER).mkdir(exist_ok=True)
            places = (self.path / _EARLIER / str(number) for number in count(1))
            place = staging.rename(next(each for each in places if not each.exists()))
            note(f"{self.path} held the result of a different experiment, now kept in {place}")

    def _experiment(self) -> str | None:
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            return str(json.loads((self.path / RUN_FILE).read_bytes())["experiment"])
        return None

    def _describe(self, plan: Plan, plugins: tuple[Path, ...]) -> None:
        spec = _without_nulls(plan.spec.model_dump(mode="json"))
        if plan.spec.data.path:
            spec["data"]["path"] = plan.spec.data.path.resolve().as_posix()
        write_text(self.path / SPEC_FILE, tomli_w.dumps(spec))
        record = {
            "format": FORMAT,
            "experiment": self.fingerprints.experiment,
            "data_fingerprint": self.fingerprints.data,
            "versions": self.fingerprints.versions,
            "plugins": [file.as_posix() for file in plugins],
        }
        write_text(self.path / RUN_FILE, json.dumps(record, indent=2) + "\n")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _csv(records: Records) -> str:
    text = io.StringIO()
    rows = [list(records[0]), *(record.values() for record in records)] if records else []
    csv.writer(text).writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    # Without a byte-order mark, Excel garbles every letter outside ASCII.
    return "\ufeff" + text.getvalue()
