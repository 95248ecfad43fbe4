"""The one answer to "what does a visitor get for this URL?"."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import Literal, NamedTuple

from postproc import _limits
from postproc._config.model import MovedFrom, Rule
from postproc._host_files.hand_rules import HandMatch, HandRoute, HandRules
from postproc._hosts.url_mapping import Served, UrlMapping
from postproc._patterns import QueryIndex
from postproc._served.redirect_page import page_redirect
from postproc._served.wildcards import Wildcards
from postproc._site.page import anchor_name
from postproc._site.site import Site
from postproc._urls import (
    BadUrlError,
    Base,
    Place,
    Url,
    decode,
    file_for,
    is_page,
    is_script,
    join,
    place_of,
    relative_href,
)

# A hand-written `/a/* /a/b/:splat` makes a missing path longer without end.
_DEEPEST = 40


class ConfigRedirects(NamedTuple):
    """What the config adds to the site's own files."""

    # By file: the rule whose page, or whose copy of its target, stands there.
    pages: Mapping[str, Rule] = MappingProxyType({})
    # By file, then by decoded fragment.
    sections: Mapping[str, Mapping[str, Rule]] = MappingProxyType({})
    # By path: the rule that the host answers with, before it looks for a file.
    server: Mapping[str, Rule] = MappingProxyType({})
    # Files that will be written and are not redirects.
    outputs: Collection[str] = ()
    # By lower-case path: the rule that the host answers with if it finds no file.
    fallback_rules: Mapping[str, Rule] = MappingProxyType({})
    wildcards: Wildcards = Wildcards()
    # By page and decoded fragment: the moved files whose section rule stands in the snippet of that page.
    handed_over: Mapping[tuple[str, str], Collection[str]] = MappingProxyType({})
    # The rules for a query: by path, those that the host answers with before any other; by file, those in a page.
    server_queries: Mapping[str, QueryIndex[Rule]] = MappingProxyType({})
    page_queries: Mapping[str, QueryIndex[Rule]] = MappingProxyType({})
    # What the list means: its pages take no URL from a real file, and lose none to a hand-written rule.
    as_listed: bool = False


class Hop(NamedTuple):
    """One redirect: by a rule, the site's own redirect page, a hand-written rule, the host, or a former address."""

    kind: Literal["rule", "page", "host-file", "host", "moved-from"]
    url: Url
    # Its query and fragment are the hop's own; the visitor's are added by `next_url`.
    target: Url
    rule: Rule | None = None
    file: str | None = None
    # The rule matched the #fragment, so the fragment is not passed on.
    by_section: bool = False
    keeps_fragment: bool = True
    written: HandRoute | None = None
    # For a section rule that stands in the target of its page: the old files that it was written for.
    meant_for: Collection[str] = ()
    moved_from: MovedFrom | None = None
    # The parameters that the rule matched, if it did. The query is then not passed on.
    by_query: str = ""
    by_temporary_page: bool = False

    @property
    def status(self) -> int | None:
        return self.rule.entry.status if self.rule else self.written.rule.status if self.written else None

    @property
    def is_temporary(self) -> bool:
        return self.by_temporary_page or self.status in (302, 303, 307)

    @property
    def next_url(self) -> Url:
        path, query, fragment, external = self.target
        query = query or ("" if self.by_query else self.url.query)
        return Url(path, query, fragment or ("" if self.by_section else self.url.fragment), external)


class Outcome(Enum):
    """Whether a visitor arrives, anchor included. One who leaves for another site is taken to."""

    ARRIVES = auto()
    NO_FILE = auto()
    NO_ANCHOR = auto()
    # A redirect page on the way does not pass the fragment on.
    FRAGMENT_DROPPED = auto()
    # The anchor has no rule, and the rule for a section of another page sends the visitor on.
    OTHERS_SECTION = auto()
    LOOP = auto()


class Landing(NamedTuple):
    """Where a visitor ends up, and whether that is arriving."""

    url: Url
    outcome: Outcome
    # That of a link straight to `url`. It is what counts for a rule, which is given its final target.
    direct_outcome: Outcome
    file: str | None = None
    loop: tuple[Hop, ...] = ()
    # The last hop that was not the host's own spelling, and the last one that a rule made.
    last_hop: Hop | None = None
    last_rule: Rule | None = None
    # The last hop that replaced the fragment; None if `url` has the visitor's own.
    fragment_hop: Hop | None = None
    # The page that loses the visitor's fragment. `url` keeps it, as a rule that skips the page would.
    fragment_lost_at: str | None = None
    temporary: bool = False
    # False if every visitor is sent to one anchor, whichever they asked for.
    heeds_fragment: bool = True
    # The hop that matched the visitor's own query.
    query_hop: Hop | None = None

    @property
    def is_found(self) -> bool:
        """Whether the visitor gets a file or leaves the site, whatever becomes of the anchor."""
        return self.file is not None or self.url.external

    @property
    def destination(self) -> Url:
        """`url`, with the file's own name for a path."""
        return self.url._replace(path=self.file or self.url.path)

    @property
    def place(self) -> Place:
        return place_of(self.url, self.file or self.url.path)


class Resolver:
    """Follows a URL through the host's spellings, every kind of redirect and the site's files.

    It reads a page from disk the first time that it needs the page's redirect.
    """

    def __init__(
        self,
        site: Site,
        urls: UrlMapping,
        base: Base,
        hand_rules: HandRules,
        routes: ConfigRedirects,
        moved_from: Sequence[MovedFrom] = (),
    ) -> None:
        self.site = site
        self.urls = urls
        self.base = base
        self.hand_rules = hand_rules
        self.routes = routes
        self._moved_from = moved_from
        # Each URL on the way is remembered, so a chain costs its length once.
        self._landings: dict[Url, Landing] = {}

    def __contains__(self, file: object) -> bool:
        """Whether the host will find this file."""
        routes = self.routes
        if file in self.site.files or file in routes.outputs:
            return True
        return file in routes.pages or file in routes.sections or file in routes.page_queries

    def follow(self, url: Url) -> Landing:
        """Follow every redirect from `url`. Every command takes its word on whether the visitor arrives."""
        here = url
        trail: dict[Url, Hop] = {}
        while (landing := self._landings.get(here)) is None:
            if here in trail:
                hops = list(trail.values())
                landing = Landing(here, Outcome.LOOP, Outcome.LOOP, loop=tuple(hops[list(trail).index(here) :]))
                break
            step = self.step(here)
            if not isinstance(step, Hop):
                landing = self._landing_at(here, step)
                break
            trail[here] = step
            here = step.next_url
        for start, hop in reversed(trail.items()):
            landing = self._landings[start] = self._one_hop_earlier(landing, hop)
        # A link to the target itself is taken to mean that section: it may have been updated by its path alone.
        if landing.is_found and self.takes_others_section(url) and self.follow(url._replace(fragment="")).last_hop:
            landing = landing._replace(outcome=Outcome.OTHERS_SECTION)
        return landing

    def serves(self, url: Url) -> bool:
        """Whether an old URL still leads to a page of its own. Its query, if it has one, used to select that page."""
        landing = self.follow(url)
        if not url.query or landing.query_hop is not None:
            return landing.is_found
        # A file ignores the query. A program or another site gets to see it, unless a target has replaced it.
        return landing.url.query == url.query and (landing.url.external or is_script(landing.file or ""))

    def _landing_at(self, url: Url, file: str | None) -> Landing:
        if file is None:
            outcome = Outcome.ARRIVES if url.external else Outcome.NO_FILE
        else:
            outcome = Outcome.ARRIVES if self.site.has_anchor(file, url.fragment) else Outcome.NO_ANCHOR
        return Landing(url, outcome, outcome, file)

    def _one_hop_earlier(self, landing: Landing, hop: Hop) -> Landing:
        """`landing`, for a visitor who set out with `hop`."""
        outcome, lost_at = landing.outcome, landing.fragment_lost_at
        drops = hop.url.fragment and not hop.keeps_fragment and not hop.target.fragment
        if drops and hop.file and landing.file and landing.heeds_fragment:
            # A redirect page may have content of its own, and links to that are not meant to go further.
            lost_at = None if self.site.has_anchor(hop.file, hop.url.fragment) else hop.file
            outcome = Outcome.FRAGMENT_DROPPED if lost_at else Outcome.ARRIVES
        return Landing(
            landing.url,
            outcome,
            landing.direct_outcome,
            landing.file,
            landing.loop,
            last_hop=landing.last_hop or (None if hop.kind == "host" else hop),
            last_rule=landing.last_rule or hop.rule,
            fragment_hop=landing.fragment_hop or (hop if hop.target.fragment or hop.by_section else None),
            fragment_lost_at=lost_at,
            temporary=landing.temporary or hop.is_temporary,
            heeds_fragment=hop.by_section or (landing.heeds_fragment and not hop.target.fragment),
            query_hop=hop if hop.by_query else None if hop.target.query else landing.query_hop,
        )

    def is_native(self, hop: Hop) -> bool:
        """Whether the host itself makes this hop of a rule, and not a page."""
        routes, path = self.routes, hop.url.path
        if hop.by_query:
            return _query_hop(hop.url, routes.server_queries.get(path)) is not None
        if hop.rule is None or hop.rule.by_wildcard:
            return hop.rule is not None
        return hop.rule is routes.server.get(path) or hop.rule is routes.fallback_rules.get(path.lower())

    def same_place(self, one: Url, other: Url) -> bool:
        return self.follow(one).place == self.follow(other).place

    def passes_anchors_on(self, url: Url) -> bool:
        """Whether the redirects from a page's URL leave a visitor's fragment as it is, unless it has a rule."""
        return all(hop.keeps_fragment and not hop.target.fragment for hop in self.hops(url))

    def takes_others_section(self, url: Url) -> bool:
        """Whether the visitor is sent on by a section rule of another page, which has moved to the same target."""
        passed: set[str] = set()
        for hop in self.hops(url) if url.fragment and self.routes.handed_over else ():
            if hop.by_section:
                return bool(hop.meant_for) and passed.isdisjoint(hop.meant_for)
            passed.add(hop.rule.key.file if hop.rule else file_for(hop.url.path))
        return False

    def first_redirect(self, url: Url) -> Hop | None:
        """The first hop that does more than the host's own respelling of the URL."""
        return next((hop for hop in self.hops(url) if hop.kind != "host"), None)

    def hops(self, url: Url) -> Iterator[Hop]:
        """Each hop from `url`, once round if they loop."""
        seen = set()
        while url not in seen and isinstance(step := self.step(url), Hop):
            seen.add(url)
            yield step
            url = step.next_url

    def step(self, url: Url) -> Hop | str | None:
        """The next hop, or else the file that is served, or else None."""
        if url.external:
            return self._from_former_address(url) if self._moved_from else None
        urls, routes = self.urls, self.routes
        if urls.pre_redirects and (path := urls.normalised(url.path)) != url.path:
            return Hop("host", url, Url(path)) if self.step(url._replace(path=path)) else None
        if url.query and (hop := _query_hop(url, routes.server_queries.get(url.path))):
            return hop
        if rule := routes.server.get(url.path):
            if url.query and (match := self._hand_written_query(url)):
                return self._by_hand(url, match)
            # The list puts a section's rule first, but a server never sees the fragment.
            section = self._section_hop(url, rule.key.file) if routes.as_listed else None
            return section or Hop("rule", url, rule.target, rule)
        if routes.wildcards.beat_pages and (hop := self._wildcard_hop(url)):
            return hop
        served = urls.serve(url.path, self.site.files) if routes.as_listed and urls.shares_spellings else None
        served = served or urls.serve(url.path, self)
        if served is None or (urls.folder_hides_page == "always" and self._is_behind_folder(url.path, served.file)):
            return self._without_file(url)
        return self._with_file(url, served)

    def _hand_written_query(self, url: Url) -> HandMatch | None:
        """The plan gives a path a rule of the host's only if this comes before it."""
        match = self.hand_rules.first_match(url.path, url.query)
        return match if match and match.route in self.hand_rules.query_routes_at(url.path) else None

    def _from_former_address(self, url: Url) -> Hop | None:
        address = join(self.base.address(), url.path) or ""
        for moved in self._moved_from:
            inside = moved.base.classify(address)
            if inside.external:
                continue
            # A site that has moved down into a folder leaves the rest of its former address to other sites.
            if self.base.folder_in(moved.base) is not None and self.step(inside) is None:
                return None
            return Hop("moved-from", url, Url(inside.path), moved_from=moved)
        return None

    def _is_behind_folder(self, path: str, file: str) -> bool:
        stem = path.removesuffix("/")
        return file == f"{stem}.html" and stem in self.site.real_folders

    def _without_file(self, url: Url) -> Hop | str | None:
        if self.routes.fallback_rules and (rule := self.routes.fallback_rules.get(url.path.lower())):
            return Hop("rule", url, rule.target, rule)
        other = self._by_another_name(url)
        if other is None and (hop := self._wildcard_hop(url)):
            return hop
        match = self.hand_rules.answer(url.path, url.query, has_file=other is not None)
        return self._by_hand(url, match) if match else other

    def _with_file(self, url: Url, served: Served) -> Hop | str | None:
        file, path = served
        routes = self.routes
        is_listed_page = routes.as_listed and file in routes.pages
        may_have_rule = (self.hand_rules.routes or url.query) and not is_listed_page
        if may_have_rule and (match := self.hand_rules.answer(url.path, url.query, has_file=True)):
            return self._by_hand(url, match)
        if path != url.path:
            return Hop("host", url, Url(path))
        if url.query and (hop := _query_hop(url, routes.page_queries.get(file))):
            return hop
        if hop := self._section_hop(url, file):
            return hop
        if rule := routes.pages.get(file):
            return Hop("rule", url, rule.target, rule)
        if file not in self.site.files:
            # A page that exists only to redirect its sections or queries is no place to arrive at.
            return file if file in routes.outputs else None
        return self._from_page(url, file) if is_page(file) else file

    def _wildcard_hop(self, url: Url) -> Hop | None:
        rule = self.routes.wildcards.rule_for(url.path) if self.routes.wildcards else None
        if rule is None or _grows_without_end(rule.target):
            return None
        # A hand-written rule for the very path comes first, and so does the wildcard of a site inside this one.
        match = self.hand_rules.first_match(url.path)
        if match and (not match.route.source.captures or match.route.rule.other_site == "earlier"):
            return None
        return Hop("rule", url, rule.target, rule)

    def _by_hand(self, url: Url, match: HandMatch) -> Hop | str | None:
        route, target = match
        if target is None or route.rule.status >= 400 or _grows_without_end(target):
            return None
        if route.redirects:
            return Hop("host-file", url, target, written=route, by_query=route.rule.query)
        # A rewrite serves the target in place, or stands proxy for another site.
        if target.external:
            return Hop("host", url, target)
        served = self.urls.serve(target.path, self)
        return served and served.file

    def _section_hop(self, url: Url, file: str) -> Hop | None:
        if url.fragment and (rules := self.routes.sections.get(file)):
            written = anchor_name(url.fragment)
            for name in (written, decode(written)):
                if rule := rules.get(name):
                    meant_for = self.routes.handed_over.get((file, name), ())
                    return Hop("rule", url, rule.target, rule, by_section=True, meant_for=meant_for)
        return None

    def _from_page(self, url: Url, file: str) -> Hop | str | None:
        page = self.site.page(file)
        if page.refresh is None and page.script is None and not page.marks:
            return file
        marks = [mark for mark in page.marks if not self.site.owns(file, mark)]
        address = self.base.address(url.path) + (url.query and f"?{url.query}")
        redirect = page_redirect(page, address, url.fragment, marks)
        if redirect is None:
            # A page that exists only to redirect its sections is no place to arrive at.
            return None if any(mark.whole_page for mark in marks) else file
        to = self._marked_target(file, redirect.to) if redirect.by_mark else self.base.classify(redirect.to)
        if to is None:
            return file
        hop = Hop("page", url, to, file=file, by_section=redirect.by_section, keeps_fragment=redirect.keeps_fragment)
        return hop._replace(by_query=redirect.by_query, by_temporary_page=page.is_temporary)

    def _marked_target(self, file: str, href: str) -> Url | None:
        """Where a link that another run of postproc wrote into `file` leads. It may lead above this site's root."""
        try:
            from_origin = self.base.follow(file, href) if href[0] == "/" else None
            return from_origin or self.base.read(href if ":" in href or href[0] in "./#" else "./" + href, file)
        except BadUrlError:
            return None

    def _by_another_name(self, url: Url) -> Hop | str | None:
        """Servers merge doubled slashes, and a linked folder shows what its target holds or will hold."""
        listing = self.site.listing
        path = re.sub("/+", "/", url.path).lstrip("/") if "//" in "/" + url.path else url.path
        path = listing.listed_name(path)
        if path == url.path or self.urls.serve(path, self) is None:
            return None
        step = self.step(url._replace(path=path))
        if isinstance(step, Hop) and step.kind != "host" and not step.target.external:
            href = relative_href(path, step.target)
            return step._replace(url=url, target=self.base.follow(url.path, href) or step.target)
        return step._replace(url=url) if isinstance(step, Hop) else step


def _query_hop(url: Url, rules: QueryIndex[Rule] | None) -> Hop | None:
    if rules is None or (found := rules.match(url.query)) is None:
        return None
    query, rule = found
    return Hop("rule", url, rule.target, rule, by_query=query)


def _grows_without_end(target: Url) -> bool:
    return not target.external and (target.path.count("/") > _DEEPEST or len(target.path) > _limits.PATH_BYTES)
