"""Match a path against the rules that people wrote into a host file, as the host would."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from postproc._findings import Location
from postproc._hosts.dialect import Dialect, HandRule
from postproc._patterns import Pattern, PrefixIndex
from postproc._text import SourceText
from postproc._urls import Base, Url, encode


class Match(NamedTuple):
    rule: HandRule
    target: Url | None

    @property
    def redirects(self) -> bool:
        return 300 <= self.rule.status < 400


class HandRules:
    def __init__(self, rules: Sequence[HandRule], text: SourceText, dialect: Dialect, base: Base) -> None:
        self.rules = rules
        self._text = text
        self._dialect = dialect
        self._base = base
        self._exact: dict[str, list[HandRule]] = {}
        patterns = []
        for rule in rules:
            first, *rest = rule.source.literals
            source = Pattern(tuple(map(self._fold, (first.removeprefix(base.origin), *rest))), rule.source.captures)
            if rule.target is None:
                continue
            if not source.captures:
                for path in dialect.covers(source.literals[0]):
                    self._exact.setdefault(path, []).append(rule)
            elif _answers_anything(source, rule.target, rule.status, self._fold(base.path)):
                # It still hides the rules after it, as a 404 would.
                patterns.append((source, rule._replace(source=source, status=404, forced=False)))
            else:
                patterns.append((source, rule._replace(source=source)))
        self._patterns = PrefixIndex(patterns)

    def _fold(self, text: str) -> str:
        # Only letters that keep their length, so that a capture can be cut from the path as it was asked for.
        if self._dialect.case != "ignored":
            return text
        return lower if len(lower := text.lower()) == len(text) else text

    def match(self, path: str, *, has_file: bool = False) -> Match | None:
        """The first rule that the host applies to this path of the site."""
        asked = self._base.path + path
        found: list[tuple[HandRule, dict[str, str]]] = [(rule, {}) for rule in self._exact.get(self._fold(asked), ())]
        for spelling in dict.fromkeys((asked, *self._dialect.covers(asked))):
            for rule in self._patterns.candidates(self._fold(spelling)):
                readings = islice(rule.source.readings(self._fold(spelling)), 1)
                found += ((rule, _as_asked(rule.source, values, spelling)) for values in readings)
        if not found:
            return None
        rule, values = min(found, key=lambda candidate: candidate[0].offset)
        if rule.target is None or (has_file and not rule.forced):
            return None
        return Match(rule, self._base.follow(path, rule.target.fill(values, encode)))

    def locate(self, rule: HandRule, label: str) -> Location:
        start = self._text.span(rule.offset, rule.offset)
        return self._text.line(start.line or 1, label)


def _answers_anything(source: Pattern, target: Pattern, status: int, root: str) -> bool:
    """Whether a pattern would make mistyped links look good, since its answer does not depend on any file."""
    whole_site = root.startswith(source.literals[0]) and source.captures[0].is_star and not any(source.literals[1:])
    if status == 200:
        return not target.captures or (whole_site and not target.literals[0].startswith("/"))
    return whole_site and not target.captures


def _as_asked(source: Pattern, values: dict[str, str], path: str) -> dict[str, str]:
    """The captures in the letter case of the request."""
    position, cut = 0, {}
    for literal, capture in zip(source.literals, source.captures, strict=False):
        start = position + len(literal)
        position = start + len(values[capture.name])
        cut[capture.name] = path[start:position]
    return cut
