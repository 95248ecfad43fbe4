"""The folder moves that the proposals for single pages add up to."""

from collections.abc import Mapping
from operator import eq

from postproc._urls import file_for, folders_above, is_absolute, is_index, is_page, split


def folder_moves(proposals: Mapping[str, str | None]) -> dict[str, tuple[str, str]]:
    """Given every lost URL and its proposal, the old and the new folder of each URL that changes its folder."""
    files = {url: _file(url) for url in proposals}
    has_page_files = any(is_page(file) and not is_index(file) for file in files.values())
    with_pages = {"/".join(_as_page(file)) for file in files.values()}
    with_pages |= {above for folder in with_pages for above in folders_above(folder)}

    moves = {}
    for url, target in proposals.items():
        if target is None or is_absolute(target):
            continue
        old, new = files[url], _file(target)
        before, after = _as_folder(old), _as_folder(new)
        # `x/index.html` is the index of a folder if that held other pages. Otherwise it may be just the page `x`.
        keeps_name = before[-1:] == after[-1:]
        is_folder = is_index(old) and ("/".join(before) in with_pages or (has_page_files and keeps_name))
        if not is_folder:
            before, after = _as_page(old), _as_page(new)
        if before != after:
            moves[url] = _shortest(before, after)
    return moves


def _file(url: str) -> str:
    """The file of a URL. One without an ending counts as a folder's index."""
    return file_for(split(url)[0].lstrip("/"))


def _as_folder(file: str) -> list[str]:
    """The names of the folder that holds the file."""
    return file.split("/")[:-1]


def _as_page(file: str) -> list[str]:
    """The names of the folder that holds the page, if `x/index.html` is the page `x`."""
    return file.split("/")[: -2 if is_index(file) else -1]


def _shortest(before: list[str], after: list[str]) -> tuple[str, str]:
    """`a/x/` to `b/a/x/` is part of a move of `a/` to `b/a/`."""
    # Shared last names are dropped, short of saying that a folder moved into itself or its parent.
    while before and after and before[-1] == after[-1] and not all(map(eq, before[:-1], after[:-1])):
        before, after = before[:-1], after[:-1]
    return "/".join(before) + "/", "/".join(after) + "/"
