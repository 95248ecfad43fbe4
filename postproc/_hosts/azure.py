"""The `routes` of Azure's `staticwebapp.config.json`."""

import json
from collections.abc import Mapping
from typing import Any

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    JsonLayout,
    NativeRule,
    exact,
    opaque,
    target_parts,
    with_or_without_slash,
)
from postproc._urls import decode, encode

_TRAILING_SLASH: dict[str, dict[str, bool | None]] = {
    "always": {"trailing_slash": True},
    "never": {"trailing_slash": False},
    "auto": {"clean_urls": True, "trailing_slash": None},
}


def _covers(path: str) -> tuple[str, ...]:
    # Listing both `/a` and `/a/` fails the deploy as a duplicate.
    if path.endswith("/index.html"):
        return (path, *with_or_without_slash(path.removesuffix("index.html")))
    return with_or_without_slash(path)


def _entries(rule: NativeRule) -> list[str]:
    if encode(rule.source, keep="/") != rule.source:
        raise InexpressibleError("does not say how it matches a source that needs percent-encoding")
    return [
        json.dumps({"route": rule.source, "redirect": "".join(target_parts(rule.target)), "statusCode": rule.status})
    ]


def _read(entry: dict[str, Any], offset: int) -> HandRule:
    route, star, _ = str(entry.get("route")).partition("*")
    path, target, status = decode("/" + route.removeprefix("/")), entry.get("redirect"), entry.get("statusCode", 302)
    if star:
        return opaque(path, offset)
    if isinstance(target, str) and isinstance(status, int):
        return HandRule(exact(path), exact(target), status, offset)
    # The route does something else, and a second one for its path would be a duplicate.
    rewrite = entry.get("rewrite")
    return HandRule(exact(path), exact(rewrite if isinstance(rewrite, str) else encode(path)), 200, offset)


def _read_settings(holder: dict[str, Any]) -> dict[str, bool | None]:
    return _TRAILING_SLASH.get(str(holder.get("trailingSlash")).lower(), {})


def _write_settings(settings: Mapping[str, bool]) -> dict[str, Any]:
    if "trailing_slash" in settings:
        return {"trailingSlash": "always" if settings["trailing_slash"] else "never"}
    return {"trailingSlash": "auto"} if settings.get("clean_urls") else {}


AZURE = Dialect(
    "Azure",
    _entries,
    JsonLayout("routes", _read, _read_settings, _write_settings),
    "staticwebapp.config.json",
    statuses=(301, 302),
    covers=_covers,
    most_bytes=20_000,
)
