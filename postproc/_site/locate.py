"""Find where a URL stands in a file. Only failures need this, so it parses the file a second time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from html import escape, unescape

from postproc._findings import Location
from postproc._site import html
from postproc._site.css import css_urls, decode_stylesheet
from postproc._site.references import IGNORE_ATTRIBUTE, Reference, WrittenLink, all_references
from postproc._site.site import Site, read_file
from postproc._text import SourceText
from postproc._urls import is_page

_VALUE_START = re.compile(r"""[^=]*=\s*(["']?)\s*""")
_CSS_START = re.compile(r"""(?:url\(\s*)?["']?\s*""", re.IGNORECASE)
_XML_LOCATION = re.compile(r"<(?:\w+:)?loc>\s*(?:<!\[CDATA\[\s*)?([^<]*?)\s*(?:<|\]\]>)")


def trimmed(text: str) -> str:
    return text.strip(html.SPACE)


def locate(name: str, wanted: Collection[WrittenLink]) -> Iterator[tuple[WrittenLink, Location]]:
    """Each place in the file `name` that holds one of the `wanted` links."""
    try:
        data = read_file(name)
    except OSError:
        return
    if is_page(name):
        yield from sorted(_in_page(name, data, wanted), key=lambda found: (found[1].line or 0, found[1].column or 0))
    elif name.lower().endswith(".css"):
        source = SourceText(name, decode_stylesheet(data).replace("\f", " "))
        for found in css_urls(source.text):
            if (key := WrittenLink("anchor" if found.wants_anchor else "file", found.url)) in wanted:
                start = _skip(_CSS_START, source.text, source.offset(found.line, found.column))
                yield key, source.span(start, start + len(found.url), text=trimmed(found.url))
    elif not name.endswith(".gz"):
        source = SourceText(name, data.decode("utf-8-sig", "replace"))
        for match in _XML_LOCATION.finditer(source.text):
            if (key := WrittenLink("file", unescape(match[1]))) in wanted:
                yield key, source.span(*match.span(1), text=key.text)


def _skip(expression: re.Pattern[str], text: str, start: int) -> int:
    match = expression.match(text, start)
    return match.end() if match else start


def _in_page(name: str, data: bytes, wanted: Collection[WrittenLink]) -> Iterator[tuple[WrittenLink, Location]]:
    document = html.parse(data, spans=True)
    source = SourceText(name, html.source_text(data, document))
    document.remove(f"[{IGNORE_ATTRIBUTE}]")
    # One attribute may hold a URL several times; each search goes on from the last.
    last: tuple[html.Element | None, str | None] = (None, None)
    resume = 0
    for element, reference in all_references(document, {text for _, text in wanted}):
        if (key := WrittenLink(reference.kind, reference.text)) in wanted:
            resume = resume if (element, reference.attribute) == last else 0
            last = (element, reference.attribute)
            if span := _span(source.text, element, reference, resume):
                resume = span[1]
                yield key, source.span(*span, text=trimmed(reference.text))
            else:
                yield key, Location(name, text=trimmed(reference.text))


def _span(text: str, element: html.Element, reference: Reference, resume: int) -> tuple[int, int] | None:
    place = element.source_location
    if place is None:
        return None
    if reference.attribute is None:
        start, end = place.start_tag.end_offset, place.end_tag.start_offset if place.end_tag else len(text)
    else:
        span = place.attrs.get(reference.attribute, place.start_tag)
        value = _VALUE_START.match(text, span.start_offset, span.end_offset)
        start, end = (value.end(), span.end_offset - len(value[1])) if value else (span.start_offset, span.end_offset)
        if element.attr(reference.attribute) == reference.text:
            return start, max(start, start + len(text[start:end].rstrip()))
    url = trimmed(reference.text)
    for written in (url, escape(url, quote=False)):
        at = text.find(written, max(start, resume), end)
        # Skip a match that is only the end of a longer URL.
        while at > start and text[at - 1] not in "(\"',=; \t\n":
            at = text.find(written, at + 1, end)
        if at >= 0:
            return at, at + len(written)
    return start, end


def locate_redirect(site: Site, file: str, label: str) -> Location:
    """The refresh of a redirect page."""
    for _, place in locate(site.listing.on_disk(file), {WrittenLink("anchor", site.page(file).refresh or "")}):
        return replace(place, label=label)
    return Location(site.listing.on_disk(file), label=label)
