"""Start one process, with a pipe to it. The same few methods serve for both ways to start one."""

import os
import pickle
import select
import signal
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, Protocol

_LINUX_THREADS = "/proc/self/task"


class Pipe(Protocol):
    """One end of a two-way pipe for objects. Once the other end is gone, it raises EOFError or ConnectionError."""

    def send(self, obj: Any) -> None: ...
    def recv(self) -> Any: ...
    def fileno(self) -> int: ...
    def close(self) -> None: ...


class Process(Protocol):
    def kill(self) -> None: ...
    def join(self) -> None: ...


def start(serve: Callable[[Pipe], None]) -> tuple[Pipe, Process]:
    """Run `serve` in a new process. A plain fork spares a small site the time to import multiprocessing."""
    if _can_fork():
        return _fork(serve)
    import multiprocessing

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_run_child, args=(serve, theirs, ours), daemon=True)
    process.start()
    theirs.close()
    return ours, process


def wait(pipes: Collection[Any]) -> list[Any]:
    """Those of the pipes that have something to read, once one has."""
    if not hasattr(select, "poll"):
        from multiprocessing.connection import wait as wait_on_windows

        return wait_on_windows(pipes)
    poll = select.poll()
    for pipe in pipes:
        poll.register(pipe, select.POLLIN)
    ready = {descriptor for descriptor, _ in poll.poll()}
    return [pipe for pipe in pipes if pipe.fileno() in ready]


def _can_fork() -> bool:
    """It is safe on Linux, in a process that has one thread."""
    return os.path.isdir(_LINUX_THREADS) and len(os.listdir(_LINUX_THREADS)) == 1


def _fork(serve: Callable[[Pipe], None]) -> tuple[Pipe, Process]:
    (read_request, write_request), (read_reply, write_reply) = os.pipe(), os.pipe()
    ours, theirs = _ForkPipe(read_reply, write_request), _ForkPipe(read_request, write_reply)
    if (process_id := os.fork()) == 0:
        try:
            _run_child(serve, theirs, ours)
        finally:
            os._exit(0)
    theirs.close()
    return ours, _ForkedProcess(process_id)


def _run_child(serve: Callable[[Pipe], None], pipe: Pipe, parents_end: Pipe) -> None:
    # Ctrl-C reaches every process; the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()
    serve(pipe)


class _ForkPipe:
    def __init__(self, reading: int, writing: int) -> None:
        self._reader, self._writer = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")

    def send(self, obj: Any) -> None:
        self._writer.write(pickle.dumps(obj))
        self._writer.flush()

    def recv(self) -> Any:
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError:
            # The sender died in the middle.
            raise EOFError from None

    def fileno(self) -> int:
        return self._reader.fileno()

    def close(self) -> None:
        self._reader.close()
        with suppress(BrokenPipeError):
            self._writer.close()


class _ForkedProcess:
    """A program that ignores SIGCHLD leaves it to the system to clear away a child that has ended."""

    def __init__(self, process_id: int) -> None:
        self._id = process_id

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._id, signal.SIGKILL)

    def join(self) -> None:
        with suppress(ChildProcessError):
            os.waitpid(self._id, 0)
