"""The HTML parser. No other module imports it."""

import json
import re
from collections.abc import Iterator
from typing import cast

import turbohtml
import webencodings
from turbohtml import Document, Element

from postproc._site.page import MARK_VERSION, Mark, Page

__all__ = ["Document", "Element"]

SPACE = " \t\n\r\f"

# From the HTML standard's "shared declarative refresh steps".
_REFRESH = re.compile(r"\s*(?=[\d.])(\d*)[\d.]*(?:(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(.*))?", re.I | re.S | re.A)
_IDS = turbohtml.XPath("//@id")
_HREFS = turbohtml.XPath("//a/@href")
_FACT_TAGS = frozenset({"title", "base", "meta", "script"})


def parse(data: bytes | str, *, spans: bool = False) -> Document:
    """The tree that a browser builds, less the inert content of templates."""
    document = turbohtml.parse(data, positions=spans, source_locations=spans, allow_declarative_shadow_roots=False)
    for template in document.select("template"):
        if template.attr("shadowrootmode") is None:
            template.extract()
        else:
            # The links of a shadow tree are live, but no fragment reaches its ids.
            for element in template.select("[id], a[name]"):
                element.attrs.pop("id", None)
                element.attrs.pop("name", None)
    return document


def source_text(data: bytes, document: Document) -> str:
    """The text to which the document's offsets refer."""
    text: str = webencodings.decode(data, document.encoding or "utf-8")[0]
    return text.replace("\r\n", "\n").replace("\r", "\n")


def anchor_hrefs(document: Document) -> list[str]:
    """The bulk of a page's links, without a Python object for each element."""
    return cast("list[str]", _HREFS(document))


def read_refresh(meta: Element) -> tuple[bool, str] | None:
    """Whether a `<meta>` refreshes at once, and to which URL."""
    if (meta.attr("http-equiv") or "").lower() != "refresh":
        return None
    match = _REFRESH.fullmatch(meta.attr("content") or "")
    if match is None:
        return None
    url = match[2] or ""
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    return not match[1].strip("0"), url.strip(SPACE)


def read_page(document: Document) -> Page:
    title = base_href = refresh = None
    needs_script = False
    scripts: list[Element] = []
    marked: list[Element] = []
    for element in document.iter_elements(_FACT_TAGS):
        tag = element.tag
        if tag == "script":
            (scripts if element.attr("data-postproc") is None else marked).append(element)
        elif tag == "meta":
            if element.attr("name") == "postproc":
                marked.append(element)
            elif refresh is None and (refresh := read_refresh(element)):
                needs_script = element.closest("noscript") is not None
        elif tag == "base":
            base_href = element.attr("href") if base_href is None else base_href
        elif title is None and element.namespace is turbohtml.Namespace.HTML:
            title = " ".join(element.text.split())
    target = refresh[1] if refresh and refresh[0] and not refresh[1].startswith("#") else None
    code = "".join(script.text for script in scripts) if target else ""
    # A refresh for readers without scripts, with no script to match, is a fallback in a real page.
    if needs_script and "location" not in code:
        target = None
    ids = cast("list[str]", _IDS(document))
    ids += (element.attr("name") or "" for element in document.select("a[name]"))
    marks = tuple(_marks(marked)) if marked else ()
    return Page("\0".join(ids), title or "", base_href, target or None, "location.hash" in code, marks)


def _marks(elements: list[Element]) -> Iterator[Mark]:
    pages: dict[str, str | None] = {}
    sections: dict[str, dict[str, str]] = {}
    for element in elements:
        root = element.attr("data-root")
        if root is None or element.attr("content" if element.tag == "meta" else "data-postproc") != MARK_VERSION:
            continue
        if element.tag == "meta":
            pages[root] = element.attr("data-to")
            continue
        try:
            listed = json.loads(element.attr("data-sections") or "[]")
            sections[root] = {str(name): str(target) for name, target in listed}
        except (ValueError, TypeError, RecursionError):
            sections[root] = {}
    for root in sorted(pages.keys() | sections.keys()):
        yield Mark(root, root in pages, pages.get(root), sections.get(root, {}))
