"""Run a function over batches in worker processes that share nothing."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from postproc._findings import Error

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")
_LINUX_THREADS = "/proc/self/task"

# What is being done, how many are done, and of how many.
Progress = Callable[[str, int, int], None]


def no_progress(doing: str, done: int, total: int) -> None:
    pass


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Processes that start on first use and last until `close`.

    Later work reuses them, since a fork of the grown parent is slow and counts its memory again. The standard pools
    share one result pipe, and hang if a worker dies while writing to it. Here each has its own, so a death is an end
    of file.
    """

    def __init__(self, jobs: int) -> None:
        if jobs < 1:
            raise Error(f"jobs must be 1 or more, not {jobs}")
        self.jobs = min(jobs, 60)  # Windows waits on at most 63 handles.
        self._processes: dict[Any, BaseProcess] = {}

    def batches(self, items: Sequence[_Batch], each: int = 8) -> list[Sequence[_Batch]]:
        """Enough for each worker that they finish together, and few enough that sending them costs little."""
        size = max(1, min(256, len(items) // (self.jobs * each)))
        return [items[start : start + size] for start in range(0, len(items), size)]

    def map(self, function: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> Iterator[_Result]:
        """`map`, in order. `function` must be importable, or a `partial` of one that is."""
        if self.jobs <= 1 or len(batches) <= 1:
            yield from map(function, batches)
            return
        try:
            while len(self._processes) < min(self.jobs, len(batches)):
                self._start()
            yield from self._share_out(function, batches)
        except (EOFError, ConnectionError):
            raise Error("a worker process died, perhaps for lack of memory; try again with --jobs 1") from None

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        for connection, process in self._processes.items():
            process.join()
            connection.close()

    def _start(self) -> None:
        import multiprocessing

        ours, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("fork") if _can_fork() else multiprocessing
        process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
        process.start()
        self._processes[ours] = process
        theirs.close()

    def _share_out(self, function: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> Iterator[_Result]:
        from multiprocessing.connection import wait

        busy: dict[Any, int] = {}
        waiting = enumerate(batches)
        done: dict[int, _Result] = {}

        def give_work(connection: Any, new_function: object = None) -> None:
            if (work := next(waiting, None)) is not None:
                busy[connection] = work[0]
                connection.send((new_function, work[1]))

        for connection in self._processes:
            give_work(connection, function)
        for index in range(len(batches)):
            while index not in done:
                ready: Any
                for ready in wait(list(busy)):
                    failure, done[busy.pop(ready)] = ready.recv()
                    if failure is not None:
                        raise failure
                    give_work(ready)
            yield done.pop(index)


def _can_fork() -> bool:
    """A fork starts at once, where Python 3.14's default imports everything again. It is safe in a lone thread."""
    return os.path.isdir(_LINUX_THREADS) and len(os.listdir(_LINUX_THREADS)) == 1


def _serve(connection: "Connection", parents_end: "Connection") -> None:
    # Ctrl-C reaches every process; the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()
    function: Any = None
    with suppress(EOFError, ConnectionError):
        while True:
            new_function, batch = connection.recv()
            function = new_function or function
            reply: tuple[Exception | None, object]
            try:
                reply = (None, function(batch))
            except Exception as failure:
                reply = (failure, None)
            connection.send(reply)
