"""The distinct links of a batch of files, each with a number and with the address that a browser makes of it."""

from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse

from postproc._site import html
from postproc._site.references import Reference, references
from postproc._urls import Base, Url, decode, folder_of, is_absolute, joiner

# A link's target is the browser's address for it, as one string, since those are cheap to send and to compare.
# A first character can say more. Only `TargetReader` reads it.
_INSIDE = "/"  # stands for the site's address
_LEAVES = "!"  # a relative link that leads out of the site's sub-path
_MALFORMED = "?"  # followed by text that is not a URL

_TRIMMED = "".join(map(chr, range(0x21)))
# Such a link means the same on every page that has no <base>.
_SAME_EVERYWHERE = ("/", "https://", "http://")


class TargetReader:
    """Turns the scan's targets into URLs."""

    def __init__(self, base: Base) -> None:
        self._base = base

    def url(self, address: str) -> Url | None:
        """For a target without its fragment. None if the link is not a URL."""
        if address[0] == _INSIDE:
            path, _, query = address[1:].partition("?")
            return Url(decode(path), query)
        return None if address[0] == _MALFORMED else self._base.classify(address.removeprefix(_LEAVES))

    @staticmethod
    def leaves_site(target: str) -> bool:
        """Whether the link is relative, and leads out of the site's sub-path."""
        return target[0] == _LEAVES


class LinkTable:
    """A link is resolved when it is first seen in a folder. After that, its number is one lookup away."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._root = base.address()
        # By number: "kind text", and the target.
        self.texts: list[str] = []
        self.targets: list[str] = []
        # The numbers that hold for the present folder: by `<a href>`, by any other reference, and by a tag's HTML.
        self._hrefs: dict[str, int] = {}
        self._others: dict[tuple[str, str], int] = {}
        self._tags: dict[str, list[int]] = {}
        # Those of them that hold in every folder.
        self._common_hrefs: dict[str, int] = {}
        self._page = ""
        self._base_href: str | None = None
        self._folder: str | None = None
        self._join: Callable[[Iterable[str]], list[str]] = list

    def enter(self, path: str, base_href: str | None = None) -> None:
        """Go on to the file that is served at `path`."""
        self._page = path
        if (folder_of(path), base_href) == (self._folder, self._base_href):
            return
        self._hrefs = self._common_hrefs.copy() if base_href is None else {}
        self._others.clear()
        self._tags.clear()
        self._folder, self._base_href = folder_of(path), base_href
        self._join = joiner(self._base.document_address(path, base_href))

    def href_numbers(self, hrefs: Collection[str]) -> list[int]:
        """For the `<a href>` values of a page. These are most links, so each step works on all of them at once."""
        known = self._hrefs
        new = list(dict.fromkeys(filterfalse(known.__contains__, hrefs)))
        if not new:
            return list(map(known.__getitem__, hrefs))
        own = [href for href in new if href.lstrip(_TRIMMED)[:1] in "#?"]
        if own:
            new = list(filterfalse(set(own).__contains__, new))
            known.update(zip(own, self._add("anchor", own, self._join_at_page(self._base_href)), strict=True))
        known.update(zip(new, self._add("anchor", new, self._join), strict=True))
        if self._base_href is None:
            self._common_hrefs.update({href: known[href] for href in new if href.startswith(_SAME_EVERYWHERE)})
        numbers = list(map(known.__getitem__, hrefs))
        # A link that starts at the page itself means something else on the next page.
        for href in own:
            del known[href]
        return numbers

    def number(self, reference: Reference) -> int:
        text, kind, _ = reference
        if _is_own(text):
            base_href = None if kind == "element" and text[:1] == "#" else self._base_href
            return self._add(kind, [text], self._join_at_page(base_href))[0]
        if (number := self._others.get((kind, text))) is None:
            number = self._others[kind, text] = self._add(kind, [text], self._join)[0]
        return number

    def tag_numbers(self, element: html.Element) -> list[int]:
        """Cache by the tag's HTML: themes repeat it, and serialising is cheaper than extracting its URLs."""
        markup = element.html
        if (numbers := self._tags.get(markup)) is None:
            found = list(references(element))
            numbers = list(map(self.number, found))
            if not any(_is_own(reference.text) for reference in found):
                self._tags[markup] = numbers
        return numbers

    def _join_at_page(self, base_href: str | None) -> Callable[[Iterable[str]], list[str]]:
        return joiner(self._base.document_address(self._page, base_href))

    def _add(self, kind: str, texts: list[str], join: Callable[[Iterable[str]], list[str]]) -> range:
        try:
            addresses = join(texts)
        except ValueError:
            addresses = [_join_one(join, text) for text in texts]
        if kind == "file":
            addresses = [address.partition("#")[0] for address in addresses]
        root, length, first = self._root, len(self._root), len(self.targets)
        self.targets += [
            _INSIDE + address[length:] if address.startswith(root) else self._outside(address, text)
            for address, text in zip(addresses, texts, strict=True)
        ]
        # A `data:` URL can be megabytes long, and is never looked for again.
        self.texts += [f"{kind} {text}" if len(text) < 500 else f"{kind} {_unless_data(text)}" for text in texts]
        return range(first, len(self.targets))

    def _outside(self, address: str, text: str) -> str:
        if address.startswith(self._base.origin + "/") and not is_absolute(text.lstrip(_TRIMMED)):
            return _LEAVES + address
        return "data:" if address.startswith("data:") else address


def _join_one(join: Callable[[Iterable[str]], list[str]], text: str) -> str:
    try:
        return join([text])[0]
    except ValueError:
        return _MALFORMED + text


def _unless_data(text: str) -> str:
    return "" if text.lstrip(_TRIMMED)[:5].lower() == "data:" else text


def _is_own(text: str) -> bool:
    """Whether a link starts at the page itself, and so means something else on the next page."""
    return text.lstrip(_TRIMMED)[:1] in "#?"
