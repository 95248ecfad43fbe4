"""Ask a live site for every URL that its home page, its sitemaps and its links lead to."""

import asyncio
import hashlib
import mimetypes
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from protego import Protego

from postproc import _limits
from postproc._config.model import Config
from postproc._findings import Error, counted
from postproc._http.client import Answer, Body
from postproc._http.session import MOST_REDIRECTS, Session, redirect_target
from postproc._patterns import Globs
from postproc._releases import wordpress
from postproc._releases.copies import canonical_address
from postproc._releases.crawl.pages import PageFacts, PageReader, redirect_of
from postproc._releases.crawl.scope import Scope
from postproc._releases.crawl.spool import SpooledPage
from postproc._releases.crawl.traps import MADE_UP_URL, Traps, is_too_deep
from postproc._releases.crawl.volatile import counter_texts, session_names, shows_seconds, without_counters
from postproc._releases.download import last_answer
from postproc._releases.feeds import kind_of_feed
from postproc._releases.model import LeftOut
from postproc._site.companions import SITE_INDEXES
from postproc._site.feeds import ROBOTS_FILE
from postproc._site.html import Document, redirect_word_at
from postproc._site.sitemap import BadSitemapError, is_sitemap, read_sitemap, unzipped
from postproc._text.text import decode_leniently
from postproc._urls import BadUrlError, Base, Url, decode, file_for, join, on_origin, origin_of, path_fault
from postproc._workers import Progress

_ROBOT_NAME = "postproc"
# Of most generators, of WordPress, of its SEO plugins, and of Astro.
_SITEMAPS = ("sitemap.xml", "wp-sitemap.xml", "sitemap_index.xml", "sitemap-index.xml")
_ASSET_TYPES = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")
_MOST_FAILURES = 10
# More visitors than the host has slots, so that a connection always has a next request and stays open.
_VISITORS_PER_SLOT = 2


class Page(NamedTuple):
    """An answer in HTML at which visitors stay."""

    facts: PageFacts
    spooled: SpooledPage


class Redirect(NamedTuple):
    """The server's, or a redirect page."""

    to: Url
    keeps_fragment: bool


class File(NamedTuple):
    """Any other answer of 200."""

    content_type: str
    # None if it is too large, or only an asset.
    digest: str | None
    feed_kind: str | None


@dataclass
class Crawl:
    """What a crawl has found."""

    # Where the site says that it is served.
    address: Base
    answers: dict[Url, Page | Redirect | File] = field(default_factory=dict)
    # The first page that was seen to link to a URL. One that was only guessed at has none.
    referrers: dict[Url, Url] = field(default_factory=dict)
    # The anchors that other pages link to.
    anchors: dict[Url, set[str]] = field(default_factory=lambda: defaultdict(set))
    left_out: dict[Url, LeftOut] = field(default_factory=dict)


class _Request(NamedTuple):
    url: Url
    # How many redirects in a row have led to it.
    hops: int = 0
    is_sitemap: bool = False


class Crawler:
    """One crawl. It raises unless it has seen all that it may."""

    def __init__(self, session: Session, base: Base, config: Config, spool: Path, progress: Progress) -> None:
        self._session = session
        self._scope = Scope(base)
        self._per_host = config.external.per_host
        self._include, self._ignore = Globs(config.diff_include), Globs(config.diff_ignore)
        self._spool, self._spooled = spool, count()
        self._progress = progress
        self._crawl = Crawl(base)
        self._robots = Protego.parse("")
        self._traps = Traps(self._page_at)
        self._counters: frozenset[str] = frozenset()
        self._queue: asyncio.Queue[_Request] = asyncio.Queue()
        self._seen: set[Url] = set()
        self._sitemaps: set[Url] = set()
        self._listed: set[Url] = set()
        # The pages that forbid following any of their links.
        self._closed: set[Url] = set()
        self._failures: dict[Url, Answer] = {}
        self._failed_guesses: dict[Url, Answer] = {}
        self._missing_statuses = {404, 410}

    async def run(self, said_address: Base | None) -> Crawl:
        await self._read_robots()
        home, answer = await self._find_home()
        own_address = self._address_said_by(home, answer)
        self._crawl.address = said_address or own_address
        await self._learn_what_changes(home, answer, [own_address, self._crawl.address])
        await self._learn_what_is_missing()
        self._seen.add(home)
        self._listed.add(home)
        await self._take(_Request(home), answer)
        for name in _SITEMAPS:
            self._add_sitemap(Url(name))
        for address in self._robots.sitemaps:
            self._add_sitemap(self._listed_url(address), is_named=True)
        for name in SITE_INDEXES:
            self._add(Url(name), None)
        await self._work_off_queue()
        self._raise_for_failures()
        await self._traps.finish()
        return self._finished(home)

    async def _read_robots(self) -> None:
        address = f"{self._scope.base.origin}/{ROBOTS_FILE}"
        answer = await last_answer(self._session, address, _limits.CRAWLED_BYTES)
        if answer.body is not None:
            self._robots = Protego.parse(decode_leniently(answer.body.data))
        # RFC 9309: without the file all is allowed, and while the server fails to give it, nothing.
        elif answer.host_in_trouble or answer.status >= 500 or answer.failure:
            raise self._cannot_crawl(f"{address} {answer.reason}", answer.help)

    async def _find_home(self) -> tuple[Url, Answer]:
        url = Url("")
        for _ in range(MOST_REDIRECTS):
            address = self._scope.address(url)
            if not self._is_allowed(url):
                cure = f"allow `User-agent: {_ROBOT_NAME}` there, or compare with the site's sitemap"
                raise self._cannot_crawl("robots.txt disallows it", cure)
            answer = await self._fetch(url)
            redirect = self._redirect_of(url, answer)
            if redirect is None and answer.body is not None and answer.is_html:
                return url, answer
            if redirect is None:
                reason = "is not a web page" if answer.body else answer.reason
                raise self._cannot_crawl(f"{address} {reason}", answer.help)
            to = redirect.to
            if to.external:
                raise self._cannot_crawl(f"it redirects to {to}", "if that is the site's address, name it instead")
            self._seen.add(url)
            self._crawl.answers[url] = redirect
            self._crawl.referrers[url] = url
            url = to._replace(fragment="")
        raise self._cannot_crawl("it redirects without end")

    def _cannot_crawl(self, problem: str, cure: str | None = None) -> Error:
        return Error(f"cannot crawl {self._scope.base.address()}: {problem}" + (f"; {cure}" if cure else ""))

    def _address_said_by(self, home: Url, answer: Answer) -> Base:
        """A preview or a local copy gives production's address as its canonical one."""
        base = self._scope.base
        canonical = answer.body and canonical_address(answer.body.as_document(), self._scope.address(home))
        if not canonical or origin_of(canonical) == base.origin or not decode(canonical).endswith(home.path):
            return base
        try:
            return Base.parse(decode(canonical).removesuffix(home.path))
        except BadUrlError:
            return base

    async def _learn_what_changes(self, home: Url, answer: Answer, aliases: list[Base]) -> None:
        """A clock would make every page seem a new one, and a session in the links would end up in the rules."""
        assert answer.body is not None
        scope = self._scope = Scope(self._scope.base, aliases)
        first = answer.body.as_document()
        if shows_seconds(first):
            await asyncio.sleep(1)
        if (second := await self._page_at(home)) is not None:
            self._counters = counter_texts(first, second)
            links = (PageReader(page, home, scope).links(self._include, "").followed for page in (first, second))
            self._scope = Scope(scope.base, aliases, session_names(*links))

    async def _learn_what_is_missing(self) -> None:
        """Some servers show a page for any URL, and S3 answers 403 for a missing file."""
        if not self._is_allowed(MADE_UP_URL):
            return
        answer = await self._fetch(MADE_UP_URL)
        if answer.status == 403:
            self._missing_statuses.add(answer.status)
        elif answer.body is not None and answer.is_html:
            self._traps.take_catch_all(self._document(answer.body))

    async def _page_at(self, url: Url) -> Document | None:
        answer = await self._fetch(url) if self._is_allowed(url) else None
        if answer is None or answer.body is None or not answer.is_html:
            return None
        return self._document(answer.body)

    def _document(self, body: Body) -> Document:
        return without_counters(body.as_document(), self._counters)

    def _is_allowed(self, url: Url) -> bool:
        return self._robots.can_fetch(self._scope.address(url), _ROBOT_NAME)

    async def _fetch(self, url: Url) -> Answer:
        def most_bytes(answer: Answer) -> int:
            is_asset = answer.content_type.startswith(_ASSET_TYPES) and not self._include.match(url.path)
            return 0 if is_asset else _limits.CRAWLED_BYTES

        return await self._session.fetch(self._scope.address(url), most_bytes)

    def _redirect_of(self, url: Url, answer: Answer) -> Redirect | None:
        address = self._scope.address(url)
        if answer.body is not None and answer.is_html and redirect_word_at(answer.body.data) is not None:
            by_page = redirect_of(answer.body.as_document(), address)
            return by_page and Redirect(self._target_of(url, by_page.to), by_page.keeps_fragment)
        target = redirect_target(address, answer) if answer.redirects else None
        return None if target is None else Redirect(self._target_of(url, target), keeps_fragment=True)

    def _target_of(self, url: Url, target: str) -> Url:
        target = self._session.conceal(target)
        to = self._scope.locate(target)
        # The very same page somewhere else: the site is served there, and not here.
        is_elsewhere = to._replace(fragment="") == url and origin_of(target) != self._scope.base.origin
        if to.external and origin_of(target) == self._scope.base.origin and self._crawl.address.known:
            # Visitors were sent to a neighbour of the real site, and not of the copy that is crawled.
            return to._replace(path=on_origin(self._crawl.address.origin, to.path))
        return Url(target, external=True) if is_elsewhere else to

    def _add(self, url: Url, referrer: Url | None, hops: int = 0) -> None:
        crawl = self._crawl
        if url.fragment:
            url, fragment = url._replace(fragment=""), url.fragment
            if referrer is not None and file_for(referrer.path) != file_for(url.path):
                crawl.anchors[url].add(fragment)
        if referrer is not None:
            crawl.referrers.setdefault(url, referrer)
        if url in self._seen or self._is_asset(url) or wordpress.is_interface(url):
            return
        if path_fault(file_for(url.path)) or len(url.query) > _limits.URL_CHARACTERS:
            crawl.left_out[url] = LeftOut.UNUSABLE
        elif not self._is_allowed(url):
            crawl.left_out[url] = LeftOut.ROBOTS
        elif hops > MOST_REDIRECTS or (is_too_deep(url) and url not in self._listed):
            crawl.left_out[url] = LeftOut.MADE_UP
        else:
            crawl.left_out.pop(url, None)
            self._seen.add(url)
            self._enqueue(_Request(url, hops))
            if url.query:
                # Only the bare path can tell whether the query matters.
                self._add(Url(url.path), None)

    def _is_asset(self, url: Url) -> bool:
        """`vue.js` may be a page, so only images, sound and film are known by their names."""
        guess = mimetypes.guess_type(f"/{url.path}")[0] or ""
        is_file = file_for(url.path) == url.path
        return is_file and guess.startswith(("image/", "audio/", "video/")) and not self._include.match(url.path)

    def _add_sitemap(self, url: Url, *, is_named: bool = False, hops: int = 0) -> None:
        if url.external or hops > MOST_REDIRECTS:
            return
        if is_named:
            self._crawl.referrers.setdefault(url, Url(""))
        if not self._is_allowed(url):
            self._crawl.left_out[url] = LeftOut.ROBOTS
        elif url not in self._sitemaps:
            self._sitemaps.add(url)
            self._enqueue(_Request(url, hops, is_sitemap=True))

    def _enqueue(self, request: _Request) -> None:
        if len(self._seen) + len(self._sitemaps) > _limits.CRAWLED_URLS:
            problem = f"it has over the limit of {_limits.CRAWLED_URLS:,} URLs, such as {request.url}"
            raise self._cannot_crawl(problem, "disallow what is endless in robots.txt, or compare with the sitemap")
        self._queue.put_nowait(request)

    async def _work_off_queue(self) -> None:
        done = count(2)

        async def work() -> None:
            while len(self._failures) < _MOST_FAILURES:
                request = await self._queue.get()
                await self._take(request, await self._fetch(request.url))
                self._progress("crawling the old site", next(done), len(self._seen) + len(self._sitemaps))
                self._queue.task_done()

        tasks = [asyncio.create_task(work()) for _ in range(self._per_host * _VISITORS_PER_SLOT)]
        tasks.append(asyncio.create_task(self._queue.join()))
        try:
            # A visitor ends only if the crawl has failed.
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _take(self, request: _Request, answer: Answer) -> None:
        url, body = request.url, answer.body
        if redirect := self._redirect_of(url, answer):
            self._take_redirect(request, redirect)
        elif answer.status in self._missing_statuses:
            self._crawl.left_out[url] = LeftOut.DEAD
        elif answer.status != 200 or (body is None and (answer.is_html or request.is_sitemap)):
            self._take_failure(url, answer)
        elif body is not None and request.is_sitemap:
            self._take_sitemap(url, body)
        elif (feed_kind := kind_of_feed(answer.content_type, body.data if body else b"")) or not answer.is_html:
            digest = hashlib.sha256(body.data).hexdigest()[:16] if body and not feed_kind else None
            self._crawl.answers[url] = File(answer.content_type, digest, feed_kind)
        elif body is not None:
            await self._take_page(url, answer, body)

    def _take_redirect(self, request: _Request, redirect: Redirect) -> None:
        to = redirect.to
        if request.is_sitemap:
            self._add_sitemap(to, is_named=request.url in self._crawl.referrers, hops=request.hops + 1)
            return
        self._crawl.answers[request.url] = redirect
        if not to.external:
            if request.url in self._listed:
                self._listed.add(to._replace(fragment=""))
            self._add(to, request.url, request.hops + 1)

    def _take_failure(self, url: Url, answer: Answer) -> None:
        # A server may refuse a URL that was only guessed at, such as a script without its query.
        is_refusal = 400 <= answer.status < 500 and not answer.host_in_trouble
        is_guess = url not in self._crawl.referrers and (is_refusal or url not in self._sitemaps)
        if self._ignore.match_url(url) or self._ignore.match_url(url._replace(path=file_for(url.path))):
            self._crawl.left_out[url] = LeftOut.IGNORED
        else:
            (self._failed_guesses if is_guess else self._failures)[url] = answer

    def _take_sitemap(self, url: Url, body: Body) -> None:
        try:
            data = unzipped(body.data)
            if not is_sitemap(data):
                self._crawl.left_out[url] = LeftOut.DEAD
                return
            sitemap = read_sitemap(data)
        except BadSitemapError as problem:
            self._crawl.referrers.setdefault(url, Url(""))
            self._take_failure(url, Answer(f"cannot be read: {problem}"))
            return
        for listed in map(self._listed_url, sitemap.urls):
            if sitemap.is_index:
                self._add_sitemap(listed, is_named=True)
            elif not listed.external:
                self._listed.add(listed)
                self._add(listed, url)

    def _listed_url(self, text: str) -> Url:
        """A sitemap lists its own site, whatever host it gives: that of a preview names production."""
        address = join(self._scope.base.address(), text)
        if address is None:
            return Url(text, external=True)
        url = self._scope.locate(address)
        url = self._scope.locate(on_origin(self._scope.base.origin, address)) if url.external else url
        return url._replace(fragment="")

    async def _take_page(self, url: Url, answer: Answer, body: Body) -> None:
        crawl = self._crawl
        document = self._document(body)
        reader = PageReader(document, url, self._scope)
        links = reader.links(self._include, answer.robots)
        facts = reader.facts(self._traps.likeness(url, document), answer.shortlink)
        crawl.answers[url] = Page(facts, SpooledPage.write(self._spool, next(self._spooled), body, self._counters))
        if links.is_closed and links.nofollow:
            self._closed.add(url)
        is_real = await self._traps.is_worth_following(url, facts.likeness, crawl.referrers.get(url))
        if not is_real and url not in self._listed:
            return
        for link in links.followed + ([facts.canonical] if facts.canonical else []):
            self._add(link, url)
        for sitemap in links.sitemaps:
            self._add_sitemap(sitemap, is_named=True)
        for reason, skipped in ((LeftOut.NOFOLLOW, links.nofollow), (LeftOut.COMMENT_FEED, links.comment_feeds)):
            for link in (link._replace(fragment="") for link in skipped):
                if link not in self._seen and not self._is_asset(link):
                    crawl.referrers.setdefault(link, url)
                    crawl.left_out.setdefault(link, reason)

    def _raise_for_failures(self) -> None:
        linked_since = {url: answer for url, answer in self._failed_guesses.items() if url in self._crawl.referrers}
        failures = sorted((self._failures | linked_since).items())
        if not failures:
            return
        amount = ("at least " if len(failures) >= _MOST_FAILURES else "") + counted(len(failures), "URL")
        reasons = "; ".join(f"{url} {answer.reason}" for url, answer in failures[:_MOST_FAILURES])
        cure = failures[0][1].help or "try again, raise [external] timeout, or list such a URL under [diff] ignore"
        raise self._cannot_crawl(f"{amount} could not be fetched, so pages may be missing: {reasons}", cure)

    def _finished(self, home: Url) -> Crawl:
        crawl = self._crawl
        crawl.referrers.setdefault(home, home)
        if home in self._closed and sum(isinstance(answer, Page) for answer in crawl.answers.values()) == 1:
            raise self._cannot_crawl("its home page says nofollow, and no sitemap lists another page")
        for url, answer in list(crawl.answers.items()):
            if isinstance(answer, Page) and url not in self._listed and self._traps.is_made_up(url):
                del crawl.answers[url]
                crawl.left_out[url] = LeftOut.MADE_UP
        crawl.left_out = {
            url: reason for url, reason in crawl.left_out.items() if url in crawl.referrers and url not in crawl.answers
        }
        return crawl
