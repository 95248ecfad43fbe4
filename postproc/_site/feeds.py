"""The URLs in RSS and Atom feeds, and in `robots.txt`."""

import re
from contextlib import suppress
from typing import NamedTuple
from xml.parsers import expat

ROBOTS_FILE = "robots.txt"
FEED_ENDINGS = (".xml", ".rss", ".atom", ".rdf")

_FEED_ROOTS = ("rss", "feed", "RDF")
# An item's `guid` and `id` are left out: they are names, which must stay the same when a page moves.
_URL_IN_TEXT = ("link", "url", "comments", "icon", "logo")
_URL_IN_ATTRIBUTE = {"link": "href", "enclosure": "url"}
_SITEMAP_LINE = re.compile(r"\s*sitemap\s*:\s*([^\s#]+)", re.IGNORECASE)


class ListedUrl(NamedTuple):
    """A URL, and the line on which it or its element starts."""

    url: str
    line: int


class _NotFeedError(Exception):
    pass


def robots_urls(data: bytes) -> list[ListedUrl]:
    lines = enumerate(re.split(r"\r\n?|\n", data.decode("utf-8-sig", "replace")), 1)
    return [ListedUrl(match[1], number) for number, line in lines if (match := _SITEMAP_LINE.match(line))]


def feed_urls(data: bytes) -> list[ListedUrl]:
    """None for XML of another kind. Of a feed that is not well-formed, those before the fault."""
    # Templates often leave blank lines before the XML declaration, which feed readers forgive.
    body = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    skipped = data.count(b"\n", 0, len(data) - len(body))
    parser = expat.ParserCreate()
    # With this, an HTML entity such as `&nbsp;` is passed over.
    parser.UseForeignDTD(True)
    open_tags: list[str] = []
    found: list[tuple[int, list[str]]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if not open_tags and name not in _FEED_ROOTS:
            raise _NotFeedError
        url = attributes.get(_URL_IN_ATTRIBUTE.get(name, ""))
        # Extensions have tags of the same names, such as a count in `slash:comments`.
        is_in_text = url is None and tag in _URL_IN_TEXT
        open_tags.append(tag if is_in_text else "")
        if url is not None or is_in_text:
            found.append((parser.CurrentLineNumber + skipped, [url or ""]))

    def refuse_entity(*_: object) -> None:
        raise _NotFeedError

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: open_tags.pop()
    parser.CharacterDataHandler = lambda text: found[-1][1].append(text) if open_tags[-1] else None
    parser.EntityDeclHandler = refuse_entity
    with suppress(_NotFeedError, expat.ExpatError, ValueError, LookupError):
        parser.Parse(body, True)
    return [ListedUrl(url, line) for line, parts in found if (url := "".join(parts).strip())]
