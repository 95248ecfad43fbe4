"""CSV and TSV: a source, a target and perhaps a status, spelt as in the config."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from postproc._config.edit import NewRule
from postproc._findings import Error
from postproc._hosts.syntax.shapes import UnconvertibleError, status_of, text_of
from postproc._importers.generated import from_old_page
from postproc._importers.model import ForeignList, ListFile, attempt, redirect_status
from postproc._tables import Row, parse_rows
from postproc._urls import is_absolute, readable

_SOURCE_WORDS = {"from", "source", "src", "old", "original", "origin", "legacy", "previous", "before"}
_TARGET_WORDS = {"to", "target", "destination", "dest", "new", "location", "after"}
_STATUS_WORDS = {"status", "code", "statuscode", "type", "permanent"}
_URL_WORDS = {"", "url", "urls", "uri", "path", "page", "link", "address", "redirect", "redirects", "http", "s"}
_STATUS_NAMES = {"permanent": "301", "true": "301", "temporary": "302", "temp": "302", "false": "302"}
_HEADER_WITHIN = 20


class _Columns(NamedTuple):
    source: int
    target: int
    status: int | None


def _column(row: Row, names: set[str]) -> int | None:
    for index, cell in enumerate(row.cells):
        words = set(re.split(r"[\s_()#:-]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", cell).lower()))
        if words & names and words <= names | _URL_WORDS:
            return index
    return None


def _has_url(row: Row) -> bool:
    return any(re.search(r"/|\.\w", cell) for cell in row.cells)


def _layout(rows: list[Row], file: ListFile) -> tuple[_Columns, int]:
    """The columns, and how many rows are a title or a header."""
    for index, row in enumerate(rows[:_HEADER_WITHIN]):
        source, target = _column(row, _SOURCE_WORDS), _column(row, _TARGET_WORDS)
        if source is not None and target is not None:
            return _Columns(source, target, _column(row, _STATUS_WORDS)), index + 1
    wide = [row for row in rows if sum(map(bool, row.cells)) > 1]
    if not wide:
        raise Error(f"{file.path} has one column; it needs the old URL and the new, with a comma or a tab between")
    if len(wide) > 1 and not _has_url(wide[0]) and all(map(_has_url, wide[1:_HEADER_WITHIN])):
        raise Error(f"{file.path}:{wide[0].line}: this looks like a header; name the two columns `from` and `to`")
    first = min(next(index for index, cell in enumerate(row.cells) if cell) for row in wide)
    has_status = any(_is_status(row.cell(first + 2)) for row in wide)
    return _Columns(first, first + 1, first + 2 if has_status else None), 0


def _status(cell: str) -> str | None:
    number = re.match(r"([0-9]{3})(?:[.,]0+$|$|!|\s)", cell)
    return number[1] if number else _STATUS_NAMES.get(cell.lower(), cell or None)


def _is_status(cell: str) -> bool:
    return re.fullmatch("[0-9]{3}", _status(cell) or "") is not None


def read_spreadsheet(file: ListFile) -> ForeignList:
    rows = parse_rows(file.text, str(file.path))
    if not rows:
        return ForeignList([])
    columns, start = _layout(rows, file)
    above = tuple(f"line {row.line} is above the header, and was not read" for row in rows[: max(start - 1, 0)])
    header = rows[start - 1].cells if start else None
    data = (row for row in rows[start:] if row.cells != header and not row.cell(columns.source).startswith("#"))
    items = [attempt(row.line, row.cell(columns.source), _convert, row, columns, file) for row in data]
    return ForeignList(items, above)


def _convert(row: Row, columns: _Columns, file: ListFile) -> Iterator[NewRule]:
    source, target = text_of(row.cell(columns.source), "source"), text_of(row.cell(columns.target), "target")
    if target.startswith(("#N/A", "#REF!", "#VALUE!", "#NAME?", "=")):
        raise UnconvertibleError(f"its target is the spreadsheet's {target}")
    if is_absolute(source):
        url = file.base.read(source)
        if url.external:
            hint = "" if file.base.known else "; if that is this site, give --base-url"
            raise UnconvertibleError(f"its source is outside the site{hint}")
        spelt = str(url)
        for wildcard in set(source) & set("*{}"):
            spelt = spelt.replace(readable(wildcard), wildcard)
        source = spelt
    if file.relative and not re.search("[*{]", source):
        target = from_old_page(source, target)
    elif file.relative and not (is_absolute(target) or target.startswith(("/", "./", "../"))):
        target = f"./{target}"
    yield NewRule(source, target, redirect_status(status_of(_status(row.cell(columns.status)), 301)))
