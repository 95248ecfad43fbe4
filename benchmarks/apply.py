"""How `apply` grows with the list: apply.py [SITE CONFIG]

With a real site and its config, also compares `apply` on a copy with parsing that site once.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import POSTPROC, Cost, measure, write_files

PAGE = "<!doctype html><title>Page</title><h1 id=top>Page</h1>"
TARGETS = 5_000
# For the rule of a given number, in a list of a given length.
LISTS = {
    "good rules": lambda number, _: f"new/{number % TARGETS // 100}/page{number % TARGETS}.html",
    "dead targets": lambda number, _: f"new/{number // 100}/pgae{number}.html",
    "one chain": lambda number, count: source(number + 1) if number + 1 < count else "new/0/page0.html",
    "one loop": lambda number, count: source((number + 1) % count),
}
PARSE_ONCE = """
import pathlib, turbohtml
for path in pathlib.Path("site").rglob("*.html"):
    turbohtml.parse(path.read_bytes(), positions=False)
"""


def source(number: int) -> str:
    return f"old/{number // 100}/page{number}.html"


def generated(work: Path, kind: str, count: int) -> Cost:
    pages = {f"site/new/{number // 100}/page{number}.html": PAGE for number in range(TARGETS)}
    listed = "".join(f'"{source(number)}" = "{LISTS[kind](number, count)}"\n' for number in range(count))
    write_files(work, {**pages, "redirects.toml": f"[redirects]\n{listed}"})
    return measure([*POSTPROC, "apply", "site"], work, (1,) if kind in ("dead targets", "one loop") else (0,))


def real(work: Path, site: str, config: str) -> None:
    runs = []
    for _ in range(3):
        shutil.rmtree(work)
        shutil.copytree(site, work / "site", symlinks=True)
        parsed = measure([sys.executable, "-c", PARSE_ONCE], work, (0,))
        runs.append((measure([*POSTPROC, "apply", "site", "--config", Path(config).resolve()], work, (0,)), parsed))
    applied, parsed = (sorted(costs)[1] for costs in zip(*runs, strict=True))
    print(f"{site}: apply {applied}, one parse {parsed}: {applied.seconds / parsed.seconds:.2f}x")


with tempfile.TemporaryDirectory() as folder:
    for kind in LISTS:
        small, large = (generated(Path(folder, "work"), kind, count) for count in (5_000, 50_000))
        print(f"{kind:12}  5,000: {small}   50,000: {large}   {large.seconds / small.seconds:4.1f}x", flush=True)
    if sys.argv[1:]:
        real(Path(folder, "work"), *sys.argv[1:])
