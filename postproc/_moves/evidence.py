"""For a page that is gone, the new pages that it may have become, and what speaks for each."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

from postproc._moves import paths
from postproc._releases.model import Content, ReleaseEntry
from postproc._releases.words import subject_words, uses_of
from postproc._suggest import differ_in_numbers

_Key = TypeVar("_Key")
_T = TypeVar("_T")
# What more pages than this have in common points at none of them. It also keeps the work per page constant.
FEW = 12


class Holders(Generic[_T]):
    """Which of the new texts hold each of the wanted triples."""

    def __init__(self, wanted: set[int], texts: Iterable[tuple[_T, Sequence[int]]]) -> None:
        self._by_triple: dict[int, Collection[_T]] = {}
        for name, triples in texts if wanted else ():
            # Nearly every triple has one holder, and they can all share this tuple.
            alone = (name,)
            for triple in wanted.intersection(triples):
                holders = self._by_triple.setdefault(triple, alone)
                if isinstance(holders, set):
                    holders.add(name)
                elif holders is not alone:
                    self._by_triple[triple] = {*holders, name}

    def of(self, triple: int) -> Collection[_T]:
        return self._by_triple.get(triple, ())


@dataclass(slots=True)
class Pair:
    old: str
    new: str
    before: Content
    after: Content
    # The share of the old text that the new page holds, with common phrases counting for less.
    text: float
    # How many sampled phrases that rests on, counted in the same way.
    weight: float
    same_title: bool
    same_name: bool
    same_text: bool
    closeness: float
    # How many neighbours moved in the same way.
    votes: int = 0

    @property
    def fill(self) -> float:
        """The share of the new page that the old text makes up."""
        return min(1.0, self.text * self.before.size / max(1, self.after.size))

    @property
    def score(self) -> float:
        text = self.text * min(1.0, 0.4 + 1.5 * self.fill)
        signs = 0.6 * self.same_title + 0.4 * self.same_name + 0.3 * self.same_text + 0.6 * bool(self.votes)
        return 2 * text + signs + 0.6 * self.closeness

    @property
    def is_compilation(self) -> bool:
        """Whether the new page is so large that it may hold the whole book, for printing."""
        return self.after.size > 40 * self.before.size + 1000

    @property
    def changes_language(self) -> bool:
        ours, theirs = self.before.language[:2], self.after.language[:2]
        return bool(ours and theirs and ours != theirs) or paths.changes_language(self.old, self.new)

    @property
    def changes_subject(self) -> bool:
        """One text about two things, as with "Using MySQL" and "Using SQLite", or the notes of two versions."""
        before, after = self.before, self.after
        if differ_in_numbers(before.title, after.title):
            return True
        ours, theirs = subject_words(before.title, self.old), subject_words(after.title, self.new)
        dropped = any(3 * uses_of(word, after.words) <= before.topic[word] for word in before.topic.keys() - theirs)
        return dropped and any(uses_of(word, after.words) for word in theirs if word not in ours)


def group(items: Iterable[tuple[_Key, _T]]) -> dict[_Key, list[_T]]:
    groups: dict[_Key, list[_T]] = {}
    for key, item in items:
        groups.setdefault(key, []).append(item)
    return groups


def _keys(path: str, content: Content) -> list[Hashable]:
    parts = paths.route(path)
    return [content.checksum, content.title, (content.title, parts[-1], None), *paths.endings(parts)]


class Evidence:
    def __init__(self, gone: Collection[str], old: Mapping[str, ReleaseEntry], new: Mapping[str, ReleaseEntry]) -> None:
        self.old = {path: entry.content for path, entry in old.items() if entry.content}
        self.new = {path: entry.content for path, entry in new.items() if entry.content}
        wanted = {triple for path in gone for triple in self.old[path].triples}
        self._holders = Holders(wanted, ((path, content.triples) for path, content in self.new.items()))
        samples = chain.from_iterable(content.triples for content in self.old.values()) if wanted else ()
        self._old_uses = {triple: count for triple, count in Counter(samples).items() if count > 1}
        self._by_key = group((key, path) for path, content in self.new.items() for key in _keys(path, content))
        self._old_titles = Counter(content.title for content in self.old.values())
        self._old_names = Counter(paths.route(path)[-1] for path in self.old)
        self._kept: dict[str, float] = {}

    def at(self, route: paths.Route) -> list[str]:
        return [path for path in self._by_key.get(route, ())[: FEW * FEW] if paths.route(path) == route]

    def has_own_title(self, pair: Pair) -> bool:
        """Whether the two pages have a title that no other has, in either release."""
        title = pair.before.title
        return pair.same_title and self._old_titles[title] == len(self._by_key[title]) == 1

    def has_own_name(self, pair: Pair) -> bool:
        name = paths.route(pair.old)[-1]
        return pair.same_name and self._old_names[name] == len(self._by_key[name,]) == 1

    def stayed(self, pair: Pair) -> bool:
        """Whether the new page is the one that was there before. Renumbering gives a URL to another page."""
        before = self.old.get(pair.new)
        if before is None:
            return False
        if before.checksum == pair.after.checksum:
            self._kept[pair.new] = 1.0
        elif pair.new not in self._kept:
            held = set(before.triples).intersection(pair.after.triples)
            self._kept[pair.new] = len(held) / len(before.triples) if before.triples else 1.0
        if before.title == pair.after.title:
            return self._kept[pair.new] >= 0.2 or (pair.same_title and before.checksum == pair.after.checksum)
        return self._kept[pair.new] >= 0.5 and not pair.same_title

    def candidates(self, old: str) -> list[Pair]:
        before = self.old[old]
        sharing = Counter(
            path for holders in map(self._holders.of, before.triples) if len(holders) <= FEW for path in holders
        )
        found = set(sorted(sharing, key=lambda path: (-sharing[path], path))[:FEW])
        for key in _keys(old, before):
            if key and len(alike := self._by_key.get(key, ())) <= FEW:
                found.update(alike)
        return self.pairs(old, sorted(found))

    def pairs(self, old: str, targets: Iterable[str]) -> list[Pair]:
        before = self.old[old]
        phrases = [
            (holders, 1 / max(len(holders), self._old_uses.get(triple, 1)))
            for triple, holders in zip(before.triples, map(self._holders.of, before.triples), strict=True)
        ]
        total = sum(weight for _, weight in phrases) or 1.0
        pairs = []
        for new in targets:
            after = self.new[new]
            weight = sum([weight for holders, weight in phrases if new in holders])
            pair = Pair(
                old,
                new,
                before,
                after,
                text=weight / total,
                weight=weight,
                same_title=before.title == after.title != "",
                same_name=paths.route(old)[-1] == paths.route(new)[-1],
                same_text=before.checksum == after.checksum != 0,
                closeness=paths.closeness(old, new),
            )
            pairs.append(pair)
        return pairs
