"""The work of one worker after the scan: find where the faulty links stand in their files."""

from collections.abc import Sequence

from postproc._findings import Location
from postproc._site.locate import locate, trimmed
from postproc._site.references import WrittenLink


class Search:
    """What to look for in one file."""

    def __init__(self) -> None:
        # For each link, the numbers of its faults. A link in the 404 page can be both dead and relative.
        self.faults: dict[WrittenLink, list[int]] = {}
        # How often the file has these links.
        self.count = 0

    def add(self, fault: int, links: Sequence[WrittenLink], most: int | None) -> None:
        """`links` are all those of the file that have this fault. The first `most` are wanted."""
        wanted = dict.fromkeys(links[:most])
        for link in wanted:
            self.faults.setdefault(link, []).append(fault)
        self.count += sum(map(wanted.__contains__, links))


def find_places(attributes: Sequence[str], searches: Sequence[tuple[str, Search]]) -> list[tuple[int, Location]]:
    """Each place, without a label, and the number of its fault."""
    places: list[tuple[int, Location]] = []
    for name, search in searches:
        found = list(locate(name, search.faults, attributes, search.count))
        located = {link for link, _ in found}
        # The file has changed since the scan.
        found += ((link, Location(name, text=trimmed(link.text))) for link in search.faults if link not in located)
        places += ((fault, place) for link, place in found for fault in search.faults[link])
    return places
