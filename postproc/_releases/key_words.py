"""The words that an old text uses much and the rest of its site little.

Choosing them is slow. A snapshot has to do it for every text, but a comparison of two folders only for the lost ones.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from heapq import nsmallest
from math import log
from zlib import crc32

from postproc._releases.model import Content, ReleaseEntry, Section

PAGE_KEY_WORDS = 32
SECTION_KEY_WORDS = 10
# How common a word is gets counted on so many pages.
_SAMPLE = 32
# No number, single letter or hash.
_KEY_WORD = re.compile(rb"\D.{1,23}")


@cache
def emphasis(uses: int) -> float:
    """A word's tenth use in a text says less than its second."""
    return 1 + log(uses)


class KeyWords:
    """Chooses key words for the texts of one release. Those from a snapshot have been chosen already."""

    def __init__(self, entries: Mapping[str, ReleaseEntry]) -> None:
        pages = {path: entry.content for path, entry in entries.items() if entry.content}
        self._are_chosen = any(page.has_key_words for page in pages.values())
        # Spread over the site, and hardly disturbed by new pages.
        sample = nsmallest(_SAMPLE, pages, key=lambda path: (crc32(ascii(path).encode()), path))
        users = Counter(word for path in sample for word in set(pages[path].words.split()))
        self._weights = {word: 1 - log(count) / log(len(sample) + 1) for word, count in users.items()}

    def of(self, text: Content | Section) -> list[bytes]:
        """The most telling first."""
        words = text.words.split()
        if self._are_chosen:
            return words
        weights = {word: emphasis(uses) * self._weights.get(word, 1.0) for word, uses in Counter(words).items()}
        ranked = sorted(filter(_KEY_WORD.fullmatch, weights), key=weights.__getitem__, reverse=True)
        return ranked[: PAGE_KEY_WORDS if isinstance(text, Content) else SECTION_KEY_WORDS]
