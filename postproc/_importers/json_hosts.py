"""`vercel.json` and `firebase.json`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from postproc._config.edit import NewRule
from postproc._findings import Error
from postproc._importers.model import ForeignList, Item, ListFile, UnconvertibleError, attempt, status_of, text_of
from postproc._importers.regex import from_origin, regex_shapes
from postproc._importers.routes import glob_shapes, route_shapes
from postproc._importers.shapes import fill, server_rules
from postproc._text import SourceText
from postproc._urls import Base

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(rf"{_STRING}|[{{}}]")
# A `?` after a name is its modifier only where it cannot start a query.
_REFERENCE = re.compile(r"[:$](\w+)(?:[*+]|\?(?=/|$))?", re.ASCII)
_FIREBASE_REFERENCE = re.compile(r":(\w+)(?:[*+]|\?(?=/|$))?", re.ASCII)
_NUMBERED = re.compile(r"\$([0-9]|[A-Za-z_]\w*)")
_SETTINGS = {"cleanUrls": "clean_urls", "trailingSlash": "trailing_slash"}


class _Object(dict[str, Any]):
    line = 1


def _first_lines(source: SourceText) -> Iterator[int]:
    """The line on which each object starts, in the order in which the decoder completes them."""
    starts = []
    for match in _BRACE.finditer(source.text):
        if match[0] == "{":
            starts.append(match.start())
        elif match[0] == "}":
            start = starts.pop()
            yield source.span(start, start).line or 1


def _load(file: ListFile) -> Any:
    # Firebase allows comments.
    text = _COMMENT.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), file.text)
    lines = _first_lines(SourceText("", text))

    def placed(pairs: list[tuple[str, Any]]) -> _Object:
        found = _Object(pairs)
        found.line = next(lines)
        return found

    try:
        return json.loads(text, object_pairs_hook=placed)
    except json.JSONDecodeError as problem:
        raise Error(f"{file.path}:{problem.lineno}: this is not valid JSON: {problem.msg}") from None
    except (RecursionError, ValueError):
        raise Error(f"{file.path}: a value is too large or nested too deeply") from None


def _items(
    file: ListFile, config: Any, key: str, convert: Callable[[_Object, Base], Iterable[NewRule]]
) -> Iterator[Item]:
    rules = config.get(key, []) if isinstance(config, _Object) else None
    if not isinstance(rules, list):
        raise Error(f"{file.path}: expected an object with a list of `{key}`")
    for rule in rules:
        if isinstance(rule, _Object):
            written = next((rule[name] for name in ("source", "glob", "regex", "src") if name in rule), key)
            yield attempt(rule.line, written, convert, rule, file.base)
        else:
            yield Item(config.line, json.dumps(rule), problem=f"an item of `{key}` must be an object")


def _rewrite(rule: _Object, base: Base) -> Iterable[NewRule]:
    raise UnconvertibleError("it is a rewrite, not a redirect")


def _settings(config: _Object, host: str) -> tuple[str, ...]:
    found = [f"{ours} = {json.dumps(config[key])}" for key, ours in _SETTINGS.items() if key in config]
    return (f'to see the site as it is served, set host = "{host}", {", ".join(found)} under [site]',) if found else ()


def read_vercel(file: ListFile) -> ForeignList:
    config = _load(file)
    kinds = {"redirects": _vercel_redirect, "routes": _vercel_route, "rewrites": _rewrite}
    items = [item for key, convert in kinds.items() for item in _items(file, config, key, convert)]
    notes = _settings(config, "vercel")
    if "bulkRedirectsPath" in config:
        notes += (f"the rules in {config['bulkRedirectsPath']} (bulkRedirectsPath) were not read",)
    return ForeignList(items, notes)


def _unconditional(rule: _Object) -> None:
    for key in ("has", "missing", "methods"):
        if rule.get(key):
            raise UnconvertibleError(f"it has a condition (`{key}`)")


def _vercel_redirect(rule: _Object, base: Base) -> Iterable[NewRule]:
    _unconditional(rule)
    permanent = rule.get("permanent")
    status = (307, 308)[permanent] if isinstance(permanent, bool) else status_of(rule.get("statusCode"), 308)
    shapes = route_shapes(text_of(rule.get("source"), "source"))
    # `$1` is the first capture, whether it has a name or not.
    shapes = [
        shape._replace(captures={**shape.captures, **{str(n): v for n, v in enumerate(shape.captures.values(), 1)}})
        for shape in shapes
    ]
    target = text_of(rule.get("destination"), "destination")
    return server_rules(map(from_origin, shapes), partial(fill, target, _REFERENCE), status, base)


def _vercel_route(rule: _Object, base: Base) -> Iterable[NewRule]:
    headers = rule.get("headers")
    locations = [to for name, to in headers.items() if name.lower() == "location"] if isinstance(headers, dict) else []
    if not locations:
        raise UnconvertibleError("it is a route that does not redirect")
    _unconditional(rule)
    shapes = map(from_origin, regex_shapes(text_of(rule.get("src"), "`src`"), whole=True))
    target = partial(fill, text_of(locations[0], "Location"), _NUMBERED)
    return server_rules(shapes, target, status_of(rule.get("status", 200), 200), base)


def read_firebase(file: ListFile) -> ForeignList:
    config = _load(file)
    hosting = config.get("hosting", config) if isinstance(config, _Object) else None
    sites: list[Any] = hosting if isinstance(hosting, list) else [hosting]
    items: list[Item] = []
    notes: tuple[str, ...] = ()
    chosen = False
    for site in sites:
        found = [*_items(file, site, "redirects", _firebase_redirect), *_items(file, site, "rewrites", _rewrite)]
        if chosen:
            problem = f"it belongs to another site ({site.get('target') or site.get('site')}); import that on its own"
            found = [item._replace(rules=(), problem=problem) for item in found]
        elif site.get("redirects"):
            chosen, notes = True, _settings(site, "firebase")
        items += found
    return ForeignList(items, notes, slash_blind=True)


def _firebase_redirect(rule: _Object, base: Base) -> Iterable[NewRule]:
    status = status_of(rule.get("type"), 301)
    if "regex" in rule:
        shapes = [from_origin(shape) for shape in regex_shapes(text_of(rule["regex"], "`regex`"))]
    else:
        shapes = glob_shapes(text_of(rule.get("source", rule.get("glob")), "source"))
    target = text_of(rule.get("destination"), "destination")
    return server_rules(shapes, partial(fill, target, _FIREBASE_REFERENCE), status, base)
