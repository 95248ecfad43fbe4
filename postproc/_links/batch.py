"""What the workers send back from a scan, and the sum of that for a whole site."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from postproc._links.markup_checks import MarkupFault
from postproc._site.page import Page
from postproc._site.references import WrittenLink


class Batch(NamedTuple):
    """The files that one worker read in one go, in columns, since those are cheaper to send than an object per file."""

    # One item for each file.
    files: Sequence[str]
    pages: Sequence[Page]
    # How many links lead to an anchor of the page itself that is there. They are not in `links`.
    settled: Sequence[int]
    # How many links the page's markup says to ignore. They are not in `links` either.
    ignored: Sequence[int]
    # How many of the file's links, from the first, the site's router handles on a click.
    routed: Sequence[int]
    markup_faults: Sequence[Sequence[MarkupFault]]

    # `LinkTable` gives each distinct link a number. The n-th file has the numbers `links[starts[n] : starts[n + 1]]`.
    links: Sequence[int]
    starts: Sequence[int]

    # One item for each number, joined by NUL, which no link holds.
    # The texts stay in UTF-8, since only those of faults are needed.
    texts: bytes
    targets: str

    def links_by_file(self) -> Iterator[tuple[str, Sequence[int]]]:
        for file, (start, end) in zip(self.files, pairwise(self.starts), strict=True):
            yield file, self.links[start:end]

    def written_links(self, numbers: Sequence[int]) -> dict[int, WrittenLink]:
        """The links with these numbers, as the files spell them."""
        texts = self.texts.split(b"\0") if numbers else []
        return {number: WrittenLink(*texts[number].decode().split(" ", 1)) for number in numbers}


class SiteLinks:
    """The batches of a whole site. Each distinct target is kept once, since batches share most of theirs."""

    def __init__(self) -> None:
        # Each batch without its targets, and the index of each of those in `targets`.
        self.batches: list[tuple[Batch, Sequence[int]]] = []
        self.targets: dict[str, int] = defaultdict(count().__next__)
        self.pages: dict[str, Page] = {}

    def add(self, batch: Batch) -> None:
        indexes = array("I", map(self.targets.__getitem__, batch.targets.split("\0")))
        self.batches.append((batch._replace(targets=""), indexes))
        self.pages.update(zip(batch.files, batch.pages, strict=True))
