"""Match what has no text to compare: downloads, and the pages of a plain list of URLs."""

from collections import Counter
from collections.abc import Collection, Mapping

from postproc._moves import paths
from postproc._moves.evidence import FEW, group
from postproc._moves.pages import Move
from postproc._releases.model import Entry
from postproc._suggest import NearNames

_SURE_VOTES = 2
# The share of a folder's lost pages that must turn up in another folder, for that to be a move and no coincidence.
_SURE_SHARE = 0.6


def match_names(
    gone: Collection[str], old: Mapping[str, Entry], new: Mapping[str, Entry], page_moves: Mapping[str, Move]
) -> dict[str, Move]:
    if not gone:
        return {}
    old_routes = {paths.route(path) for path in old.keys() - gone}
    fresh = [path for path in new if paths.route(path) not in old_routes]
    by_route = group((paths.route(path), path) for path in new)
    by_name = group((paths.route(path)[-1], path) for path in fresh)
    by_digest = group((entry.digest, path) for path, entry in new.items() if entry.digest)
    routes = {paths.route(path) for path in gone}
    by_ending = group((ending, path) for path in fresh for ending in paths.endings(paths.route(path)))
    lost_endings = Counter(ending for route in routes for ending in paths.endings(route))
    lost_under = Counter(route[:length] for route in routes for length in range(len(route) + 1))

    # A path's ending that one lost URL and one new file have to themselves casts a vote for the move of its folder.
    voters = {}
    for path in gone:
        ending = next(filter(by_ending.__contains__, paths.endings(paths.route(path))), ())
        if lost_endings[ending] == 1 and len(by_ending[ending]) == 1:
            voters[paths.route(path)] = path, by_ending[ending][0]
    sure = {path: move.to for path, move in page_moves.items() if move.confident}
    neighbours = paths.Neighbours(dict(voters.values()) | sure)
    near = NearNames(by_name)

    def match(path: str) -> Move | None:
        route = paths.route(path)
        copies = [other for other in by_digest.get(old[path].digest or "", ())[: FEW + 1] if fits(path, other)]
        if len(copies) == 1:
            return Move(copies[0], True, "same content")
        if len(respelt := by_route.get(route, [])) == 1:
            return Move(respelt[0], respelt[0] not in old, "same path, spelt another way")
        expected: dict[str, bool] = {}
        for place, votes, folder in neighbours.expected(path):
            for target in by_route.get(place, ()) if votes >= _SURE_VOTES and place not in old_routes else ():
                expected[target] = expected.get(target) or votes >= _SURE_SHARE * lost_under[folder]
        if expected:
            target = max(expected, key=expected.__getitem__)
            is_sure = len(expected) == 1 and expected[target] and fits(path, target) and not paths.is_serial(path)
            return Move(target, is_sure, "same name; its neighbours moved there")
        namesakes = by_name.get(route[-1], [])
        reason = "same content" if copies else "same name"
        if not copies and not namesakes and not paths.is_serial(path):
            similar = near.find(route[-1], max(1, min(3, len(route[-1]) // 5)))
            namesakes, reason = by_name.get(similar or "", []), "similar name"
        choices = copies or [other for other in namesakes[: FEW + 1] if fits(path, other)]
        if not 0 < len(choices) <= FEW:
            return None
        return Move(max(choices, key=lambda other: paths.closeness(path, other)), False, reason)

    def fits(path: str, other: str) -> bool:
        return paths.kind(path) == paths.kind(other) and not paths.changes_language(path, other)

    return {path: move for path in gone if (move := match(path))}
