"""`_redirects`, as Netlify, GitLab and Cloudflare read it, and `netlify.toml`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from postproc._config.edit import NewRule
from postproc._config.load import parse_toml
from postproc._config.spans import ConfigText
from postproc._findings import Error
from postproc._hosts.redirects_file import RedirectLine, parse_redirects_file
from postproc._importers.model import ForeignList, ListFile, UnconvertibleError, attempt, status_of, text_of
from postproc._importers.shapes import Shape, fill, literal, sequence, server_rules, wild
from postproc._urls import Base, Url, is_absolute, join, origin_of

_PLACEHOLDER = re.compile(r":([A-Za-z_]\w*)", re.ASCII)
_NETLIFY_WILDCARD = re.compile(r"(\*+|(?<=/):[A-Za-z_]\w*)", re.ASCII)
# Cloudflare also finds a placeholder in the middle of a segment.
_CLOUDFLARE_WILDCARD = re.compile(r"(\*+|:[A-Za-z]\w*)", re.ASCII)
_ORIGIN = re.compile(r"(?:https?:)?//[^/]*", re.IGNORECASE)


def read_netlify(file: ListFile) -> ForeignList:
    return _read_lines(file, 301, _NETLIFY_WILDCARD)._replace(slash_blind=True)


def read_cloudflare(file: ListFile) -> ForeignList:
    return _read_lines(file, 302, _CLOUDFLARE_WILDCARD)


def _read_lines(file: ListFile, default: int, wildcard: re.Pattern[str]) -> ForeignList:
    lines = parse_redirects_file(file.text)
    return ForeignList(
        [attempt(line.line, line.source, _convert, line, default, wildcard, file.base) for line in lines]
    )


def _convert(line: RedirectLine, default: int, wildcard: re.Pattern[str], base: Base) -> Iterable[NewRule]:
    if line.fault:
        raise UnconvertibleError(line.fault)
    status = status_of(line.status, default)
    if line.conditions:
        raise UnconvertibleError(f"it has a condition ({' '.join(line.conditions)})")
    target = line.target if is_absolute(line.target) else "/" + line.target.removeprefix("/")
    shapes = sequence(_pieces(_path_of(line.source, base), wildcard))
    return server_rules(shapes, partial(fill, target, _PLACEHOLDER), status, base)


def _path_of(source: str, base: Base) -> str:
    if origin := _ORIGIN.match(source):
        address = join(base.origin, origin[0])
        if address is None or base.classify(origin_of(address) + base.address()[len(base.origin) :]) != Url(""):
            cure = "" if base.known else "; if that is this site, give --base-url"
            raise UnconvertibleError(f"it applies only on {origin[0]}{cure}")
        source = source[origin.end() :]
    return "/" + source.removeprefix("/")


def _pieces(path: str, wildcard: re.Pattern[str]) -> Iterator[list[Shape]]:
    for index, text in enumerate(wildcard.split(path)):
        if index % 2 == 0:
            yield literal(text)
        else:
            yield wild("splat", star=True) if text[0] == "*" else wild(text[1:], star=False)


def read_netlify_toml(file: ListFile) -> ForeignList:
    text = ConfigText(str(file.path), file.text)
    tables = parse_toml(text).get("redirects", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise Error(f"{file.path}: `redirects` must be [[redirects]] tables")
    items = []
    for index, table in enumerate(tables):
        line = text.key(("redirects", index)).line or 1
        source = table.get("from", table.get("origin"))
        items.append(attempt(line, source or "[[redirects]]", _convert_table, source, table, file.base))
    return ForeignList(items, slash_blind=True)


def _convert_table(source: object, table: dict[str, Any], base: Base) -> Iterable[NewRule]:
    status = status_of(table.get("status"), 301)
    target = text_of(table.get("to", table.get("destination")), "`to`")
    conditions = tuple(key for key in ("query", "params", "parameters", "conditions") if table.get(key))
    line = RedirectLine(0, text_of(source, "`from`"), target, status, conditions=conditions)
    return _convert(line, status, _NETLIFY_WILDCARD, base)
