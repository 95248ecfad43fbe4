"""The work of one worker: parse a batch of files, and resolve each distinct link once per folder."""

import re
from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

from postproc._hosts.table import Host
from postproc._site import html
from postproc._site.css import css_urls, decode_stylesheet
from postproc._site.page import Page
from postproc._site.references import (
    IGNORE_ATTRIBUTE,
    STYLED,
    TAGS,
    Reference,
    all_references,
    references,
    style_references,
)
from postproc._site.site import read_file
from postproc._site.sitemap import BadSitemapError, NotSitemapError, sitemap_urls
from postproc._urls import Base, folder_of, is_absolute, is_page, joiner

# A target is a browser's address for a link, but for these first characters.
INSIDE = "/"  # stands for the site's address
LEAVES = "!"  # a relative link that leads out of the site's sub-path
MALFORMED = "?"  # followed by text that is not a URL
# The number of every link to an anchor of its own page that is there, which needs no more thought.
SETTLED = 0

_SITEMAP = re.compile(r"(?:.*/)?sitemap[^/]*\.xml")
_TRIMMED = "".join(map(chr, range(0x21)))
_RARE = f"{STYLED}, [{IGNORE_ATTRIBUTE}]"
_TAGS = TAGS | {"svg"}


class Batch(NamedTuple):
    """Links are numbers into two lists that the batch's files share, each kept as one string joined by NUL."""

    files: Sequence[str]
    pages: list[Page]
    links: "list[array[int]]"
    ignored: list[int]
    # "kind text", as `locate` wants them.
    texts: str
    targets: str


def holds_links(file: str, base: Base) -> bool:
    return is_page(file) or file.lower().endswith(".css") or (base.known and _SITEMAP.fullmatch(file) is not None)


class _Numbers(dict[str, int]):
    """The number of each link text in the current folder. A hit, the usual case, never runs Python code."""

    def __init__(self, base: Base) -> None:
        self.base = base
        self.root = base.address()
        self.texts = [""]
        self.targets = [""]
        self.others: dict[tuple[str, str], int] = {}
        self.folder = self.address = self.own_address = ""
        self.join: Callable[[str], str] = str
        self.page = Page()
        self.ids: set[str] | None = None

    def enter(self, path: str, page: Page) -> None:
        self.page, self.ids = page, None
        self.own_address = self.base.address(path)
        self.address = self.base.document_address(path, page.base_href) if page.base_href else self.own_address
        self.join = joiner(self.address)
        if (folder := folder_of(self.address) if page.base_href is None else self.address) != self.folder:
            self.folder = folder
            self.clear()
            self.others.clear()

    def __missing__(self, text: str) -> int:
        start = text.lstrip(_TRIMMED)[:1]
        if start not in "#?":
            number = self[text] = self.add("anchor", text)
            return number
        if self.address is self.own_address:
            if self.ids is None:
                self.ids = set(self.page.ids.split("\0"))
            if text[:1] in "#" and text[1:] in self.ids:
                return SETTLED
        return self.add("anchor", text)

    def number(self, reference: Reference) -> int:
        text, kind, _ = reference
        if kind == "anchor":
            return self[text]
        if text.lstrip(_TRIMMED)[:1] in "#?":
            return self.add(kind, text)
        if (number := self.others.get((kind, text))) is None:
            number = self.others[kind, text] = self.add(kind, text)
        return number

    def add(self, kind: str, text: str) -> int:
        try:
            target = joiner(self.own_address)(text) if kind == "element" and text[:1] == "#" else self.join(text)
        except ValueError:
            target = MALFORMED + text
        if kind == "file":
            target = target.partition("#")[0]
        if target.startswith(self.root):
            target = INSIDE + target[len(self.root) :]
        elif target.startswith(self.base.origin + "/") and not is_absolute(text.lstrip(_TRIMMED)):
            target = LEAVES + target
        elif target.startswith("data:"):
            target, text = "data:", ""
        self.texts.append(f"{kind} {text}")
        self.targets.append(target)
        return len(self.targets) - 1


def scan(root: str, base: Base, host: Host, files: Sequence[str]) -> Batch:
    numbers = _Numbers(base)
    pages, links, ignored = [], [], []
    for file in files:
        found, skipped = array("I"), 0
        try:
            data = read_file(f"{root}/{file}")
            if is_page(file):
                page, skipped = _scan_page(data, host.address(file), numbers, found)
            else:
                numbers.enter(file, page := Page())
                found.extend(map(numbers.number, _other_references(file, data)))
        except OSError as problem:
            page = Page(problem=problem.strerror)
        except NotSitemapError:
            # Other files have such names too.
            page = Page()
        except BadSitemapError as problem:
            page = Page(problem=str(problem))
        pages.append(page)
        links.append(found)
        ignored.append(skipped)
    return Batch(files, pages, links, ignored, "\0".join(numbers.texts), "\0".join(numbers.targets))


def _scan_page(data: bytes, path: str, numbers: _Numbers, found: "array[int]") -> tuple[Page, int]:
    document = html.parse(data)
    page = html.read_page(document)
    numbers.enter(path, page)
    skipped = 0
    rare = document.select(_RARE)
    if any(element.attr(IGNORE_ATTRIBUTE) is not None for element in rare):
        skipped = sum(1 for _ in all_references(document))
        document.remove(f"[{IGNORE_ATTRIBUTE}]")
        skipped -= sum(1 for _ in all_references(document))
        rare = document.select(_RARE)
    found.extend(map(numbers.__getitem__, html.anchor_hrefs(document)))
    for element in rare:
        found.extend(map(numbers.number, style_references(element)))
    for element in document.iter_elements(_TAGS):
        if element.tag != "svg":
            found.extend(map(numbers.number, references(element)))
        elif element.parent is not None and element.parent.closest("svg") is None:
            for link in element.select("a:not([href])"):
                found.extend(map(numbers.number, references(link)))
    return page, skipped


def _other_references(file: str, data: bytes) -> list[Reference]:
    if file.endswith(".xml"):
        return [Reference(url, "file", None) for url in sitemap_urls(data)]
    found = css_urls(decode_stylesheet(data))
    return [Reference(each.url, "anchor" if each.wants_anchor else "file", None) for each in found]
