"""Run a function over batches in worker processes that share nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from postproc._findings import Error
from postproc._processes import Pipe, Process, start, wait

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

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
        self._processes: dict[Pipe, Process] = {}

    def batches(self, items: Sequence[_Batch], largest: int = 256) -> list[Sequence[_Batch]]:
        """Large at first, so that sending them costs little, and small at the end, so that workers finish together."""
        batches, taken = [], 0
        smallest = max(1, len(items) // (self.jobs * 100))
        while taken < len(items):
            size = min(largest, max(smallest, (len(items) - taken) // (self.jobs * 3)))
            batches.append(items[taken : taken + size])
            taken += size
        return batches

    def map(self, function: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> Iterator[_Result]:
        """`map`, in order. `function` must be importable, or a `partial` of one that is."""
        if self.jobs <= 1 or len(batches) <= 1:
            yield from map(function, batches)
            return
        try:
            while len(self._processes) < min(self.jobs, len(batches)):
                pipe, process = start(_serve)
                self._processes[pipe] = process
            yield from self._share_out(function, batches)
        except (EOFError, ConnectionError):
            raise Error("a worker process died, perhaps for lack of memory; try again with --jobs 1") from None

    def close(self) -> None:
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()

    def _share_out(self, function: Callable[[_Batch], _Result], batches: Sequence[_Batch]) -> Iterator[_Result]:
        busy: dict[Pipe, int] = {}
        waiting = enumerate(batches)
        done: dict[int, _Result] = {}

        def give_work(pipe: Pipe, new_function: object = None) -> None:
            if (work := next(waiting, None)) is not None:
                busy[pipe] = work[0]
                pipe.send((new_function, work[1]))

        for pipe in self._processes:
            give_work(pipe, function)
        for index in range(len(batches)):
            while index not in done:
                for ready in wait(busy):
                    failure, done[busy.pop(ready)] = ready.recv()
                    if failure is not None:
                        raise failure
                    give_work(ready)
            yield done.pop(index)


def _serve(pipe: Pipe) -> None:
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
