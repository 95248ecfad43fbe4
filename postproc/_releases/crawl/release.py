"""Crawl a site, and make a release of its answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from postproc._config.model import Config
from postproc._findings import counted
from postproc._http.session import MOST_REDIRECTS, Session, run_on_named_origin
from postproc._patterns import Globs
from postproc._releases.address import public
from postproc._releases.built import THEME_SAMPLE
from postproc._releases.copies import is_copy
from postproc._releases.crawl.crawler import Crawl, Crawler, File, Page, Redirect
from postproc._releases.crawl.spool import SpooledPage
from postproc._releases.fingerprint import Shared, find_shared, fingerprint
from postproc._releases.linked import with_linked_anchors
from postproc._releases.model import Feed, LeftOut, Release, ReleaseEntry
from postproc._site import html
from postproc._site.page import anchor_name
from postproc._urls import Base, Url, decode, file_for, folder_of, parameters, url_key
from postproc._workers import Progress, Workers

# At a URL that does not say what it is, these are for programs, and no downloads.
_DATA_TYPES = ("json", "xml", "javascript", "css")


def crawl_release(
    base: Base, said_address: Base | None, config: Config, workers: Workers, progress: Progress
) -> Release:
    """`said_address` is where the user says that the site is served, if not at `base`."""
    with TemporaryDirectory(prefix="postproc-") as spool:

        async def visit_all(session: Session) -> Crawl:
            return await Crawler(session, base, config, Path(spool), progress).run(said_address)

        crawl = run_on_named_origin(config.external, visit_all)
        pages = _fingerprints(crawl, workers)
    entries = _Entries(crawl, pages, Globs(config.diff_include)).by_key()
    left_out = Counter[LeftOut](reason for reason in crawl.left_out.values() if reason is not LeftOut.DEAD)
    return Release(entries, tuple(_notes(crawl, base, len(pages))), address=public(crawl.address), left_out=left_out)


def _notes(crawl: Crawl, base: Base, pages: int) -> Iterator[str]:
    yield f"crawled {counted(pages, 'page')} at {base.address()}"
    counts = Counter(crawl.left_out.values())
    for reason in filter(counts.__contains__, LeftOut):
        example = min(url for url, other in crawl.left_out.items() if other is reason)
        yield f"left out {counted(counts[reason], 'URL')} {reason.value}, such as {example}"


def _as_file(url: Url) -> Url:
    """A folder's URL by its index file, as a built site has it."""
    is_folder = url.path == folder_of(url.path) and not url.query and not url.external
    return url._replace(path=file_for(url.path)) if is_folder else url


def _key(url: Url) -> str:
    return url_key(_as_file(url))


def _end_of(url: Url, crawl: Crawl) -> Url | None:
    """Where the redirects leave a visitor, if that is a URL that answered, or another site."""
    for _ in range(MOST_REDIRECTS + 1):
        answer = crawl.answers.get(url._replace(fragment=""))
        if not isinstance(answer, Redirect):
            return url if answer or url.external else None
        url = answer.to._replace(fragment=answer.to.fragment or url.fragment)
    return None


def _passes_anchors_on(url: Url, crawl: Crawl) -> bool:
    """For a URL whose redirects come to an end."""
    while isinstance(answer := crawl.answers.get(url), Redirect):
        if not answer.keeps_fragment or answer.to.fragment:
            return False
        url = answer.to
    return True


# A page, its file's name, and the anchors that other pages link to.
_Job = tuple[SpooledPage, str, set[str]]


def _fingerprints(crawl: Crawl, workers: Workers) -> dict[Url, ReleaseEntry]:
    pages = {url: answer for url, answer in sorted(crawl.answers.items()) if isinstance(answer, Page)}
    linked: dict[Url, set[str]] = {url: set() for url in pages}
    for url, fragments in crawl.anchors.items():
        if (end := _end_of(url, crawl)) in linked and end:
            linked[end].update(name for each in fragments for name in (anchor_name(each), decode(anchor_name(each))))
    # Copies would make a page's own text look like the theme's.
    distinct = {page.facts.likeness.exact: url for url, page in reversed(pages.items())}.values()
    sample = sorted(distinct, key=lambda url: (crc32(ascii(_key(url)).encode()), url))[:THEME_SAMPLE]
    theme = find_shared(pages[url].spooled.read() for url in sample)
    jobs = [(page.spooled, file_for(url.path), linked[url]) for url, page in pages.items()]
    batches = workers.map(partial(_fingerprint_pages, theme=theme), workers.batches(jobs, largest=64))
    return dict(zip(pages, chain.from_iterable(batches), strict=True))


def _fingerprint_pages(jobs: Sequence[_Job], theme: Shared) -> list[ReleaseEntry]:
    entries = []
    for spooled, file, linked in jobs:
        document = spooled.read()
        anchors = html.read_page(document).anchors if linked else frozenset()
        entry = fingerprint(document, file, theme, sampled=True)
        entries.append(with_linked_anchors(entry, linked & anchors, anchors))
    return entries


class _Entries:
    """Decides which of the URLs that answered are the release's."""

    def __init__(self, crawl: Crawl, pages: Mapping[Url, ReleaseEntry], include: Globs) -> None:
        self._crawl = crawl
        self._pages = pages
        self._include = include
        # For each path and what it shows: the URL with the fewest parameters.
        self._simplest: dict[tuple[str, object], Url] = {}
        for url in sorted(crawl.answers, key=lambda url: (len(parameters(url.query)), url)):
            self._simplest.setdefault(self._view(url), url)

    def _view(self, url: Url) -> tuple[str, object]:
        answer = self._crawl.answers[url]
        if isinstance(answer, Page):
            return url.path, answer.facts.likeness.exact
        if isinstance(answer, Redirect):
            # Many a redirect passes the query on.
            return url.path, answer.to._replace(query="") if answer.to.query == url.query else answer.to
        # Without a digest, nothing shows that two files are the same.
        return url.path, answer.digest or url

    def _canonical(self, url: Url) -> Url | None:
        """The other page of which this one is a copy."""
        answer = self._crawl.answers[url]
        named = answer.facts.canonical if isinstance(answer, Page) else None
        original = named and _end_of(named, self._crawl)
        is_other = original is not None and original in self._pages and _key(original) != _key(url)
        return original if original and is_other and is_copy(self._pages[url], self._pages[original]) else None

    def _landing(self, url: Url) -> Url | None:
        """The URL by which the release has what a visitor of this one gets."""
        end = _end_of(url, self._crawl)
        if end is None or end.external or not end.query:
            return end
        page = self._simplest[self._view(end._replace(fragment=""))]
        original = self._canonical(page) if page.query else None
        # Two pages may name each other.
        is_final = original is not None and not (original.query and self._canonical(original))
        return (original if original and is_final else page)._replace(fragment=end.fragment)

    def _is_needless(self, url: Url, landing: Url) -> bool:
        """Whether the URL only respells where it leads, or a rule for a simpler one covers it."""
        if not url.query:
            return not landing.external and not landing.query and file_for(landing.path) == file_for(url.path)
        simpler = (Url(url.path), self._simplest[self._view(url)])
        covering = [other for other in simpler if parameters(other.query) < parameters(url.query)]
        is_narrower = landing.path == url.path and parameters(landing.query) <= parameters(url.query)
        return is_narrower or any(self._landing(other) == landing for other in covering)

    def _feeds_of(self, page: Page) -> Iterator[Feed]:
        for advertised in page.facts.feeds:
            feed = self._landing(advertised)
            answer = feed and self._crawl.answers.get(feed)
            if feed and isinstance(answer, File):
                yield Feed(_key(feed), answer.feed_kind or "json")

    def _own_entry(self, url: Url) -> ReleaseEntry | None:
        answer = self._crawl.answers[url]
        if isinstance(answer, Page):
            original = self._canonical(url)
            feeds = tuple(dict.fromkeys(self._feeds_of(answer)))
            return self._pages[url]._replace(feeds=feeds, canonical=original and _key(original))
        if isinstance(answer, File) and answer.feed_kind:
            return ReleaseEntry(feeds=(Feed(_key(url), answer.feed_kind),))
        if isinstance(answer, File):
            is_named = file_for(url.path) == url.path or self._include.match(url.path)
            is_data = answer.content_type.endswith(_DATA_TYPES) or answer.content_type.startswith(("image/", "font/"))
            return ReleaseEntry(digest=answer.digest) if is_named or not is_data else None
        return None

    def by_key(self) -> dict[str, ReleaseEntry]:
        crawl = self._crawl
        landings = {url: landing for url in sorted(crawl.answers) if (landing := self._landing(url))}
        published = {url: landing for url, landing in landings.items() if self._is_published(url)}
        entries: dict[str, ReleaseEntry] = {}
        for url in sorted({landing._replace(fragment="") for landing in published.values() if not landing.external}):
            if entry := self._own_entry(url):
                entries.setdefault(_key(url), entry)
        for url, landing in published.items():
            is_guarded = landing.external or _key(landing) in entries
            if url != landing and is_guarded and not self._is_needless(url, landing):
                entry = ReleaseEntry(redirect=_as_file(landing), passes_anchors_on=_passes_anchors_on(url, crawl))
                entries.setdefault(_key(url), entry)
        for url, landing in published.items():
            answer = crawl.answers[url]
            for shortlink in answer.facts.shortlinks if isinstance(answer, Page) else ():
                # A page that was asked for has spoken for itself.
                if shortlink not in crawl.answers and crawl.left_out.get(shortlink) is not LeftOut.DEAD:
                    page = self._canonical(url) or landing
                    entries.setdefault(_key(shortlink), ReleaseEntry(redirect=_as_file(page)))
        return dict(sorted(entries.items()))

    def _is_published(self, url: Url) -> bool:
        """Of the URLs that were only guessed at, a file counts, such as `objects.inv`."""
        answer = self._crawl.answers[url]
        return url in self._crawl.referrers or (isinstance(answer, File) and answer.digest is not None)
