"""The distinct links of a batch of files, each with a number and with the address that a browser makes of it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice

from postproc._urls import Base, Url, decode, folder_of, is_absolute, join, join_all

# A link's target is the browser's address for it, as one string, since those are cheap to send and to compare.
# A first character can say more. Only `TargetReader` reads it.
_INSIDE = "/"  # stands for the site's address
_LEAVES = "!"  # a relative link that leads out of the site's sub-path
_MALFORMED = "?"  # followed by text that is not a URL

_TRIMMED = "".join(map(chr, range(0x21)))
# Such a link means the same on every page that has no <base>.
_SAME_EVERYWHERE = ("/", "https://", "http://")
# A link that starts with any other character is relative to its folder.
_SPECIAL_STARTS = "#?/hH" + _TRIMMED
# A link without a path means its own page, even if it repeats that page's scheme.
_WITHOUT_PATH = re.compile(r"[\0- ]*(?:https?:)?(?:[#?]|[\0- ]*\Z)", re.I | re.A)
_DATA_URL = re.compile("\0data:[^\0]*")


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
    """A link gets a number when it is first seen in a folder. After that, its number is one lookup away.

    A folder's links are resolved together once it has been read, which is quicker than between two parses.
    """

    def __init__(self, base: Base) -> None:
        self._base = base
        self._root = base.address()
        # In the order of their numbers. Each item holds several links, with a NUL in front of each.
        self._texts: list[str] = []
        self._addresses: list[str] = []
        # The links with the numbers after those: the path of the first file that has them, their kind and their texts.
        self._unresolved: list[tuple[str, str, list[str]]] = []
        self._next_number = count().__next__
        # By kind and text: the numbers that hold for the present folder, and those of them that hold in every folder.
        self._in_folder: dict[str, dict[str, int]] = {}
        self._everywhere: dict[str, dict[str, int]] = defaultdict(dict)
        self._page = ""
        self._base_href: str | None = None

    def enter(self, path: str, base_href: str | None = None) -> None:
        """Go on to the file that is served at `path`."""
        if (folder_of(path), base_href) != (folder_of(self._page), self._base_href):
            self._leave_folder()
        self._page, self._base_href = path, base_href

    def numbers(self, kind: str, texts: Iterable[str]) -> list[int]:
        """For the present file's links of one kind. Each step works on all of them at once, which spares Python."""
        known = self._in_folder.get(kind)
        if known is None:
            inherited = self._everywhere[kind] if self._base_href is None else {}
            known = self._in_folder[kind] = defaultdict(self._next_number, inherited)
        size = len(known)
        # A new link gets the next number, and goes to the end of the dictionary.
        numbers = list(map(known.__getitem__, texts))
        if len(known) > size:
            new = list(islice(reversed(known), len(known) - size))
            self._add(kind, new[::-1], known)
        return numbers

    def finish(self) -> tuple[str, str]:
        """Each link as "kind text", and each link's target. Both are joined by NUL."""
        self._leave_folder()
        targets = "".join(self._addresses).replace("\0" + self._root, "\0" + _INSIDE)
        return "".join(self._texts)[1:], targets[1:]

    def _add(self, kind: str, texts: list[str], known: dict[str, int]) -> None:
        self._unresolved.append((self._page, kind, texts))
        for text in [text for text in texts if text[:1] in _SPECIAL_STARTS]:
            if _WITHOUT_PATH.match(text):
                # It means something else on the next page.
                del known[text]
            elif self._base_href is None and text.startswith(_SAME_EVERYWHERE):
                self._everywhere[kind][text] = known[text]

    def _leave_folder(self) -> None:
        for page, kind, texts in self._unresolved:
            self._store(kind, texts, self._resolve(page, kind, texts))
        self._unresolved.clear()
        self._in_folder.clear()

    def _resolve(self, page: str, kind: str, texts: list[str]) -> list[str]:
        addresses = _join_all(self._base.document_address(page, self._base_href), texts)
        if kind == "file":
            addresses = [address.partition("#")[0] for address in addresses]
        elif kind == "element" and self._base_href is not None:
            # A bare fragment that names an SVG element ignores <base>.
            without_base = _join_all(self._base.address(page), texts)
            addresses = [(without_base if text[:1] == "#" else addresses)[index] for index, text in enumerate(texts)]
        return addresses if self._base.path == "/" else list(map(self._marked_if_leaving, addresses, texts))

    def _marked_if_leaving(self, address: str, text: str) -> str:
        if address.startswith(self._root) or not address.startswith(self._base.origin + "/"):
            return address
        return address if is_absolute(text.lstrip(_TRIMMED)) else _LEAVES + address

    def _store(self, kind: str, texts: list[str], addresses: list[str]) -> None:
        joined = "\0" + "\0".join(addresses)
        # A `data:` URL can be megabytes long, and is never looked for again.
        if "\0data:" in joined:
            joined = _DATA_URL.sub("\0data:", joined)
            texts = [text if len(text) < 500 else _unless_data(text) for text in texts]
        self._addresses.append(joined)
        separator = f"\0{kind} "
        self._texts.append(separator + separator.join(texts))


def _join_all(address: str, texts: list[str]) -> list[str]:
    try:
        return join_all(address, texts)
    except ValueError:
        return [join(address, text) or _MALFORMED + text for text in texts]


def _unless_data(text: str) -> str:
    return "" if text.lstrip(_TRIMMED)[:5].lower() == "data:" else text
