"""Which of a site's files have URLs that people keep."""

from postproc._patterns import Globs
from postproc._urls import DOWNLOAD_EXTENSIONS, extension, file_for, is_compressed_copy, is_page


def counts(file: str, include: Globs) -> bool:
    """Pages and downloads count. Build assets do only if `[diff] include` names them."""
    if include.match(file):
        return True
    folders = file.split("/")[:-1]
    if "_sources" in folders or is_compressed_copy(file):
        return False
    # Sphinx puts whatever a page offers for download in `_downloads`.
    return is_page(file) or extension(file) in DOWNLOAD_EXTENSIONS or "_downloads" in folders


def url_counts(path: str, include: Globs) -> bool:
    return counts(file_for(path), include)
