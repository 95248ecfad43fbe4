"""The `hosting.redirects` of `firebase.json`."""

import json
import re
from typing import Any

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    JsonLayout,
    NativeRule,
    exact,
    from_camel_case,
    literal_of,
    opaque,
    target_parts,
    to_camel_case,
)
from postproc._urls import FILE_EXTENSIONS, decode, encode, extension, is_page

# Firebase decodes a request as `decodeURI` does, and encodes a target as `encodeURI` does. Both pass over these.
_RESERVED = ";/?:@&=+$,#"
_ESCAPED_RESERVED = re.compile("|".join(f"%{ord(character):02X}" for character in _RESERVED), re.IGNORECASE)


def _is_glob(path: str) -> bool:
    """The glob `/a` matches `/a/` too, which may be another page. Such a source is written as an expression."""
    named = path.endswith("/") or is_page(path) or extension(path) in FILE_EXTENSIONS
    return named and re.fullmatch(r"[\w /.~-]*", path) is not None


def _covers(path: str) -> tuple[str, ...]:
    return (path, path + "/") if _is_glob(path) and not path.endswith("/") else (path,)


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    literal = "\\" + character if character in r"\^$.*+?()[]{}|" else character
    return f"(?:{literal}|%{ord(character):02X})" if character in _RESERVED else literal


def _entries(rule: NativeRule) -> list[str]:
    if rule.source.startswith("/__/"):
        raise InexpressibleError("reserves the paths under /__/")
    path, query, fragment = target_parts(rule.target)
    if not rule.target.external:
        path = encode(rule.target.path)
    destination = decode(path + query + fragment)
    if _ESCAPED_RESERVED.search(path + query + fragment) or re.search("/:|[\0-\x1f\udc80-\udcff]", destination):
        raise InexpressibleError("would misread a target that holds `/:` or an encoded delimiter")
    match = (
        {"source": rule.source} if _is_glob(rule.source) else {"regex": f"^{re.sub(r'[^/]', _escape, rule.source)}$"}
    )
    return [json.dumps({**match, "destination": destination, "type": rule.status})]


def _read(entry: dict[str, Any], offset: int) -> HandRule:
    glob, target, status = entry.get("source", entry.get("glob")), entry.get("destination"), entry.get("type", 301)
    if isinstance(glob, str):
        path, *special = re.split(r"[*?\[{(!\\]|(?<=/):", "/" + glob.removeprefix("/"), maxsplit=1)
    else:
        literal = literal_of(str(entry.get("regex")))
        path, special = literal or "", [] if literal else [""]
    if special or not isinstance(target, str) or not isinstance(status, int):
        return opaque(path, offset)
    return HandRule(exact(path), exact(encode(target, keep=_RESERVED + "!*'()")), status, offset)


FIREBASE = Dialect(
    "Firebase",
    _entries,
    JsonLayout("redirects", _read, from_camel_case, to_camel_case, parent="hosting"),
    "firebase.json",
    in_site=False,
    statuses=(301, 302),
    covers=_covers,
)
