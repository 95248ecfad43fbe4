"""Print-all pages, which repeat a whole book. They hold every text and every anchor, and are the home of none."""

from collections.abc import Mapping
from heapq import nsmallest
from itertools import chain

from postproc._moves import paths
from postproc._moves.model import FEW, group
from postproc._releases.model import ReleaseEntry

_FEWEST_PAGES = 3
# So many of a page's phrases are looked for. Those with the lowest hashes are the ones that a snapshot has.
_PROBES = 4


def find_compilations(entries: Mapping[str, ReleaseEntry]) -> set[str]:
    """The largest page of a folder is one if it repeats many of the pages in and below that folder."""
    sizes = {path: entry.content.size for path, entry in entries.items() if entry.content and entry.content.triples}
    routes = {path: paths.route(path) for path in sizes}
    under = group((route[:depth], path) for path, route in routes.items() for depth in range(len(route)))
    found = set()
    for folder, pages in group((route[:-1], path) for path, route in routes.items()).items():
        largest = max(pages, key=sizes.__getitem__)
        others = [path for path in under[folder] if 2 * sizes[path] < sizes[largest]]
        sample = others[:: len(others) // (2 * FEW) + 1]
        is_large = 2 * len(others) > len(under[folder]) and 3 * sizes[largest] >= sum(sizes[path] for path in others)
        if is_large and len(sample) >= _FEWEST_PAGES:
            probes = [_probes(entries[path]) for path in sample]
            held = _held_by(entries[largest], set().union(*probes))
            repeated = sum(2 * len(held & triples) > len(triples) for triples in probes)
            if repeated >= max(_FEWEST_PAGES, len(sample) / 2):
                found.add(largest)
    return found


def _probes(entry: ReleaseEntry) -> set[int]:
    return set(nsmallest(_PROBES, entry.content.triples if entry.content else ()))


def _held_by(entry: ReleaseEntry, probes: set[int]) -> set[int]:
    """Of an old page, only the sections' samples are dense enough to find another page in."""
    in_sections = chain.from_iterable(section.triples for section in entry.sections)
    return probes.intersection(chain(entry.content.triples if entry.content else (), in_sections))
