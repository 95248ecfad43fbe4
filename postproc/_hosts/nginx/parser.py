"""The redirects in nginx's configuration: `rewrite`, `return` and `map`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from postproc._hosts.model import FileContext
from postproc._hosts.nginx.directives import Directive, read_directives
from postproc._hosts.syntax.regex import as_url, from_origin, regex_shapes
from postproc._hosts.syntax.shapes import (
    HostRule,
    Route,
    Shape,
    UnconvertibleError,
    Wild,
    literal,
    parsed,
    routes_to,
    status_of,
)
from postproc._text import SourceText
from postproc._urls import is_absolute

_VARIABLE = re.compile(r"\$\{?([0-9]|[A-Za-z_]\w*)\}?")
# The visitor's query is passed on in any case, and these spellings of the origin mean "this site".
_SAME_QUERY = re.compile(r"\$is_args\$(?:args|query_string)|\?\$(?:args|query_string)")
_SAME_ORIGIN = re.compile(r"^\$scheme://\$(?:host|http_host|server_name)(?=/|\$)")
_PATH_VARIABLES = ("uri", "request_uri", "document_uri")
_REWRITE_STATUSES = {"permanent": 301, "redirect": 302}


def is_outer_config(text: SourceText) -> bool:
    return any(directive.name in ("http", "server") for directive in read_directives(text))


def parse(file: FileContext) -> Iterator[HostRule]:
    top = read_directives(file.text)
    outer = [inner for directive in top for inner in (directive.block if directive.name == "http" else [directive])]
    maps = {
        directive.arguments[-1]: directive for directive in outer if directive.name == "map" and directive.arguments
    }
    used_maps: set[str] = set()
    for server in (outer, *(directive.block for directive in outer if directive.name == "server")):
        yield from _server_rules(server, maps, used_maps)
    # A list is often kept in a file of its own, away from the `return` that uses it.
    for variable, directive in maps.items():
        if variable not in used_maps:
            rules = _map_rules(directive, 301)
            yield from (rule for rule in rules if any(_looks_like_url(route) for route in rule.routes))


def _looks_like_url(route: Route) -> bool:
    start = str(route.target[0]) if route.target else ""
    return start.startswith("/") or is_absolute(start)


def _server_rules(directives: Sequence[Directive], maps: dict[str, Directive], used: set[str]) -> Iterator[HostRule]:
    # These run before nginx chooses a location, and so before postproc's rules.
    for directive in directives:
        returned = _returned(directive.block) if directive.name == "if" else None
        if returned and (variable := returned[1]) in maps:
            used.add(variable)
            rules = _map_rules(maps[variable], returned[0])
        else:
            rules = _action_rules(directive, _prefix("/"))
        yield from (rule._replace(goes_first=True) for rule in rules)
    locations = [directive for directive in directives if directive.name == "location" and directive.arguments]
    for location in sorted(locations, key=_precedence):
        yield from _location_rules(location)


def _returned(block: Sequence[Directive]) -> tuple[int, str] | None:
    """The status and the target of a block's redirecting `return`, if it has one."""
    for directive in block:
        if directive.name == "return" and len(directive.arguments) == 2:
            status, target = directive.arguments
            return (int(status), _SAME_QUERY.sub("", target)) if re.fullmatch("30[0-9]", status) else None
    return None


def _modifier_and_path(location: Directive) -> tuple[str, str]:
    match = re.fullmatch(r"(=|\^~|~\*?|) ?(.*)", " ".join(location.arguments), re.DOTALL)
    assert match is not None
    return match[1], match[2]


def _precedence(location: Directive) -> tuple[int, int]:
    modifier, path = _modifier_and_path(location)
    if modifier.startswith("~"):
        return 2, 0
    return {"=": 0, "^~": 1, "": 3}[modifier], -len(path)


def _prefix(path: str) -> list[Shape]:
    return [Shape((as_url(path), Wild("rest", star=True)))]


def _regex(expression: str) -> list[Shape]:
    return [from_origin(shape) for shape in regex_shapes(expression)]


def _location_rules(location: Directive) -> Iterator[HostRule]:
    modifier, path = _modifier_and_path(location)
    if path.startswith("@"):
        return
    itself = HostRule(location.offset, path, ignores_case=modifier == "~*")
    try:
        shapes = (
            _regex(path) if modifier.startswith("~") else literal(as_url(path)) if modifier == "=" else _prefix(path)
        )
    except UnconvertibleError as problem:
        yield itself._replace(unclear=str(problem), serves_files=_returned(location.block) is None)
        return
    for directive in location.block:
        if directive.name == "location" and directive.arguments:
            yield from _location_rules(directive)
    for directive in location.block:
        for rule in _action_rules(directive, shapes):
            is_return = directive.name == "return"
            yield (
                rule._replace(offset=itself.offset, written=path, ignores_case=itself.ignores_case)
                if is_return
                else rule
            )
    if not any(directive.name == "return" for directive in location.block):
        # It keeps the locations after it from its URLs, and a second one for its path would stop nginx from starting.
        routes = tuple(Route(shape.parts, shape.parts) for shape in shapes)
        yield itself._replace(routes=routes, status=200, serves_files=True)


def _action_rules(directive: Directive, shapes: list[Shape]) -> Iterator[HostRule]:
    """The rule of a `rewrite`, or of a `return` that the requests in `shapes` reach. An `if` may hold several."""
    words = directive.arguments
    if directive.name == "if":
        condition = f"it has a condition (if {' '.join(words)})"
        for inner in directive.block:
            yield from (rule._replace(unclear=condition) for rule in _action_rules(inner, shapes))
    elif directive.name == "rewrite" and len(words) >= 2:
        yield parsed(HostRule(directive.offset, words[0]), lambda rule: _rewrite(rule, words[1], words[2:]))
    elif directive.name == "return" and words:
        yield parsed(HostRule(directive.offset, "return"), lambda rule: _return(rule, words, shapes))


def _rewrite(rule: HostRule, target: str, flags: list[str]) -> HostRule:
    status = _REWRITE_STATUSES.get(flags[0] if flags else "", 302 if is_absolute(target) else 200)
    if status == 200:
        raise UnconvertibleError("it is a rewrite, not a redirect")
    return rule._replace(routes=_routes(_regex(rule.written), target.removesuffix("?")), status=status)


def _return(rule: HostRule, words: list[str], shapes: list[Shape]) -> HostRule:
    status = status_of(words[0], 302) if words[0].isdecimal() else 302
    if not 300 <= status < 400:
        return rule._replace(routes=tuple(Route(shape.parts, shape.parts) for shape in shapes), status=status)
    return rule._replace(routes=_routes(shapes, words[-1]), status=status)


def _routes(shapes: list[Shape], target: str) -> tuple[Route, ...]:
    target = _SAME_ORIGIN.sub("", _SAME_QUERY.sub("", target))
    shapes = [Shape(each.parts, {**each.captures, **dict.fromkeys(_PATH_VARIABLES, each.parts)}) for each in shapes]
    for variable in _VARIABLE.finditer(target):
        if variable[1] not in shapes[0].captures:
            raise UnconvertibleError(f"its target uses the server's {variable[0]}")
    return routes_to(target, _VARIABLE, shapes)


def _map_rules(directive: Directive, status: int) -> Iterator[HostRule]:
    if directive.arguments[0].removeprefix("$") not in _PATH_VARIABLES:
        yield HostRule(directive.offset, "map", unclear=f"it is a map of {directive.arguments[0]}, not of the path")
        return
    is_encoded = directive.arguments[0] == "$request_uri"

    def complete(rule: HostRule, target: str) -> HostRule:
        key = rule.written
        if key.startswith("~"):
            shapes = _regex(key.removeprefix("~").removeprefix("*"))
        elif is_encoded and "?" in key:
            raise UnconvertibleError("it has a condition (a query)")
        else:
            shapes = literal(key if is_encoded else as_url(key))
        return rule._replace(routes=_routes(shapes, target), ignores_case=key.startswith("~*"))

    # Plain keys beat expressions, wherever they stand.
    for entry in sorted(directive.block, key=lambda entry: entry.name.startswith("~")):
        rule = HostRule(entry.offset, entry.name, status=status)
        if entry.name == "include":
            yield rule._replace(unclear=f"the entries in {' '.join(entry.arguments)} were not read")
        elif entry.name != "default" and any(entry.arguments):
            yield parsed(rule, partial(complete, target=entry.arguments[0]))
