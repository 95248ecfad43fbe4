"""Go from the verdict on each target back to the files that link to it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from postproc._links.batch import Batch, SiteLinks
from postproc._links.faults import LinkFault, Skip
from postproc._links.judge import Judge
from postproc._patterns import Globs
from postproc._site.page import Page
from postproc._site.references import WrittenLink
from postproc._site.site import Site
from postproc._suggest import page_name
from postproc._urls import url_of

# What becomes of a link.
_WORKS, _FAULTY, _IGNORED, _UNCHECKED = range(4)


class Tally(NamedTuple):
    """The faults that some checked file has, and how many links there are."""

    faults: list[LinkFault]
    # Links that were checked ("links"), "ignored" and left "unchecked".
    counts: Counter[str]


def checked_targets(links: SiteLinks, site: Site, exclude: Globs) -> Collection[str]:
    """The targets of the files that are neither excluded nor postproc's own."""
    if not exclude and site.files.issuperset(links.pages):
        return links.targets
    used: set[int] = set()
    for batch, indexes in links.batches:
        for file, numbers in batch.links_by_file():
            if file in site.files and not exclude.match(file):
                used.update(map(indexes.__getitem__, numbers))
    return [target for target, index in links.targets.items() if index in used]


def tally(links: SiteLinks, judge: Judge, exclude: Globs) -> Tally:
    counter = _Counter(judge, exclude, links.targets)
    for batch, indexes in links.batches:
        counter.add_batch(batch, indexes)
    return Tally(list(counter.faults), counter.counts)


class _Counter:
    def __init__(self, judge: Judge, exclude: Globs, targets: Mapping[str, int]) -> None:
        self.counts: Counter[str] = Counter(links=0, ignored=0, unchecked=0)
        self.faults: dict[LinkFault, None] = {}
        self._judge = judge
        self._exclude = exclude or None
        # Both are by the target's index.
        self._outcomes = [_WORKS] * len(targets)
        self._target_faults: dict[int, LinkFault] = {}
        for target, verdict in judge.verdicts.items():
            if isinstance(verdict, LinkFault):
                self._outcomes[targets[target]] = _FAULTY
                self._target_faults[targets[target]] = verdict
            else:
                self._outcomes[targets[target]] = _IGNORED if verdict is Skip.IGNORED else _UNCHECKED

    def add_batch(self, batch: Batch, indexes: Sequence[int]) -> None:
        outcome_of = [self._outcomes[index] for index in indexes]
        # With a byte for each link, a file's links are counted and searched without a loop in Python.
        outcomes = bytearray([outcome_of[number] for number in batch.links])
        written = batch.written_links([number for number, outcome in enumerate(outcome_of) if outcome == _FAULTY])
        site_files = self._judge.site.files
        total = ignored = unchecked = 0
        for row, (start, end) in enumerate(pairwise(batch.starts)):
            file = batch.files[row]
            if file not in site_files:
                continue
            count = end - start + batch.settled[row] + batch.ignored[row]
            total += count
            if self._exclude and self._exclude.match(file):
                ignored += count
                continue
            ignored += batch.ignored[row] + outcomes.count(_IGNORED, start, end)
            unchecked += outcomes.count(_UNCHECKED, start, end)
            position = start - 1
            while (position := outcomes.find(_FAULTY, position + 1, end)) >= 0:
                number = batch.links[position]
                fault = self._target_faults[indexes[number]]
                if _is_expected(fault, file, batch.pages[row]):
                    continue
                link = written[number]
                if fault.on_click and batch.routed[row]:
                    is_routed = position - start < batch.routed[row]
                    fault = fault.on_click if is_routed else fault
                    link = link.by_tab(is_routed)
                self._add_use(fault, file, link)
            for found in batch.markup_faults[row]:
                if markup_fault := self._judge.markup_fault(file, found):
                    self._add_use(markup_fault, file, found.link)
        self.counts.update(links=total - ignored - unchecked, ignored=ignored, unchecked=unchecked)

    def _add_use(self, fault: LinkFault, file: str, link: WrittenLink) -> None:
        fault.uses.setdefault(file, []).append(link)
        self.faults[fault] = None


def _is_expected(fault: LinkFault, file: str, page: Page) -> bool:
    if fault.code == "link-through-redirect":
        return page.refresh is not None
    if "404" not in file or page_name(file) != "404":
        return False
    # mdBook's 404 page has a <base>, which sends the links to its own headings to the home page.
    if fault.code == "broken-fragment" and page.base_href is not None:
        return page.has_anchor(url_of(fault.url).fragment)
    # A stock 404 page names itself, its translations and its Markdown twin by URLs that need not exist.
    return fault.code == "broken-link" and page_name(fault.url.removesuffix(".md")) == "404"
