"""Which of a site's files have URLs that people keep."""

from postproc._patterns import Globs
from postproc._urls import DOWNLOAD_EXTENSIONS, FILE_EXTENSIONS, extension, file_for, is_page

_PACKED = ("gz", "zst")


def counts(file: str, include: Globs) -> bool:
    """Pages and downloads count. Build assets do only if `[diff] include` names them."""
    if include.match(file):
        return True
    folders = file.split("/")[:-1]
    if "_sources" in folders:
        return False
    ending = extension(file)
    if ending in _PACKED:
        # A compressed copy that the server sends in the original's place.
        original = file.rpartition(".")[0]
        if is_page(original) or extension(original) in FILE_EXTENSIONS - DOWNLOAD_EXTENSIONS:
            return False
    # Sphinx puts whatever a page offers for download in `_downloads`.
    return is_page(file) or ending in DOWNLOAD_EXTENSIONS or "_downloads" in folders


def url_counts(path: str, include: Globs) -> bool:
    return counts(file_for(path), include)
