"""A saved model: a zip of one JSON file, and of the arrays and estimators that it refers to."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from secim.api.component import described_object
from secim.api.model import Predictor
from secim.api.registry import Registry
from secim.data.encoder import Encoder
from secim.data.metadata import Target
from secim.data.one_hot import Indicators
from secim.errors import InputError, SecimError
from secim.fitting.final_model import FinalModel, Origin
from secim.fitting.packing import Unpacker, packed
from secim.io.files import replacing, require_writable
from secim.io.limits import require_size

FORMAT = 1
_MODEL_FILE = "model.json"


def save_model(model: FinalModel, origin: Origin, path: Path) -> None:
    """Write a model, whole or not at all. One that could not be loaded again is refused."""
    require_writable([path])
    files: dict[str, bytes] = {}
    target = model.target
    record = {
        "format": FORMAT,
        "model": model.name,
        "versions": model.versions,
        "origin": to_jsonable_python(vars(origin), fallback=described_object),
        "target": {key: getattr(target, key) for key in ("classes", "labels", "transform")},
        "gives_probabilities": model.gives_probabilities,
        "encoder": asdict(model.encoder),
        "indicators": packed(asdict(model.indicators), files),
        "predictor": packed(model.predictor, files),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in {_MODEL_FILE: json.dumps(record).encode(), **files}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)


def load_model(
    path: Path, registry: Registry, trusted: Collection[str] = ()
) -> tuple[FinalModel, Origin]:
    """Read a model. The file can name classes that are installed, but holds no code."""
    try:
        with zipfile.ZipFile(path) as archive:
            require_size(n_bytes=sum(each.file_size for each in archive.infolist()))
            record = json.loads(archive.read(_MODEL_FILE))
            if record["format"] != FORMAT:
                raise InputError(f"it has format {record['format']}: upgrade secim to open it")
            unpacked = Unpacker(archive.read, registry, trusted).unpacked
            predictor, target = unpacked(record["predictor"]), record["target"]
            if not isinstance(predictor, Predictor):
                raise TypeError
            model = FinalModel(
                TypeAdapter(Encoder).validate_python(record["encoder"]),
                Indicators(**unpacked(record["indicators"])),
                predictor,
                Target(
                    np.empty(0),
                    tuple(target["classes"]),
                    tuple(target["labels"]),
                    target["transform"],
                ),
                record["model"],
                record["gives_probabilities"],
                record["versions"],
            )
            return model, TypeAdapter(Origin).validate_python(record["origin"])
    except SecimError as error:
        raise type(error)(f"{path}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Exception as error:
        raise InputError(f"{path} is damaged, or is not a model that secim saved") from error
