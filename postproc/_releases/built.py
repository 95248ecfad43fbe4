"""Read a built site as a release."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from postproc._findings import Error
from postproc._patterns import Globs
from postproc._releases.files import counts
from postproc._releases.fingerprint import Shared, find_shared, fingerprint
from postproc._releases.model import Entry, Release
from postproc._resolver import Resolver
from postproc._site import html
from postproc._site.listing import Listing
from postproc._site.page import Page
from postproc._site.site import read_file
from postproc._urls import Url, is_page
from postproc._workers import Workers

_THEME_SAMPLE = 32


class Scan(NamedTuple):
    pages: dict[str, Page]
    # The pages that are not redirects, and the other files that count.
    entries: dict[str, Entry]


def scan_site(listing: Listing, include: Globs, workers: Workers, *, sampled: bool) -> Scan:
    """Parse each page once. `sampled` keeps only what a snapshot does."""
    # Going on would take whatever is in there for lost, or for never having been.
    for folder, problem in listing.unreadable.items():
        raise Error(f"cannot read {listing.on_disk(folder)}: {problem}")
    files = sorted(file for file in listing.files if is_page(file) or counts(file, include))
    shared = find_shared(islice(_real_pages(listing), _THEME_SAMPLE))
    work = partial(_read_files, root=listing.root, shared=shared, sampled=sampled)
    # Small batches, since a few huge pages would keep one worker busy after the others have finished.
    results = (result for batch in workers.map(work, workers.batches(files, each=32)) for result in batch)
    scan = Scan({}, {})
    for file, (page, entry) in zip(files, results, strict=True):
        if page is not None:
            scan.pages[file] = page
        if counts(file, include):
            scan.entries[file] = entry
    return scan


def _read(path: str) -> bytes:
    try:
        return read_file(path)
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror}") from None


def _real_pages(listing: Listing) -> Iterator[html.Document]:
    """In an order that is spread over the site, and that new pages and redirects hardly disturb."""
    for file in sorted(filter(is_page, listing.files), key=lambda file: (crc32(ascii(file).encode()), file)):
        document = html.parse(_read(listing.on_disk(file)))
        page = html.read_page(document)
        if page.refresh is None and not any(mark.whole_page for mark in page.marks):
            yield document


def _read_files(files: Sequence[str], root: Path, shared: Shared, sampled: bool) -> list[tuple[Page | None, Entry]]:
    results: list[tuple[Page | None, Entry]] = []
    for file in files:
        path = os.path.join(root, file)
        if is_page(path):
            document = html.parse(_read(path))
            results.append((html.read_page(document), fingerprint(document, file, shared, sampled=sampled)))
        else:
            results.append((None, Entry(digest=_digest(path))))
    return results


def _digest(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror}") from None


def real_entries(entries: Mapping[str, Entry], resolver: Resolver) -> dict[str, Entry]:
    """The files at which visitors stay."""
    landings = ((file, resolver.follow(Url(file))) for file in entries if file in resolver.site.files)
    return {file: entries[file] for file, landing in landings if landing.file and landing.last_hop is None}


def as_served(entries: Mapping[str, Entry], resolver: Resolver, redirected: Sequence[str] = ()) -> Release:
    """The real files, and where each redirect ends. `redirected` names those that are not on disk yet."""
    served = real_entries(entries, resolver)
    for file in {*entries, *redirected} - served.keys():
        landing = resolver.follow(Url(file))
        if landing.last_hop is not None:
            served[file] = Entry(redirect=landing.url._replace(path=landing.file or landing.url.path))
    return Release(dict(sorted(served.items())))
