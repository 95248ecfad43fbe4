"""The folder of sources: which files count, which page each one becomes, and the links in them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from postproc._findings import Error
from postproc._limits import MEGABYTE
from postproc._sources.markdown import FRONT_MATTER, markdown_mentions
from postproc._sources.mentions import Mention, shape_of
from postproc._sources.rst import rst_mentions
from postproc._sources.templates import html_mentions, setting_mentions, template_mentions
from postproc._text import SourceText, read_text
from postproc._urls import extension, is_page

SOURCE_BYTES = 8 * MEGABYTE
_Reader = Callable[[str], Iterable[Mention]]
_DOCUMENTS: dict[str, _Reader] = {
    **dict.fromkeys(("md", "markdown", "mdown", "mkd", "mdx"), markdown_mentions),
    # Django and others keep their reST in .txt files.
    **dict.fromkeys(("rst", "rest", "txt", "inc"), rst_mentions),
}
_TEMPLATE_EXTENSIONS = ("j2", "jinja", "jinja2", "njk", "liquid", "tmpl", "gohtml")
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)_?(?:templates?|layouts?|overrides?|partials|includes|\w*themes?)/")
_SETTINGS = re.compile(r"(?:mkdocs|hugo|_?config|menus?|params)(?:\.[\w-]+)?\.(?:ya?ml|toml)")
_NOT_SOURCES = ("node_modules", "site-packages", "__pycache__", "_build", "_sources")
_ADDRESS_SETTING = re.compile(r"""^(slug|url)[ \t]*[:=][ \t]*["']?([^\s"']+)""", re.MULTILINE)


@dataclass(eq=False, slots=True)
class Source:
    text: SourceText
    is_document: bool
    # The built pages that it is the source of, as `page_name` spells them.
    pages: set[str] = field(default_factory=set)


class Written(NamedTuple):
    source: Source
    mention: Mention


class Tree(NamedTuple):
    links: dict[tuple[str, str], list[Written]]
    # Pages and style sheets, by their name: a generator may have copied them unchanged.
    static: dict[str, list[Path]]
    unreadable: list[str]


def page_name(path: str) -> str:
    """One spelling for `a/b.md`, `a/b/_index.md`, `a/b.html` and `a/b/index.html`."""
    stem = path.rpartition(".")[0].lower().replace(" ", "-")
    return re.sub(r"(?:^|/)(?:_?index|readme)$", "", stem)


def _walk(root: Path, site: Path) -> Iterator[Path]:
    built = site.resolve()
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files or Path(folder).resolve() == built:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_SOURCES)
        paths = (Path(folder, name) for name in sorted(files))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _reader(path: Path, relative: str) -> _Reader | None:
    ending = extension(path.name)
    if ending in _TEMPLATE_EXTENSIONS or (is_page(relative) and _TEMPLATE_FOLDER.search(relative)):
        return template_mentions
    if is_page(relative) and "/content/" in relative:  # Hugo takes pages in HTML too.
        return html_mentions
    return setting_mentions if _SETTINGS.fullmatch(path.name) else _DOCUMENTS.get(ending)


def read_tree(root: Path, site: Path, site_files: Collection[str], keys: Collection[tuple[str, str]]) -> Tree:
    """Read the sources, and keep the links whose shape has one of the `keys`."""
    tree = Tree({}, {}, [])
    documents: dict[str, Source] = {}
    for path in _walk(root, site):
        relative = path.relative_to(root).as_posix()
        if is_page(relative) or extension(relative) == "css":
            tree.static.setdefault(path.name, []).append(path)
        if (reader := _reader(path, f"/{root.name}/{relative}")) is None:
            continue
        try:
            text = re.sub(r"\r(?!\n)", "\n", read_text(path, SOURCE_BYTES))
        except Error as problem:
            tree.unreadable.append(str(problem))
            continue
        source = Source(SourceText(str(path), text), reader not in (template_mentions, setting_mentions))
        if source.is_document:
            documents[relative] = source
        for mention in sorted(reader(text), key=lambda mention: mention.outer):
            if (key := shape_of(mention.url).key) in keys:
                tree.links.setdefault(key, []).append(Written(source, mention))
    _assign_pages(documents, {page_name(file) for file in site_files if is_page(file)})
    return tree


def _assign_pages(documents: dict[str, Source], pages: set[str]) -> None:
    """The content folder (`docs/`, `content/en/`) is the one under which most files are named like a built page."""
    readings = []
    for relative, source in documents.items():
        head = FRONT_MATTER.match(source.text.text)
        settings = dict(_ADDRESS_SETTING.findall(head[0].lower())) if head else {}
        for cut in (0, *(slash.end() for slash in re.finditer("/", relative))):
            name = page_name(relative[cut:])
            if "url" in settings:
                name = page_name(settings["url"].strip("/").removesuffix(".html") + ".html")
            elif "slug" in settings:
                name = name[: name.rfind("/") + 1] + settings["slug"]
            if name in pages:
                readings.append((relative[:cut], name, source))
    votes = Counter(folder for folder, _ in {reading[:2] for reading in readings})
    most = max(votes.values(), default=0)
    for folder, name, source in readings:
        if votes[folder] == most:
            source.pages.add(name)
