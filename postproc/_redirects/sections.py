"""Let a moved page keep its 301 though its sections have rules.

The server never sees the fragment, but the browser carries it across the redirect. So the script for the old page's
sections can stand in the target page, as long as each name means nothing else there.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from postproc._config.model import Rule
from postproc._redirects.flatten import Redirect
from postproc._served.resolver import Resolver
from postproc._site.script_policy import SCRIPT_HASH
from postproc._urls import Place, decode, encode, is_page, readable


class Handover(NamedTuple):
    """The section rules that a moved page leaves to its target."""

    target_file: str
    # Without those whose visitors arrive anyway.
    sections: Mapping[str, Rule]


class SectionHandovers(NamedTuple):
    """For each moved page with section rules, by its file: what it hands over, or why it must stay a page."""

    possible: dict[str, Handover]
    refused: dict[str, str]


class _NeedsPageError(Exception):
    """Says why only a page at the old URL can redirect its sections."""


class _Targets:
    """Judges one moved page at a time against its target."""

    def __init__(self, as_listed: Resolver, redirects: Sequence[Redirect]) -> None:
        self._as_listed = as_listed
        self._site = as_listed.site
        rules = (rule for each in redirects for rule in each.rules)
        # A script may create these anchors, so the page's own do not tell.
        self._aimed_at = {self._place(rule)._replace(query="") for rule in rules if rule.target.fragment}
        self._edited_through_link = {
            physical
            for each in redirects
            if each.needs_script and (physical := self._site.listing.physical(each.file)) != each.file
        }

    def _place(self, rule: Rule) -> Place:
        return self._as_listed.follow(rule.target).place

    def handover(self, rule: Rule, sections: Mapping[str, Rule]) -> Handover:
        target = rule.target
        if target.external:
            raise _NeedsPageError("its target is external")
        if target.fragment:
            raise _NeedsPageError("its target has a fragment")
        file = self._as_listed.follow(target).file
        if file is None or file not in self._site.files or not is_page(file):
            raise _NeedsPageError("its target is not a page of the site")
        needed = {}
        for name, section in sections.items():
            unaided = self._as_listed.follow(target._replace(fragment=encode(name)))
            if unaided.place == self._place(section):
                continue
            is_anchor = self._site.has_anchor(file, name) or Place(file, "", name) in self._aimed_at
            if is_anchor or unaided.last_hop is not None or self._has_rule(file, decode(name)):
                raise _NeedsPageError(f"#{readable(name)} means something else in {readable(file)}")
            if target.query and not section.target.query:
                raise _NeedsPageError("the query of its target would be passed on to its sections")
            needed[name] = section
        if needed:
            self._require_room_for_script(rule, file)
        return Handover(file, needed)

    def _has_rule(self, file: str, name: str) -> bool:
        return name in self._as_listed.routes.sections.get(file, ())

    def _require_room_for_script(self, rule: Rule, file: str) -> None:
        site = self._site
        served = self._as_listed.urls.serve(rule.target.path, site.files)
        is_rewritten = served is None or served.file != file
        # The script's links start at the page, so they hold under one name only.
        if is_rewritten or site.listing.physical(file) != file or file in self._edited_through_link:
            raise _NeedsPageError(f"{readable(file)} is reached under another name")
        if site.blocks_script(file, SCRIPT_HASH):
            raise _NeedsPageError(f"the Content-Security-Policy in {readable(file)} would block the script")


def plan_handovers(as_listed: Resolver, redirects: Sequence[Redirect]) -> SectionHandovers:
    result = SectionHandovers({}, {})
    moved = [(each, each.rule) for each in redirects if each.rule and each.sections and not each.exists]
    # The script for its queries keeps it a page in any case.
    moved = [(redirect, rule) for redirect, rule in moved if not redirect.queries]
    if not moved:
        return result
    targets = _Targets(as_listed, redirects)
    for redirect, rule in moved:
        try:
            result.possible[redirect.file] = targets.handover(rule, redirect.sections)
        except _NeedsPageError as reason:
            result.refused[redirect.file] = str(reason)
    for file, name in _disputed(as_listed, result.possible).items():
        del result.possible[file]
        result.refused[file] = f"another old page with the same target sends #{readable(name)} elsewhere"
    return result


def _disputed(as_listed: Resolver, handovers: Mapping[str, Handover]) -> dict[str, str]:
    """By old page: a name that two of them would give different meanings in one target."""
    meanings: dict[tuple[str, str], set[Place]] = {}
    for target_file, sections in handovers.values():
        for name, rule in sections.items():
            meanings.setdefault((target_file, decode(name)), set()).add(as_listed.follow(rule.target).place)
    return {
        file: name
        for file, (target_file, sections) in handovers.items()
        for name in sections
        if len(meanings[target_file, decode(name)]) > 1
    }


def with_handovers(pages: Iterable[Redirect], handovers: Iterable[Handover]) -> list[Redirect]:
    """`pages`, with each target's snippet holding what it was handed."""
    handed: dict[str, dict[str, Rule]] = {}
    for target_file, sections in handovers:
        if sections:
            handed.setdefault(target_file, {}).update(sections)
    by_file = {page.file: page for page in pages}
    for file, added in handed.items():
        page = by_file.get(file) or Redirect(file, None, {}, exists=True)
        by_file[file] = page._replace(sections=dict(sorted({**added, **page.sections}.items())))
    return list(by_file.values())
