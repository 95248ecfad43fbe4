"""What is known about a release, whichever kind of file it came from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from postproc._findings import Location, counted
from postproc._patterns import Globs
from postproc._site.companions import is_site_index, page_of_twin
from postproc._urls import DOWNLOAD_EXTENSIONS, Base, Url, extension, file_for, is_compressed_copy, is_page, readable


class Section(NamedTuple):
    """A heading or a definition that links can point at, and the text up to the next one.

    An anchor that is known only from a list or a link has nothing but its name.
    """

    ids: tuple[str, ...]
    heading: int = 0
    triples: Sequence[int] = ()
    is_definition: bool = False
    # The heading as a reader sees it. A definition has none, since its anchor says as much.
    label: str = ""
    # Unlike the triples, these take in the subsections.
    words: bytes = b""
    # The heading is the page's title, so the page's bare URL reaches it too.
    is_title: bool = False


class Content(NamedTuple):
    """The fingerprint of a page's main text.

    Triples are hashes of three words in a row. An old page keeps a sample of them, and a new page keeps them all,
    so "how much of that page is in this one" has an answer however much the two differ in size. In the same way a
    new page keeps all its `words`, and an old page only its opening words, or in a snapshot its key words.
    """

    # In lower case, without punctuation or a chapter's number.
    title: str
    # How often an old page's text uses each word of the page's title and path.
    topic: Mapping[str, int]
    language: str
    # How many triples there are, without those that most pages share.
    size: int
    checksum: int
    triples: Sequence[int]
    words: bytes = b""
    # The title as a reader sees it.
    label: str = ""
    has_key_words: bool = False


class Feed(NamedTuple):
    """A feed that a page advertises."""

    file: str
    # "rss", "atom" or "json".
    kind: str


class MovedAnchor(NamedTuple):
    """An anchor that a section rule redirects. Its name is decoded."""

    name: str
    target: Url


class Wildcard(NamedTuple):
    """A pattern that the host matched by itself. Nobody has listed its URLs, so a made-up one stands for them."""

    source: str
    example: Url
    target: Url


class ReleaseEntry(NamedTuple):
    """One URL. A list of URLs gives no more than its line, and any anchors that it names."""

    content: Content | None = None
    sections: tuple[Section, ...] = ()
    redirect: Url | None = None
    # Of a file's bytes, or of a page's main text.
    digest: str | None = None
    listed_at: Location | None = None
    # How often a log or an analytics export saw it.
    hits: int | None = None
    # A log saw it only fail, and no real page referred to it. It may be a scanner's probe, and no URL that ever worked.
    is_unproven: bool = False
    # Those that a page advertises. A feed that a crawl found names itself.
    feeds: tuple[Feed, ...] = ()
    # The anchors that would be guarded if a counter had not made them, as it does `id12`.
    serial_anchors: tuple[str, ...] = ()
    # A server answered with 301 or 308, which browsers cache. They do not cache a redirect page.
    is_permanent: bool = False
    # The redirect is known to have passed the visitor's fragment on. A redirect page need not.
    passes_anchors_on: bool = False
    # The site's links call this folder's page `index.html`, and not by its folder.
    is_linked_by_name: bool = False
    # The other page of the release that this one repeats, and that its canonical link names.
    canonical: str | None = None
    moved_anchors: tuple[MovedAnchor, ...] = ()


class LeftOut(Enum):
    """Why a crawl left a URL out of the release, as the end of a sentence. Snapshots store the names."""

    ROBOTS = "that robots.txt disallows"
    NOFOLLOW = "that only nofollow links lead to"
    MADE_UP = "that the server seems to make up, as an endless calendar does"
    COMMENT_FEED = "of feeds of comments"
    DEAD = "that the old site links to but does not have"
    IGNORED = "that could not be fetched, and that [diff] ignore names"
    UNUSABLE = "that no file could have"


@dataclass(frozen=True, slots=True)
class Release:
    """The URLs that one version of a site published."""

    # By path, in order.
    entries: Mapping[str, ReleaseEntry]
    notes: tuple[str, ...] = ()
    # For a list read without `base_url`: a folder that looks more like the site's root than the host's root does.
    likely_root: str | None = None
    # How many files of a build are not guarded, such as its styles and images.
    other_files: int = 0
    # Where it was served, which is where its paths start. None if it does not say.
    address: Base | None = None
    wildcards: tuple[Wildcard, ...] = ()
    # How many URLs a crawl did not record, although they may work.
    left_out: Mapping[LeftOut, int] = field(default_factory=dict)

    @property
    def unguarded_notes(self) -> list[str]:
        serial = [name for entry in self.entries.values() for name in entry.serial_anchors]
        parts = [f"{counted(len(serial), 'serial anchor')} such as #{readable(serial[0])}"] if serial else []
        if self.other_files:
            parts.append(
                f"{counted(self.other_files, 'file')} such as styles and images; [diff] include can name files"
            )
        return [f"did not compare {', or '.join(parts)}"] if parts else []


def counts(file: str, include: Globs) -> bool:
    """Pages, downloads and indexes for programs count. Build assets do only if `[diff] include` names them."""
    if include.match(file):
        return True
    folders = file.split("/")[:-1]
    if "_sources" in folders or is_compressed_copy(file):
        return False
    # Sphinx puts whatever a page offers for download in `_downloads`.
    return is_page(file) or extension(file) in DOWNLOAD_EXTENSIONS or "_downloads" in folders or is_site_index(file)


def url_counts(path: str, include: Globs) -> bool:
    return counts(file_for(path), include)


def guarded(paths: Collection[str], include: Globs) -> list[str]:
    """Those of a release's URLs that count, and the Markdown twins of its pages."""
    files = {file_for(path) for path in paths if url_counts(path, include)}
    return [path for path in paths if file_for(path) in files or page_of_twin(path, files)]
