"""What the matchers conclude."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from postproc._served.resolver import Hop
from postproc._urls import Url

_Key = TypeVar("_Key")
_Item = TypeVar("_Item")

# What more pages than this have in common points at none of them. It also keeps the work for each loss constant.
FEW = 12
# The best candidate and two alternatives.
MOST_OFFERS = 3


class Proposal(NamedTuple):
    """A place to which a lost URL may have moved. `to` names a file, and is not spelt for a rule yet."""

    to: Url
    confident: bool
    reason: str
    # Of that page or section.
    title: str = ""


class Match(NamedTuple):
    """Where a lost URL went. A copy in another version or language is never the best, so there may be only others."""

    best: Proposal | None = None
    alternatives: tuple[Proposal, ...] = ()

    @property
    def is_confident(self) -> bool:
        return self.best is not None and self.best.confident

    @property
    def sure_file(self) -> str | None:
        """The file of a confident proposal."""
        return self.best.to.path if self.best is not None and self.best.confident else None

    def map(self, change: Callable[[Proposal], Proposal]) -> "Match":
        return Match(self.best and change(self.best), tuple(map(change, self.alternatives)))


class Loss(NamedTuple):
    """An old URL or anchor that leads nowhere now, or to another page than its own."""

    url: Url
    match: Match
    # What a rule for it must name. This differs from `url` if the generator's own redirect page stands there.
    source: Url
    title: str = ""
    # The redirect page, or the hand-written rule, that does not pass the fragment on.
    dropped_by: Hop | None = None
    # The other page that its visitors get now, if they get one.
    misled_to: str | None = None
    # The old redirects that led here, which are settled along with it.
    redirects: tuple[Url, ...] = ()


def group(items: Iterable[tuple[_Key, _Item]]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for key, item in items:
        groups.setdefault(key, []).append(item)
    return groups
