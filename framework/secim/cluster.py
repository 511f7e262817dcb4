"""Connecting to a Dask cluster, and bringing plugin files to it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from secim.errors import InputError, SecimError
from secim.registry import Registry

if TYPE_CHECKING:
    from distributed import Client

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30


@contextmanager
def connect(address: str, registry: Registry) -> Iterator[Client]:
    """A client of a cluster that has a worker, and on which the plugin files are loaded."""
    try:
        from distributed import Client
        from distributed.diagnostics.plugin import WorkerPlugin
    except ImportError:
        raise InputError("--scheduler needs Dask: install secim with its extra, [dask]") from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler: {address!r} is not an address: {error}") from None
    except OSError:
        raise SecimError(f"no Dask scheduler answers at {address}") from None

    files = {f"{place}/{file.name}": file.read_bytes() for place, file in enumerate(registry.files)}

    # A worker plugin also reaches the workers that join later.
    class PluginFiles(WorkerPlugin):
        name = f"secim-{uuid4().hex}"

        def setup(self, worker: Any) -> None:
            _load(files, worker.local_directory)

    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise SecimError(f"the scheduler at {address} has no workers") from None
        try:
            # The scheduler unpickles what it is sent, so it needs the classes too.
            client.run_on_scheduler(_load, files, None)
            client.register_plugin(PluginFiles())
        except (ImportError, SecimError) as error:
            raise SecimError(f"the cluster lacks secim or what a plugin needs: {error}") from None
        try:
            yield client
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(PluginFiles.name)


def _load(files: Mapping[str, bytes], within: str | None) -> None:
    if files:
        folder = Path(tempfile.mkdtemp(prefix="secim-", dir=within))
        for name, source in files.items():
            (folder / name).parent.mkdir()
            (folder / name).write_bytes(source)
        Registry(folder / name for name in files)
