"""Fold the moves of a folder's pages into one pattern."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from postproc._moves.model import FEW, group
from postproc._patterns import starting_with
from postproc._urls import folders_above, is_page, readable

_ENDINGS = ("/index.html", ".html", ".htm")


class Fold(NamedTuple):
    """`source*source_end` goes to `target*target_end`."""

    source: str
    target: str
    source_end: str = ""
    target_end: str = ""

    def forwards(self, file: str) -> str | None:
        return _swap(file, self.source, self.source_end, self.target, self.target_end)

    def backwards(self, file: str) -> str | None:
        return _swap(file, self.target, self.target_end, self.source, self.source_end)

    @property
    def sides(self) -> tuple[str, str]:
        source_end, target_end = (end.removesuffix("index.html") for end in (self.source_end, self.target_end))
        return f"{readable(self.source)}*{source_end}", f"{readable(self.target)}*{target_end}"


def _swap(file: str, start: str, end: str, new_start: str, new_end: str) -> str | None:
    if file.startswith(start) and file[len(start) :].endswith(end):
        return new_start + file[len(start) : len(file) - len(end)] + new_end
    return None


def _folds_of(old: str, new: str) -> Iterator[Fold]:
    endings = [("", "")]
    endings += (
        (ours, theirs)
        for ours in _ENDINGS
        for theirs in _ENDINGS
        if ours != theirs and old.endswith(ours) and new.endswith(theirs)
    )
    for old_end, new_end in endings:
        source, target = old.removesuffix(old_end).split("/"), new.removesuffix(new_end).split("/")
        while source and target and source.pop() == target.pop():
            yield Fold("".join(f"{part}/" for part in source), "".join(f"{part}/" for part in target), old_end, new_end)


def _folders(file: str) -> list[str]:
    return ["", *(f"{above}/" for above in folders_above(file))]


def fold_moves(
    moves: Mapping[str, str],
    targets: Collection[str],
    answered: Container[str],
    undecided: Container[str],
    barred: Container[str],
    staying: Iterable[str],
) -> dict[Fold, list[str]]:
    """The patterns worth writing, each with the old files that it stands for.

    A pattern makes an old URL for each of `targets` that it fits, unless that URL is `answered` already. It must make
    none for an `undecided` one, and must invent fewer than it saves. No pattern starts at a `barred` folder.
    `staying` are the files that both releases have.
    """
    ordered = sorted(targets)

    def is_fair(fold: Fold, saved: int) -> bool:
        for target in starting_with(ordered, fold.target):
            source = fold.backwards(target)
            if source is None or source in answered or moves.get(source) == target:
                continue
            saved -= 1
            if source in undecided or saved <= 0:
                return False
        return True

    options = group((fold, old) for old, new in moves.items() if is_page(old) for fold in _folds_of(old, new))
    chosen: dict[str, Fold] = {}
    covered: set[str] = set()
    stayed = Counter(folder for file in staying for folder in _folders(file))

    def is_partial(fold: Fold) -> bool:
        """Most of the folder is still there. `"*" = "arch/*"` may hold today, but `"x86/*"` says what happened."""
        return stayed[fold.source] > len(options[fold])

    # The one that covers most; of equals, the narrowest.
    for fold in sorted(options, key=lambda fold: (is_partial(fold), -len(options[fold]), -len(fold.source), fold)):
        left = [old for old in options[fold] if old not in covered]
        is_worth_it = len(left) > (FEW if is_partial(fold) else 1)
        if is_worth_it and fold.source not in chosen and fold.source not in barred and is_fair(fold, len(left)):
            chosen[fold.source] = fold
            covered.update(left)

    # The pattern with the longest prefix takes a URL, even if it leads nowhere.
    def taker(old: str) -> Fold | None:
        folds = (chosen.get(folder) for folder in reversed(_folders(old)))
        return next((fold for fold in folds if fold and fold.forwards(old)), None)

    takers = ((taker(old), old) for old in sorted(covered))
    return group((fold, old) for fold, old in takers if fold and fold.forwards(old) == moves[old])
