"""Turn faults into findings. Lines and columns cost a second parse, so only what will be shown gets them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice

from postproc._findings import BRIEF_FINDINGS, BRIEF_PLACES, Finding, Location
from postproc._links.describe import describe
from postproc._links.faults import LinkFault
from postproc._links.search import Search, find_places
from postproc._redirects.plan import Plan
from postproc._site.listing import Listing
from postproc._workers import Workers


def findings_for(faults: Sequence[LinkFault], plan: Plan, workers: Workers, *, brief: bool) -> list[Finding]:
    """The faults that most files share come first: they are the quickest to mend."""
    faults = sorted(faults, key=lambda fault: (fault.code, -len(fault.uses), fault.url))
    shown: dict[int, LinkFault] = {}
    for _, of_one_code in groupby(enumerate(faults), key=lambda indexed: indexed[1].code):
        shown.update(islice(of_one_code, BRIEF_FINDINGS if brief else None))
    most_places = BRIEF_PLACES if brief else None

    searches = _searches(shown, plan.served.listing, most_places)
    found = workers.map(partial(find_places, plan.served.config.attributes), workers.batches(searches))
    # This takes a while too, so it is done while the workers search.
    described = {index: describe(fault, plan) for index, fault in shown.items()}
    places: dict[int, list[Location]] = defaultdict(list)
    for index, at in chain.from_iterable(found):
        if (label := described[index].label) is not None:
            places[index].append(Location(at.file, at.line, at.column, at.text, label, at._excerpt))

    findings = []
    for index, fault in enumerate(faults):
        if index not in shown:
            findings.append(Finding(fault.code, "", url=fault.url))
            continue
        finding, listed = described[index].finding, tuple(places[index][:most_places])
        unlisted = max(0, sum(map(len, fault.uses.values())) - len(listed)) if brief and listed else 0
        findings.append(replace(finding, url=fault.url, locations=finding.locations + listed, _unlisted=unlisted))
    return findings


def _searches(faults: Mapping[int, LinkFault], listing: Listing, most_places: int | None) -> list[tuple[str, Search]]:
    """Each file that has to be searched, by its name on disk."""
    searches: dict[str, Search] = defaultdict(Search)
    for index, fault in faults.items():
        places = 0
        for file, links in fault.uses.items():
            if links:
                searches[listing.on_disk(file)].add(index, links, most_places)
            places += len(links)
            if most_places is not None and places >= most_places:
                break
    return sorted(searches.items())
