"""What paths alone say about a move."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from postproc._urls import extension, file_for, is_page

Route = tuple[str, ...]

_LANGUAGE = re.compile(
    r"(ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|ta|th"
    r"|tr|uk|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?"
)
_SEPARATORS = re.compile(r"[-_ ]")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=1 << 18)
def route(path: str) -> Route:
    """The folders and name of a path without its spelling: `A/b_c.html` and `a/b-c/` have the same route."""
    file = file_for(path)
    if not is_page(file):
        return tuple(_SEPARATORS.sub("", file.lower()).split("/"))
    parts = _SEPARATORS.sub("", file.lower().rpartition(".")[0]).split("/")
    return tuple(parts[:-1] if parts[-1] == "index" and parts[1:] else parts)


def endings(parts: Route) -> list[Route]:
    """Longest first."""
    return [parts[start:] for start in range(len(parts))]


def kind(path: str) -> str:
    """A page can only have moved to a page, and a PDF to a PDF."""
    return "" if is_page(file_for(path)) else extension(path)


def closeness(old: str, new: str) -> float:
    """The share of folders and names that two paths have in common."""
    ours, theirs = set(route(old)), set(route(new))
    return len(ours & theirs) / len(ours | theirs)


def _languages(path: str) -> set[str]:
    parts = re.split(r"[/.]", path.lower().replace("_", "-"))
    return set(filter(_LANGUAGE.fullmatch, parts))


def changes_language(old: str, new: str) -> bool:
    """A site that gains or drops `en/` keeps its language; one that gains or drops `fr/` may well not."""
    ours, theirs = (
        {code[:2] if code[:2] != "zh" else code for code in _languages(path)} - {"en"} for path in (old, new)
    )
    return ours != theirs


def differ_in_numbers(old: str, new: str) -> bool:
    return old != new and _DIGITS.sub("0", old) == _DIGITS.sub("0", new)


def is_serial(path: str) -> bool:
    """`ch03s02` and `page/2` name a position, which another page may hold by now."""
    return re.fullmatch(r"(?:[a-z]{0,8}\d+[a-z]?\.?)+|ap[a-z](?:s\d+)*", route(path)[-1]) is not None


def _prefix_pairs(old: Route, new: Route) -> Iterator[tuple[Route, Route]]:
    """Each folder move that would explain a page's move, from the page itself outwards."""
    yield old, new
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
        yield old, new


class Neighbours:
    """Where the pages around a page went."""

    def __init__(self, moves: Mapping[str, str]) -> None:
        self._votes: dict[Route, Counter[Route]] = {}
        for old, new in moves.items():
            for source, target in _prefix_pairs(route(old), route(new)):
                self._votes.setdefault(source, Counter())[target] += 1
        self._likeliest = {source: votes.most_common(3) for source, votes in self._votes.items()}

    def expected(self, path: str) -> Iterable[tuple[Route, int, Route]]:
        """Where the nearest folder that had any moves would put the page, with the votes and that folder."""
        parts = route(path)
        for length in range(len(parts), -1, -1):
            for target, votes in self._likeliest.get(parts[:length], ()):
                yield target + parts[length:], votes, parts[:length]
