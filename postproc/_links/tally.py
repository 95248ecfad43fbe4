"""Go from the verdict on each target back to the files that link to it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from postproc._links.faults import LinkFault, Skip
from postproc._links.judge import Judge
from postproc._links.scan import Batch, Scanned, SiteLinks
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


def checked_targets(links: SiteLinks, site: Site, exclude: Globs) -> Collection[str]:
    """The targets of the files that are neither excluded nor postproc's own."""
    if not exclude and all(batch.files.keys() <= site.files for batch, _ in links.batches):
        return links.targets
    used: set[int] = set()
    for batch, indexes in links.batches:
        for file, scanned in batch.files.items():
            if file in site.files and not exclude.match(file):
                used.update(map(indexes.__getitem__, scanned.links))
    return [target for target, index in links.targets.items() if index in used]


def tally(links: SiteLinks, judge: Judge, exclude: Globs) -> Tally:
    counter = _Counter(judge, exclude, links.targets)
    for batch, indexes in links.batches:
        counter.add_batch(batch, indexes)
    return Tally(list(counter.faults), counter.counts)


class _Counter:
    def __init__(self, judge: Judge, exclude: Globs, targets: Collection[str]) -> None:
        self.counts: Counter[str] = Counter(links=0, ignored=0, unchecked=0)
        self.faults: dict[LinkFault, None] = {}
        self._judge = judge
        self._exclude = exclude or None
        self._verdicts = list(map(judge.verdicts.get, targets))

    def add_batch(self, batch: Batch, indexes: Sequence[int]) -> None:
        verdicts = list(map(self._verdicts.__getitem__, indexes))
        written = cache(batch.written_links)
        total = ignored = unchecked = 0
        for file, scanned in batch.files.items():
            if file not in self._judge.site.files:
                continue
            count = len(scanned.links) + scanned.settled + scanned.ignored
            total += count
            if self._exclude and self._exclude.match(file):
                ignored += count
                continue
            # Nearly all links work or lead to other sites, and these lines count those without a loop in Python.
            judged = list(filter(verdicts.__getitem__, scanned.links))
            found = list(map(verdicts.__getitem__, judged))
            skipped = found.count(Skip.IGNORED), found.count(Skip.UNCHECKED)
            ignored += scanned.ignored + skipped[0]
            unchecked += skipped[1]
            if len(found) > sum(skipped):
                for number, fault in _faults_in(file, scanned, judged, verdicts):
                    fault.uses.setdefault(file, []).append(written()(number))
                    self.faults[fault] = None
            for remark in scanned.remarks:
                if remark_fault := self._judge.remark_fault(file, remark):
                    remark_fault.uses.setdefault(file, []).append(remark.link)
                    self.faults[remark_fault] = None
        self.counts.update(links=total - ignored - unchecked, ignored=ignored, unchecked=unchecked)


def _faults_in(
    file: str, scanned: Scanned, judged: Sequence[int], verdicts: Sequence[object]
) -> Iterator[tuple[int, LinkFault]]:
    """The number of each faulty link among those with a verdict, and its fault, which may depend on where it stands."""
    page = scanned.page
    routed = sum(1 for _ in filter(verdicts.__getitem__, scanned.links[: scanned.routed])) if scanned.routed else 0
    is_special = page.refresh is not None or "404" in file
    for position, number in enumerate(judged):
        fault = verdicts[number]
        if isinstance(fault, LinkFault) and not (is_special and _is_expected(fault, file, page)):
            yield number, (position < routed and fault.on_click) or fault


def _is_expected(fault: LinkFault, file: str, page: Page) -> bool:
    if fault.code == "link-through-redirect":
        return page.refresh is not None
    # mdBook's 404 page has a <base>, which sends the links to its own headings to the home page.
    if fault.code == "broken-fragment" and page_name(file) == "404" and page.base_href is not None:
        return page.has_anchor(url_of(fault.url).fragment)
    # A stock 404 page names itself, and its translations, by URLs that need not exist.
    return fault.code == "broken-link" and page_name(file) == "404" == page_name(fault.url)
