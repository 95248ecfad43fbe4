"""Sitemaps and their index files, as sitemaps.org defines them."""

import io
import zlib
from typing import NamedTuple
from xml.parsers import expat

from postproc import _limits


class BadSitemapError(ValueError):
    """Bytes that are not a sitemap. The message can follow the file's name and a colon."""


class NotSitemapError(BadSitemapError):
    """XML of another kind."""


class Sitemap(NamedTuple):
    """The URLs that one sitemap file lists."""

    # An index lists other sitemaps instead of pages.
    is_index: bool
    urls: list[str]
    # The line of each URL.
    lines: list[int]


def unzipped(data: bytes) -> bytes:
    """The content of a gzip file; any other bytes as they are."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip

    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_limits.LIST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise BadSitemapError("this gzip file is damaged") from None
    if len(data) > _limits.LIST_BYTES:
        raise BadSitemapError(f"it unpacks to over the limit of {_limits.LIST_BYTES // _limits.MEGABYTE} MB")
    return data


def read_sitemap(data: bytes) -> Sitemap:
    """The `<loc>` of each entry, gzipped or not. Those of extensions, such as images, lie deeper and are left out."""
    data = unzipped(data)
    # Templates often leave blank lines before the XML declaration, which search engines forgive.
    body = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    skipped = data.count(b"\n", 0, len(data) - len(body))
    parser = expat.ParserCreate()
    parser.buffer_text = True
    open_tags: list[str] = []
    entries: list[tuple[int, list[str]]] = []
    roots: list[str] = []

    def start(tag: str, _attributes: object) -> None:
        open_tags.append(tag.rpartition(":")[2])
        if len(open_tags) == 1:
            if open_tags[0] not in ("urlset", "sitemapindex"):
                raise NotSitemapError(f"this is not a sitemap: it starts with <{tag}>, not <urlset> or <sitemapindex>")
            roots.append(open_tags[0])
        elif in_location():
            entries.append((parser.CurrentLineNumber + skipped, []))

    def in_location() -> bool:
        return len(open_tags) == 3 and open_tags[2] == "loc"

    def refuse_entity(*_: object) -> None:
        raise BadSitemapError("a sitemap cannot declare XML entities")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: open_tags.pop()
    parser.CharacterDataHandler = lambda text: entries[-1][1].append(text) if in_location() else None
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(body, True)
    except expat.ExpatError as problem:
        fault = expat.ErrorString(problem.code)
        raise BadSitemapError(f"line {problem.lineno + skipped} is not valid XML: {fault}") from None
    except BadSitemapError:
        raise
    except (ValueError, LookupError):
        raise BadSitemapError("its encoding cannot be read; save it as UTF-8") from None
    found = [(line, url) for line, parts in entries if (url := "".join(parts).strip())]
    return Sitemap(roots == ["sitemapindex"], [url for _, url in found], [line for line, _ in found])


def sitemap_urls(data: bytes) -> list[str]:
    return read_sitemap(data).urls
