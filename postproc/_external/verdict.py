"""What became of one remote URL."""

from enum import Enum, auto
from typing import NamedTuple


class Outcome(Enum):
    """What a remote URL turned out to be."""

    WORKS = auto()
    GONE = auto()
    UNVERIFIED = auto()
    # No host at all could be reached, which says nothing about this one.
    OFFLINE = auto()


class Verdict(NamedTuple):
    """The outcome for one remote URL, with the words and the hops for its finding."""

    outcome: Outcome
    reason: str = ""
    help: str | None = None
    # The addresses that redirects led to, first to last.
    hops: tuple[str, ...] = ()
    # Where permanent redirects alone lead.
    moved_to: str | None = None
    # Those of the fragments asked about that the page was seen to lack.
    missing: frozenset[str] = frozenset()
