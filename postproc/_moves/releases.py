"""The two releases that are compared, with what every matcher asks about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from postproc._moves.compilations import find_compilations
from postproc._moves.trees import Trees
from postproc._releases.key_words import KeyWords
from postproc._releases.model import Content, ReleaseEntry


@dataclass(frozen=True)
class Releases:
    """Each by path. `new` has only the files at which visitors stay."""

    old: Mapping[str, ReleaseEntry]
    new: Mapping[str, ReleaseEntry]

    @cached_property
    def old_pages(self) -> dict[str, Content]:
        return {path: entry.content for path, entry in self.old.items() if entry.content}

    @cached_property
    def new_pages(self) -> dict[str, Content]:
        return {path: entry.content for path, entry in self.new.items() if entry.content}

    @cached_property
    def old_compilations(self) -> set[str]:
        return find_compilations(self.old)

    @cached_property
    def new_compilations(self) -> set[str]:
        return find_compilations(self.new)

    @cached_property
    def key_words(self) -> KeyWords:
        return KeyWords(self.old)

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.old, self.new)
