"""Time `diff` on an access log, and on one with ten times the lines for the same URLs."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import POSTPROC, best_in_turns, write_files

LINES, URLS = 200_000, 2_000


def combined(visitor: str, target: str) -> str:
    return f'{visitor} - - [26/Dec/2026:10:00:00 +0000] "GET {target} HTTP/1.1" 200 5120 "-" "Mozilla/5.0 (X11)"\n'


def caddy(visitor: str, target: str) -> str:
    request = {"remote_ip": visitor, "method": "GET", "host": "example.org", "uri": target, "headers": {}}
    return json.dumps({"logger": "http.log.access", "request": request, "status": 200}) + "\n"


def write_log(path: Path, line: Callable[[str, str], str], count: int) -> None:
    """Each line has a query of its own, which must not be kept."""
    with path.open("w") as log:
        log.writelines(line(f"192.0.2.{n % 250}", f"/guide/page-{n % URLS}.html?visit={n}") for n in range(count))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # One page in ten has moved.
        pages = (f"site/{'guide' if n % 10 else 'manual'}/page-{n}.html" for n in range(URLS))
        write_files(folder, dict.fromkeys(pages, "<!doctype html><title>Page</title>"))
        for line in (combined, caddy):
            write_log(folder / "short.log", line, LINES)
            write_log(folder / "long.log", line, 10 * LINES)
            commands = [[*POSTPROC, "diff", log, "site", "--jobs", "1"] for log in ("short.log", "long.log")]
            short, long = best_in_turns(commands, folder, turns=2, statuses=(1,))
            print(f"{line.__name__:8} {LINES:9,} lines {short}")
            print(f"{line.__name__:8} {10 * LINES:9,} lines {long}")
            ratios = (
                f"time {long.seconds / short.seconds:.1f} (goal: 12), memory {long.megabytes / short.megabytes:.2f}"
            )
            print(f"{line.__name__:8} ratios: {ratios}")


if __name__ == "__main__":
    main()
