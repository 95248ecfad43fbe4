"""Which URLs reach which file on each host, as data for the resolver."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

HOST_NAMES = ("plain",)
# The settings of `[site]` that change a host's mapping, and the hosts that have them.
SETTINGS: dict[str, tuple[str, ...]] = {}


class Served(NamedTuple):
    file: str
    # Where the host's own slash and extension redirects leave the visitor.
    path: str


@dataclass(frozen=True, slots=True)
class Host:
    """A file has three spellings: `x`, `x/` and its name. A row says at which of them each one ends, if any."""

    name: str = "plain"
    page: tuple[int | None, ...] = (None, None, 2)
    index: tuple[int | None, ...] = (1, 1, 2)
    # Whether the host can send redirects of its own.
    native: bool = False

    def _row(self, file: str) -> tuple[tuple[str, ...], tuple[int | None, ...]]:
        if file == "index.html":
            return ("", "", file), self.index
        if file.endswith("/index.html"):
            return (file[:-11], file[:-10], file), self.index
        if file.endswith(".html"):
            return (file[:-5], file[:-5] + "/", file), self.page
        return (file,), (0,)

    def spellings(self, file: str) -> dict[str, str]:
        """Each path that reaches `file` when no other file is in the way, and the path at which it ends."""
        names, row = self._row(file)
        return {name: names[end] for name, end in zip(names, row, strict=True) if end is not None}

    def address(self, file: str) -> str:
        """The path at which visitors see `file`, and from which its relative links start."""
        if file.endswith("index.html") and (path := self.spellings(file).get(file[:-10])) is not None:
            return path
        return self.spellings(file)[file]

    def serve(self, path: str, files: Container[str]) -> Served | None:
        stem = path.removesuffix("/")
        for file in (path, f"{stem}/index.html" if stem else "index.html", f"{stem}.html"):
            if file in files and (end := self.spellings(file).get(path)) is not None:
                return Served(file, end)
        return None


def host_named(name: str, **settings: bool) -> Host:
    return Host(name)
