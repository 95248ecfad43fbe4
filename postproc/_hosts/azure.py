"""Azure Static Web Apps: the `routes` of `staticwebapp.config.json`."""

import json
from collections.abc import Mapping
from typing import Any

from postproc._hosts.model import Host
from postproc._hosts.rule_language import InexpressibleError, JsonFormat, NativeRule, RuleLanguage, Wildcard
from postproc._hosts.syntax.json_rules import object_rule
from postproc._hosts.syntax.shapes import HostRule, Parts, Route, Wild, merged, status_of, text_of
from postproc._hosts.syntax.spelling import target_parts, with_or_without_slash
from postproc._hosts.url_mapping import ALWAYS_BARE, ALWAYS_SLASH, AS_ASKED, SLASH_DROPPED, UrlMapping, UrlSettings
from postproc._urls import Url, encode, folder_of, is_index

_TRAILING_SLASH: dict[str, dict[str, bool | None]] = {
    "always": {"trailing_slash": True},
    "never": {"trailing_slash": False},
    "auto": {"clean_urls": True, "trailing_slash": None},
}


def _url_mapping(settings: UrlSettings) -> UrlMapping:
    if settings.trailing_slash is not None:
        endings = ALWAYS_SLASH if settings.trailing_slash else ALWAYS_BARE
        return UrlMapping(page=endings, folder=endings)
    if settings.clean_urls:
        return UrlMapping(page=ALWAYS_BARE, folder=ALWAYS_SLASH)
    return UrlMapping(page=SLASH_DROPPED, folder=AS_ASKED)


def _read_settings(holder: dict[str, Any]) -> dict[str, bool | None]:
    return _TRAILING_SLASH.get(str(holder.get("trailingSlash")).lower(), {})


def _write_settings(settings: Mapping[str, bool]) -> dict[str, Any]:
    if "trailing_slash" in settings:
        return {"trailingSlash": "always" if settings["trailing_slash"] else "never"}
    return {"trailingSlash": "auto"} if settings.get("clean_urls") else {}


def _route(rule: HostRule, fields: dict[str, Any]) -> HostRule:
    start, star, end = ("/" + text_of(fields.get("route"), "`route`").removeprefix("/")).partition("*")
    source: Parts = merged((start, Wild("rest", star=True), end)) if star else (start,)
    unclear = "it has a list of extensions" if "{" in end else None
    if isinstance(target := fields.get("redirect"), str):
        status = status_of(fields.get("statusCode"), 302)
        return rule._replace(routes=(Route(source, (target,)),), status=status, unclear=unclear)
    # The route does something else, and a second one for its path would be a duplicate.
    rewrite = fields.get("rewrite")
    routes = (Route(source, (rewrite,) if isinstance(rewrite, str) else source),)
    return rule._replace(routes=routes, status=200, unclear=unclear, serves_files=rewrite is None)


def _covers(path: str) -> tuple[str, ...]:
    # Listing both `/a` and `/a/` fails the deploy as a duplicate.
    return (path, *with_or_without_slash(folder_of(path))) if is_index(path) else with_or_without_slash(path)


def _entry(path: str, star: str, target: Url, status: int) -> list[str]:
    if encode(path, keep="/") != path:
        raise InexpressibleError("does not say how it matches a source that needs percent-encoding")
    return [json.dumps({"route": path + star, "redirect": "".join(target_parts(target)), "statusCode": status})]


def _exact_entries(rule: NativeRule) -> list[str]:
    return _entry(rule.source, "", rule.target, rule.status)


def _wildcard_entries(wildcard: Wildcard) -> list[str]:
    literals, captures = wildcard.source
    if len(captures) > 1 or not captures[0].is_star or literals[1] or wildcard.target.captures:
        raise InexpressibleError("allows only a final `*`, which the target cannot use")
    return _entry(literals[0], "*", wildcard.target.fill({}), wildcard.status)


HOST = Host(
    "azure",
    "Azure",
    _url_mapping,
    settings=("clean_urls", "trailing_slash"),
    rules=RuleLanguage(
        JsonFormat("routes", lambda node: object_rule(node, _route), _read_settings, _write_settings),
        _exact_entries,
        _wildcard_entries,
        file="staticwebapp.config.json",
        place="either",
        statuses=(301, 302),
        covers=_covers,
        star_matches_folder=True,
        most_bytes=20_000,
    ),
    known_by=("staticwebapp.config.json",),
)
