"""Run a function over batches in worker processes that share nothing."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from postproc._findings import Error

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

# What is being done, how many are done, and of how many.
Progress = Callable[[str, int, int], None]


def no_progress(doing: str, done: int, total: int) -> None:
    pass


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_batches(items: Sequence[_Batch], jobs: int) -> list[Sequence[_Batch]]:
    """Enough batches that the workers finish together, and few enough that sending them costs little."""
    size = max(2, min(256, len(items) // (jobs * 8)))
    return [items[start : start + size] for start in range(0, len(items), size)]


def map_batches(function: Callable[[_Batch], _Result], batches: Sequence[_Batch], jobs: int) -> Iterator[_Result]:
    """`map`, in order. `function` must be importable, or a `partial` of one that is."""
    if jobs <= 1 or len(batches) <= 1:
        return map(function, batches)
    return _in_workers(function, batches, min(jobs, len(batches), 60))  # Windows waits on at most 63 handles.


def _in_workers(function: Callable[[_Batch], _Result], batches: Sequence[_Batch], jobs: int) -> Iterator[_Result]:
    # The standard pools share one result pipe, and hang if a worker dies while writing to it. Here each worker
    # has its own, so its death is an end of file.
    import multiprocessing
    from multiprocessing.connection import wait

    processes = []
    busy: dict[Any, int] = {}
    waiting = enumerate(batches)
    done: dict[int, _Result] = {}

    def give_work(connection: Any) -> None:
        if (work := next(waiting, None)) is not None:
            busy[connection] = work[0]
            connection.send(work[1])

    try:
        connections = []
        for _ in range(jobs):
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.Process(target=_serve, args=(function, theirs, ours), daemon=True)
            process.start()
            processes.append(process)
            theirs.close()
            connections.append(ours)
        for connection in connections:
            give_work(connection)
        for index in range(len(batches)):
            while index not in done:
                ready: Any
                for ready in wait(list(busy)):
                    failure, done[busy.pop(ready)] = ready.recv()
                    if failure is not None:
                        raise failure
                    give_work(ready)
            yield done.pop(index)
    except (EOFError, ConnectionError):
        raise Error("a worker process died, perhaps for lack of memory; try again with --jobs 1") from None
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.join()


def _serve(function: Callable[[Any], Any], connection: "Connection", parents_end: "Connection") -> None:
    # Ctrl-C reaches every process; the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()
    with suppress(EOFError, ConnectionError):
        while True:
            batch = connection.recv()
            reply: tuple[Exception | None, object]
            try:
                reply = (None, function(batch))
            except Exception as failure:
                reply = (failure, None)
            connection.send(reply)
