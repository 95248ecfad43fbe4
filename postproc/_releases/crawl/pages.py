"""What the crawl reads from a page as it arrives: where it leads, and enough to tell it from others."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from postproc._patterns import Globs
from postproc._releases import wordpress
from postproc._releases.crawl.scope import Scope
from postproc._releases.feeds import feed_links
from postproc._releases.words import fold
from postproc._served.redirect_page import PageRedirect, page_redirect
from postproc._site import html
from postproc._urls import Url, document_address, join

_FOLLOWED = "a[href], area[href], link[href]:is([rel~=next i], [rel~=prev i], [rel~=alternate i][hreflang])"
_FRAMED = "frame[src], iframe[src], embed[src]"
_ASSETS = "img[src], source[src], video[src], audio[src], script[src]"
_ONLY_COUNTS = re.compile(
    rb"""\S*\d\S* | (?:mon|tues|wednes|thurs|fri|satur|sun)day | mon|tue|wed|thu|fri|sat|sun
    | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)?
    | sep(?:tember)? | oct(?:ober)? | (?:nov|dec)(?:ember)?""",
    re.VERBOSE,
)


class Likeness(NamedTuple):
    """Hashes of the words and images that a page has, in any order."""

    exact: bytes
    # Without numbers and dates, which are all that changes from one empty page of a calendar to the next.
    undated: bytes


class PageFacts(NamedTuple):
    """What is kept of a page while the crawl goes on. Its URLs are in the site."""

    likeness: Likeness
    canonical: Url | None
    shortlinks: tuple[Url, ...]
    # Those that it advertises.
    feeds: tuple[Url, ...]


class Links(NamedTuple):
    """A page's links into the site, with their fragments."""

    followed: list[Url]
    nofollow: list[Url]
    comment_feeds: list[Url]
    sitemaps: list[Url]
    # The page says nofollow of all its links.
    is_closed: bool


def redirect_of(document: html.Document, address: str) -> PageRedirect | None:
    """Where a redirect page sends its visitors, as a full address."""
    page = html.read_page(document)
    redirect = page_redirect(page, address, marks=page.marks)
    to = redirect and join(address, redirect.to)
    return redirect._replace(to=to) if redirect and to else None


class PageReader:
    """One page, with its links resolved."""

    def __init__(self, document: html.Document, url: Url, scope: Scope) -> None:
        self._document = document
        self._scope = scope
        base = document.select_one("base[href]")
        self._start = document_address(scope.address(url), None if base is None else base.attr("href"))
        self._is_wordpress = wordpress.is_wordpress(document)
        self._single_post = url.path if self._is_wordpress and wordpress.is_single_post(document) else None

    def _in_site(self, references: list[str]) -> Iterator[Url]:
        for reference in dict.fromkeys(references):
            address = join(self._start, reference)
            if address is None or (url := self._scope.locate(address)).external:
                continue
            if not wordpress.is_interface(url, in_any_folder=self._is_wordpress):
                is_of_theme = self._is_wordpress and wordpress.is_theme_anchor(url.fragment)
                yield url._replace(fragment="") if is_of_theme else url

    def _urls(self, selector: str, attribute: str = "href") -> list[Url]:
        return list(self._in_site([each.attr(attribute) or "" for each in self._document.select(selector)]))

    def _feeds(self) -> list[Url]:
        return [url._replace(fragment="") for url in self._in_site([href for href, _ in feed_links(self._document)])]

    def _is_comment_feed(self, url: Url) -> bool:
        return self._is_wordpress and wordpress.is_comment_feed(url, self._single_post)

    def links(self, include: Globs, robots_header: str) -> Links:
        rules = [meta.attr("content") or "" for meta in self._document.select('meta[name="robots" i]')]
        words = {word.strip() for rule in (robots_header, *rules) for word in rule.lower().split(",")}
        found = self._urls(f":is({_FOLLOWED}):not([rel~=nofollow i])") + self._urls(_FRAMED, "src") + self._feeds()
        found += self._urls("object[data]", "data")
        if include:
            assets = self._urls(_ASSETS, "src") + self._urls("link[href]")
            found += (url for url in assets if include.match(url.path))
        followed = [url for url in found if not self._is_comment_feed(url)]
        nofollow = self._urls("a[href][rel~=nofollow i], area[href][rel~=nofollow i]")
        is_closed = not words.isdisjoint(("nofollow", "none"))
        if is_closed:
            followed, nofollow = [], followed + nofollow
        comment_feeds = list(filter(self._is_comment_feed, found))
        return Links(followed, nofollow, comment_feeds, self._urls("link[rel~=sitemap i][href]"), is_closed)

    def facts(self, likeness: Likeness, shortlink_header: str | None) -> PageFacts:
        canonicals = self._urls("link[rel~=canonical i][href]")
        shortlinks = self._urls("link[rel~=shortlink i][href]")
        shortlinks += self._in_site([shortlink_header] if shortlink_header else [])
        return PageFacts(
            likeness,
            canonicals[0]._replace(fragment="") if canonicals else None,
            tuple({url._replace(fragment="") for url in shortlinks}),
            tuple(feed for feed in self._feeds() if not self._is_comment_feed(feed)),
        )


def words_of(document: html.Document) -> set[bytes]:
    """This takes the document's scripts out, so read its links first."""
    document.remove("script, style")
    return set(fold(" ".join(document.stripped_strings)).split())


def likeness_of(document: html.Document, distinct_words: set[bytes]) -> Likeness:
    words = sorted(distinct_words)
    shown = {element.attr("src") or "" for element in document.select("body [src], frame[src]")}
    images = [source.encode(errors="replace") for source in sorted(shown)]
    undated = [word for word in words if not _ONLY_COUNTS.fullmatch(word)]
    return Likeness(*(blake2b(b" ".join(each + images), digest_size=8).digest() for each in (words, undated)))
