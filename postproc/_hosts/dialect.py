"""What the hosts' rule languages have in common. Paths here start at the origin's root, with a slash."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from postproc._patterns import Capture, Pattern
from postproc._text import SourceText
from postproc._urls import Url, encode, encode_loosely

UNLIMITED = 1 << 60
_CAMEL_CASE = {"clean_urls": "cleanUrls", "trailing_slash": "trailingSlash"}


class InexpressibleError(ValueError):
    """The host would drop or misread a rule. The message completes a sentence that starts with the host's name."""


class NativeRule(NamedTuple):
    """A rule to write. Both paths are decoded, unless the target is external."""

    source: str
    target: Url
    status: int
    # Whatever follows the source is added to the target.
    wildcard: bool = False
    # Whether it should beat a file, where the host leaves the choice.
    forced: bool = True


class HandRule(NamedTuple):
    """A rule found in a host file. The source is decoded, and the target is as the host would send it."""

    source: Pattern
    # None if postproc cannot tell what the rule does, or to whom.
    target: Pattern | None
    status: int
    # Where it starts in the file's text.
    offset: int
    forced: bool = True


@dataclass(frozen=True, slots=True)
class JsonLayout:
    """Where a JSON file keeps its rules, how to read one of them, and how the settings beside them are spelt."""

    key: str
    read: Callable[[dict[str, Any], int], HandRule]
    # None where the file rules out both values of a setting.
    read_settings: Callable[[dict[str, Any]], Mapping[str, bool | None]]
    write_settings: Callable[[Mapping[str, bool]], dict[str, Any]]
    # The key of the object, or list of objects, that holds `key`.
    parent: str | None = None


@dataclass(frozen=True, slots=True)
class TextLayout:
    # Both are given the path that sources in this file are relative to, if any.
    read: Callable[[SourceText, str], Iterable[HandRule]]
    block: Callable[[Sequence[NativeRule], str], Iterable[str]]
    # Whether hand-written exact rules may stay ahead of the block.
    after_exact: bool = False


@dataclass(frozen=True, slots=True)
class Dialect:
    title: str
    # The lines or JSON objects for one rule. Raises `InexpressibleError`.
    entries: Callable[[NativeRule], list[str]]
    layout: TextLayout | JsonLayout
    # Without a default name, the file is server configuration, which must not be published.
    file: str | None = None
    in_site: bool = True
    # Where in a server's configuration the file belongs.
    included_in: str | None = None
    statuses: tuple[int, ...] = (301, 302, 307, 308)
    # Every path that a rule for this one matches.
    covers: Callable[[str], tuple[str, ...]] = lambda path: (path,)
    # `lowered`: rules match exactly, but pages are sent to their lower-case URL.
    case: Literal["exact", "ignored", "unknown", "lowered"] = "exact"
    file_wins: bool = False
    most_rules: int = UNLIMITED
    most_bytes: int = UNLIMITED
    most_wildcards: int = 0
    # Whether wildcards have an allowance of their own, beside `most_rules`.
    wildcards_apart: bool = False
    # By plan, smallest first.
    most_files: tuple[int, ...] = ()

    def status(self, wanted: int) -> int:
        return wanted if wanted in self.statuses else {307: 302, 308: 301}[wanted]


def with_or_without_slash(path: str) -> tuple[str, ...]:
    stem = path.removesuffix("/")
    return (stem, stem + "/") if stem else (path,)


def target_parts(target: Url, unsafe: str = "") -> tuple[str, str, str]:
    """The encoded path, `?query` and `#fragment`, with none of the `unsafe` characters after the host's name."""
    if target.external and not target.path.lower().startswith(("http://", "https://")):
        raise InexpressibleError("gets rules only for targets in the site or at an http(s) address")
    path = encode_loosely(target.path) if target.external else encode(target.path, keep="/")
    query = target.query and "?" + encode_loosely(target.query)
    fragment = target.fragment and "#" + encode_loosely(target.fragment)
    if not unsafe or not (target.external or query or fragment):
        return path, query, fragment
    escapes = {ord(character): f"%{ord(character):02X}" for character in unsafe}
    origin = "/".join(path.split("/", 3)[:3]) if target.external else ""
    return origin + path[len(origin) :].translate(escapes), query.translate(escapes), fragment.translate(escapes)


def request_forms(path: str) -> list[str]:
    """How a path arrives, for hosts that compare it undecoded: as typed, from postproc's links, and fully encoded."""
    forms = (encode(path, keep="/!$&'()*+,;=@:[]"), encode(path), encode(path, keep="/"))
    return list(dict.fromkeys(forms))


def regex_of_bytes(path: str) -> str:
    """A literal for PCRE that holds nothing special to a config file's parser."""
    return re.sub(r"[^\w/-]", _escape_bytes, path, flags=re.ASCII)


def _escape_bytes(match: re.Match[str]) -> str:
    return r"\." if match[0] == "." else "".join(rf"\x{byte:02x}" for byte in match[0].encode())


def literal_of(expression: str) -> str | None:
    """The one path that an anchored regular expression is meant to match, if it is that simple."""
    match = re.fullmatch(r"\^((?:[^\\^$*+?()\[\]{}|]|\\\W)*)\$", expression)
    return match and re.sub(r"\\(.)", r"\1", match[1])


def exact(text: str) -> Pattern:
    return Pattern((text,))


def opaque(prefix: str, offset: int) -> HandRule:
    """A pattern that postproc does not follow, and that may match anything after `prefix`."""
    return HandRule(Pattern((prefix, ""), (Capture("*1"),)), None, 0, offset)


def from_camel_case(holder: dict[str, Any]) -> dict[str, bool]:
    return {setting: holder[key] for setting, key in _CAMEL_CASE.items() if isinstance(holder.get(key), bool)}


def to_camel_case(settings: Mapping[str, bool]) -> dict[str, Any]:
    return {_CAMEL_CASE[setting]: value for setting, value in settings.items()}
