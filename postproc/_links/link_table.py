"""The distinct links of a batch of files, each with a number and with the address that a browser makes of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import filterfalse

from postproc._urls import Base, Url, decode, folder_of, is_absolute, joiner

# A link's target is the browser's address for it, as one string, since those are cheap to send and to compare.
# A first character can say more. Only `TargetReader` reads it.
_INSIDE = "/"  # stands for the site's address
_LEAVES = "!"  # a relative link that leads out of the site's sub-path
_MALFORMED = "?"  # followed by text that is not a URL

_TRIMMED = "".join(map(chr, range(0x21)))
# Such a link means the same on every page that has no <base>.
_SAME_EVERYWHERE = ("/", "https://", "http://")
# A link that starts with any other character is relative to its folder.
_SPECIAL_STARTS = "#?/h" + _TRIMMED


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
        # By kind and text: the numbers that hold for the present folder, and those of them that hold in every folder.
        self._in_folder: dict[str, dict[str, int]] = {}
        self._everywhere: dict[str, dict[str, int]] = defaultdict(dict)
        self._page = ""
        self._base_href: str | None = None
        self._folder: str | None = None
        self._join: Callable[[Iterable[str]], list[str]] = list

    def enter(self, path: str, base_href: str | None = None) -> None:
        """Go on to the file that is served at `path`."""
        self._page = path
        if (folder_of(path), base_href) == (self._folder, self._base_href):
            return
        self._in_folder = {}
        self._folder, self._base_href = folder_of(path), base_href
        self._join = joiner(self._base.document_address(path, base_href))

    def numbers(self, kind: str, texts: Collection[str]) -> list[int]:
        """For the present file's links of one kind. Each step works on all of them at once, which spares Python."""
        known = self._in_folder.get(kind)
        if known is None:
            known = self._in_folder[kind] = self._everywhere[kind].copy() if self._base_href is None else {}
        if not (new := list(dict.fromkeys(filterfalse(known.__contains__, texts)))):
            return list(map(known.__getitem__, texts))
        special = [text for text in new if text[:1] in _SPECIAL_STARTS]
        # Such a link starts at the page itself, and so means something else on the next page.
        own = [text for text in special if text.lstrip(_TRIMMED)[:1] in "#?"]
        if own:
            new = list(filterfalse(set(own).__contains__, new))
            known.update(self._own_numbers(kind, own))
        known.update(zip(new, self._add(kind, new, self._join), strict=True))
        if special and self._base_href is None:
            self._everywhere[kind].update({text: known[text] for text in special if text.startswith(_SAME_EVERYWHERE)})
        numbers = list(map(known.__getitem__, texts))
        for text in own:
            del known[text]
        return numbers

    def _own_numbers(self, kind: str, texts: list[str]) -> Iterator[tuple[str, int]]:
        join = self._join_at_page(self._base_href)
        for text in texts:
            # A bare fragment that names an SVG element ignores <base>.
            ignores_base = kind == "element" and text[:1] == "#" and self._base_href is not None
            yield text, self._add(kind, [text], self._join_at_page(None) if ignores_base else join)[0]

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
