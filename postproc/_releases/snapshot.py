"""The snapshot file: a header, then a line of JSON for each URL, in order."""

import base64
import json
import struct
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

from postproc._findings import Error
from postproc._releases.model import Content, Release, ReleaseEntry, Section
from postproc._urls import Url

FORMAT = "postproc-snapshot"
VERSION = 1
_DEFINITION = 0x80


def is_snapshot(text: str, *, intact: bool = False) -> bool:
    """Unless its start must be `intact`, true of a damaged one too, which must not pass for a list of URLs."""
    head = text[:4000].lstrip()
    if intact:
        return head.startswith(f'{{"format": "{FORMAT}"')
    return f'"{FORMAT}"' in head or head.startswith("{") or '{"url":' in head


def _checksum(lines: list[str]) -> str:
    return f"{crc32(''.join(lines).encode()):08x}"


def render_snapshot(release: Release) -> bytes:
    lines = [_line(path, entry) for path, entry in sorted(release.entries.items())]
    header = json.dumps({"format": FORMAT, "version": VERSION, "checksum": _checksum(lines)})
    return "\n".join([header, *lines, ""]).encode()


def _pack(numbers: Sequence[int]) -> bytes:
    return struct.pack(f">{len(numbers)}I", *numbers)


def _unpack(text: str) -> tuple[int, ...]:
    data = base64.b64decode(text, validate=True)
    return struct.unpack(f">{len(data) // 4}I", data)


def _line(path: str, entry: ReleaseEntry) -> str:
    fields: dict[str, object] = {"url": path, "to": entry.redirect, "digest": entry.digest}
    if content := entry.content:
        numbers = [content.size, content.checksum, len(content.triples), *content.triples]
        for section in entry.sections:
            flags = len(section.triples) | _DEFINITION * section.is_definition
            numbers += (flags << 24 | section.heading, *section.triples)
        fields |= {
            "title": content.title,
            "topic": content.topic,
            "lang": content.language,
            "anchors": [section.ids if section.ids[1:] else section.ids[0] for section in entry.sections],
            "text": base64.b64encode(_pack(numbers)).decode(),
        }
    fields = {name: value for name, value in fields.items() if value or name == "url"}
    line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    # A file name that is not UTF-8 comes out as the JSON escape of its surrogate.
    return line.encode(errors="backslashreplace").decode()


def parse_snapshot(text: str, file: str) -> Release:
    hint = "restore it from version control, or run `postproc snapshot` on that release again"
    first, *lines = [line.strip() for line in text.replace("\r", "\n").split("\n") if line.strip()]
    try:
        header = json.loads(first)
        if header["format"] != FORMAT:
            raise ValueError
        version = header["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Error(f"{file} is not a snapshot, or its first line is damaged; {hint}") from None
    if version != VERSION:
        raise Error(f"{file} is a snapshot of version {version!r}, and this postproc reads {VERSION}; upgrade postproc")
    try:
        if header.get("checksum") != _checksum(lines):
            raise ValueError
        return Release({_string(fields["url"]): _entry(fields) for fields in map(json.loads, lines)})
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error):
        raise Error(f"{file} is damaged: it was cut short, edited or merged; {hint}") from None


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _entry(fields: dict[str, Any]) -> ReleaseEntry:
    if "to" in fields:
        path, query, fragment, external = fields["to"]
        return ReleaseEntry(redirect=Url(_string(path), _string(query), _string(fragment), bool(external)))
    if "text" not in fields:
        return ReleaseEntry(digest=_string(fields.get("digest", "")) or None)
    size, checksum, count, *numbers = _unpack(fields["text"])
    title, language = (_string(fields.get(name, "")) for name in ("title", "lang"))
    topic = {word: int(count) for word, count in fields.get("topic", {}).items()}
    content = Content(title, topic, language, size, checksum, tuple(numbers[:count]))
    return ReleaseEntry(content, tuple(_sections(fields.get("anchors", []), numbers, count)))


def _sections(anchors: list[Any], numbers: list[int], start: int) -> Iterator[Section]:
    for ids in anchors:
        flags, heading = divmod(numbers[start], 1 << 24)
        end = start + 1 + flags % _DEFINITION
        names = (ids,) if isinstance(ids, str) else tuple(map(_string, ids))
        yield Section(names, heading, tuple(numbers[start + 1 : end]), flags >= _DEFINITION)
        start = end
