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
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4
from warnings import catch_warnings, filterwarnings

from secim.errors import InputError, SecimError
from secim.parallel.versions import running_versions

if TYPE_CHECKING:
    from distributed import Client, Future

Load = Callable[[Iterable[Path]], object]
Start = Callable[[Any], Iterator[Any]]

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30
_SECONDS_BETWEEN_CHECKS = 1.0
_TASK_SECONDS = 0.5
_TASK_BYTES = 2**22

_suspended: dict[str, dict[str, Iterator[Any]]] = {}
"""On a worker: the unfinished iterators of each `Cluster`, by their tokens."""


@contextmanager
def connect(address: str, files: Sequence[Path], load: Load) -> Iterator[Client]:
    """A client of a cluster that has a worker. Each worker calls `load` on copies of the files."""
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

    sources = {f"{place}/{file.name}": file.read_bytes() for place, file in enumerate(files)}

    # A worker plugin also reaches the workers that join later.
    class PluginFiles(WorkerPlugin):
        name = f"secim-{uuid4().hex}"

        def setup(self, worker: Any) -> None:
            from secim.parallel.dask import _load

            _load(sources, worker.local_directory, load)

    with client:
        # Another secim could fail on the plugin files with a less clear message.
        Cluster(client, packages=()).require_usable()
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
    the other `packages`. As a context manager, it first requires a usable worker.
    """

    def __init__(self, client: Client, packages: Iterable[str]) -> None:
        self._client = client
        self._address = getattr(client.scheduler, "address", None)
        self._call = _checked_call(list(packages))
        self._id, self._has_streamed = uuid4().hex, False

    def __enter__(self) -> Self:
        self.require_usable()
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_streamed and self._client.status == "running":
            with suppress(OSError):
                self._client.run(_forget, self._id, on_error="ignore")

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

    def stream(
        self, start: Callable[[], Start], shared: Future[Any], size: Callable[[Any], int]
    ) -> Iterator[Any]:
        """Yield the items of ``start()(shared)``, which a worker iterates and which may be endless.

        A task advances the iterator for a short time, or for some megabytes by `size`, and the
        worker keeps it for the next task. If that worker is lost, another begins again from what
        `start` returns by then, which can skip the items that have arrived.
        """
        self._has_streamed = True
        token = worker = None
        while True:
            task = self.submit(_advance, self._id, token, start(), size, shared, worker=worker)
            items, token, worker = self.result(task)
            yield from items
            if token is None:
                return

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


def _advance(
    cluster: str, token: str | None, start: Start, size: Callable[[Any], int], shared: Any
) -> tuple[list[Any], str | None, str]:
    """The next items of a stream; a token to go on with, unless it has ended; and this worker."""
    from distributed import get_worker

    suspended = _suspended.setdefault(cluster, {})
    iterator = suspended.pop(token) if token in suspended else start(shared)
    items, n_bytes, deadline = [], 0, time.monotonic() + _TASK_SECONDS
    for item in iterator:
        items.append(item)
        n_bytes += size(item)
        if n_bytes > _TASK_BYTES or time.monotonic() > deadline:
            suspended[token := uuid4().hex] = iterator
            return items, token, get_worker().address
    return items, None, get_worker().address


def _forget(cluster: str) -> None:
    _suspended.pop(cluster, None)


def _checked_call(packages: list[str]) -> Callable[..., Any]:
    """A function that makes a pickled call, unless the worker has other versions than the client.

    It is nested so that it travels as code, and so also works on a worker with another secim.
    """
    expected = running_versions(packages)

    def secim_call(call: bytes, *shared: Any) -> Any:
        from importlib.metadata import version

        try:
            from secim.parallel.versions import running_versions

            found = running_versions(packages)
        except ModuleNotFoundError as error:
            if error.name not in ("secim.parallel", "secim.parallel.versions"):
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
                return Path, (part.as_posix(),)
            return super().reducer_override(part)

    return Pickler


def _identity(value: object) -> object:
    return value


def _load(files: Mapping[str, bytes], within: str, load: Load) -> None:
    if files:
        folder = Path(tempfile.mkdtemp(prefix="secim-", dir=within))
        for name, source in files.items():
            (folder / name).parent.mkdir()
            (folder / name).write_bytes(source)
        load(folder / name for name in files)
