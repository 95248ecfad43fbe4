"""Tell what kind of thing OLD is, and read it."""

from collections.abc import Collection
from pathlib import Path

from postproc._config.model import Config
from postproc._findings import Error
from postproc._patterns import Globs
from postproc._releases.built import as_served, scan_site
from postproc._releases.files import counts, url_counts
from postproc._releases.lists import list_entries, release_of, sitemap_entries
from postproc._releases.model import Release
from postproc._releases.snapshot import is_snapshot, parse_snapshot
from postproc._served.served_site import read_served_site
from postproc._site.listing import list_site
from postproc._site.sitemap import BadSitemapError, unzipped
from postproc._text import decode, read_bytes
from postproc._urls import Base
from postproc._workers import Workers

_XML_STARTS = (b"<", b"\xff\xfe<", b"\xfe\xff\0<")


def read_release(path: Path, config: Config, base: Base, workers: Workers) -> Release:
    include = Globs(config.diff_include)
    if path.is_dir():
        served = read_served_site(path, config, is_old_release=True)
        scan = scan_site(served.listing, include, workers, sampled=True)
        release = as_served(scan.entries, served.with_pages(scan.pages).resolver)
        return Release({path: entry for path, entry in release.entries.items() if url_counts(path, include)})
    if not path.exists() and path.parts[0] in ("http:", "https:"):
        raise Error("the old release must be a local file or folder; download it first")
    if not path.exists():
        raise Error(f"{path} does not exist; name the old site, its snapshot, its sitemap or a list of its URLs")
    try:
        data = unzipped(read_bytes(path))
    except BadSitemapError as problem:
        raise Error(f"{path}: {problem}") from None
    if data.startswith(b"PK\3\4"):
        raise Error(f"{path} is a zip file or a workbook; unpack it, or save the sheet of pages as CSV")
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_XML_STARTS) and not data.startswith(b"<<<<<<<"):
        return release_of(list(sitemap_entries(path, data)), path, base, include)
    text = decode(data, path)
    if is_snapshot(text):
        entries = parse_snapshot(text, str(path)).entries
        return Release({file: entry for file, entry in entries.items() if url_counts(file, include)})
    return release_of(list(list_entries(text, str(path))), path, base, include)


def read_paths(path: Path, config: Config, base: Base) -> Collection[str]:
    """The URLs alone, for which no page need be parsed."""
    if not path.is_dir():
        return read_release(path, config, base, Workers(1)).entries.keys()
    include = Globs(config.diff_include)
    return [file for file in list_site(path).files if counts(file, include)]
