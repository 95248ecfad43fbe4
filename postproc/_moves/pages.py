"""Match the pages that are gone with new ones by their content.

A proposal is confident when each page is clearly the other's best match, and the evidence would not fit a look-alike
as well. Sure moves then vouch for their neighbours, round by round.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from heapq import nlargest
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from postproc._moves import paths
from postproc._moves.evidence import Evidence, Pair, group
from postproc._releases.model import ReleaseEntry

_ROUNDS = 4
# The lead in score that makes a best match clear.
_LEAD = 0.15


class Move(NamedTuple):
    to: str
    confident: bool
    reason: str


def match_pages(
    gone: Collection[str], old: Mapping[str, ReleaseEntry], new: Mapping[str, ReleaseEntry]
) -> dict[str, Move]:
    moves = _unchanged(gone, old, new)
    if not (gone := [path for path in gone if path not in moves]):
        return moves
    evidence = Evidence(gone, old, new)
    unsettled = {path: evidence.candidates(path) for path in gone}
    # Each new page that is spoken for, and the old page that it was.
    taken = {move.to: path for path, move in moves.items()}
    _count_votes(unsettled, taken, evidence)
    for _ in range(_ROUNDS):
        settled = _sure_pairs(unsettled, taken, evidence)
        if not settled:
            break
        for pair in settled:
            moves[pair.old] = Move(pair.new, True, _reason(pair))
            taken[pair.new] = pair.old
            del unsettled[pair.old]
        _count_votes(unsettled, taken, evidence)
    for path, pairs in unsettled.items():
        if move := _merged(pairs, taken, old, evidence) or _best_guess(pairs, taken, evidence):
            moves[path] = move
    return moves


def _unchanged(
    gone: Collection[str], old: Mapping[str, ReleaseEntry], new: Mapping[str, ReleaseEntry]
) -> dict[str, Move]:
    """Most pages move as they are. With a title and a text that no other page has, they need no weighing."""
    ours, theirs = _by_identity(old), _by_identity(new)
    lost = set(gone)
    found = ((path, theirs.get(key)) for key, path in ours.items() if path in lost)
    return {
        path: Move(target, True, "same text and title")
        for path, target in found
        if target and target not in old and not paths.changes_language(path, target)
    }


def _by_identity(entries: Mapping[str, ReleaseEntry]) -> dict[tuple[str, int, str], str]:
    pages = [(path, entry.content) for path, entry in entries.items() if entry.content]
    titles = Counter(page.title for _, page in pages)
    texts = Counter(page.checksum for _, page in pages)
    return {
        (page.title, page.checksum, page.language): path
        for path, page in pages
        if page.title and page.checksum and titles[page.title] == texts[page.checksum] == 1
    }


def _count_votes(unsettled: Mapping[str, list[Pair]], taken: Mapping[str, str], evidence: Evidence) -> None:
    neighbours = paths.Neighbours({old: new for new, old in taken.items()} if unsettled else {})
    for path, pairs in unsettled.items():
        votes: dict[str, int] = {}
        for route, count, _ in neighbours.expected(path):
            for target in evidence.at(route):
                votes[target] = max(count, votes.get(target, 0))
        if unweighed := votes.keys() - {pair.new for pair in pairs}:
            pairs.extend(evidence.pairs(path, sorted(unweighed)))
        for pair in pairs:
            pair.votes = votes.get(pair.new, 0)


def _leader(pairs: list[Pair]) -> Pair | None:
    if len(pairs) < 2:
        return pairs[0] if pairs else None
    best, second = nlargest(2, pairs, key=lambda pair: pair.score)
    return best if best.score - second.score >= _LEAD else None


def _sure_pairs(unsettled: Mapping[str, list[Pair]], taken: Mapping[str, str], evidence: Evidence) -> list[Pair]:
    free = {
        path: [pair for pair in pairs if pair.new not in taken and not evidence.stayed(pair)]
        for path, pairs in unsettled.items()
    }
    claims = group((pair.new, pair) for pairs in free.values() for pair in pairs)
    winners = {target: _leader(pairs) for target, pairs in claims.items()}
    return [
        best
        for path, pairs in free.items()
        if (best := _leader(pairs)) and winners[best.new] is best and _is_sure(best, unsettled[path], evidence)
    ]


def _is_sure(pair: Pair, candidates: list[Pair], evidence: Evidence) -> bool:
    title, name, text = pair.same_title, pair.same_name, pair.text
    if paths.route(pair.old) == paths.route(pair.new) and (text >= 0.3 or (title and not paths.is_serial(pair.old))):
        return True
    # A page that quotes this one among much else is no look-alike.
    others = [other for other in candidates if other is not pair and other.after.size <= 4 * pair.before.size + 50]
    twins = [other for other in others if other.text >= max(0.3, min(0.5, text - 0.15)) or other.same_text]
    if pair.changes_language and not (pair.same_text and not twins and pair.before.language == pair.after.language):
        return False
    # Nor is a translation, however little of it has been translated.
    twins = [twin for twin in twins if not twin.changes_language]
    if not title and any(other.same_title and other.text >= 0.1 for other in others):
        return False
    if paths.is_serial(pair.old) and not evidence.has_own_title(pair) and _is_one_of_a_series(pair, twins):
        return False
    if pair.votes:
        # The name is the expected one, so it remains to rule out another page under that name.
        if any(other.text >= text + 0.3 for other in others) and not (title and text >= 0.3):
            return False
        if title and (text >= 0.15 or pair.same_text or (pair.votes > 1 and not paths.is_serial(pair.old))):
            return True
        if text >= 0.3 and not twins and not (paths.is_serial(pair.old) and pair.changes_subject):
            return True
        if text >= 0.4 and name and pair.votes >= 3 and not paths.is_serial(pair.old):
            return True
    if pair.changes_subject and not (pair.same_text and not twins and pair.weight >= 8):
        return False
    if twins:
        # The text fits several pages, so the title and the place must tell them apart.
        rivals = [twin for twin in twins if twin.same_title]
        if not title or not (text >= (0.4 if name else 0.5) or pair.same_text):
            return False
        if evidence.has_own_title(pair):
            return True
        is_nearest = all(pair.closeness > twin.closeness for twin in rivals) if rivals else pair.weight >= 4
        return (name or pair.same_text) and is_nearest
    if evidence.has_own_title(pair) and (pair.same_text or text >= (0.15 if evidence.has_own_name(pair) else 0.3)):
        return pair.same_text or name or pair.fill >= 0.15
    if title and name:
        return text >= 0.4 and pair.weight >= 2
    if evidence.has_own_name(pair) and not paths.is_serial(pair.old) and pair.weight >= 12:
        return text >= 0.4 and pair.fill >= 0.15
    if title or name:
        return text >= 0.5 and pair.fill >= 0.25 and pair.weight >= 4
    is_split = any(other.text >= 0.2 and not evidence.stayed(other) for other in others)
    return text >= 0.6 and pair.fill >= 0.5 and pair.weight >= 8 and not is_split


def _is_one_of_a_series(pair: Pair, twins: list[Pair]) -> bool:
    """Whether only a number tells the new page from those beside it, as in a gallery."""
    folder = paths.route(pair.new)[:-1]
    beside = (twin for twin in twins if paths.route(twin.new)[:-1] == folder and twin.after.title == pair.after.title)
    return pair.weight < 1 or any(twin.text >= pair.text for twin in beside)


def _merged(
    pairs: list[Pair], taken: Mapping[str, str], old: Mapping[str, ReleaseEntry], evidence: Evidence
) -> Move | None:
    """The one page that has grown by taking in this page's text."""
    holders = [pair for pair in pairs if pair.text >= 0.4 and not _held_before(pair, taken, old)]
    if len(holders) != 1 or (pair := holders[0]).text < 0.8 or pair.weight < 8 or pair.changes_language:
        return None
    earlier = evidence.old.get(taken.get(pair.new, pair.new))
    grown = pair.after.size - (earlier.size if earlier else 0)
    has_twin = any(other is not pair and other.text >= 0.4 and other.fill >= 0.25 for other in pairs)
    is_digest = pair.is_compilation or (earlier is None and pair.fill < 0.15)
    if has_twin or is_digest or pair.changes_subject or pair.fill > 0.75 or grown < 0.6 * pair.before.size:
        return None
    return Move(pair.new, True, f"merged: holds {pair.text:.0%} of the text")


def _held_before(pair: Pair, taken: Mapping[str, str], old: Mapping[str, ReleaseEntry]) -> bool:
    earlier = old.get(taken.get(pair.new, pair.new))
    if earlier is None or earlier.content is None:
        return False
    theirs = set(earlier.content.triples).union(*(section.triples for section in earlier.sections))
    ours = [triple for section in old[pair.old].sections for triple in section.triples] or pair.before.triples
    return 3 * len(theirs.intersection(ours)) >= len(ours)


def _best_guess(pairs: list[Pair], taken: Mapping[str, str], evidence: Evidence) -> Move | None:
    def is_plausible(pair: Pair) -> bool:
        if pair.changes_language or (pair.is_compilation and not pair.same_title):
            return False
        is_free = pair.new not in taken and not evidence.stayed(pair)
        named = pair.votes or pair.closeness == 1 or evidence.has_own_title(pair) or evidence.has_own_name(pair)
        return (pair.text >= 0.3 and pair.weight >= 3) or (is_free and bool(named or pair.same_text))

    def rank(pair: Pair) -> tuple[float, int]:
        return pair.score, Prefix.similarity(pair.old, pair.new)

    best = max(filter(is_plausible, pairs), key=rank, default=None)
    return Move(best.new, False, _reason(best)) if best else None


def _reason(pair: Pair) -> str:
    same = [
        sign
        for sign, holds in (("text", pair.same_text), ("title", pair.same_title), ("name", pair.same_name))
        if holds
    ]
    reasons = [f"same {', '.join(same[:-1])}{' and ' if same[1:] else ''}{same[-1]}"] if same else []
    if not pair.same_text and pair.text >= 0.05:
        reasons.append(f"holds {pair.text:.0%} of the text")
    if pair.votes:
        reasons.append("its neighbours moved there")
    return "; ".join(reasons)
