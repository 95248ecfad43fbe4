"""The work of one worker after the scan: find where the faulty links stand in their files."""

from collections.abc import Sequence

from postproc._findings import Location
from postproc._site.locate import locate, trimmed
from postproc._site.references import WrittenLink


class Search:
    """What to look for in one file."""

    def __init__(self) -> None:
        # For each link, its faults' indexes in the report. A link in the 404 page can be both dead and relative.
        self.fault_indexes: dict[WrittenLink, list[int]] = {}
        # How often the file has these links.
        self.count = 0

    def add(self, fault_index: int, links: Sequence[WrittenLink], most: int | None) -> None:
        """`links` are all those of the file that have this fault. The report shows the first `most` places."""
        # Fewer links spare much of a large page its parse. Those to assets are out of order, so any may be the first.
        wanted = dict.fromkeys([*links[:most], *(link for link in links if link.kind == "file")])
        for link in wanted:
            self.fault_indexes.setdefault(link, []).append(fault_index)
        self.count += sum(map(wanted.__contains__, links))


def find_places(attributes: Sequence[str], searches: Sequence[tuple[str, Search]]) -> list[tuple[int, Location]]:
    """Each place, without a label, and the index of its fault."""
    places: list[tuple[int, Location]] = []
    for name, search in searches:
        wanted = search.fault_indexes
        found = list(locate(name, wanted, attributes, search.count))
        located = {link for link, _ in found}
        # A link is missing only if the file has changed since the scan.
        found += ((link, Location(name, text=trimmed(link.text))) for link in wanted if link not in located)
        places += ((index, place) for link, place in found for index in wanted[link])
    return places
