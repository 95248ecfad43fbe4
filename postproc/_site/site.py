"""A built site as the rest of the package sees it."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property

from postproc import _limits
from postproc._findings import Finding, Location
from postproc._record import RECORD_NAME, StoredRecord, digest, read_record
from postproc._site import html
from postproc._site.listing import Listing
from postproc._site.page import Mark, Page
from postproc._site.script_policy import policy_blocks_script
from postproc._suggest import NearFiles, NearNames
from postproc._text.text import is_utf_16
from postproc._urls import folders_above, is_page, readable, way_to_root

_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MARK_WORD = b"postproc"
# Without its last byte, it fits either byte order.
_MARK_WORD_IN_UTF_16 = "postproc".encode("utf-16-le")[:-1]


def read_file(path: str) -> bytes:
    """With half the system calls of `open`, which shows on a site of small pages."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        size = os.fstat(descriptor).st_size
        if size > _limits.PAGE_BYTES:
            raise OSError(0, f"it is over the limit of {_limits.PAGE_BYTES // _limits.MEGABYTE} MB")
        data = os.read(descriptor, size + 1)
        # A read may return less than it was asked for, and a file may grow.
        while len(data) != size and (more := os.read(descriptor, _limits.MEGABYTE)):
            data += more
        return data
    finally:
        os.close(descriptor)


def unreadable(listing: Listing, file: str, problem: str) -> Finding:
    place = Location(listing.on_disk(file))
    return Finding("unreadable-file", f"cannot read {readable(file)}: {problem}", (place,), url=readable(file))


def _marked_pages(listing: Listing) -> dict[str, Page]:
    """Parse only the pages that hold the mark's word: looking for it costs a thirtieth of a parse."""
    pages = {}
    for file in filter(is_page, listing.files):
        try:
            data = read_file(listing.on_disk(file))
        except OSError:
            continue
        if (_MARK_WORD_IN_UTF_16 if is_utf_16(data) else _MARK_WORD) in data:
            pages[file] = html.read_page(html.parse(data))
    return pages


class Site:
    """The listing, with pages parsed when first asked for.

    In a managed site, one with a config, what earlier runs wrote does not count: the config says what will be there.
    `pages`, if given, must hold every HTML page.
    """

    def __init__(
        self, listing: Listing, *, managed: bool, reserved: set[str], pages: Mapping[str, Page] | None
    ) -> None:
        self.listing = listing
        self.managed = managed
        self._pages = dict(pages) if pages is not None else _marked_pages(listing) if managed else {}
        self._blocked_scripts: dict[tuple[str, str], bool] = {}
        self.own_pages: set[str] = set()
        self.snippet_pages: set[str] = set()
        # The host's own file, which is no page and whose name no rule or output may take.
        self.reserved = reserved
        for file, page in self._pages.items():
            for mark in page.marks:
                if self.owns(file, mark):
                    (self.own_pages if mark.whole_page else self.snippet_pages).add(file)
        for file in self.own_pages:
            del self._pages[file]
        self.record = read_record(listing.root) if managed else StoredRecord()
        self.own_outputs = set(self._unchanged(self.record.sections.get("outputs", {}))) - reserved
        generated = self.own_pages | self.own_outputs
        # Neither does a link to one of those count.
        if generated and listing.links:
            generated |= {file for file in listing.files if listing.physical(file) in generated}
        # The files that the generator, or a person, put there.
        self.files = listing.files - generated - reserved - {RECORD_NAME}

    def _unchanged(self, digests: Mapping[str, list[str]]) -> Iterable[str]:
        for file in digests.keys() & self.listing.files:
            try:
                if self.listing.physical(file) == file and digest(self.read(file)) in digests[file]:
                    yield file
            except OSError:
                continue

    def owns(self, file: str, mark: Mark) -> bool:
        physical = self.listing.physical(file)
        return self.managed and not mark.is_edited and physical is not None and mark.root == way_to_root(physical)

    def is_own(self, file: str, content: bytes) -> bool:
        """Whether these bytes are an output or a redirect page as postproc wrote it."""
        if file in self.own_outputs:
            return digest(content) in self.record.sections["outputs"][file]
        return any(mark.whole_page and self.owns(file, mark) for mark in html.read_page(html.parse(content)).marks)

    def read(self, file: str) -> bytes:
        return read_file(self.listing.on_disk(file))

    def page(self, file: str) -> Page:
        """The facts of an HTML or SVG file."""
        if (page := self._pages.get(file)) is None:
            try:
                page = html.read_page(html.parse(self.read(file)))
            except OSError as problem:
                page = Page(problem=problem.strerror)
            self._pages[file] = page
        return page

    def has_anchor(self, file: str, fragment: str) -> bool:
        """In other files than HTML and SVG, a fragment is an instruction to the viewer."""
        if not fragment or file not in self.files or not (is_page(file) or file.lower().endswith(".svg")):
            return True
        return self.page(file).has_anchor(fragment)

    def blocks_script(self, file: str, script_hash: str) -> bool:
        """Whether the site has a page there whose own Content-Security-Policy would stop this script."""
        if file not in self.files or self.page(file).problem:
            return False
        if (file, script_hash) not in self._blocked_scripts:
            self._blocked_scripts[file, script_hash] = policy_blocks_script(self.read(file), script_hash)
        return self._blocked_scripts[file, script_hash]

    def anchors(self, file: str) -> frozenset[str]:
        return self.page(file).anchors if file in self.files and is_page(file) else frozenset()

    @cached_property
    def real_folders(self) -> set[str]:
        """Those that hold a file of the site's own."""
        return {folder for file in self.files for folder in folders_above(file)}

    @cached_property
    def empty_folders(self) -> set[str]:
        """Those that somebody made, and that are empty but for what postproc has since put there."""
        listing = self.listing
        paths = (*listing.files, *listing.others, *listing.links, *listing.leftovers)
        in_use = {folder for path in paths for folder in folders_above(path)}
        recorded = self.record.sections.get("empty-folders", {}).keys() & listing.folders
        return (listing.folders - in_use - listing.links.keys()) | recorded

    @cached_property
    def near(self) -> NearFiles:
        return NearFiles(self.files)

    @cached_property
    def near_folders(self) -> NearNames:
        return NearNames(self.listing.folders)

    @property
    def page_count(self) -> int:
        return sum(map(is_page, self.files))
