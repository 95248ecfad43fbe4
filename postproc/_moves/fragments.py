"""The anchors that a release has lost, and the sections that now stand for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from postproc._moves import paths
from postproc._moves.evidence import FEW, Holders, group
from postproc._moves.pages import Move
from postproc._moves.urls import Loss, Proposal
from postproc._releases.model import ReleaseEntry, Section
from postproc._releases.words import fold
from postproc._served.resolver import Resolver
from postproc._suggest import NearNames
from postproc._urls import Url, encode, is_page

# A new page, and the number of one of its sections.
_Place = tuple[str, int]


class _Lost(NamedTuple):
    url: Url
    anchor: str
    section: Section
    # The page at which its visitors now land.
    file: str


class _Match(NamedTuple):
    score: float
    place: _Place
    is_enough: bool
    reason: str


def _find_lost(old: Mapping[str, ReleaseEntry], resolver: Resolver) -> Iterator[_Lost]:
    site = resolver.site
    for path, entry in old.items():
        if not entry.sections:
            continue
        whole = resolver.follow(Url(path))
        if whole.file not in site.files or not is_page(whole.file):
            continue
        page = site.page(whole.file)
        anchors = page.anchors
        for section in entry.sections:
            for anchor in (anchor for anchor in section.ids if anchor not in anchors):
                url = Url(path, fragment=encode(anchor))
                landing = resolver.follow(url)
                # A rule that names a section of its own has settled where the visitor goes.
                settled = landing.arrives and (landing.fragment_hop is not None or landing.file is None)
                if not settled and not site.has_anchor(landing.file or whole.file, url.fragment):
                    yield _Lost(url, anchor, section, whole.file)


def _bare(anchor: str) -> str:
    return b"".join(fold(anchor).split()).decode()


class _Matcher:
    def __init__(
        self,
        lost: list[_Lost],
        old: Mapping[str, ReleaseEntry],
        new: Mapping[str, ReleaseEntry],
        moves: Mapping[str, Move],
    ) -> None:
        self.old, self.new = old, new
        self.origins = group((move.to, path) for path, move in moves.items() if move.confident)
        sections = [((file, number), part) for file, entry in new.items() for number, part in enumerate(entry.sections)]
        wanted = {triple for item in lost for triple in item.section.triples}
        self.holders = Holders(wanted, ((place, part.triples) for place, part in sections))
        self.by_anchor = group((anchor, place) for place, part in sections for anchor in part.ids)
        self.by_heading = group((part.heading, place) for place, part in sections)
        self.in_page = cache(self._in_page)
        self.old_anchors = cache(self._old_anchors)
        self.old_headings = cache(lambda path: Counter(part.heading for part in old[path].sections))
        self.near = cache(lambda file: NearNames([anchor for part in new[file].sections for anchor in part.ids]))

    def _in_page(self, file: str) -> Mapping[object, list[_Place]]:
        parts = enumerate(self.new[file].sections)
        return group((key, (file, number)) for number, part in parts for key in {part.heading, *map(_bare, part.ids)})

    def _old_anchors(self, file: str) -> set[str]:
        """The anchors that a new page had in the old release, under any name."""
        earlier = (self.old[path] for path in (file, *self.origins.get(file, ())) if path in self.old)
        return {anchor for entry in earlier for part in entry.sections for anchor in part.ids}

    def propose(self, lost: _Lost) -> Proposal | None:
        if lost.file not in self.new:
            return None
        section, here = lost.section, self.in_page(lost.file)
        holders = [self.holders.of(triple) for triple in section.triples]
        groups = [*holders, self.by_anchor.get(lost.anchor, ()), self.by_heading.get(section.heading, ())]
        groups += (here.get(key, ()) for key in (section.heading, *map(_bare, section.ids)))
        places = sorted({place for found in groups if len(found) <= FEW for place in found})
        matches = [match for place in places if (match := self.judge(lost, place))]
        if not matches:
            near = self.near(lost.file).find(lost.anchor)
            if near is None or near in self.old_anchors(lost.file):
                return None
            return Proposal(Url(lost.file, fragment=encode(near)), False, "similar name")
        best, *rest = sorted(matches, key=lambda match: -match.score)
        file, number = best.place
        ids = self.new[file].sections[number].ids
        anchor = lost.anchor if lost.anchor in ids else ids[0]
        is_clear = not rest or best.score - rest[0].score >= 0.4
        return Proposal(Url(file, fragment=encode(anchor)), best.is_enough and is_clear, best.reason)

    def judge(self, lost: _Lost, place: _Place) -> _Match | None:
        file, number = place
        before, after = lost.section, self.new[file].sections[number]
        holding = [holders for holders in map(self.holders.of, before.triples) if place in holders]
        text = len(holding) / len(before.triples) if before.triples else 0
        # Three, to allow for a page that repeats the others for printing, and for an overview.
        rare = sum(len(holders) <= 3 for holders in holding)
        same_heading = before.heading == after.heading != 0
        same_anchor = _bare(lost.anchor) in map(_bare, after.ids)
        is_new = self.old_anchors(file).isdisjoint(after.ids)
        if file == lost.file:
            if not set(before.ids).isdisjoint(after.ids) and same_heading:
                return _Match(9, place, True, "another anchor of the same heading")
            is_only = self.old_headings(lost.url.path)[before.heading] == 1
            is_only = is_only and len(self.in_page(file).get(before.heading, ())) == 1
            is_renamed = rare >= 3 and text == 1 and not after.is_definition
            is_enough = is_new and (same_anchor or is_renamed or (same_heading and (is_only or rare >= 2)))
            is_plausible = is_enough or (is_new and same_heading) or (rare >= 2 and text >= 0.5)
            # Case and punctuation are all that tells `-v` from `-V`, and `operator+` from `operator-`.
            if before.is_definition and before.triples and not text:
                is_enough = False
        else:
            is_plausible = is_new and not paths.changes_language(lost.file, file)
            is_named = same_heading or same_anchor
            # An anchor such as `os.getcwd` names one thing in the whole site.
            is_unique = before.is_definition and same_heading and self.by_anchor.get(lost.anchor) == [place]
            is_enough = is_unique or (is_named and rare >= 2 and text >= 0.75)
            is_plausible = is_plausible and (is_enough or rare >= (1 if is_named else 3))
        if not is_plausible:
            return None
        signs = (("anchor", same_anchor), ("heading", same_heading), ("text", text >= 0.75))
        same = " and ".join(sign for sign, holds in signs if holds)
        score = 1.6 * text + same_heading + 0.5 * same_anchor + 0.5 * is_new + 0.5 * (file == lost.file)
        return _Match(score, place, is_enough, f"same {same}" if same else "similar text")


def lost_fragments(
    old: Mapping[str, ReleaseEntry],
    new: Mapping[str, ReleaseEntry],
    moves: Callable[[], Mapping[str, Move]],
    resolver: Resolver,
) -> list[Loss]:
    """Only on pages that still lead somewhere: the anchors of a lost page are part of that loss."""
    lost = list(_find_lost(old, resolver))
    if not lost:
        return []
    matcher = _Matcher(lost, old, new, moves())
    return [Loss(item.url, matcher.propose(item)) for item in lost]
