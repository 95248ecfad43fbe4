"""The URLs that a release has lost, and where each one went."""

from collections.abc import Mapping
from typing import NamedTuple

from postproc._moves.names import match_names
from postproc._moves.pages import Move, match_pages
from postproc._releases.model import ReleaseEntry
from postproc._served.resolver import Resolver
from postproc._urls import Url, file_for


class Proposal(NamedTuple):
    to: Url
    confident: bool
    reason: str


class Loss(NamedTuple):
    url: Url
    proposal: Proposal | None


def find_moves(old: Mapping[str, ReleaseEntry], new: Mapping[str, ReleaseEntry], resolver: Resolver) -> dict[str, Move]:
    """Match all that is no longer a real file, redirected or not. So writing rules never changes the answer."""
    gone = [path for path, entry in old.items() if not entry.redirect and not resolver.urls.serve(path, new)]
    pages = [path for path in gone if old[path].content]
    moves = match_pages(pages, old, new) if pages else {}
    return moves | match_names([path for path in gone if not old[path].content], old, new, moves)


def propose(path: str, entry: ReleaseEntry, moves: Mapping[str, Move], resolver: Resolver) -> Proposal | None:
    target = entry.redirect
    if target is None:
        move = moves.get(path)
        return move and Proposal(Url(move.to), move.confident, move.reason)
    if target.external:
        return Proposal(target, True, "it redirected there")
    landing = resolver.follow(target)
    if landing.arrives:
        reason = "it redirected there" if landing.last_hop is None else f"it redirected to {target}, which leads there"
        proposal = Proposal(landing.url._replace(path=landing.file or landing.url.path), True, reason)
    elif move := moves.get(file_for(target.path)):
        reason = f"it redirected to {Url(target.path)}; {move.reason}"
        proposal = Proposal(target._replace(path=move.to), move.confident, reason)
    else:
        return None
    if proposal.to.external or resolver.site.has_anchor(proposal.to.path, proposal.to.fragment):
        return proposal
    return proposal._replace(to=proposal.to._replace(fragment=""))
