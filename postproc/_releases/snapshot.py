"""The snapshot file: a header, then a line of JSON for each URL, in order."""

import base64
import json
import re
import struct
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

from postproc._findings import Error, Location, counted
from postproc._releases.key_words import KeyWords
from postproc._releases.model import Content, Feed, LeftOut, MovedAnchor, Release, ReleaseEntry, Section, Wildcard
from postproc._releases.words import plain_titles
from postproc._urls import Base, Url

FORMAT = "postproc-snapshot"
VERSION = 3
# The top byte of a section's first number holds these flags, and the count of its triples.
_DEFINITION = 0x80
_TITLE = 0x40
# The header or a URL's line, even behind the markers of a merge.
_OWN_LINE = re.compile(rf'\A\{{|"format": *"{FORMAT}"|^\{{"url":', re.MULTILINE)


def is_snapshot(text: str, *, intact: bool = False) -> bool:
    """Unless its start must be `intact`, true of a damaged one too, which must not pass for a list of URLs."""
    head = text[:4000].lstrip()
    if intact:
        return head.startswith(f'{{"format": "{FORMAT}"')
    return _OWN_LINE.search(head) is not None


def _checksum(lines: list[str]) -> str:
    return f"{crc32(''.join(lines).encode()):08x}"


def render_snapshot(release: Release) -> bytes:
    key_words = KeyWords(release.entries)
    lines = [_line(path, entry, key_words) for path, entry in sorted(release.entries.items())]
    header = {"format": FORMAT, "version": VERSION, "checksum": _checksum(lines), "other_files": release.other_files}
    if release.address:
        header["address"] = release.address.shown
    if release.wildcards:
        header["wildcards"] = {source: (example.path, target) for source, example, target in release.wildcards}
    if release.left_out:
        header["left_out"] = {why.name.lower(): release.left_out[why] for why in LeftOut if why in release.left_out}
    return "\n".join([json.dumps(header), *lines, ""]).encode()


def _pack(numbers: Sequence[int]) -> bytes:
    return struct.pack(f">{len(numbers)}I", *numbers)


def _unpack(text: str) -> tuple[int, ...]:
    data = base64.b64decode(text, validate=True)
    return struct.unpack(f">{len(data) // 4}I", data)


def _line(path: str, entry: ReleaseEntry, key_words: KeyWords) -> str:
    fields: dict[str, object] = {"url": path, "to": entry.redirect, "digest": entry.digest}
    if content := entry.content:
        numbers = [content.size, content.checksum, len(content.triples), *content.triples]
        for section in entry.sections:
            flags = len(section.triples) | _DEFINITION * section.is_definition | _TITLE * section.is_title
            numbers += (flags << 24 | section.heading, *section.triples)
        headed = [section for section in entry.sections if not section.is_definition]
        texts: list[Content | Section] = [content, *headed]
        fields |= {
            "label": content.label,
            # Nearly always the title can be worked out from the label.
            "title": "" if plain_titles([content.label]) == [content.title] else content.title,
            "topic": content.topic,
            "lang": content.language,
            "anchors": [section.ids if section.ids[1:] else section.ids[0] for section in entry.sections],
            "serial": entry.serial_anchors,
            "headings": [section.label for section in headed],
            "words": b",".join(b" ".join(key_words.of(text)) for text in texts).decode(),
            "canonical": entry.canonical,
            "text": base64.b64encode(_pack(numbers)).decode(),
        }
    fields |= {"feeds": dict(entry.feeds), "permanent": entry.is_permanent, "by_name": entry.is_linked_by_name}
    fields |= {"passes_anchors": entry.passes_anchors_on, "moved": dict(entry.moved_anchors)}
    fields = {name: value for name, value in fields.items() if value or name == "url"}
    line = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    # A file name that is not UTF-8 comes out as the JSON escape of its surrogate.
    return line.encode(errors="backslashreplace").decode()


def parse_snapshot(text: str, file: str) -> Release:
    hint = "restore it from version control, or run `postproc snapshot` on that release again"
    numbered = enumerate(map(str.strip, text.replace("\r\n", "\n").replace("\r", "\n").split("\n")), 1)
    (_, first), *lines = [(number, line) for number, line in numbered if line]
    try:
        header = json.loads(first)
        if header["format"] != FORMAT:
            raise ValueError
        version = header["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Error(f"{file} is not a snapshot, or its first line is damaged; {hint}") from None
    if version not in range(1, VERSION + 1):
        problem = f"{file} is a snapshot of version {version!r}, and this postproc reads up to {VERSION}"
        raise Error(f"{problem}; upgrade postproc")
    try:
        if header.get("checksum") != _checksum([line for _, line in lines]):
            raise ValueError
        entries = {}
        for number, line in lines:
            fields = json.loads(line)
            path = _string(fields["url"])
            entries[path] = _entry(fields)._replace(
                listed_at=Location(file, number, text=path),
                is_permanent=bool(fields.get("permanent")),
                passes_anchors_on=bool(fields.get("passes_anchors")),
                is_linked_by_name=bool(fields.get("by_name")),
                moved_anchors=tuple(MovedAnchor(name, _url(to)) for name, to in fields.get("moved", {}).items()),
            )
        address = Base.parse(header["address"]) if "address" in header else None
        wildcards = tuple(
            Wildcard(source, Url(_string(example)), _url(target))
            for source, (example, target) in header.get("wildcards", {}).items()
        )
        left_out = {LeftOut[name.upper()]: int(count) for name, count in header.get("left_out", {}).items()}
        notes = tuple(f"the snapshot's crawl left out {counted(n, 'URL')} {why.value}" for why, n in left_out.items())
        other_files = int(header.get("other_files", 0))
        return Release(entries, notes, other_files=other_files, address=address, wildcards=wildcards, left_out=left_out)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error):
        raise Error(f"{file} is damaged: it was cut short, edited or merged; {hint}") from None


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _url(parts: list[object]) -> Url:
    path, query, fragment, external = parts
    return Url(_string(path), _string(query), _string(fragment), bool(external))


def _entry(fields: dict[str, Any]) -> ReleaseEntry:
    if "to" in fields:
        return ReleaseEntry(redirect=_url(fields["to"]))
    digest = _string(fields.get("digest", "")) or None
    feeds = tuple(Feed(file, _string(kind)) for file, kind in fields.get("feeds", {}).items())
    if "text" not in fields:
        return ReleaseEntry(digest=digest, feeds=feeds)
    size, checksum, count, *numbers = _unpack(fields["text"])
    title, label, language = (_string(fields.get(name, "")) for name in ("title", "label", "lang"))
    title = title or plain_titles([label])[0]
    topic = {word: int(count) for word, count in fields.get("topic", {}).items()}
    # Version 1 has no key words, headings or feeds, and before version 3 a page has no digest.
    words = iter(_string(fields.get("words", "")).encode().split(b","))
    headings = map(_string, fields.get("headings", []))
    triples = tuple(numbers[:count])
    content = Content(title, topic, language, size, checksum, triples, next(words), label, has_key_words=True)
    sections = tuple(
        section if section.is_definition else section._replace(label=next(headings, ""), words=next(words, b""))
        for section in _sections(fields.get("anchors", []), numbers, count)
    )
    serial = tuple(map(_string, fields.get("serial", [])))
    canonical = _string(fields.get("canonical", "")) or None
    return ReleaseEntry(content, sections, digest=digest, feeds=feeds, serial_anchors=serial, canonical=canonical)


def _sections(anchors: list[Any], numbers: list[int], start: int) -> Iterator[Section]:
    for ids in anchors:
        flags, heading = divmod(numbers[start], 1 << 24)
        end = start + 1 + flags % _TITLE
        names = (ids,) if isinstance(ids, str) else tuple(map(_string, ids))
        triples = tuple(numbers[start + 1 : end])
        yield Section(names, heading, triples, is_definition=bool(flags & _DEFINITION), is_title=bool(flags & _TITLE))
        start = end
