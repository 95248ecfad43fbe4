"""Run a function over batches in worker processes that share nothing."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from postproc._findings import Error

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Pipe
else:
    from multiprocessing.connection import Connection as Pipe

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
        if multiprocessing.current_process().daemon:
            self.jobs = 1  # The worker of another pool may not start processes.
        self._processes: dict[Pipe, BaseProcess] = {}

    def batches(self, items: Sequence[_Batch], largest: int = 256) -> list[Sequence[_Batch]]:
        """Large at first, so that sending them costs little, and small at the end, so that workers finish together."""
        batches, taken = [], 0
        smallest = max(1, len(items) // (self.jobs * 100))
        while taken < len(items):
            size = min(largest, max(smallest, (len(items) - taken) // (self.jobs * 2)))
            batches.append(items[taken : taken + size])
            taken += size
        return batches

    def map(self, function: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> Iterator[_Result]:
        """`map`, in order. `function` must be importable, or a `partial` of one that is.

        Each worker starts on its first batch at once, so the caller may do something else before it takes the results.
        With one job or one batch there are no workers, and the work is done as the results are taken.
        """
        if self.jobs <= 1 or len(batches) <= 1:
            return map(function, batches)
        idle = list(self._processes)
        busy: dict[Pipe, int] = {}
        with _reporting_death():
            for index, batch in enumerate(batches[: self.jobs]):
                pipe = idle.pop() if idle else self._start_worker()
                pipe.send((function, batch))
                busy[pipe] = index
        return _results(batches, busy)

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()
        self._processes.clear()

    def _start_worker(self) -> Pipe:
        ours, theirs = multiprocessing.Pipe()
        # A forked worker need not import everything again.
        context: Any = multiprocessing.get_context("fork" if _can_fork() else "spawn")
        process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours


def _can_fork() -> bool:
    """It is safe on Linux, in a process that has one thread. `threading` does not know those of C libraries."""
    return os.path.isdir(_LINUX_THREADS) and len(os.listdir(_LINUX_THREADS)) == 1


def _results(batches: Sequence[object], busy: dict[Pipe, int]) -> Iterator[Any]:
    """`busy` has the index of the batch that each worker is on. A worker that finishes gets the next batch."""
    waiting = deque(range(len(busy), len(batches)))
    done: dict[int, object] = {}
    for index in range(len(batches)):
        while index not in done:
            with _reporting_death():
                for pipe in cast("list[Pipe]", wait(busy)):
                    failure, done[busy.pop(pipe)] = pipe.recv()
                    if failure is not None:
                        raise failure
                    if waiting:
                        busy[pipe] = waiting.popleft()
                        pipe.send((None, batches[busy[pipe]]))
        yield done.pop(index)


@contextmanager
def _reporting_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        raise Error("a worker process died, perhaps for lack of memory; try again with --jobs 1") from None


def _serve(pipe: Pipe, parents_end: Pipe) -> None:
    # Ctrl-C reaches every process; the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # While this copy is open, the worker would not notice the parent's death.
    parents_end.close()
    function: Any = None
    with suppress(EOFError, ConnectionError):
        while True:
            new_function, batch = pipe.recv()
            function = new_function or function
            reply: tuple[Exception | None, object]
            try:
                reply = (None, function(batch))
            except Exception as failure:
                reply = (failure, None)
            pipe.send(reply)
