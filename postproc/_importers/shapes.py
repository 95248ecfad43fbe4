"""The form that all the hosts' pattern languages are read into, and its spelling as rules."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from postproc._config.edit import NewRule
from postproc._importers.model import UnconvertibleError
from postproc._urls import Base, decode, encode, is_absolute, readable, split

MOST_SHAPES = 64


class Wild(NamedTuple):
    """Any text: within one segment, or across slashes for a star."""

    name: str
    star: bool


# Text is spelt as in a URL, so `%` starts an escape.
Parts = tuple[str | Wild, ...]


class Shape(NamedTuple):
    """One way to match, without alternatives, and what each of the tool's captures then holds."""

    parts: Parts = ()
    captures: Mapping[str, Parts] = {}


def literal(text: str) -> list[Shape]:
    return [Shape((text,))]


def captured(name: str, shapes: Iterable[Shape]) -> list[Shape]:
    return [Shape(shape.parts, {**shape.captures, name: shape.parts}) for shape in shapes]


def wild(name: str, *, star: bool) -> list[Shape]:
    return captured(name, [Shape((Wild(name, star),))])


def optional(shapes: list[Shape]) -> list[Shape]:
    return [Shape((), dict.fromkeys(shapes[0].captures, ())), *shapes]


def sequence(pieces: Iterable[list[Shape]]) -> list[Shape]:
    """Every way to take one alternative of each piece."""
    shapes = [Shape()]
    for piece in pieces:
        if len(shapes) * len(piece) > MOST_SHAPES:
            raise UnconvertibleError(f"it has more than {MOST_SHAPES} alternatives")
        shapes = [Shape(_merged(a.parts + b.parts), {**a.captures, **b.captures}) for a in shapes for b in piece]
    return shapes


def _merged(parts: Iterable[str | Wild]) -> Parts:
    merged: list[str | Wild] = []
    for is_text, run in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        pieces = list(run)
        merged += ["".join(map(str, pieces))] if is_text else pieces
    return tuple(merged)


def fill(target: str, reference: re.Pattern[str], captures: Mapping[str, Parts]) -> Parts:
    """Put the captures in a target. The first group of `reference` names one; an unknown name is plain text."""
    parts: list[str | Wild] = []
    end = 0
    for match in reference.finditer(target):
        if (value := captures.get(match[1])) is not None:
            before = target[end : match.start()]
            # An optional segment that is absent takes its slash with it.
            absent = not value and before.endswith("/") and target.startswith("/", match.end())
            parts += (before[:-1] if absent else before, *value)
            end = match.end()
    return _merged([*parts, target[end:]])


def server_rules(
    shapes: Iterable[Shape], target: Callable[[Mapping[str, Parts]], Parts], status: int, base: Base
) -> Iterator[NewRule]:
    """The rules for a server's redirect, whose paths start at the origin and not at the site's root."""
    inside = [(shape, found) for shape in shapes if (found := _under_base(shape.parts, base))]
    if not inside:
        raise UnconvertibleError(f"its source is outside the site, which is at {base.path}")
    for shape, (source, known) in inside:
        to = _merged(part for piece in target(shape.captures) for part in known.get(piece, (piece,)))
        yield _spelt(source, _from_site_root(to, base), status)


def _under_base(parts: Parts, base: Base) -> tuple[Parts, dict[str | Wild, Parts]] | None:
    """Take the sub-path off a source. A wildcard that stands for some of it is then known."""
    known: dict[str | Wild, Parts] = {}
    folders = base.path.split("/")[1:-1]
    for index, folder in enumerate(folders):
        if not parts or not isinstance(parts[0], str):
            return None
        name, slash, rest = parts[0][1:].partition("/")
        if parts[0] == "/" and len(parts) > 1 and isinstance(first := parts[1], Wild):
            if first.star:
                known[first] = (encode("/".join(folders[index:])) + "/", first)
                break
            known[first], parts = (encode(folder),), parts[2:]
            if parts and not str(parts[0]).startswith("/"):
                return None
        elif decode(name) == folder and (slash or len(parts) == 1):
            parts = _merged((slash + rest, *parts[1:]))
        else:
            return None
    return parts or ("/",), known


def _from_site_root(target: Parts, base: Base) -> Parts:
    first = target[0] if target else "/"
    if isinstance(first, Wild):
        raise UnconvertibleError("its target starts with a capture, so it may lead anywhere")
    if is_absolute(first):
        return target
    if not first.startswith("/"):
        raise UnconvertibleError("its target starts with neither / nor https://")
    path = split(first)[0]
    folders = path.split("/")
    depth = base.path.count("/")
    whole = len(folders) > depth or len(target) <= 1 or path != first
    if whole and decode("/".join(folders[:depth])) + "/" == base.path:
        return _merged(("/" + "/".join(folders[depth:]) + first[len(path) :], *target[1:]))
    return _merged((base.origin, *target))


def _spelt(source: Parts, target: Parts, status: int) -> NewRule:
    stars, used = ([part for part in side if isinstance(part, Wild) and part.star] for side in (source, target))
    if used != stars[: len(used)]:
        raise UnconvertibleError("its target repeats, reorders or skips a `*`; if one segment will do, use {name}")
    external = is_absolute(str(target[0]))
    is_pattern = any(isinstance(part, Wild) for part in source)
    return NewRule(
        _text(source).lstrip("/") or "/",
        str(target[0]) if external and not is_pattern else _rooted(_text(target), external),
        status,
    )


def _rooted(text: str, external: bool) -> str:
    # Without its slash, `/#top` or `/./a` would start at the old page, and `/news:1` would have a scheme.
    keep = external or text[1:2] in ("", "#", "?", ".") or ":" in text[1:].partition("/")[0]
    return text if keep else text[1:]


def _text(parts: Sequence[str | Wild]) -> str:
    return "".join(
        escape_wildcards(part) if isinstance(part, str) else "*" if part.star else f"{{{_identifier(part.name)}}}"
        for part in parts
    )


def escape_wildcards(url: str) -> str:
    return re.sub(r"[*{}]", lambda match: readable(match[0]), url)


def _identifier(name: str) -> str:
    return name if name.isidentifier() else f"part{name}"
