"""Go from the verdict on each target back to the files that link to it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from postproc._links.judge import Fault, Skip, Verdict
from postproc._links.scan import Batch
from postproc._patterns import Globs
from postproc._site.site import Site


class Tally(NamedTuple):
    faults: list[Fault]
    # Links that were "checked", "ignored" and left "unchecked".
    counts: Counter[str]


def checked_targets(batches: Iterable[Batch], site: Site, exclude: Globs) -> set[str]:
    targets: set[str] = set()
    for batch in batches:
        listed = batch.targets.split("\0")
        checked = [file in site.files and not exclude.match(file) for file in batch.files]
        if all(checked):
            targets.update(listed)
            continue
        for links, counts in zip(batch.links, checked, strict=True):
            targets.update(map(listed.__getitem__, links) if counts else ())
    return targets


def tally(batches: Iterable[Batch], verdicts: Mapping[str, Verdict], site: Site, exclude: Globs) -> Tally:
    counts: Counter[str] = Counter()
    faults: dict[Fault, None] = {}
    for batch in batches:
        texts = batch.texts.split("\0")
        judged = {number: verdicts[each] for number, each in enumerate(batch.targets.split("\0")) if each in verdicts}
        for file, page, links, ignored in zip(batch.files, batch.pages, batch.links, batch.ignored, strict=True):
            if file not in site.files:
                continue
            counts["ignored"] += ignored
            if exclude.match(file):
                counts["ignored"] += len(links)
                continue
            counts["checked"] += len(links)
            for number in filter(judged.__contains__, links):
                verdict = judged[number]
                if isinstance(verdict, Skip):
                    counts["checked"] -= 1
                    counts[verdict.value] += 1
                elif page.refresh is None or verdict.code != "link-through-redirect":
                    verdict.uses.setdefault(file, []).append(texts[number])
                    faults[verdict] = None
    return Tally(list(faults), counts)
