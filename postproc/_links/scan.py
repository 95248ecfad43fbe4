"""The work of one worker: parse a batch of files, and resolve each distinct link once per folder."""

import zlib
from array import array
from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from postproc._generators import Generator
from postproc._hosts.url_mapping import UrlMapping
from postproc._links.markup_checks import Remark, markup_remarks
from postproc._site import html, other_files
from postproc._site.page import Page
from postproc._site.references import (
    IGNORE_ATTRIBUTE,
    STYLED,
    TAGS,
    Reference,
    WrittenLink,
    all_references,
    named_references,
    painted,
    references,
    style_references,
)
from postproc._site.sample import is_made_by
from postproc._site.site import read_file
from postproc._site.sitemap import BadSitemapError
from postproc._urls import Base, Url, folder_of, is_absolute, is_page, joiner

# A link's target is the browser's address for it, as one string, since those are cheap to send and to compare.
# A first character can say more. Only `TargetReader` reads it.
_INSIDE = "/"  # stands for the site's address
_LEAVES = "!"  # a relative link that leads out of the site's sub-path
_MALFORMED = "?"  # followed by text that is not a URL

_TRIMMED = "".join(map(chr, range(0x21)))
_RARE = f"{STYLED}, [{IGNORE_ATTRIBUTE}]"
_TAGS = TAGS | {"svg"}
_REPEATED = frozenset({"link", "meta", "img", "script", "input"})


class ScanSettings(NamedTuple):
    """All that a worker needs to know."""

    root: str
    base: Base
    urls: UrlMapping
    # Further attributes that hold a URL.
    attributes: tuple[str, ...] = ()
    # Those of the optional checks that are on.
    codes: frozenset[str] = frozenset()
    has_router: bool = False
    # If it is known, only its pages have the router.
    generator: Generator | None = None


class Scanned(NamedTuple):
    """What one file holds."""

    page: Page
    # Numbers into the batch's two lists.
    links: Sequence[int]
    # Links to an anchor of the page itself that is there, which need no more thought.
    settled: int = 0
    ignored: int = 0
    # How many of the links, from the first, a click on which the site's router handles.
    routed: int = 0
    remarks: Sequence[Remark] = ()


class Packed:
    """A list of strings without NUL, compressed: a large site's URLs would fill much of the parent's memory."""

    def __init__(self, strings: Sequence[str]) -> None:
        self._data = zlib.compress("\0".join(strings).encode(), level=1)

    def unpack(self) -> list[str]:
        return zlib.decompress(self._data).decode().split("\0")


class Batch(NamedTuple):
    """The files that one worker read in one go. They share two lists, with an item for each distinct link."""

    files: dict[str, Scanned]
    texts: Packed
    targets: Packed

    def written_links(self) -> Callable[[int], WrittenLink]:
        """Gives the link with a number, as the file spells it."""
        texts = self.texts.unpack()
        return lambda number: WrittenLink(*texts[number].split(" ", 1))


class TargetReader:
    """Turns the scan's targets into URLs."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._root = base.address()

    def url(self, target: str) -> Url | None:
        """None if the link is not a URL."""
        if target[0] == _MALFORMED:
            return None
        return self._base.classify(self._root + target[1:] if target[0] == _INSIDE else target.removeprefix(_LEAVES))

    @staticmethod
    def leaves_site(target: str) -> bool:
        """Whether the link is relative, and leads out of the site's sub-path."""
        return target[0] == _LEAVES


def holds_links(file: str, base: Base) -> bool:
    return is_page(file) or other_files.may_hold_links(file, has_origin=base.known)


class _Numbers(dict[str, int]):
    """The number of each link text in the current folder. A hit, the usual case, never runs Python code."""

    def __init__(self, base: Base) -> None:
        self.base = base
        self.root = base.address()
        self.texts: list[str] = []
        self.targets: list[str] = []
        self.others: dict[tuple[str, str], int] = {}
        self.by_markup: dict[str, list[int]] = {}
        self.path = ""
        # The folder and the <base> that the numbers hold for.
        self.start: tuple[str, str | None] | None = None
        self.join: Callable[[str], str] = str

    def enter(self, path: str, base_href: str | None = None) -> None:
        self.path = path
        if (start := (folder_of(path), base_href)) != self.start:
            self.start = start
            self.join = joiner(self.base.document_address(path, base_href))
            self.clear()
            self.others.clear()
            self.by_markup.clear()

    def __missing__(self, text: str) -> int:
        if _is_own(text):
            return self.add_own("anchor", text)
        number = self[text] = self.add("anchor", text, self.join)
        return number

    def number(self, reference: Reference) -> int:
        text, kind, _ = reference
        if kind == "anchor":
            return self[text]
        if _is_own(text):
            return self.add_own(kind, text)
        if (number := self.others.get((kind, text))) is None:
            number = self.others[kind, text] = self.add(kind, text, self.join)
        return number

    def of_repeated(self, element: html.Element) -> list[int]:
        """Cache by the tag's HTML: themes repeat it, and serialising is cheaper than extracting its URLs."""
        markup = element.html
        if (numbers := self.by_markup.get(markup)) is None:
            found = list(references(element))
            numbers = list(map(self.number, found))
            if not any(_is_own(reference.text) for reference in found):
                self.by_markup[markup] = numbers
        return numbers

    def add_own(self, kind: str, text: str) -> int:
        base_href = None if self.start is None or (kind == "element" and text[:1] == "#") else self.start[1]
        return self.add(kind, text, joiner(self.base.document_address(self.path, base_href)))

    def add(self, kind: str, text: str, join: Callable[[str], str]) -> int:
        try:
            target = join(text)
        except ValueError:
            target = _MALFORMED + text
        if kind == "file":
            target = target.partition("#")[0]
        if target.startswith(self.root):
            target = _INSIDE + target[len(self.root) :]
        elif target.startswith(self.base.origin + "/") and not is_absolute(text.lstrip(_TRIMMED)):
            target = _LEAVES + target
        elif target.startswith("data:"):
            target, text = "data:", ""
        self.texts.append(f"{kind} {text}")
        self.targets.append(target)
        return len(self.targets) - 1


def _is_own(text: str) -> bool:
    """Whether a link starts at the page itself, and so means something else on the next page."""
    return text.lstrip(_TRIMMED)[:1] in "#?"


def scan(settings: ScanSettings, files: Sequence[str]) -> Batch:
    numbers = _Numbers(settings.base)
    scanned = []
    for file in files:
        try:
            data = read_file(f"{settings.root}/{file}")
            scanned.append(
                _scan_page(file, data, settings, numbers) if is_page(file) else _scan_other(file, data, numbers)
            )
        except OSError as problem:
            scanned.append(Scanned(Page(problem=problem.strerror), ()))
        except BadSitemapError as problem:
            scanned.append(Scanned(Page(problem=str(problem)), ()))
    return Batch(dict(zip(files, scanned, strict=True)), Packed(numbers.texts), Packed(numbers.targets))


def _scan_other(file: str, data: bytes, numbers: _Numbers) -> Scanned:
    numbers.enter(file)
    found = (Reference(link.text, link.kind, None) for link, _, _ in other_files.links_in(file, data))
    return Scanned(Page(), array("I", map(numbers.number, found)))


def _scan_page(file: str, data: bytes, settings: ScanSettings, numbers: _Numbers) -> Scanned:
    document = html.parse(data)
    page = html.read_page(document)
    numbers.enter(settings.urls.address(file), page.base_href)
    ignored = 0
    rare = document.select(_RARE)
    if any(element.attr(IGNORE_ATTRIBUTE) is not None for element in rare):
        ignored = sum(1 for _ in all_references(document))
        document.remove(f"[{IGNORE_ATTRIBUTE}]")
        ignored -= sum(1 for _ in all_references(document))
        rare = document.select(_RARE)

    on_page = set() if page.base_href else {"", "#", *("#" + page.ids.replace("\0", "\0#")).split("\0")}
    if "duplicate-anchor" in settings.codes:
        on_page -= {f"#{name}" for name in page.repeated_anchors}
    if settings.has_router and (settings.generator is None or is_made_by(document, settings.generator)):
        routed_hrefs, hrefs = html.anchor_hrefs_by_click(document)
    else:
        routed_hrefs, hrefs = [], html.anchor_hrefs(document)
    links = list(map(numbers.__getitem__, filterfalse(on_page.__contains__, routed_hrefs)))
    routed = len(links)
    links += map(numbers.__getitem__, filterfalse(on_page.__contains__, hrefs))
    settled = len(routed_hrefs) + len(hrefs) - len(links)

    links += _other_links(document, rare, numbers)
    links += (numbers.number(reference) for _, reference in named_references(document, settings.attributes))
    remarks = markup_remarks(document, file, page.base_href, settings.codes) if settings.codes else ()
    return Scanned(page, array("I", links), settled, ignored, routed, remarks)


def _other_links(document: html.Document, styled: list[html.Element], numbers: _Numbers) -> list[int]:
    """All but those of `<a href>`."""
    links: list[int] = []
    for element in document.iter_elements(_TAGS):
        tag = element.tag
        if tag in _REPEATED and (tag != "script" or element.attr("src")):
            links += numbers.of_repeated(element)
        elif tag != "svg":
            links += map(numbers.number, references(element))
        elif element.parent is not None and element.parent.closest("svg") is None:
            for link in element.select("a:not([href])"):
                links += map(numbers.number, references(link))
            styled += (shape for shape in painted(element) if not shape.matches(_RARE))
    for element in styled:
        links += map(numbers.number, style_references(element))
    return links
