"""Working on a Dask cluster, whose workers may die, restart or run other versions."""

from __future__ import annotations

import io
import pickle
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any
from uuid import uuid4
from warnings import catch_warnings, filterwarnings

from secim.api.component import Component
from secim.api.registry import Registry
from secim.api.versions import plugin_versions, running_versions
from secim.errors import InputError, SecimError

if TYPE_CHECKING:
    from distributed import Client, Future

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30
_SECONDS_BETWEEN_CHECKS = 1.0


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
            from secim.parallel.dask import _load

            _load(files, worker.local_directory)

    with client:
        # Another secim could fail on the plugin files with a less clear message.
        Cluster(client, components=()).require_usable()
        try:
            try:
                client.register_plugin(PluginFiles())
            except (ImportError, SecimError) as error:
                raise SecimError(f"the cluster lacks what a plugin needs: {error}") from None
            yield client
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(PluginFiles.name)


class Cluster:
    """Sends calls to the workers of a client. Dask redoes those of a worker that dies.

    A call fails on a worker whose versions differ from this process's in secim, its libraries or
    the packages of the `components`.
    """

    def __init__(self, client: Client, components: Iterable[Component]) -> None:
        self._client = client
        self._address = getattr(client.scheduler, "address", None)
        self._call = _checked_call(list(plugin_versions(components)))

    def require_usable(self) -> None:
        """Wait for a first worker, and check the versions of all that are there."""
        with self._explaining_failures():
            self._require_a_worker(f"the scheduler at {self._address} has no workers")
            nothing = _portable(partial(_identity, None))
            # Any other failure is that of a worker that has just died.
            for answer in self._client.run(self._call, nothing, on_error="return").values():
                if isinstance(answer, ImportError):
                    raise answer

    def count_threads(self) -> int:
        """How many calls the workers can make at once."""
        with self._explaining_failures():
            return sum(self._client.nthreads().values())

    def share(self, value: object) -> Future[Any]:
        """Send a value for many calls. The scheduler keeps it, so it outlasts any worker."""
        with catch_warnings():
            filterwarnings("ignore", "Sending large graph")
            return self.submit(_identity, value)

    def submit(
        self, function: Callable[..., Any], *arguments: Any, worker: str | None = None
    ) -> Future[Any]:
        """Start a call, on `worker` if that is still there. Shared values go last."""
        from distributed import Future

        shared = [each for each in arguments if isinstance(each, Future)]
        call = _portable(partial(function, *arguments[: len(arguments) - len(shared)]))
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        with self._explaining_failures():
            return self._client.submit(self._call, call, *shared, pure=False, **place)

    def result(self, future: Future[Any]) -> Any:
        """Wait for a call's result."""
        with self._explaining_failures():
            while True:
                try:
                    return future.result(timeout=_SECONDS_BETWEEN_CHECKS)
                except TimeoutError:
                    if future.status == "error":
                        return future.result()
                self._require_a_worker()

    def map(
        self, function: Callable[..., Any], items: Sequence[Any], shared: Future[Any]
    ) -> Iterator[tuple[Any, Any]]:
        """Yield each item with ``function(item, shared)``, as the calls finish."""
        calls = [_portable(partial(function, item)) for item in items]
        finished: SimpleQueue[Future[Any]] = SimpleQueue()
        with self._explaining_failures():
            futures = self._client.map(self._call, calls, [shared] * len(calls), pure=False)
            item_of = dict(zip(futures, items, strict=True))
            while futures:  # A worker frees a result once no list here holds its future.
                futures.pop().add_done_callback(finished.put)
            while item_of:
                try:
                    future = finished.get(timeout=_SECONDS_BETWEEN_CHECKS)
                except Empty:
                    self._require_a_worker()
                else:
                    yield item_of.pop(future), self.result(future)

    def _require_a_worker(self, refusal: str | None = None) -> None:
        deadline = time.monotonic() + SECONDS_FOR_A_WORKER
        while not self.count_threads():
            if time.monotonic() > deadline:
                raise SecimError(
                    refusal
                    or f"the cluster at {self._address} has lost every worker, and none came back "
                    f"in {SECONDS_FOR_A_WORKER} seconds. Start a worker and run again"
                )
            time.sleep(0.1)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        from distributed import KilledWorker

        lost = SecimError(f"the cluster at {self._address} is lost. Start it and run again")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except KilledWorker:
            raise SecimError("a task killed each worker that ran it; is memory short?") from None
        except ImportError as error:
            raise SecimError(f"the cluster at {self._address} cannot be used: {error}") from None
        except (CancelledError, OSError):
            raise lost from None
        except Exception:
            if self._client.status != "running":
                raise lost from None
            raise


def _checked_call(plugins: list[str]) -> Callable[..., Any]:
    """A function that makes a pickled call, unless the worker has other versions than the client.

    It is nested so that it travels as code, and so also works on a worker with another secim.
    """
    expected = running_versions(plugins)

    def secim_call(call: bytes, *shared: Any) -> Any:
        from importlib.metadata import version

        try:
            from secim.api.versions import running_versions

            found = running_versions(plugins)
        except ModuleNotFoundError as error:
            if error.name != "secim.api.versions":
                raise
            found = {"secim": f"{version('secim')} (other source)"}
        if differences := [
            f"{name} {found[name]} where this machine has {wanted}"
            for name, wanted in expected.items()
            if found.get(name, wanted) != wanted
        ]:
            raise ImportError(
                f"a worker has {', and '.join(differences)}. "
                "Install the same versions on every machine, and restart the workers"
            )
        return pickle.loads(call)(*shared)

    return secim_call


def _portable(value: object) -> bytes:
    """A pickle that any operating system can load. One of a `Path` names the sender's class."""
    _pickler()(content := io.BytesIO()).dump(value)
    return content.getvalue()


@cache
def _pickler() -> type[pickle.Pickler]:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, Path):
                return _local_path, (part.as_posix(),)
            return super().reducer_override(part)

    return Pickler


def _local_path(text: str) -> Path:
    return Path(text)


def _identity(value: object) -> object:
    return value


def _load(files: Mapping[str, bytes], within: str) -> None:
    if files:
        folder = Path(tempfile.mkdtemp(prefix="secim-", dir=within))
        for name, source in files.items():
            (folder / name).parent.mkdir()
            (folder / name).write_bytes(source)
        Registry(folder / name for name in files)
