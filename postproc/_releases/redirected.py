"""The URLs of a release that no file stands for: its rules' paths, anchors, queries and wildcards.

A release holds them, so that `diff` notices when such a rule is deleted or stops working.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from postproc._redirects.expand import why_not_backwards
from postproc._redirects.plan import Plan
from postproc._releases.model import MovedAnchor, Release, ReleaseEntry, Wildcard
from postproc._served.resolver import Outcome, Resolver
from postproc._site.page import Mark
from postproc._site.site import Site
from postproc._urls import Url, encode, file_for, is_page, path_fault, url_key


def redirect_entry(url: Url, resolver: Resolver) -> ReleaseEntry | None:
    """None unless a redirect takes the visitor of this URL somewhere."""
    landing = resolver.follow(url)
    if landing.last_hop is None or not resolver.serves(url):
        return None
    first = resolver.first_redirect(url)
    assert first is not None
    is_by_server = first.written is not None or resolver.is_native(first)
    return ReleaseEntry(
        redirect=landing.destination,
        is_permanent=is_by_server and first.status in (301, 308),
        passes_anchors_on=resolver.passes_anchors_on(url),
    )


def sources_in_build(files: set[str], resolver: Resolver) -> Iterator[Url]:
    """The URLs besides `files` that the host's file redirects, or a script that postproc has left in a page."""
    paths_by_query: dict[str, set[str]] = {}
    for url in resolver.hand_rules.exact_urls():
        if not path_fault(file_for(url.path)):
            paths_by_query.setdefault(url.query, set()).add(url.path)
    for file in files:
        for mark in _marks_in_force(file, resolver.site):
            for query, _ in mark.queries:
                paths_by_query.setdefault(query, set()).add(file)
    yield from map(Url, _without_respellings(paths_by_query.pop("", set()) | files, resolver) - files)
    for query, paths in paths_by_query.items():
        yield from (Url(path, query) for path in _without_respellings(paths, resolver))


def _without_respellings(paths: set[str], resolver: Resolver) -> set[str]:
    named = {path for path in paths if file_for(path) == path or path in resolver.site.files}
    others = {path for path in paths - named if resolver.urls.serve(path, named) is None}
    return named | {path for path in others if f"{path}/" not in others}


def _marks_in_force(file: str, site: Site) -> list[Mark]:
    """Without those that the config is about to replace."""
    if file not in site.files or not is_page(file):
        return []
    return [mark for mark in site.page(file).marks if not site.owns(file, mark)]


def with_marked_anchors(entries: Mapping[str, ReleaseEntry], resolver: Resolver) -> dict[str, ReleaseEntry]:
    """Add the anchors that postproc's scripts in the build redirect."""
    result = dict(entries)
    for file, entry in entries.items():
        if anchors := [anchor for mark in _marks_in_force(file, resolver.site) for anchor in mark.sections]:
            sources = {anchor: Url(file, fragment=encode(anchor)) for anchor in anchors}
            result[file] = _with_moved_anchors(entry, sources, resolver)
    return result


def _with_moved_anchors(entry: ReleaseEntry, sources: Mapping[str, Url], resolver: Resolver) -> ReleaseEntry:
    landings = {anchor: resolver.follow(source) for anchor, source in sources.items()}
    moved = (
        MovedAnchor(anchor, landing.destination)
        for anchor, landing in landings.items()
        if landing.outcome is Outcome.ARRIVES
    )
    return entry._replace(moved_anchors=(*entry.moved_anchors, *moved))


def with_redirected_urls(release: Release, plan: Plan) -> Release:
    """Add those of the config's rules."""
    entries, resolver = dict(release.entries), plan.as_served
    for redirect in plan.redirects:
        for rule in redirect.queries.values():
            if entry := redirect_entry(rule.source, resolver):
                entries[url_key(rule.source)] = entry
        if redirect.sections and redirect.file in entries:
            sources = {anchor: rule.source for anchor, rule in redirect.sections.items()}
            entries[redirect.file] = _with_moved_anchors(entries[redirect.file], sources, resolver)
    # The other wildcards stand for redirects that the plan lists one by one.
    examples = (pattern.example_rule() for pattern in plan.wildcards if why_not_backwards(pattern))
    wildcards = tuple(
        Wildcard(plan.served.config.at_source(rule.entry, "").text, Url(rule.source.path), rule.target)
        for rule in examples
    )
    return replace(release, entries=entries, wildcards=wildcards)
