"""What postproc knows about site generators, as data. Each router's entry was confirmed by clicking in Chromium."""

from collections.abc import Iterable
from typing import NamedTuple


class Router(NamedTuple):
    """What goes wrong when a site's scripts handle a click themselves, and never ask the server."""

    # A link to a redirected page shows "not found".
    misses_pages: bool = True
    # A link to a moved section of a page that stays does not reach the section.
    misses_sections: bool = True


class Generator(NamedTuple):
    """A generator, and the signs by which its pages are known."""

    name: str
    # How its `<meta name="generator">` starts.
    meta: str | None = None
    # A part of its scripts' URLs, if it writes no such tag.
    script_path: str | None = None
    router: Router | None = None
    # Whether it can build `page.html` for links that say `page`.
    has_clean_urls: bool = False

    def made(self, metas: Iterable[str], scripts: Iterable[str]) -> bool:
        """Whether a page with these generator tags and script URLs is one of its own."""
        if self.meta is not None:
            return any(meta.startswith(self.meta) for meta in metas)
        return self.script_path is not None and any(self.script_path in script for script in scripts)


GENERATORS = (
    Generator("Docusaurus", meta="Docusaurus", router=Router(), has_clean_urls=True),
    Generator("VitePress", meta="VitePress", router=Router(), has_clean_urls=True),
    # For a page that it does not know, its router asks the server.
    Generator("Next.js", script_path="/_next/static/", router=Router(misses_pages=False), has_clean_urls=True),
    # Starlight is built on it.
    Generator("Astro", meta="Astro", has_clean_urls=True),
)
