"""Patterns with `*` and `{name}`, matched in either direction, and the simpler globs of settings."""

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from postproc._names import apply_filter
from postproc._urls import Url, decode, encode

_T = TypeVar("_T")
_MOST_READINGS = 256


class Capture(NamedTuple):
    """`{name|filters}`, or the n-th star under the name `*n`."""

    name: str
    filters: tuple[str, ...] = ()

    @property
    def is_star(self) -> bool:
        return self.name.startswith("*")


class Pattern(NamedTuple):
    """Literal text with a capture between each piece and the next."""

    literals: tuple[str, ...]
    captures: tuple[Capture, ...] = ()

    def readings(self, text: str) -> Iterator[dict[str, str]]:
        """Each way in which the captures can give `text`, earlier captures shortest first."""
        if not (text.startswith(self.literals[0]) and text.endswith(self.literals[-1])):
            return
        for values in islice(self._split(text, 0, len(self.literals[0]), set()), _MOST_READINGS):
            reading: dict[str, str] = {}
            pairs = zip(self.captures, values, strict=True)
            if all(reading.setdefault(capture.name, value) == value for capture, value in pairs):
                yield reading

    def _split(self, text: str, index: int, start: int, failed: set[tuple[int, int]]) -> Iterator[tuple[str, ...]]:
        # A regular expression would take exponential time on `*a*a*a*b`; `failed` keeps this polynomial.
        if index == len(self.captures):
            if start == len(text):
                yield ()
            return
        if (index, start) in failed:
            return
        is_star, literal = self.captures[index].is_star, self.literals[index + 1]
        slash = -1 if is_star else text.find("/", start)
        earliest = start if is_star else start + 1
        if index + 1 == len(self.captures):
            earliest = max(earliest, len(text) - len(literal))
        matched = False
        end = text.find(literal, earliest)
        while end >= 0 and (slash < 0 or end <= slash):
            for rest in self._split(text, index + 1, end + len(literal), failed):
                matched = True
                yield (text[start:end], *rest)
            end = text.find(literal, end + 1)
        if not matched:
            failed.add((index, start))

    def fill(self, values: Mapping[str, str], escape: Callable[[str], str] = str) -> str:
        text = self.literals[0]
        for capture, literal in zip(self.captures, self.literals[1:], strict=True):
            value = values[capture.name]
            for name in capture.filters:
                value = apply_filter(name, value)
            text += escape(value) + literal
        return text


class UrlPattern(NamedTuple):
    path: Pattern
    query: Pattern
    fragment: Pattern
    external: bool

    @property
    def captures(self) -> tuple[Capture, ...]:
        return self.path.captures + self.query.captures + self.fragment.captures

    def fill(self, values: Mapping[str, str]) -> Url:
        return Url(
            self.path.fill(values, encode if self.external else str),
            self.query.fill(values, lambda value: encode(value, keep="/")),
            self.fragment.fill(values, encode),
            self.external,
        )


class PrefixIndex(Generic[_T]):
    """Finds the patterns whose literal prefix fits a text, longest first, without trying them all."""

    def __init__(self, entries: Iterable[tuple[Pattern, _T]]) -> None:
        self._by_prefix: dict[str, list[tuple[str, _T]]] = {}
        for pattern, value in entries:
            self._by_prefix.setdefault(pattern.literals[0], []).append((pattern.literals[-1], value))
        self._lengths = sorted({len(prefix) for prefix in self._by_prefix}, reverse=True)

    def candidates(self, text: str) -> Iterator[_T]:
        for length in self._lengths:
            if length <= len(text):
                for suffix, value in self._by_prefix.get(text[:length], ()):
                    if text.endswith(suffix):
                        yield value


def starting_with(ordered: Sequence[str], prefix: str) -> Iterator[str]:
    """The texts of a sorted list that have this prefix, without looking at the others."""
    for index in range(bisect_left(ordered, prefix), len(ordered)):
        if not ordered[index].startswith(prefix):
            break
        yield ordered[index]


class Globs:
    """The values of `exclude` or `ignore`, in which only `*` is special."""

    def __init__(self, globs: Iterable[str]) -> None:
        expressions = [fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", decode(glob))) for glob in globs]
        self._expression = re.compile("|".join(expressions)) if expressions else None

    def __bool__(self) -> bool:
        return self._expression is not None

    def match(self, text: str) -> bool:
        return self._expression is not None and self._expression.match(text) is not None

    def match_url(self, url: Url) -> bool:
        """A glob for a page covers its queries and fragments too."""
        if self._expression is None:
            return False
        path = decode(url.path) if url.external else url.path
        pages = [path, f"{path}?{decode(url.query)}"] if url.query else [path]
        sections = [f"{page}#{decode(url.fragment)}" for page in pages if url.fragment]
        return any(map(self.match, pages + sections))
