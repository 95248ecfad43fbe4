"""Notice a site that is built for a sub-path, but checked without its address."""

from collections import Counter
from collections.abc import Sequence

from postproc._links.faults import LinkFault
from postproc._served.resolver import Resolver
from postproc._urls import Url, decode, folders_above

_SAMPLE = 200


def sub_path_notes(faults: Sequence[LinkFault], resolver: Resolver) -> list[str]:
    if resolver.base.known:
        return []
    dead = sorted(decode(fault.url) for fault in faults if fault.code == "broken-link")[:_SAMPLE]
    cured_by = Counter(
        folder
        for path in dead
        for folder in folders_above(path)[:3]
        if folder not in resolver.site.listing.folders and resolver.follow(Url(path[len(folder) + 1 :])).arrives
    )
    return [
        f"the dead links suggest a site that is served under /{Url(folder)}/; if so, give its address with --base-url"
        for folder, count in cured_by.most_common(1)
        if count >= max(2, len(dead) / 2)
    ]
