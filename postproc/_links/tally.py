"""Go from the verdict on each target back to the files that link to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from postproc._links.faults import LinkFault, LinkVerdict, Skip
from postproc._links.judge import Judge
from postproc._links.scan import Batch, Scanned
from postproc._patterns import Globs
from postproc._site.page import Page
from postproc._site.site import Site
from postproc._suggest import page_name
from postproc._urls import url_of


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


def tally(batches: Iterable[Batch], judge: Judge, exclude: Globs) -> Tally:
    counts: Counter[str] = Counter(links=0, ignored=0, unchecked=0)
    faults: dict[LinkFault, None] = {}
    for batch in batches:
        judged = list(map(judge.verdicts.get, batch.targets.unpack()))
        written = cache(batch.written_links)
        for file, scanned in batch.files.items():
            if file not in judge.site.files:
                continue
            if exclude.match(file):
                counts["ignored"] += len(scanned.links) + scanned.settled + scanned.ignored
                continue
            counts["links"] += len(scanned.links) + scanned.settled
            counts["ignored"] += scanned.ignored
            for number, verdict in _verdicts_in(file, scanned, judged):
                if isinstance(verdict, Skip):
                    counts["links"] -= 1
                    counts[verdict.value] += 1
                else:
                    verdict.uses.setdefault(file, []).append(written()(number))
                    faults[verdict] = None
            for remark in scanned.remarks:
                if fault := judge.remark_fault(file, remark):
                    fault.uses.setdefault(file, []).append(remark.link)
                    faults[fault] = None
    return Tally(list(faults), counts)


def _verdicts_in(
    file: str, scanned: Scanned, judged: Sequence[LinkVerdict | None]
) -> Iterator[tuple[int, LinkVerdict]]:
    """The numbers of a file's links that have a verdict, which may depend on where the link stands."""
    links, routed = scanned.links, scanned.routed
    for is_routed, numbers in ((True, links[:routed]), (False, links[routed:])) if routed else ((False, links),):
        for number in filter(judged.__getitem__, numbers):
            verdict = judged[number]
            assert verdict is not None
            if isinstance(verdict, Skip):
                yield number, verdict
            elif not _is_expected(verdict, file, scanned.page):
                yield number, (is_routed and verdict.on_click) or verdict


def _is_expected(fault: LinkFault, file: str, page: Page) -> bool:
    if fault.code == "link-through-redirect":
        return page.refresh is not None
    # mdBook's 404 page has a <base>, which sends the links to its own headings to the home page.
    if fault.code == "broken-fragment" and page_name(file) == "404" and page.base_href is not None:
        return page.has_anchor(url_of(fault.url).fragment)
    # A stock 404 page names itself, and its translations, by URLs that need not exist.
    return fault.code == "broken-link" and page_name(file) == "404" == page_name(fault.url)
