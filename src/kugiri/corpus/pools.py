"""Where the work runs: this process, worker processes, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from kugiri.corpus.tasks import Outcome, Parcel, Work, attempt, attempt_remotely
from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, KugiriWarning

# Enough work in a task to hide the cost of sending it, and little enough to keep all cores busy.
_TASK_DOCUMENTS = 32
_TASK_CHARACTERS = 20_000
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True, slots=True)
class Pool:
    """An executor, and how many tasks it can run at once just now."""

    executor: Executor
    slots: Callable[[], int]
    remote: bool = True
    lost: tuple[type[BaseException], ...] = (BrokenExecutor,)
    """What it raises when it can run no more."""

    def map[Tag](
        self, work: Work, items: Iterable[tuple[Tag, Document | InputError]]
    ) -> Iterator[tuple[Tag, Outcome]]:
        """Each item's outcome, in order. Only a few tasks are read ahead."""
        packed = Parcel.of(work) if self.remote else None
        pending: deque[tuple[list[tuple[Tag, Document | InputError]], Future[Any]]] = deque()
        try:
            for task in _tasks(items, _TASK_DOCUMENTS if self.remote else 1):
                docs = [item for _, item in task if isinstance(item, Document)]
                future: Future[Any] = (
                    self.executor.submit(attempt_remotely, packed, Parcel.of(docs))
                    if packed
                    else self.executor.submit(attempt, work, docs)
                )
                pending.append((task, future))
                while pending and (len(pending) > 3 * self.slots() or pending[0][1].done()):
                    yield from self._collect(*pending.popleft())
            while pending:
                yield from self._collect(*pending.popleft())
        except self.lost as error:
            raise KugiriError(
                f"the workers were lost ({type(error).__name__}). One that runs out of memory is "
                "killed, so try fewer."
            ) from None

    def _collect[Tag](
        self, task: list[tuple[Tag, Document | InputError]], future: Future[Any]
    ) -> Iterator[tuple[Tag, Outcome]]:
        results, messages = future.result().open() if self.remote else (future.result(), [])
        for message in messages:
            warnings.warn(message, KugiriWarning, stacklevel=2)
        outcomes = iter(results)
        for tag, item in task:
            yield tag, next(outcomes) if isinstance(item, Document) else item


def _tasks[Tag](
    items: Iterable[tuple[Tag, Document | InputError]], most: int
) -> Iterator[list[tuple[Tag, Document | InputError]]]:
    task, characters = [], 0
    for tag, item in items:
        task.append((tag, item))
        characters += len(item.text) if isinstance(item, Document) else 0
        if len(task) >= most or characters >= _TASK_CHARACTERS:
            yield task
            task, characters = [], 0
    if task:
        yield task


@contextmanager
def threads(count: int) -> Iterator[Pool]:
    """Threads of this process, which share one model."""
    executor = ThreadPoolExecutor(count, thread_name_prefix="kugiri")
    try:
        yield Pool(executor, lambda: count, remote=False)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(count: int) -> Iterator[Pool]:
    """Worker processes, each with its own copy of the model."""
    # numpy's BLAS and the tokenizer would each start a thread for every core in every worker.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"), TOKENIZERS_PARALLELISM="false")
    others = set(multiprocessing.active_children())
    # A forked child would inherit onnxruntime's locks without the threads that hold them.
    executor = _Workers(count, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield Pool(executor, lambda: count)
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


class _Workers(ProcessPoolExecutor):
    """Its processes start with Ctrl-C held back, as they import much before they can ignore it."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if sys.platform == "win32":
            return super().submit(fn, *args, **kwargs)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(fn, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that is killed."""

    def follow() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """The workers of a Dask scheduler, which runs the tasks of a lost worker again."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise KugiriError('--scheduler needs the dask extra: pip install ".[dask]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    connect: Any = Client  # It is untyped, and the extra may not be installed.
    try:
        client = connect(address, set_as_default=False)
    except OSError, ValueError:
        raise KugiriError(
            f"no Dask scheduler answers at {address}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        if not client.nthreads():
            warnings.warn("waiting for the cluster's first worker.", KugiriWarning, stacklevel=2)
        yield Pool(
            client.get_executor(pure=False),
            lambda: max(1, sum(client.nthreads().values())),
            lost=(KilledWorker, CancelledError, OSError),
        )
