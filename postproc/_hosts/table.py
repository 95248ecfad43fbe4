"""Which URLs reach which file on each host, as data for the resolver."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import NamedTuple

Row = tuple[int | None, ...]

# The settings of `[site]` that change a host's mapping, and the hosts that have them.
SETTINGS = {
    "clean_urls": ("netlify", "vercel", "firebase", "azure"),
    "trailing_slash": ("vercel", "firebase", "azure"),
}


class Served(NamedTuple):
    file: str
    # Where the host's own slash and extension redirects leave the visitor.
    path: str


@dataclass(frozen=True, slots=True)
class Host:
    """A file has three spellings: `x`, `x/` and its name. A row says at which of them each one ends, if any."""

    name: str = "plain"
    page: Row = (None, None, 2)
    index: Row = (1, 1, 2)
    # Whether the host can send redirects of its own.
    native: bool = False
    # The endings after `x` with which `x.html` beats `x/index.html`.
    page_first: tuple[str, ...] = ()
    # Redirects that the host makes before it looks at rules or files.
    ahead: tuple[tuple[re.Pattern[str], str], ...] = ()
    # Those of `SETTINGS` that were given.
    settings: tuple[tuple[str, bool], ...] = ()

    def _row(self, file: str) -> tuple[tuple[str, ...], Row]:
        if file == "index.html":
            return ("", "", file), self.index
        if file.endswith("/index.html"):
            return (file[:-11], file[:-10], file), self.index
        if file.endswith(".html"):
            return (file[:-5], file[:-5] + "/", file), self.page
        return (file,), (0,)

    @property
    def shares_spellings(self) -> bool:
        """Whether `x.html` and `x/index.html` compete for a URL."""
        return self.page[0] is not None

    @property
    def serves_bare_folders(self) -> bool:
        """Whether `d/index.html` may be served at `d`. A site's root under a sub-path is such a folder too."""
        return self.index[0] == 0

    def normalised(self, path: str) -> str:
        """The spelling that the host's rules get to see."""
        for expression, replacement in self.ahead:
            path = expression.sub(replacement, path)
        return path

    def spellings(self, file: str) -> dict[str, str]:
        """Each path that reaches `file` when no other file is in the way, and the path at which it ends."""
        names, row = self._row(file)
        ends = {name: names[end] for name, end in zip(names, row, strict=True) if end is not None}
        return {name: self.normalised(end) for name, end in ends.items()} if self.ahead else ends

    def address(self, file: str) -> str:
        """The path at which visitors see `file`, and from which its relative links start."""
        if file.endswith("index.html") and (path := self.spellings(file).get(file[:-10])) is not None:
            return path
        return self.spellings(file)[file]

    def serve(self, path: str, files: Container[str]) -> Served | None:
        # Nearly every link names a file, and most hosts serve that where it was asked for.
        if self.page[2] == self.index[2] == 2 and not self.ahead and path in files:
            return Served(path, path)
        served = self._look_up(self.normalised(path), files)
        if served is None or served.path == path:
            return served
        # `b.html` may be sent to `b`, where `b/index.html` answers.
        return self._look_up(served.path, files) or served

    def _look_up(self, path: str, files: Container[str]) -> Served | None:
        stem = path.removesuffix("/")
        index, page = f"{stem}/index.html" if stem else "index.html", f"{stem}.html"
        for file in (path, page, index) if path[len(stem) :] in self.page_first else (path, index, page):
            if file in files and (end := self.spellings(file).get(path)) is not None:
                return Served(file, end)
        return None


_AS_ASKED: Row = (0, 1, 2)
_ALL_BARE: Row = (0, 0, 0)
_ALL_SLASHED: Row = (1, 1, 1)
_HOSTS = {
    host.name: host
    for host in (
        Host(),
        Host("github-pages", page=(0, None, 2), page_first=("",)),
        Host("gitlab-pages", page=_AS_ASKED, native=True),
        Host("netlify", page=(0, 0, 2), native=True, page_first=("", "/")),
        Host("cloudflare", page=_ALL_BARE, index=_ALL_SLASHED, native=True, page_first=("",)),
        Host("vercel", index=_AS_ASKED, native=True),
        Host("firebase", native=True),
        Host("azure", page=(0, 0, 2), index=_AS_ASKED, native=True),
        Host("s3"),
        Host("readthedocs"),
        Host("nginx", native=True),
        Host("apache", native=True),
        Host("caddy", native=True),
    )
}
HOST_NAMES = tuple(_HOSTS)

# The page and index rows by host, `clean_urls` and `trailing_slash`, where they differ from the above.
_ROWS: dict[tuple[str, bool | None, bool | None], tuple[Row, Row]] = {
    ("netlify", False, None): (_AS_ASKED, _AS_ASKED),
    **{("vercel", True, slash): (_AS_ASKED, _AS_ASKED) for slash in (None, True, False)},
    **{("firebase", clean, False): ((None, None, 2), (0, 0, 2)) for clean in (None, False)},
    ("firebase", True, None): ((0, None, 0), (0, 1, 0)),
    ("firebase", True, True): (_ALL_SLASHED, _ALL_SLASHED),
    ("firebase", True, False): (_ALL_BARE, _ALL_BARE),
    ("azure", True, None): (_ALL_BARE, _ALL_SLASHED),
    **{("azure", clean, True): (_ALL_SLASHED, _ALL_SLASHED) for clean in (None, True, False)},
    **{("azure", clean, False): (_ALL_BARE, _ALL_BARE) for clean in (None, True, False)},
}


def _vercel_routes(clean: bool | None, slash: bool | None) -> tuple[tuple[re.Pattern[str], str], ...]:
    """What @vercel/routing-utils puts ahead of a project's rules. It goes by the text, not by the files."""
    routes = [(r"(?:^|/)index(?:\.html)?/?\Z|\.html/?\Z", "")] if clean else []
    if slash:
        routes.append((r"^(?!\.well-known/)(?:[^/]+/)*[^/.]+\Z", r"\g<0>/"))
        routes.append((r"^(?!\.well-known/)(.*[^/]\.\w+)/\Z", r"\1"))
    elif slash is not None:
        routes.append((r"/\Z", ""))
    return tuple((re.compile(expression, re.ASCII), replacement) for expression, replacement in routes)


def host_named(name: str, **settings: bool) -> Host:
    host = _HOSTS[name]
    clean, slash = settings.get("clean_urls"), settings.get("trailing_slash")
    page, index = _ROWS.get((name, clean, slash), (host.page, host.index))
    ahead = _vercel_routes(clean, slash) if name == "vercel" else ()
    return replace(host, page=page, index=index, ahead=ahead, settings=tuple(settings.items()))
