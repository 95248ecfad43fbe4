"""What paths alone say about a move."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from postproc._suggest import page_name
from postproc._urls import extension, file_for, is_page

Route = tuple[str, ...]

_LANGUAGE = re.compile(
    r"(ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|ta|th"
    r"|tr|uk|vi|zh)(?:[-_](?:[a-z]{2}|han[st]))?"
)
_SEPARATORS = re.compile(r"[-_ ]")
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ORDINAL = re.compile(r"^(?:\d{4}-\d\d-\d\d[-_]|(?:ch|chapter|part|step)?(?:\d{1,3}[-_. ])+)(?=[^\W\d])")
_SERIAL = re.compile(r"(?:[a-z]{0,8}\d++(?:[a-z]?\.)?)++[a-z]?|ap[a-z](?:s\d+)*")
_POSITION = re.compile(r"|ch|chap|chapter|sec|sect|section|part|page|node|step|lesson|ap[a-z]s?|ar|bk|pr|pt|re|rn")
_VERSION = re.compile(r"v\d+(?:\.\d+)+|\d+(?:\.\d+){2}")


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


@lru_cache(maxsize=1 << 18)
def languages(path: str) -> frozenset[str]:
    """A site that gains or drops `en/` keeps its language; one that gains or drops `fr/` may well not."""
    codes = filter(_LANGUAGE.fullmatch, re.split(r"[/.]", path.lower().replace("_", "-")))
    return frozenset(code if code.startswith("zh") else code[:2] for code in codes) - {"en"}


def changes_language(old: str, new: str) -> bool:
    return languages(old) != languages(new)


def years(path: str) -> set[str]:
    return set(_YEAR.findall(path))


def slug(path: str) -> Route:
    """The words of a page's name, without the number or the date in front."""
    name = _ORDINAL.sub("", page_name(file_for(path)).lower())
    return tuple(filter(None, re.split(r"[\W_]+", name)))


def is_serial(path: str) -> bool:
    """`ch03s02` and `page/2` name a position, which another page may hold by now."""
    return _SERIAL.fullmatch(route(path)[-1]) is not None


def positions(files: Iterable[str]) -> set[Route]:
    """The routes that do count pages off. A lone `x86` only looks so, and `2.1.0` stays with its release."""
    routes = [route(file) for file in files if is_serial(file) and not _VERSION.fullmatch(route(file)[-1])]
    series: dict[tuple[Route, str], list[Route]] = {}
    for parts in routes:
        series.setdefault((parts[:-1], _DIGITS.split(parts[-1])[0]), []).append(parts)
    return {
        parts for (_, stem), members in series.items() if members[1:] or _POSITION.fullmatch(stem) for parts in members
    }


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
