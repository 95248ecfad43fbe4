"""Have the workers parse every file of a site that may hold links, and list the links of each."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain, filterfalse
from typing import NamedTuple

from postproc._generators import Generator
from postproc._hosts.url_mapping import UrlMapping
from postproc._links import markup_checks
from postproc._links.batch import Batch, SiteLinks
from postproc._links.link_table import LinkTable
from postproc._links.markup_checks import MarkupFault
from postproc._served.served_site import ServedSite
from postproc._site import html, other_files
from postproc._site.page import Page
from postproc._site.references import (
    IGNORE_ATTRIBUTE,
    ByMarkup,
    all_references,
    named_references,
    other_references,
    script_references,
)
from postproc._site.sample import has_router_of
from postproc._site.site import read_file
from postproc._site.sitemap import BadSitemapError
from postproc._urls import Base, is_page
from postproc._workers import Progress, Workers


class ScanSettings(NamedTuple):
    """All that a worker needs to know."""

    root: str
    base: Base
    urls: UrlMapping
    # Further attributes that hold a URL.
    attributes: tuple[str, ...] = ()
    # Those of the optional checks that are on.
    codes: frozenset[str] = frozenset()
    has_router: bool = False
    # If it is known, only its pages have the router.
    generator: Generator | None = None


class _Scanned(NamedTuple):
    """What one file holds. `Batch` explains the fields."""

    page: Page
    links: list[int]
    settled: int = 0
    ignored: int = 0
    routed: int = 0
    markup_faults: Sequence[MarkupFault] = ()


def scan_links(served: ServedSite, codes: frozenset[str], workers: Workers, progress: Progress) -> SiteLinks:
    files = sorted(file for file in served.listing.files if _holds_links(file, served.base))
    # A folder's files stay together, since they share most of their links.
    files.sort(key=lambda file: file.rpartition("/")[0])
    batches = workers.batches(files)
    links = SiteLinks()
    for batch in workers.map(partial(_scan_batch, _scan_settings(served, codes)), batches):
        links.add(batch)
        progress("reading pages", len(links.batches), len(batches))
    return links


def _holds_links(file: str, base: Base) -> bool:
    return is_page(file) or other_files.may_hold_links(file, has_origin=base.known)


def _scan_settings(served: ServedSite, codes: frozenset[str]) -> ScanSettings:
    config = served.config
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
        codes.intersection(optional),
        has_router=served.router is not None,
        generator=served.sample.generator if served.sample.router else None,
    )


def _scan_batch(settings: ScanSettings, files: Sequence[str]) -> Batch:
    table = LinkTable(settings.base)
    by_markup: ByMarkup = {}
    scanned = [_scan_file(file, settings, table, by_markup) for file in files]
    pages, by_file, settled, ignored, routed, markup_faults = zip(*scanned, strict=True)
    links, starts = array("I"), [0]
    for numbers in by_file:
        links.fromlist(numbers)
        starts.append(len(links))
    texts, targets = table.finish()
    return Batch(files, pages, settled, ignored, routed, markup_faults, links, starts, texts.encode(), targets)


def _scan_file(file: str, settings: ScanSettings, table: LinkTable, by_markup: ByMarkup) -> _Scanned:
    try:
        return _scan_page(file, settings, table, by_markup) if is_page(file) else _scan_other(file, settings, table)
    except OSError as problem:
        return _Scanned(Page(problem=problem.strerror), [])
    except BadSitemapError as problem:
        return _Scanned(Page(problem=str(problem)), [])


def _scan_other(file: str, settings: ScanSettings, table: LinkTable) -> _Scanned:
    data = read_file(f"{settings.root}/{file}")
    table.enter(file)
    links = [placed.link for placed in other_files.links_in(file, data)]
    numbers: list[int] = []
    for kind in dict.fromkeys(link.kind for link in links):
        numbers += table.numbers(kind, [link.text for link in links if link.kind == kind])
    return _Scanned(Page(), numbers)


def _scan_page(file: str, settings: ScanSettings, table: LinkTable, by_markup: ByMarkup) -> _Scanned:
    document = html.parse(read_file(f"{settings.root}/{file}"))
    page = html.read_page(document)
    table.enter(settings.urls.address(file), page.base_href)
    ignored = 0
    if document.select(f"[{IGNORE_ATTRIBUTE}]"):
        ignored = sum(1 for _ in all_references(document))
        document.remove(f"[{IGNORE_ATTRIBUTE}]")
        ignored -= sum(1 for _ in all_references(document))

    on_page = set() if page.base_href else {"", "#", *("#" + page.ids.replace("\0", "\0#")).split("\0")}
    if "duplicate-anchor" in settings.codes:
        on_page -= {f"#{name}" for name in page.repeated_anchors}
    if settings.has_router and (settings.generator is None or has_router_of(document, settings.generator)):
        routed_hrefs, other_hrefs = html.anchor_hrefs_by_click(document)
        hrefs = routed_hrefs + other_hrefs
        routed = sum(href not in on_page for href in routed_hrefs)
    else:
        hrefs, routed = html.anchor_hrefs(document), 0
    faults: list[MarkupFault] = []
    if page.script and page.script.only_sections:
        faults += markup_checks.own_moved_sections(hrefs, file, page)
        on_page.update(fault.link.text for fault in faults)
    links = table.numbers("anchor", filterfalse(on_page.__contains__, hrefs))
    settled = len(hrefs) - len(links)

    found = other_references(document, by_markup)
    in_script = script_references(document) if page.script else ()
    found += [reference for _, reference in chain(named_references(document, settings.attributes), in_script)]
    others: dict[str, list[str]] = defaultdict(list)
    for reference in found:
        others[reference.kind].append(reference.text)
    for kind, texts in others.items():
        links += table.numbers(kind, texts)
    if settings.codes:
        faults += markup_checks.markup_faults(document, file, page.base_href, settings.codes)
    return _Scanned(page, links, settled, ignored, routed, faults)
