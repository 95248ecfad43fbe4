"""Turn faults into findings. Lines and columns cost a second parse, so only what will be shown gets them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from postproc._findings import Finding, Location
from postproc._links.judge import Fault
from postproc._reports.text import FINDINGS_PER_CODE, PLACES
from postproc._site.listing import Listing
from postproc._site.locate import locate, trimmed
from postproc._workers import Workers

# A file on disk, and for each pair of kind and text the number of its fault and the label.
_Search = tuple[str, Mapping[tuple[str, str], tuple[int, str]]]


def findings_for(faults: Sequence[Fault], listing: Listing, workers: Workers, *, brief: bool) -> list[Finding]:
    """The faults that most files share come first: they are the quickest to mend."""
    faults = sorted(faults, key=lambda fault: (fault.code, -len(fault.uses), fault.url))
    findings: list[Finding] = []
    searches: dict[str, dict[tuple[str, str], tuple[int, str]]] = {}
    seen: Counter[str] = Counter()
    for number, fault in enumerate(faults):
        seen[fault.code] += 1
        if brief and seen[fault.code] > FINDINGS_PER_CODE:
            findings.append(Finding(fault.code, "", url=fault.url))
            continue
        finding, label = fault.describe()
        findings.append(replace(finding, url=fault.url))
        room = PLACES
        for file, texts in fault.uses.items() if label is not None else ():
            for text in texts:
                kind, _, written = text.partition(" ")
                searches.setdefault(listing.on_disk(file), {})[kind, written] = (number, label or "")
            if brief and (room := room - len(texts)) <= 0:
                break
    places: dict[int, list[Location]] = {}
    for number, place in chain.from_iterable(workers.map(_search, workers.batches(sorted(searches.items())))):
        places.setdefault(number, []).append(place)
    for number, found in places.items():
        listed = tuple(islice(found, PLACES if brief else None))
        unlisted = sum(map(len, faults[number].uses.values())) - len(listed) if brief else 0
        findings[number] = replace(findings[number], locations=findings[number].locations + listed, _unlisted=unlisted)
    return findings


def _search(searches: Sequence[_Search]) -> list[tuple[int, Location]]:
    found = []
    for name, wanted in searches:
        missing = dict(wanted)
        for key, at in locate(name, wanted):
            missing.pop(key, None)
            number, label = wanted[key]
            found.append((number, Location(name, at.line, at.column, at.text, label, at._excerpt)))
        # The file has changed since the scan.
        found += (
            (number, Location(name, text=trimmed(key[1]), label=label)) for key, (number, label) in missing.items()
        )
    return found
