"""The URLs that `all_references` finds besides those of `<a href>`, found quickly and without their elements."""

from collections import defaultdict
from itertools import chain

from postproc._site.html import Document, Element
from postproc._site.references import LINKING_META, STYLED, SVG_TAGS, TAGS, painted, references, style_references

# Themes repeat these tags on every page. All their URLs are of the kind "file".
_REPEATED = ("link", "img", "script[src]", "input[src]")
# The tags that `_REPEATED`, `LINKING_META` and the search within SVG leave. A search for one HTML tag uses the
# document's index, so all these searches together cost less than one walk through the page.
_OTHERS = sorted(TAGS - SVG_TAGS - {"link", "img", "input", "meta"})
_MOST_REMEMBERED = 2000
# A tag with a `data:` URL can be megabytes long.
_LONGEST_REMEMBERED = 500

# The URLs of repeated tags by their HTML, since serialising a tag is cheaper than extracting its URLs.
_remembered: dict[str, list[str]] = {}


def urls_by_kind(document: Document, styled: list[Element]) -> dict[str, list[str]]:
    """The URLs as written, not in the order of the page. `styled` must hold the elements that match `STYLED`."""
    files: list[str] = []
    for element in chain.from_iterable(map(document.select, _REPEATED)):
        known = _remembered.get(element.html)
        files += _remember(element) if known is None else known

    others = document.select(LINKING_META)
    others += chain.from_iterable(map(document.find_all, _OTHERS))
    painted_shapes: list[Element] = []
    for svg in document.find_all("svg"):
        if svg.parent is not None and svg.parent.closest("svg") is None:
            others += _linking_elements(svg)
            painted_shapes += [shape for shape in painted(svg) if not shape.matches(STYLED)]
    found = defaultdict(list, file=files)
    for text, kind, _ in chain(*map(references, others), *map(style_references, styled + painted_shapes)):
        found[kind].append(text)
    return found


def _linking_elements(svg: Element) -> list[Element]:
    """The SVG elements that may hold a URL, except `script[src]` and `a[href]`, which the searches for HTML find."""
    elements = [each for each in svg.iter_elements(SVG_TAGS) if not each.matches("script[src]")]
    return elements + svg.select("a:not([href])")


def _remember(element: Element) -> list[str]:
    if len(_remembered) >= _MOST_REMEMBERED:
        _remembered.clear()
    urls = [reference.text for reference in references(element)]
    markup = element.html
    # A script's `href` counts only within SVG, and its markup does not say whether it is there.
    if len(markup) < _LONGEST_REMEMBERED and not (element.tag == "script" and "href" in markup):
        _remembered[markup] = urls
    return urls
