"""An include for an nginx `server` block."""

import re
from collections.abc import Iterator, Sequence

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    NativeRule,
    TextLayout,
    exact,
    regex_of_bytes,
    target_parts,
)
from postproc._text import SourceText
from postproc._urls import encode

_WORD = r"""("(?:[^"\\]|\\.)*"|'[^']*'|[^\s;{}"']+)"""
_LOCATION = re.compile(rf"^[ \t]*location\s*=\s*{_WORD}\s*\{{(?:\s*return\s+(30\d)\s+{_WORD}\s*;)?", re.MULTILINE)


def _entries(rule: NativeRule) -> list[str]:
    path, query, fragment = target_parts(rule.target, unsafe="$")
    target = f"{path}{query or '$is_args$args'}{fragment}"
    # nginx 1.22 keeps the length of an exact location in one byte.
    if len(rule.source.encode()) < 256:
        operator, source = "=", re.sub(r'["\\]', r"\\\g<0>", rule.source)
    else:
        operator, source = "~", f"^{regex_of_bytes(rule.source)}$"
    if max(len(source), len(target)) > 4000:
        raise InexpressibleError("allows about 4,000 characters for a source or a target")
    return [f'location {operator} "{source}" {{ return {rule.status} "{target}"; }}']


def _block(rules: Sequence[NativeRule], _folder: str) -> Iterator[str]:
    # nginx orders locations by insertion, with the slash first. In any other order, loading is quadratic.
    for rule in sorted(rules, key=lambda rule: rule.source.replace("/", "\0")):
        yield from _entries(rule)


def _unquote(word: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", word[1:-1]) if word[0] in "\"'" else word


def _read(text: SourceText, _folder: str) -> Iterator[HandRule]:
    for match in _LOCATION.finditer(text.text):
        source, offset = _unquote(match[1]), match.start(1)
        target = _unquote(match[3]).replace("$is_args$args", "") if match[3] else "$"
        # Whatever the location does, a second one for its path would stop nginx from starting.
        if "$" in target:
            yield HandRule(exact(source), exact(encode(source)), 200, offset)
        else:
            yield HandRule(exact(source), exact(target), int(match[2]), offset)


NGINX = Dialect("nginx", _entries, TextLayout(_read, _block), included_in="the `server` block")
