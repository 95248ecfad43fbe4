"""Have the workers scan every file of a site that may hold links."""

from functools import partial

from postproc._findings import level_of
from postproc._links import markup_checks
from postproc._links.batch import SiteLinks
from postproc._links.scan import ScanSettings, holds_links, scan
from postproc._served.served_site import ServedSite
from postproc._workers import Progress, Workers


class SiteScan:
    """A scan that is under way. Workers start when it is made, and `finish` waits for their results."""

    def __init__(self, served: ServedSite, workers: Workers) -> None:
        self.served = served
        files = [file for file in served.listing.files if holds_links(file, served.base)]
        # A folder's files stay together, since they share most of their links.
        files.sort(key=lambda file: file.rpartition("/"))
        self._work = workers.batches(files)
        self._batches = workers.map(partial(scan, _scan_settings(served)), self._work)

    def finish(self, progress: Progress) -> SiteLinks:
        links = SiteLinks()
        for batch in self._batches:
            links.add(batch)
            progress("reading pages", len(links.batches), len(self._work))
        return links


def _scan_settings(served: ServedSite) -> ScanSettings:
    config, generator = served.config, served.sample.generator
    applies = {
        "mixed-content": served.base.known and served.base.origin.startswith("https:"),
        "relative-in-404": served.host.serves_404_page,
    }
    optional = (code for code in (*markup_checks.CODES, "duplicate-anchor") if applies.get(code, True))
    return ScanSettings(
        str(served.listing.root),
        served.base,
        served.urls,
        config.attributes,
        frozenset(code for code in optional if level_of(code, config.severity) != "off"),
        has_router=served.router is not None,
        generator=generator if generator and generator.router else None,
    )
