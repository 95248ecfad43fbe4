"""Which attributes of which elements a browser follows."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from postproc._site import html
from postproc._site.css import css_urls
from postproc._site.html import Document, Element
from postproc._site.redirect_script import read_script

IGNORE_ATTRIBUTE = "data-postproc-ignore"

# Attributes whose fragment names an anchor, and those whose fragment is for the viewer: `logo.svg#only-dark`.
_NAVIGATES = {"a": "href", "area": "href", "iframe": "src", "frame": "src", "object": "data", "embed": "src"}
_LOADS = {
    "img": ("src",),
    "script": ("src",),
    "link": ("href",),
    "video": ("src", "poster"),
    "audio": ("src",),
    "source": ("src",),
    "track": ("src",),
    "input": ("src",),
    "form": ("action",),
}
_SRCSET = {"img": "srcset", "source": "srcset", "link": "imagesrcset"}
_SVG_LOADS = frozenset({"image", "feImage", "script"})
_SVG_POINTS = frozenset({"use", "textPath", "mpath"})
_SOCIAL = re.compile(r"og:url|(?:og|twitter):(?:image|video|audio)(?::url|:secure_url|:src)?")
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|(?:[^,(]++|\([^)]*+\)?)*+)", re.ASCII)

_SVG_TAGS = _SVG_LOADS | _SVG_POINTS
# The elements that may hold a reference, apart from `<a href>` and those that only have a style.
_TAGS = sorted({*_NAVIGATES, *_LOADS, "style"} - {"a"})
# Only SVG has another attribute for the URL of an `<a>`.
_ONLY_IN_SVG = ", ".join([*sorted(_SVG_TAGS - {"script"}), "a:not([href])"])
_LINKING_META = 'meta:is([http-equiv="refresh" i], [property*=":"], [name*=":"])'
# Those whose references follow from their markup, wherever they stand.
_REPEATED_TAGS = ("link", "script", "img", "input")
_OTHER_TAGS = [tag for tag in _TAGS if tag not in _REPEATED_TAGS]
# A tag with a `data:` URL can be megabytes long.
_LONGEST_KEPT = 500
_PAINTS = ("fill", "stroke", "filter", "clip-path", "mask", "cursor", "marker-start", "marker-mid", "marker-end")
_HAS_BACKGROUND = frozenset({"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "marquee"})
# No URL in CSS goes without a bracket.
_STYLED = '[style*="("]'
_PAINTED = ", ".join(f'[{name}*="url("]:not([{name}*="(#"])' for name in _PAINTS)


class Reference(NamedTuple):
    """A URL as written. `kind` says what becomes of its fragment."""

    text: str
    # "anchor": looked up. "file": not looked up. "element": looked up, and on its own it ignores <base>.
    # "empty": there is no URL.
    kind: str
    # None for the text of the element.
    attribute: str | None


ByMarkup = dict[str, list[Reference]]


class WrittenLink(NamedTuple):
    """A reference without its element: enough to find it again in its file."""

    kind: str
    text: str

    def by_tab(self, same_tab: bool) -> "WrittenLink":
        """Narrowed to the uses that open in the same tab, or to the others. A router takes over only the first."""
        if self.kind != "anchor":
            return self
        return WrittenLink("same-tab" if same_tab else "other-tab", self.text)


def references(element: Element) -> Iterable[Reference]:
    """Every reference of one element, but for those of its style."""
    tag = element.tag
    if tag == "meta":
        return _meta(element)
    if tag == "style":
        is_css = (element.attr("type") or "text/css").lower() == "text/css"
        return _css(element.text if is_css else "", None)
    if tag == "iframe" and (inner := element.attr("srcdoc")) is not None:
        return _inner_page(inner)
    found = _attribute_references(element, tag) if _is_fetched(element, tag) else ()
    return chain(found, _form_action(element)) if tag in ("button", "input") else found


def _inner_page(markup: str) -> Iterator[Reference]:
    """The links of a `srcdoc`, which start at the outer page's address."""
    for _, reference in all_references(html.parse(markup)):
        if not reference.text.startswith("#"):
            yield reference._replace(attribute="srcdoc")


def _attribute_references(element: Element, tag: str) -> Iterator[Reference]:
    if (attribute := _NAVIGATES.get(tag)) and (text := element.attr(attribute)) is not None:
        yield Reference(text, "anchor", attribute)
    elif tag == "a" or tag in _SVG_TAGS:
        attribute = "href" if element.attr("href") is not None else "xlink:href"
        if (text := element.attr(attribute)) and element.namespace.value == "svg":
            if not (text.startswith("#") and element.closest("template")):
                kind = "anchor" if tag == "a" else "element" if tag in _SVG_POINTS else "file"
                yield Reference(text, kind, attribute)
            return
    # In a `<picture>`, a `<source>` has only its `srcset`.
    is_in_picture = tag == "source" and element.closest("picture") is not None
    for attribute in () if is_in_picture else _LOADS.get(tag, ()):
        if (text := element.attr(attribute)) and text.strip(html.SPACE):
            yield Reference(text, "file", attribute)
    if (attribute := _SRCSET.get(tag)) and (text := element.attr(attribute)):
        yield from (Reference(url, "file", attribute) for url in _srcset_urls(text))


def _form_action(control: Element) -> Iterator[Reference]:
    """A submit button may send its form to an address of its own."""
    text = control.attr("formaction") or ""
    # With the attribute `form`, it belongs to another form than the one around it.
    if not text.strip(html.SPACE) or control.attr("form") is not None:
        return
    form = control.closest("form")
    kind = (control.attr("type") or "").lower()
    submits = kind in ("submit", "image") or (control.tag == "button" and kind not in ("button", "reset"))
    if submits and form is not None and _is_get(control.attr("formmethod") or form.attr("method")):
        yield Reference(text, "file", "formaction")


def _style_references(element: Element) -> Iterator[Reference]:
    """The references of the `style` attribute, and of the attributes that stand for a CSS property."""
    yield from _css(element.attr("style") or "", "style")
    if element.tag in _HAS_BACKGROUND and (text := element.attr("background")) and text.strip(html.SPACE):
        yield Reference(text, "file", "background")
    for name in _PAINTS if element.namespace.value == "svg" else ():
        yield from (Reference(found.url, "anchor", name) for found in css_urls(element.attr(name) or ""))


def all_references(root: Document, hrefs: Container[str] | None = None) -> Iterator[tuple[Element, Reference]]:
    """Every reference; of `<a href>`, only those in `hrefs`."""
    for element in _linking_elements(root, _TAGS):
        yield from ((element, reference) for reference in references(element))
    for element in _styled_elements(root):
        yield from ((element, reference) for reference in _style_references(element))
    for element in root.select("a[href]"):
        if hrefs is None or element.attr("href") in hrefs:
            yield from ((element, reference) for reference in references(element))


def other_references(root: Document, by_markup: ByMarkup) -> list[Reference]:
    """All but those of `<a href>`, which are most of a page's links, and which `html.anchor_hrefs` gives in bulk.

    Themes repeat most of these tags on every page, so `by_markup` keeps their references for the next one.
    """
    found: list[Reference] = []
    for element in _by_tag(root, _REPEATED_TAGS):
        markup = element.html
        known = by_markup.get(markup)
        if known is None:
            known = list(references(element))
            if _is_worth_keeping(markup):
                by_markup[markup] = known
        found += known
    for element in _linking_elements(root, _OTHER_TAGS):
        found += references(element)
    for element in _styled_elements(root):
        found += _style_references(element)
    return found


def _is_worth_keeping(markup: str) -> bool:
    # A script's `href` counts only within SVG, and a `formaction` only in some forms.
    depends_on_place = "formaction" in markup or (markup.startswith("<script") and "href" in markup)
    return len(markup) < _LONGEST_KEPT and not depends_on_place


def _linking_elements(root: Document, tags: Iterable[str]) -> Iterator[Element]:
    buttons = root.select("button[formaction]")
    return chain(_by_tag(root, tags), root.select(_LINKING_META), buttons, _within_svg(root, _ONLY_IN_SVG))


def _styled_elements(root: Document) -> Iterable[Element]:
    return dict.fromkeys(root.select(_STYLED) + root.select("[background]") + _within_svg(root, _PAINTED))


def _by_tag(root: Document, tags: Iterable[str]) -> Iterator[Element]:
    """A search for one HTML tag uses the document's index, so a dozen of them cost less than one walk."""
    return chain(*map(root.find_all, tags))


def _within_svg(root: Document, selector: str) -> list[Element]:
    found: list[Element] = []
    for svg in root.find_all("svg"):
        # An image within another has been searched already.
        if svg.parent is not None and svg.parent.closest("svg") is None:
            if svg.matches(selector):
                found.append(svg)
            found += svg.select(selector)
    return found


def named_references(root: Document, attributes: Sequence[str]) -> Iterator[tuple[Element, Reference]]:
    """Those in the attributes that `[check] attributes` names. One that ends in `srcset` holds a list."""
    for attribute in attributes:
        for element in root.select("[" + re.sub(r"[.:]", r"\\\g<0>", attribute) + "]"):
            text = element.attr(attribute) or ""
            is_known = any(known.attribute == attribute for known in references(element))
            if text.strip(html.SPACE) and not is_known:
                texts = _srcset_urls(text) if attribute.endswith("srcset") else [text]
                yield from ((element, Reference(url, "file", attribute)) for url in texts)


def script_references(root: Document) -> Iterator[tuple[Element, Reference]]:
    """The targets in a script that redirects the page or its sections."""
    for element in root.select(html.OTHERS_SCRIPTS):
        if (script := read_script(element.text)) and script.urls and html.read_page(root).script:
            yield from ((element, Reference(url, "anchor", None)) for url in script.urls)


def empty_references(root: Document) -> Iterator[tuple[Element, Reference]]:
    for element in root.select("[href], [src]"):
        for attribute in ("href", "src"):
            if (text := element.attr(attribute)) is not None and not text.strip(html.SPACE) and element.tag != "base":
                yield element, Reference("", "empty", attribute)


def _srcset_urls(text: str) -> list[str]:
    return [candidate[1] for candidate in _CANDIDATE.finditer(text.rstrip(html.SPACE + ","))]


@lru_cache(maxsize=256)
def _is_fetched_relation(rel: str) -> bool:
    relations = set(rel.lower().split()) - {"preconnect", "dns-prefetch", "pingback", "profile", "webmention"}
    return any(not relation.startswith("schema.") for relation in relations)


def _is_fetched(element: Element, tag: str) -> bool:
    if tag == "link":
        return _is_fetched_relation(element.attr("rel") or "")
    if tag == "script":
        kind = (element.attr("type") or "").strip().lower()
        return kind in ("", "module") or "javascript" in kind or "ecmascript" in kind
    if tag == "input":
        return (element.attr("type") or "").lower() == "image"
    if tag == "form":
        return _is_get(element.attr("method"))
    return True


def _is_get(method: str | None) -> bool:
    """No static file takes a POST."""
    return (method or "get").lower() == "get"


def _meta(element: Element) -> Iterator[Reference]:
    if refresh := html.read_refresh(element):
        if refresh.url:
            yield Reference(refresh.url, "anchor", "content")
    elif _SOCIAL.fullmatch(element.attr("property") or element.attr("name") or "") and (
        text := element.attr("content")
    ):
        yield Reference(text, "file", "content")


def _css(css: str, attribute: str | None) -> Iterator[Reference]:
    for found in css_urls(css, inline=attribute is not None):
        yield Reference(found.url, "anchor" if found.wants_anchor else "file", attribute)
