"""Which anchors of the old release no longer take a visitor to their section."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from postproc._moves.releases import Releases
from postproc._moves.sections import LostSection
from postproc._releases.model import ReleaseEntry
from postproc._served.resolver import Hop, Landing, Outcome, Resolver
from postproc._urls import Url, decode, encode, is_page, url_from_key


class RedirectedAnchor(NamedTuple):
    """An anchor that worked in the old release by way of a redirect, and where that took its visitors."""

    url: Url
    target: Url
    # False if the redirect may have dropped the fragment even then.
    is_certain: bool


def lost_sections(releases: Releases, resolver: Resolver) -> Iterator[LostSection]:
    """Only on pages that still lead somewhere: the anchors of a lost page are part of that loss."""
    site = resolver.site
    for path, entry in releases.old.items():
        if not entry.sections:
            continue
        page = url_from_key(path)
        whole = resolver.follow(page)
        if whole.file not in site.files or not is_page(whole.file) or not resolver.serves(page):
            continue
        # With no redirect on the way, an anchor that the page still has needs no closer look.
        kept = frozenset() if whole.last_hop else site.page(whole.file).anchors
        # The title stands for the whole page, so its visitors belong wherever the page's own visitors land.
        for section in (section for section in entry.sections if not section.is_title):
            for anchor in section.ids:
                # A print-all page only repeats the others, whose anchors are guarded where they belong.
                if (
                    anchor not in kept
                    and is_lost(_at(page, anchor), resolver)
                    and path not in releases.old_compilations
                ):
                    yield LostSection(path, anchor, section, whole.file)


def redirected_anchors(old: Mapping[str, ReleaseEntry], resolver: Resolver) -> Iterator[RedirectedAnchor]:
    """Those of section rules, and those that a page's redirect passed on, if it now takes them another way."""
    for path, entry in old.items():
        page, target = url_from_key(path), entry.redirect
        targets = with_rule = dict(entry.moved_anchors)
        leads_to_page = target is not None and not (target.fragment or target.external or page.query)
        if target and leads_to_page and target.path in old and _has_parted(page, entry, target, resolver):
            names = [anchor.name for anchor in old[target.path].moved_anchors]
            names += (name for section in old[target.path].sections if not section.is_title for name in section.ids)
            targets = {name: _at(target, name) for name in names} | with_rule
        if targets and resolver.serves(page):
            for name, to in targets.items():
                yield RedirectedAnchor(_at(page, name), to, entry.passes_anchors_on or name in with_rule)


def _has_parted(page: Url, entry: ReleaseEntry, target: Url, resolver: Resolver) -> bool:
    """As long as a redirect takes anchors to its page, that page's section rules serve the visitors of both URLs."""
    has_stopped = entry.passes_anchors_on and not resolver.passes_anchors_on(page)
    return has_stopped or resolver.follow(page).file != target.path


def has_section_rule(url: Url, resolver: Resolver) -> bool:
    return any(hop.by_section and hop.url.fragment == url.fragment for hop in resolver.hops(url))


def _swallows_anchors(landing: Landing) -> bool:
    """A redirect whose target has a fragment sends every visitor to that one section, whichever they asked for."""
    return landing.fragment_hop is not None and not landing.fragment_hop.by_section


def dropping_hop(url: Url, resolver: Resolver) -> Hop | None:
    """The redirect page or hand-written rule that drops or replaces the fragment, so that no rule gets to see it."""
    landing = resolver.follow(url)
    if landing.fragment_lost_at:
        return next(hop for hop in resolver.hops(url) if hop.file == landing.fragment_lost_at)
    hop = landing.fragment_hop
    return hop if hop and hop.rule is None and _swallows_anchors(landing) else None


def _is_fault_of_rule(landing: Landing) -> bool:
    """A section's rule that names a missing anchor is reported as that, and a second rule would not mend it."""
    hop = landing.fragment_hop
    return landing.outcome is Outcome.NO_ANCHOR and hop is not None and hop.rule is not None and hop.by_section


def _at(page: Url, anchor: str) -> Url:
    return page._replace(fragment=encode(anchor))


def is_lost(url: Url, resolver: Resolver) -> bool:
    landing = resolver.follow(url)
    # The old release shows that the anchor was the page's own, so another page's rule is wrong even if the page stays.
    if landing.outcome is not Outcome.ARRIVES or resolver.takes_others_section(url):
        return not _is_fault_of_rule(landing)
    if landing.file is None:
        return False
    is_sent_elsewhere = _swallows_anchors(landing) and decode(landing.url.fragment) != decode(url.fragment)
    # A rule for this very anchor has settled where the visitor goes.
    return is_sent_elsewhere and not has_section_rule(url, resolver)


def rule_source(url: Url, resolver: Resolver) -> Url:
    """The generator's redirect page cannot be changed, so a rule for its anchor goes where that page leads.

    So does that for an anchor of `?p=12`, since no source has both a query and a fragment.
    """
    landing = resolver.follow(url._replace(fragment=""))
    if url.query and landing.file:
        return Url(landing.file, fragment=url.fragment)
    if landing.last_hop is not None and landing.file and resolver.urls.serve(url.path, resolver.site.files):
        return url._replace(path=landing.file)
    return url
