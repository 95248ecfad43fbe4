"""Decide, once for each distinct target, what a visitor would get."""

from collections.abc import Container, Iterable

from postproc._links.faults import Described, LinkFault, LinkVerdict, Problem, SiteCause, Skip
from postproc._links.link_table import TargetReader
from postproc._links.markup_checks import MarkupFault, describe_markup_fault
from postproc._patterns import Globs
from postproc._redirects.plan import Plan
from postproc._served.resolver import Hop, Landing, Outcome
from postproc._site.page import anchor_name
from postproc._urls import Url, decode, file_for, is_local_address, is_page


def _old_url(url: Url, landing: Landing) -> Url:
    """The part of a link that decided where it leads."""
    by_section = landing.fragment_hop and landing.fragment_hop.by_section
    query = landing.query_hop.by_query if landing.query_hop else ""
    return url._replace(query=query, fragment=url.fragment if by_section else "")


class Judge:
    """Gives a verdict on each target that is faulty or is not checked. Targets that work get none."""

    def __init__(self, plan: Plan, ignore: Globs, codes: Container[str]) -> None:
        self.plan = plan
        self.resolver = plan.as_served
        self.site = plan.as_served.site
        self.ignore = ignore
        self.verdicts: dict[str, LinkVerdict] = {}
        # The targets on other sites, which start out unchecked.
        self.external: dict[str, Url] = {}
        self._ignores_some = bool(ignore)
        self._omission = plan.served.omission
        self._codes = codes
        self._hidden_targets = plan.served.pages_with_hidden_target
        self._router = plan.served.router if self.is_on("broken-on-click") else None
        self._targets = TargetReader(plan.served.base)
        self._faults: dict[tuple[str, object], LinkFault] = {}
        self._loops: dict[int, LinkFault | None] = {}

    def is_on(self, code: str) -> bool:
        return code in self._codes

    def judge_all(self, targets: Iterable[str]) -> None:
        address, page, file = "", None, None
        anchors: Container[str] | None = None
        # Sorted, so that a page's fragments come together and the first spelling of a fault is always the same.
        for target in sorted(filter(None, targets)):
            before, _, fragment = target.partition("#")
            if before != address:
                address, page, anchors = before, self._targets.url(before), None
                file = page and self._plain_file(page)
            if file is not None:
                if fragment and anchors is None:
                    anchors = self._good_anchors(file)
                if not fragment or (anchors and (fragment in anchors or decode(fragment) in anchors)):
                    continue
            url = Url(page.path, page.query, fragment, page.external) if page and fragment else page
            verdict = Skip.UNCHECKED if url is None else self._judge(target, url)
            if verdict is not None:
                self.verdicts[target] = verdict

    def _plain_file(self, url: Url) -> str | None:
        """The file, if it is served as it is. That is the common case, in which only the anchors need a look."""
        if url.external or self._ignores_some:
            return None
        file = self.resolver.step(url)
        if isinstance(file, Hop):
            landing = self.resolver.follow(url)
            file = None if landing.last_hop else landing.file
        if file in self._hidden_targets:
            return None
        return None if file and self._omission and self._omission.match(file) else file

    def _good_anchors(self, file: str) -> frozenset[str]:
        anchors = self.site.anchors(file)
        if anchors and self.is_on("duplicate-anchor"):
            return anchors - self.site.page(file).repeated_anchors
        return anchors

    def fault(self, code: str, key: object, url: object, cause: SiteCause | Described) -> LinkFault:
        """The one fault for all links that have this code and key."""
        if (fault := self._faults.get((code, key))) is None:
            fault = self._faults[code, key] = LinkFault(code, str(url), cause)
        return fault

    def markup_fault(self, file: str, found: MarkupFault) -> LinkFault | None:
        url = self.resolver.base.follow(self.resolver.urls.address(file), found.link.text)
        if url is not None and self.ignore.match_url(url):
            return None
        # Unlike the generator's script, the one for a rule answers a click within the page too.
        if url is not None and found.code == "broken-fragment" and any(hop.rule for hop in self.resolver.hops(url)):
            return None
        shown, described = describe_markup_fault(found)
        return self.fault(found.code, shown, shown, described)

    def _judge(self, target: str, url: Url) -> LinkVerdict | None:
        if self.ignore.match_url(url):
            return Skip.IGNORED
        # A former address leads back into the site.
        if url.external and self.resolver.step(url) is None:
            return self._on_another_site(target, url)
        landing = self.resolver.follow(url)
        if landing.outcome is Outcome.LOOP:
            return self._loop(landing)
        if landing.last_hop is not None and self.ignore.match_url(landing.url):
            return Skip.IGNORED
        if landing.outcome is Outcome.NO_FILE:
            return self._dead(url, landing)
        if landing.file in self._hidden_targets:
            return self._detour(url, landing) or Skip.UNCHECKED
        return self._anchor_fault(url, landing) or self._detour(url, landing) or self._repeated_anchor(landing)

    def _on_another_site(self, target: str, url: Url) -> LinkVerdict:
        if self._targets.leaves_site(target):
            address = self.resolver.base.outside_address(url)
            return self.fault("outside-site", address, address, SiteCause(Problem.LEAVES_SITE, url))
        if self.is_on("local-url") and is_local_address(url.path):
            return self.fault("local-url", url.path, url.path, SiteCause(Problem.LOCAL, url))
        self.external[target] = url
        return Skip.UNCHECKED

    def _reported_elsewhere(self, hop: Hop | None) -> bool:
        """A rule's target is the plan's to judge, and a redirect page's is one of its links. Nobody judges others."""
        if hop is None or hop.file is None:
            return hop is not None and hop.rule is not None and not hop.rule.by_wildcard
        page = self.site.page(hop.file)
        return page.script is not None or (not (hop.by_section or hop.by_query) and page.refresh is not None)

    def _dead(self, url: Url, landing: Landing) -> LinkFault | None:
        if self._reported_elsewhere(landing.last_hop):
            return None
        dead = _old_url(url, landing)
        cause = SiteCause(Problem.NO_FILE if landing.last_hop is None else Problem.DEAD_END, dead)
        return self.fault("broken-link", (file_for(url.path), dead.query, dead.fragment), dead, cause)

    def _anchor_fault(self, url: Url, landing: Landing) -> LinkFault | None:
        if landing.outcome is Outcome.ARRIVES:
            return None
        if landing.outcome is Outcome.OTHERS_SECTION:
            old = _old_url(url, landing)
            key = file_for(url.path), decode(url.fragment)
            return self.fault("broken-fragment", key, old, SiteCause(Problem.OTHERS_SECTION, old))
        lost_at, hop = landing.fragment_lost_at, landing.fragment_hop
        # A section's rule is not at fault if the fragment never gets to it.
        if self._reported_elsewhere(hop) and not (lost_at and hop and hop.by_section):
            return None
        shown = (url if lost_at else landing.url)._replace(query="")
        key = lost_at or landing.file or "", decode(shown.fragment)
        return self.fault("broken-fragment", key, shown, SiteCause(Problem.NO_ANCHOR, url))

    def _detour(self, url: Url, landing: Landing) -> LinkFault | None:
        """What there is to say about a link that works."""
        if landing.last_hop is None:
            if self._omission and (name := self._omission.match(landing.file or "")):
                return self.fault("unpublished-file", name, Url(name), SiteCause(Problem.UNPUBLISHED, Url(name)))
            return None
        moved = _old_url(url, landing)
        if self._router and self._router.drops_anchors and landing.heeds_fragment:
            moved = moved._replace(fragment=url.fragment)
        cause = SiteCause(Problem.REDIRECTED, moved)
        key = file_for(url.path), moved.query, moved.fragment
        fault = self.fault("link-through-redirect", key, moved, cause)
        if self._router_misses(moved):
            fault.on_click = self.fault("broken-on-click", key, moved, cause)
        return fault

    def _router_misses(self, moved: Url) -> bool:
        """Routers leave links to downloads, and to other addresses, to the browser."""
        if self._router is None or moved.external or not is_page(file_for(moved.path)):
            return False
        page = self.resolver.follow(moved._replace(fragment=""))
        page_stays = page.file is not None and page.last_hop is None
        if page_stays:
            return self._router.misses_sections
        return self._router.misses_pages or (self._router.drops_anchors and bool(moved.fragment))

    def _repeated_anchor(self, landing: Landing) -> LinkFault | None:
        file, name = landing.file, decode(anchor_name(landing.url.fragment))
        if not name or file is None or not self.is_on("duplicate-anchor") or name not in self.site.anchors(file):
            return None
        if name not in self.site.page(file).repeated_anchors:
            return None
        url = landing.url._replace(query="")
        return self.fault("duplicate-anchor", (file, name), url, SiteCause(Problem.REPEATED_ANCHOR, url))

    def _loop(self, landing: Landing) -> LinkFault | None:
        """A loop with a rule in it is the plan's to report."""
        if id(landing.loop) not in self._loops:
            fault = None
            if not any(hop.rule for hop in landing.loop):
                first = min(hop.url.path for hop in landing.loop)
                fault = self.fault("redirect-loop", first, Url(first), SiteCause(Problem.LOOP, landing.url))
            self._loops[id(landing.loop)] = fault
        return self._loops[id(landing.loop)]
