"""How `check` grows with the site: check.py

Or how it compares with lychee, which must be on PATH, and with bare_loop.py on real sites: check.py SITE...
"""

import statistics
import sys
import tempfile
from pathlib import Path

from measure import POSTPROC, best_in_turns, measure, median, write_files

CHECK = [*POSTPROC, "check", "--jobs", "2"]
LYCHEE = ["lychee", "--offline", "--include-fragments", "--no-progress", "--index-files", "index.html"]


def name(number: int) -> str:
    return f"part{number // 100}/page{number}.html"


def page(number: int, count: int, dead: bool) -> str:
    targets = [*range(10), *((number * 31 + step * 997) % count for step in range(10))]
    links = "".join(f'<li><a href="../{name(target)}#s{target % 5}">Page {target}</a>' for target in targets)
    sections = "".join(f'<h2 id="s{step}"><a href="#s{step}">Section</a></h2><p>{"Text. " * 40}' for step in range(5))
    fault = f'<a href="pgae{number}.html">Gone</a>' if dead else ""
    return f"<!doctype html><title>Page {number}</title><ul>{links}</ul>{sections}{fault}"


def growth(work: Path) -> None:
    counts = (10_000, 100_000)
    for dead in (False, True):
        for count in counts:
            write_files(work / str(count), {name(number): page(number, count, dead) for number in range(count)})
        for report in ("text", "json") if dead else ("text",):
            commands = [[*CHECK, str(count), "--format", report] for count in counts]
            small, large = best_in_turns(commands, work, turns=5, statuses=(int(dead),))
            ratios = f"{large.seconds / small.seconds:4.1f}x time, {large.megabytes / small.megabytes:4.1f}x memory"
            print(f"{'dead' if dead else 'good'} links, {report}  10,000: {small}   100,000: {large}   {ratios}")


def against_lychee(work: Path, sites: list[Path]) -> None:
    ratios = []
    for site in sites:
        ours = median([*CHECK, site], work, (0, 1))
        theirs = measure([*LYCHEE, "--root-dir", site, f"{site}/**/*.html"], work, (0, 2))
        bare = median([sys.executable, Path(__file__).with_name("bare_loop.py").resolve(), site], work, (0,))
        ratios.append(theirs.seconds / ours.seconds)
        memory = f"{ours.megabytes / theirs.megabytes:.2f} of its memory"
        print(f"{site.name:10} postproc {ours}   lychee {theirs}   {ratios[-1]:4.1f}x as fast, {memory}")
        print(f"{'':10} the bare loop {bare}; postproc takes {ours.seconds / bare.seconds:.2f}x as long", flush=True)
    print(f"{statistics.geometric_mean(ratios):.1f}x by geometric mean")


with tempfile.TemporaryDirectory() as folder:
    if sys.argv[1:]:
        against_lychee(Path(folder), [Path(site).resolve() for site in sys.argv[1:]])
    else:
        growth(Path(folder))
