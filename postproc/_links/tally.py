"""Go from the verdict on each target back to the files that link to it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from postproc._links.faults import LinkFault, LinkVerdict, Skip
from postproc._links.scan import Batch
from postproc._patterns import Globs
from postproc._site.site import Site


class Tally(NamedTuple):
    """The faults that some checked file has, and how many links there are."""

    faults: list[LinkFault]
    # Links that were checked ("links"), "ignored" and left "unchecked".
    counts: Counter[str]


def checked_targets(batches: Iterable[Batch], site: Site, exclude: Globs) -> set[str]:
    targets: set[str] = set()
    for batch in batches:
        listed = batch.targets.unpack()
        checked = [each for file, each in batch.files.items() if file in site.files and not exclude.match(file)]
        if len(checked) == len(batch.files):
            targets.update(listed)
            continue
        for scanned in checked:
            targets.update(map(listed.__getitem__, scanned.links))
    return targets


def tally(batches: Iterable[Batch], verdicts: Mapping[str, LinkVerdict], site: Site, exclude: Globs) -> Tally:
    total = ignored = unchecked = 0
    faults: dict[LinkFault, None] = {}
    for batch in batches:
        written = None
        judged = list(map(verdicts.get, batch.targets.unpack()))
        for file, scanned in batch.files.items():
            if file not in site.files:
                continue
            count = len(scanned.links) + scanned.settled + scanned.ignored
            total += count
            if exclude.match(file):
                ignored += count
                continue
            ignored += scanned.ignored
            for number in filter(judged.__getitem__, scanned.links):
                verdict = judged[number]
                if not isinstance(verdict, LinkFault):
                    ignored += verdict is Skip.IGNORED
                    unchecked += verdict is Skip.UNCHECKED
                elif scanned.page.refresh is None or verdict.code != "link-through-redirect":
                    written = written or batch.written_links()
                    verdict.uses.setdefault(file, []).append(written(number))
                    faults[verdict] = None
    return Tally(list(faults), Counter(links=total - ignored - unchecked, ignored=ignored, unchecked=unchecked))
