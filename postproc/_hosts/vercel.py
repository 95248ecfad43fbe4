"""Vercel: the `redirects` of `vercel.json`."""

import json
import re
from typing import Any

from postproc._hosts.model import Host
from postproc._hosts.rule_language import InexpressibleError, JsonFormat, NativeRule, RuleLanguage, Wildcard
from postproc._hosts.syntax.json_rules import object_rule
from postproc._hosts.syntax.regex import from_origin, regex_shapes
from postproc._hosts.syntax.routes import route_shapes
from postproc._hosts.syntax.shapes import HostRule, Shape, UnconvertibleError, routes_to, status_of, text_of
from postproc._hosts.syntax.spelling import (
    as_typed,
    from_camel_case,
    request_forms,
    target_parts,
    to_camel_case,
    wildcard_target_parts,
)
from postproc._hosts.url_mapping import AS_ASKED, ONLY_BY_FILE_NAME, UrlMapping, UrlSettings
from postproc._json import JsonNode

# A deploy may have 2,048 routes of all kinds. Vercel adds some of its own; 57 have been seen.
_MOST_ROUTES = 2048 - 64
# A `?` after a name is its modifier only where it cannot start a query.
_REFERENCE = re.compile(r"[:$](\w+)(?:[*+]|\?(?=/|$))?", re.ASCII)
_NUMBERED = re.compile(r"\$([0-9]|[A-Za-z_]\w*)")
_UNSAFE_IN_TARGET = ":*+()$"


def _url_mapping(settings: UrlSettings) -> UrlMapping:
    # What @vercel/routing-utils puts ahead of a project's rules. It goes by the text, not by the files.
    routes = [(r"(?:^|/)index(?:\.html)?/?\Z|\.html/?\Z", "")] if settings.clean_urls else []
    if settings.trailing_slash:
        routes.append((r"^(?!\.well-known/)(?:[^/]+/)*[^/.]+\Z", r"\g<0>/"))
        routes.append((r"^(?!\.well-known/)(.*[^/]\.\w+)/\Z", r"\1"))
    elif settings.trailing_slash is not None:
        routes.append((r"/\Z", ""))
    return UrlMapping(
        page=AS_ASKED if settings.clean_urls else ONLY_BY_FILE_NAME,
        folder=AS_ASKED,
        pre_redirects=tuple((re.compile(expression, re.ASCII), replacement) for expression, replacement in routes),
    )


def _condition(fields: dict[str, Any]) -> str | None:
    return next((f"it has a condition (`{key}`)" for key in ("has", "missing", "methods") if fields.get(key)), None)


def _with_numbers(shape: Shape) -> Shape:
    """`$1` is the first capture, whether it has a name or not."""
    numbered = {str(number): value for number, value in enumerate(shape.captures.values(), 1)}
    return shape._replace(captures={**shape.captures, **numbered})


def _redirect(rule: HostRule, fields: dict[str, Any]) -> HostRule:
    permanent = fields.get("permanent")
    status = (307, 308)[permanent] if isinstance(permanent, bool) else status_of(fields.get("statusCode"), 308)
    source = text_of(fields.get("source"), "source")
    shapes = [from_origin(_with_numbers(shape)) for shape in route_shapes(source)]
    return rule._replace(
        routes=routes_to(text_of(fields.get("destination"), "destination"), _REFERENCE, shapes),
        status=status,
        unclear=_condition(fields),
        matches_bare_folder=re.search(r"/:\w+\*$", source) is not None,
    )


def _legacy_route(rule: HostRule, fields: dict[str, Any]) -> HostRule:
    headers = fields.get("headers")
    locations = [to for name, to in headers.items() if name.lower() == "location"] if isinstance(headers, dict) else []
    if not locations:
        raise UnconvertibleError("it is a route that does not redirect")
    shapes = map(from_origin, regex_shapes(text_of(fields.get("src"), "`src`"), whole=True))
    routes = routes_to(text_of(locations[0], "Location"), _NUMBERED, shapes)
    return rule._replace(routes=routes, status=status_of(fields.get("status"), 200), unclear=_condition(fields))


def parse_legacy_route(node: JsonNode) -> HostRule:
    """An item of `routes`, the older list."""
    return object_rule(node, _legacy_route)


def _literal(text: str) -> str:
    return re.sub(r"[:*+?(){}\\]", r"\\\g<0>", text)


def _entry(source: str, destination: str, status: int) -> str:
    if (source + "/").startswith("/.well-known/"):
        raise InexpressibleError("does not redirect under /.well-known")
    if max(len(source), len(destination)) > 4096:
        raise InexpressibleError("allows 4,096 characters for a source or a target")
    return json.dumps({"source": source, "destination": destination, "statusCode": status})


def _exact_entries(rule: NativeRule) -> list[str]:
    forms = request_forms(rule.source)
    # Vercel does not say whether it decodes a path before matching, so both are written.
    if rule.source not in forms and not re.search("[%?#]", rule.source):
        forms.append(rule.source)
    target = rule.target._replace(query=rule.target.query.replace("+", "%20"))
    destination = "".join(target_parts(target, unsafe=_UNSAFE_IN_TARGET))
    return [_entry(_literal(form), destination, rule.status) for form in forms]


def _wildcard_entries(wildcard: Wildcard) -> list[str]:
    literals, captures = wildcard.source
    any_text = ".+" if wildcard.source.folder else ".*"
    source = _literal(as_typed(literals[0]))
    for number, (capture, following) in enumerate(zip(captures, literals[1:], strict=True), 1):
        source += f":part{number}({any_text if capture.is_star else '[^/]+'}){_literal(as_typed(following))}"
    destination = "".join(wildcard_target_parts(wildcard, ":part{}".format, unsafe=_UNSAFE_IN_TARGET))
    return [_entry(source, destination, wildcard.status)]


FORMAT = JsonFormat(
    "redirects",
    lambda node: object_rule(node, _redirect),
    from_camel_case,
    to_camel_case,
    counted_too=("rewrites", "headers", "routes"),
)
HOST = Host(
    "vercel",
    "Vercel",
    _url_mapping,
    settings=("clean_urls", "trailing_slash"),
    rules=RuleLanguage(
        FORMAT,
        _exact_entries,
        _wildcard_entries,
        file="vercel.json",
        place="project",
        excluded_by=("vercel.ts", "vercel.mts", "vercel.js", "vercel.mjs", "vercel.cjs"),
        case="unknown",
        most_rules=_MOST_ROUTES,
    ),
    serves_404_page=True,
    known_by=("vercel.json", "vercel.ts"),
)
