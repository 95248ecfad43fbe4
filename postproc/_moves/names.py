"""Match what has no text to compare: downloads, and the pages of a plain list of URLs."""

from collections import Counter
from collections.abc import Collection, Mapping

from postproc._moves import paths
from postproc._moves.evidence import FEW, group
from postproc._moves.pages import Move
from postproc._releases.model import ReleaseEntry
from postproc._suggest import NearNames, differ_in_numbers
from postproc._urls import file_for

_SURE_VOTES = 2
# The share of a folder's lost pages that must turn up in another folder, for that to be a move and no coincidence.
_SURE_SHARE = 0.6
# Folders made from one template share their names, as `setup` and `usage`. It takes this many of those.
_SURE_COMMON_VOTES = 8


def match_names(
    gone: Collection[str],
    old: Mapping[str, ReleaseEntry],
    new: Mapping[str, ReleaseEntry],
    page_moves: Mapping[str, Move],
) -> dict[str, Move]:
    if not gone:
        return {}
    names = _Names(gone, old, new, {path: move.to for path, move in page_moves.items() if move.confident})
    return {path: move for path in gone if (move := names.match(path))}


def _fits(path: str, other: str) -> bool:
    return paths.kind(path) == paths.kind(other) and not paths.changes_language(path, other)


def _endings(path: str) -> list[tuple[frozenset[str], paths.Route]]:
    """Translations have the same names, so each language is counted apart."""
    language = paths.languages(path)
    return [(language, ending) for ending in paths.endings(paths.route(path))]


def _slug(path: str) -> tuple[frozenset[str], paths.Route]:
    return paths.languages(path), paths.slug(path)


def _change(old: str, new: str) -> tuple[str, paths.Route] | None:
    """How a page's path changed around its name, if only in a number or a date."""
    folder = paths.route(new)[:-1]
    if years := paths.years(old):
        # Next year's page of the same name is another page.
        return ("date", ()) if paths.years(new) <= years and paths.slug(old)[1:] else None
    return ("number", folder) if paths.route(old)[:-1] == folder else None


class _Names:
    def __init__(
        self,
        gone: Collection[str],
        old: Mapping[str, ReleaseEntry],
        new: Mapping[str, ReleaseEntry],
        known: Mapping[str, str],
    ) -> None:
        self.old = old
        # A list may name one page in several spellings.
        lost = {paths.route(path): path for path in gone}
        self.stayed = {paths.route(path): path for path in old.keys() - gone}
        earlier = self.stayed | lost
        fresh = [path for path in new if paths.route(path) not in self.stayed]
        self.by_route = group((paths.route(path), path) for path in new)
        self.by_name = group((paths.route(path)[-1], path) for path in fresh)
        self.by_slug = group((_slug(path), path) for path in new)
        self.by_digest = group((entry.digest, path) for path, entry in new.items() if entry.digest)
        self.old_slugs = Counter(map(_slug, earlier.values()))
        self.positions = paths.positions(earlier.values())
        self.lost_under = Counter(route[:length] for route in lost for length in range(len(route) + 1))
        self.new_folders = {route[:-1] for route in self.by_route} - {route[:-1] for route in earlier}
        self.is_respelt = sum(route in self.by_route for route in lost) > FEW
        self.changes = Counter(_change(path, other) for path in lost.values() if (other := self._namesake(path)))
        self.near = NearNames(self.by_name)

        # A path's ending that one lost URL and one new file have to themselves casts a vote for the move of its folder.
        by_ending = group((ending, path) for path in fresh for ending in _endings(path))
        lost_endings = Counter(ending for path in lost.values() for ending in _endings(path))
        common = {ending for path in self.stayed.values() for ending in _endings(path)}
        voters, telling = dict(known), dict(known)
        for path in lost.values():
            ending = next(filter(by_ending.__contains__, _endings(path)), None)
            if ending and lost_endings[ending] == len(by_ending[ending]) == 1:
                voters[path] = by_ending[ending][0]
                if ending not in common:
                    telling[path] = voters[path]
        self.neighbours = paths.Neighbours(voters)
        self.telling_neighbours = paths.Neighbours(telling)

    def match(self, path: str) -> Move | None:
        copies = [
            other for other in self.by_digest.get(self.old[path].digest or "", ())[: FEW + 1] if _fits(path, other)
        ]
        if len(copies) == 1:
            return Move(copies[0], True, "same content")
        moves = [move for find in (self._respelt, self._with_neighbours, self._by_slug) if (move := find(path))]
        if not moves:
            return self._guess(path, copies)
        return next((move for move in moves if move.confident and move.to == moves[0].to), moves[0])

    def _respelt(self, path: str) -> Move | None:
        route = paths.route(path)
        if len(found := self.by_route.get(route, [])) != 1:
            return None
        if route in self.new_folders and not self.is_respelt and not file_for(path).endswith("/index.html"):
            # Its text may be on any page of that folder.
            return Move(found[0], False, "it became a folder")
        return Move(found[0], found[0] not in self.old, "same path, spelt another way")

    def _with_neighbours(self, path: str) -> Move | None:
        route = paths.route(path)
        if route in self.by_route:
            return None
        told = {place for place, _, _ in self.telling_neighbours.expected(path)}
        expected: dict[str, tuple[bool, int]] = {}
        for place, votes, folder in self.neighbours.expected(path):
            if votes < _SURE_VOTES or place in self.stayed:
                continue
            is_other_version = differ_in_numbers("/".join(route), "/".join(place))
            is_no_chance = place in told or (votes >= _SURE_COMMON_VOTES and not is_other_version)
            claim = is_no_chance and votes >= _SURE_SHARE * self.lost_under[folder], votes
            for target in self.by_route.get(place, ()):
                expected[target] = max(claim, expected.get(target, claim))
        if not expected:
            return None
        target = max(expected, key=expected.__getitem__)
        is_move, votes = expected.pop(target)
        has_rival = any(is_rival or 4 * count > votes for is_rival, count in expected.values())
        is_sure = is_move and not has_rival and _fits(path, target) and route not in self.positions
        return Move(target, is_sure, "same name; its neighbours moved there")

    def _namesake(self, path: str) -> str | None:
        """The one page of this name in either release, whatever number or date stands before it."""
        found = self.by_slug.get(_slug(path), [])
        if len(found) != 1 or self.old_slugs[_slug(path)] != 1 or not _fits(path, found[0]) or paths.is_serial(path):
            return None
        place = paths.route(found[0])
        return None if place in self.stayed or place == paths.route(path) else found[0]

    def _by_slug(self, path: str) -> Move | None:
        """Sure only where several pages were renumbered, or lost their dates, in the same way."""
        if (target := self._namesake(path)) is None:
            return None
        change = _change(path, target)
        return Move(target, change is not None and self.changes[change] >= _SURE_VOTES, "the only page of that name")

    def _guess(self, path: str, copies: list[str]) -> Move | None:
        name = paths.route(path)[-1]
        namesakes = self.by_name.get(name, [])
        reason = "same content" if copies else "same name"
        if not copies and not namesakes and not paths.is_serial(path):
            similar = self.near.find(name, max(1, min(3, len(name) // 5)))
            namesakes, reason = self.by_name.get(similar or "", []), "similar name"
        choices = copies or [other for other in namesakes[: FEW + 1] if _fits(path, other)]
        if not 0 < len(choices) <= FEW:
            return None
        return Move(max(choices, key=lambda other: paths.closeness(path, other)), False, reason)
