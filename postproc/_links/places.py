"""Turn faults into findings. Lines and columns cost a second parse, so only what will be shown gets them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

from postproc._findings import BRIEF_FINDINGS, BRIEF_PLACES, Finding, Location
from postproc._links.describe import describe
from postproc._links.faults import LinkFault
from postproc._redirects.plan import Plan
from postproc._site.locate import locate, trimmed
from postproc._site.references import WrittenLink
from postproc._workers import Workers


@dataclass(slots=True)
class _Search:
    """What to look for in one file."""

    # For each link: the number of its fault, and the label.
    wanted: dict[WrittenLink, tuple[int, str]] = field(default_factory=dict)
    # How often the file has them.
    count: int = 0


def findings_for(faults: Sequence[LinkFault], plan: Plan, workers: Workers, *, brief: bool) -> list[Finding]:
    """The faults that most files share come first: they are the quickest to mend."""
    faults = sorted(faults, key=lambda fault: (fault.code, -len(fault.uses), fault.url))
    findings: list[Finding] = []
    searches: dict[str, _Search] = defaultdict(_Search)
    seen: Counter[str] = Counter()
    for number, fault in enumerate(faults):
        seen[fault.code] += 1
        if brief and seen[fault.code] > BRIEF_FINDINGS:
            findings.append(Finding(fault.code, "", url=fault.url))
            continue
        finding, label = describe(fault, plan)
        findings.append(replace(finding, url=fault.url))
        room = BRIEF_PLACES
        for file, links in fault.uses.items() if label is not None else ():
            search = searches[plan.served.listing.on_disk(file)]
            wanted = dict.fromkeys(links[:BRIEF_PLACES] if brief else links, (number, label or ""))
            search.wanted.update(wanted)
            search.count += sum(map(wanted.__contains__, links))
            if brief and (room := room - len(links)) <= 0:
                break
    places: dict[int, list[Location]] = {}
    for number, place in chain.from_iterable(
        workers.map(partial(_search, plan.served.config.attributes), workers.batches(sorted(searches.items())))
    ):
        places.setdefault(number, []).append(place)
    for number, found in places.items():
        listed = tuple(islice(found, BRIEF_PLACES if brief else None))
        unlisted = sum(map(len, faults[number].uses.values())) - len(listed) if brief else 0
        findings[number] = replace(findings[number], locations=findings[number].locations + listed, _unlisted=unlisted)
    return findings


def _search(attributes: Sequence[str], searches: Sequence[tuple[str, _Search]]) -> list[tuple[int, Location]]:
    found = []
    for name, search in searches:
        wanted = search.wanted
        missing = dict(wanted)
        for key, at in locate(name, wanted, attributes, search.count):
            missing.pop(key, None)
            number, label = wanted[key]
            found.append((number, Location(name, at.line, at.column, at.text, label, at._excerpt)))
        # The file has changed since the scan.
        found += (
            (number, Location(name, text=trimmed(key.text), label=label)) for key, (number, label) in missing.items()
        )
    return found
