"""What the site generators' lists share: pages named by their source files, and targets that start at the old page."""

import posixpath

from postproc._importers.server_rules import escape_wildcards
from postproc._urls import Base, file_for, is_absolute, readable


def page_url(name: str, *, as_folder: bool, suffix: str = ".html") -> str:
    """The URL of the document `name`, which has no extension."""
    name = posixpath.normpath(name).lstrip("/")
    if not as_folder:
        return readable(name) + suffix
    folder = posixpath.dirname(name) if posixpath.basename(name) == "index" else name
    return readable(folder) + "/"


def from_old_page(source: str, target: str) -> str:
    """Respell a link on the page `source` so that it starts at the site's root, where it can."""
    if is_absolute(target):
        return target
    target = escape_wildcards(target)
    Base().read(target)  # Refuses `javascript:` before `./` disguises it.
    link = target if target.startswith(("/", "./", "../", "#", "?")) else f"./{target}"
    url = Base().read(link, file_for(Base().read(source).path))
    return link if url.external else str(url)
