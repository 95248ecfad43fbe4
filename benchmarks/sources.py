"""Plant 50 dead links in a real project, build it, and count those that `--sources` puts on their line.

    python benchmarks/sources.py PROJECT 'sphinx-build docs out' [--folder docs] [--seed N] [--links N]

The command runs in a copy of PROJECT and must build into `out`. Links that the authors wrote are made dead, so their
syntax, text and surroundings are real. They share a handful of dead URLs, and some lie in code samples, so a search
for the URL cannot tell them apart. A second build, in which each URL is unique and as long as before, gives the truth.
"""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import postproc

DEAD_URLS = 3
HREF = r'href="([^"{#\s]+)"'
LINKS = {
    ".md": rf"\]\(([^\s(){{<]+)\)|^\[[^\]^]+\]: +([^\s<{{]+)|{HREF}",
    ".rst": r"<(https?://[^\s>]+)>`_|^\.\. _[^:\n]+: (http\S+)|(?:image|figure):: (\S+)",
    ".html": HREF,
}


class Plant(NamedTuple):
    file: Path
    start: int
    end: int
    line: int
    form: str


def places(project: Path, folder: str, tried: int, chance: random.Random) -> list[Plant]:
    found = []
    for path in sorted(path for path in (project / folder).rglob("*") if path.suffix in LINKS and path.is_file()):
        text = path.read_text(encoding="utf-8")
        for match in re.finditer(LINKS[path.suffix], text, re.MULTILINE):
            start, end = match.span(match.lastindex)
            page = text[start:end].partition("#")[0]
            # A dead anchor on a real page is the link that a generator rewrites.
            inside = page.endswith((".md", "/")) and ":" not in page and "{" not in page
            form = page + "#gone-{}" if inside else chance.choice(["gone-{}.html", "/gone-{}/", "../gone-{}.html"])
            found.append(Plant(path.relative_to(project), start, end, text.count("\n", 0, start) + 1, form))
    return chance.sample(found, min(tried, len(found)))


def build(project: Path, command: str, plants: dict[int, Plant], dead_urls: int) -> dict:
    """The dead links of the planted project, by their place in the built site."""
    with tempfile.TemporaryDirectory() as folder, chdir(shutil.copytree(project, Path(folder, "project"))):
        for number, plant in sorted(plants.items(), key=lambda item: item[1], reverse=True):
            text, url = plant.file.read_text(encoding="utf-8"), plant.form.format(f"{number % dead_urls:05}")
            plant.file.write_text(text[: plant.start] + url + text[plant.end :], encoding="utf-8")
        subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
        findings = postproc.check("out", sources=".").findings
    return {(at.file, at.line, at.column): at for each in findings for at in each.locations if "gone-" in at.text}


def number_in(url: str) -> int:
    return int(re.search(r"gone-(\d+)", url)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=lambda text: Path(text).resolve())
    parser.add_argument("command")
    parser.add_argument("--folder", default=".", help="plant links only here")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--links", type=int, default=50)
    given = parser.parse_args()
    tried = 3 * given.links
    plants = dict(enumerate(places(given.project, given.folder, tried, random.Random(given.seed))))
    live = sorted({number_in(at.text) for at in build(given.project, given.command, plants, tried).values()})
    counted, surplus = live[: given.links], set(live[given.links :])
    # Those that became no dead link stay, as decoys.
    plants = {number: plant for number, plant in plants.items() if number not in surplus}
    truth = build(given.project, given.command, plants, tried)
    trial = build(given.project, given.command, plants, DEAD_URLS)
    landed, wrong, silent = set(), 0, 0
    for place, at in trial.items():
        plant = plants[number_in(truth[place].text)]
        if at.source is None:
            silent += 1
        elif (Path(at.source.file), at.source.line) == (plant.file, plant.line):
            landed.add(plant)
        else:
            wrong += 1
            print(f"wrong: {place} comes from {plant.file}:{plant.line}, not {at.source.file}:{at.source.line}")
    for plant in sorted({plants[number] for number in counted} - landed):
        print(f"no source given: {plant.file}:{plant.line}")
    print(f"{len(landed)} of {len(counted)} on their line, beside {len(plants) - len(counted)} decoys")
    print(f"of their {len(trial):,} places in built pages, {wrong} have a wrong source and {silent:,} have none")


if __name__ == "__main__":
    main()
