"""Whether one source pattern answers all of another's URLs, or some of them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from postproc._patterns import Pattern

# Control characters, which no source holds: any one character of a segment, any more of them, and anything at all.
_ONE, _MORE, _STAR = "\1", "\2", "\3"
_T = TypeVar("_T")


def _outline(pattern: Pattern) -> tuple[list[str | None], str]:
    """The segments before the first star, with None for one that has a capture; and the literal end."""
    text = pattern.fill({capture.name: _STAR if capture.is_star else _ONE for capture in pattern.captures})
    head, star, _ = text.removesuffix("/index.html").partition(_STAR)
    names = head.split("/")[:-1] if star else head.removesuffix("/").split("/")
    end = "" if "/index.html".endswith(pattern.literals[-1]) else pattern.literals[-1]
    return [None if _ONE in name else name for name in names], end.removesuffix("/index.html").removesuffix("/")


class SegmentTree(Generic[_T]):
    """Narrows patterns down to those that may share a URL with another, since comparing all pairs is too slow."""

    def __init__(self) -> None:
        self._children: dict[str | None, SegmentTree[_T]] = {}
        self._values: list[tuple[str, _T]] = []

    def add(self, pattern: Pattern, value: _T) -> None:
        node, (names, end) = self, _outline(pattern)
        for name in names:
            node = node._children.setdefault(name, SegmentTree())
        node._values.append((end, value))

    def near(self, pattern: Pattern) -> Iterator[_T]:
        names, end = _outline(pattern)
        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            yield from (value for other, value in node._values if end.endswith(other) or other.endswith(end))
            name = names[depth] if depth < len(names) else None
            children = node._children.values() if name is None else map(node._children.get, (name, None))
            pending += ((child, depth + 1) for child in children if child)


def covers(wide: Pattern, narrow: Pattern, *, slash_blind: bool) -> bool:
    """Tried on the shortest URL of `narrow`, and on one whose wildcards match no literal text."""
    for deep in ("", f"{_ONE}/{_ONE}"):
        text = narrow.fill({capture.name: deep if capture.is_star else _ONE for capture in narrow.captures})
        spellings = (text, text + "/", text.removesuffix("/")) if slash_blind else (text,)
        if not any(next(wide.readings(spelling), None) is not None for spelling in spellings):
            return False
    return True


@lru_cache(maxsize=16_384)
def _spellings(pattern: Pattern) -> tuple[str, ...]:
    """What follows the pattern's literal start, also as the index file that a folder stands for."""
    pairs = zip(pattern.captures, pattern.literals[1:], strict=True)
    text = "".join((_STAR if capture.is_star else _ONE + _MORE) + literal for capture, literal in pairs)
    is_file = "." in pattern.literals[-1].rpartition("/")[2]
    return (text,) if is_file or text.endswith(_STAR) else (text, text.removesuffix("/") + "/index.html")


def overlaps(first: Pattern, second: Pattern) -> bool:
    """The literal start of `second` must begin with that of `first`."""
    extra = second.literals[0][len(first.literals[0]) :]
    return any(_meet(one, extra + other) for one in _spellings(first) for other in _spellings(second))


def _meet(left: str, right: str) -> bool:
    for a, b in zip(reversed(left), reversed(right), strict=False):
        if a <= _STAR or b <= _STAR:
            break
        if a != b:
            return False
    seen, pending = set(), [(0, 0)]
    while pending:
        i, j = state = pending.pop()
        if state in seen:
            continue
        seen.add(state)
        a, b = left[i : i + 1], right[j : j + 1]
        if not a and not b:
            return True
        a_repeats, b_repeats = a in (_MORE, _STAR), b in (_MORE, _STAR)
        pending += [(i + 1, j)] * a_repeats + [(i, j + 1)] * b_repeats
        if a and b and (a == b or _STAR in (a, b) or (min(a, b) < _STAR and "/" not in (a, b))):
            pending.append((i + (not a_repeats), j + (not b_repeats)))
    return False
