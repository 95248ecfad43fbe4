"""How much two titles, headings or names have in common."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import fsum, log

from postproc._releases.words import fold

# Words that start with so many letters alike count as one, as "upgrade" and "upgrading" do.
_STEM = 5
# How common a word is gets counted on at most this many texts.
_SAMPLE = 2000


@lru_cache(maxsize=1 << 16)
def stems(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in fold(text).decode().split())


class Wording:
    """Knows the words that many of a site's titles or names have, such as "using" or `plot_`, which say little."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        sample = texts[:: len(texts) // _SAMPLE + 1]
        uses = Counter(stem for text in sample for stem in stems(text))
        self._weights = {stem: 1 - log(count) / log(len(sample) + 1) for stem, count in uses.items()}
        self._weight = lru_cache(maxsize=1 << 14)(self._total_weight)

    def overlap(self, one: str, other: str) -> float:
        """1 for the same words, 0 for none in common. Squared, since one word in common says very little."""
        ours, theirs = stems(one), stems(other)
        if ours.isdisjoint(theirs):
            return 0.0
        return (2 * self._weight(ours & theirs) / (self._weight(ours) + self._weight(theirs))) ** 2

    def _total_weight(self, words: frozenset[str]) -> float:
        return fsum(self._weights.get(word, 1.0) for word in words)
