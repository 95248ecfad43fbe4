"""What the benchmarks share: run a command, and take its time and memory."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

POSTPROC = [sys.executable, "-m", "postproc"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:6.0f} MB"


def measure(command: list[str | Path], cwd: Path, statuses: tuple[int, ...] = (0, 1)) -> Cost:
    """Wall time, and the peak of resident memory summed over all processes, sampled every 50 ms."""
    start = time.perf_counter()
    process = psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    peak = 0
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.05)
            break
    if status not in statuses:
        sys.exit(f"{command} exited with {status}")
    return Cost(time.perf_counter() - start, peak / 1e6)


def median(command: list[str | Path], cwd: Path, statuses: tuple[int, ...] = (0, 1)) -> Cost:
    """Of three runs, for a command that changes nothing."""
    runs = [measure(command, cwd, statuses) for _ in range(3)]
    return Cost(*(sorted(figures)[1] for figures in zip(*runs, strict=True)))


def best_in_turns(commands: list[list[str | Path]], cwd: Path, turns: int, statuses: tuple[int, ...]) -> list[Cost]:
    """The best run of each command. They take turns, so that a busy minute does not decide their ratio."""
    runs = [[measure(command, cwd, statuses) for command in commands] for _ in range(turns)]
    return list(map(min, zip(*runs, strict=True)))


def write_files(root: Path, files: dict[str, str]) -> None:
    shutil.rmtree(root, ignore_errors=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
