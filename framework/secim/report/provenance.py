"""What a run folder records of how its result was made."""

from __future__ import annotations

import json
import shlex
from contextlib import suppress
from pathlib import Path

import tomli

from secim.errors import InputError
from secim.study.outcome import Record
from secim.study.result import RUN_FILE, SPEC_FILE
from secim.study.run_files import RUN_OUTPUTS


class Provenance(Record):
    """All that it takes to repeat a run."""

    spec: str
    """The resolved spec, as TOML."""
    from_frame: bool
    """Whether the table was handed over in Python, so that the spec names no file."""
    data_fingerprint: str
    versions: dict[str, str]
    plugins: tuple[str, ...]

    @classmethod
    def load(cls, folder: Path) -> Provenance:
        """Read a run folder. Neither the table nor any plugin is opened."""
        path = folder / SPEC_FILE
        try:
            spec = path.read_text(encoding="utf-8")
            from_frame = "path" not in tomli.loads(spec)["data"]
            path = folder / RUN_FILE
            record = json.loads(path.read_bytes())
            return cls.model_validate({**record, "spec": spec, "from_frame": from_frame})
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}. Run the spec again") from None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged. Run the spec again") from None

    @property
    def command(self) -> str:
        """What repeats the run from its folder: a POSIX shell line, or Python for a frame."""
        if self.from_frame:
            plugins = f", plugins={list(self.plugins)!r}" if self.plugins else ""
            return f"secim.run({SPEC_FILE!r}, frame{plugins})"
        options = [word for file in self.plugins for word in ("--plugin", file)]
        return shlex.join(["secim", "run", SPEC_FILE, *options])


def recorded_inputs(folder: Path) -> list[Path]:
    """The files that the run in a folder read, as far as the folder still records them."""
    files: list[Path] = []
    unreadable = (OSError, ValueError, KeyError, TypeError)
    with suppress(*unreadable):
        spec = tomli.loads((folder / SPEC_FILE).read_text(encoding="utf-8"))
        files.append(folder / spec["data"]["path"])
    with suppress(*unreadable):
        record = json.loads((folder / RUN_FILE).read_bytes())
        files += [folder / file for file in (*record["plugins"], *record.get("inputs", ()))]
    return files


def files_of_run(folder: Path) -> list[Path]:
    """What a run read and what it wrote, none of which a later command may replace."""
    return [*recorded_inputs(folder), *(folder / name for name in RUN_OUTPUTS)]
