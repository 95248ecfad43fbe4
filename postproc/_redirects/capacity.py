"""Fit the native rules into what the host allows, with wildcards if exact rules would not fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from postproc._config.model import PatternRule, Rule
from postproc._hosts.dialect import InexpressibleError, NativeRule
from postproc._hosts.host_file import HostFile
from postproc._patterns import starting_with
from postproc._redirects.native import Part, Wish, Wisher
from postproc._urls import Url


@dataclass(slots=True)
class _Room:
    rules: int
    size: int
    wildcards: int

    def take(self, parts: Sequence[Part]) -> bool:
        rules, size = sum(part.entries for part in parts), sum(part.size for part in parts)
        if parts and (rules > self.rules or size > self.size):
            return False
        self.rules -= rules
        self.size -= size
        return True


@dataclass(slots=True)
class Fitted:
    rules: list[NativeRule]
    # By path of the site: what the host answers.
    table: dict[str, Rule]


def _room_in(host_file: HostFile) -> _Room:
    dialect, theirs = host_file.dialect, host_file.hand_rules.rules
    # On Cloudflare, every rule from the first pattern on counts as a pattern.
    exact = (
        len(list(takewhile(lambda rule: not rule.source.captures, theirs))) if dialect.wildcards_apart else len(theirs)
    )
    size = dialect.most_bytes - host_file.content.bytes_taken
    return _Room(dialect.most_rules - exact, size, dialect.most_wildcards - (len(theirs) - exact))


def _folder_move(pattern: PatternRule) -> tuple[str, str] | None:
    """The two folders of a pattern such as `old/*` to `new/*`."""
    source, target = pattern.source, pattern.target
    if target.external or len(source.captures) != 1 or not source.captures[0].is_star:
        return None
    if target.captures != source.captures or target.path.captures != source.captures:
        return None
    (old, old_end), (new, new_end) = source.path.literals, target.path.literals
    if old_end or new_end or any((*source.fragment.literals, *target.query.literals, *target.fragment.literals)):
        return None
    return (old, new) if old.endswith("/") and (new + "/" * (not new)).endswith("/") else None


class _Fitter:
    def __init__(self, wisher: Wisher, host_file: HostFile, wishes: Sequence[Wish]) -> None:
        self.wisher = wisher
        self.room = _room_in(host_file)
        self.wishes = wishes
        self.exact: list[NativeRule] = []
        self.wildcards: list[NativeRule] = []
        self.table: dict[str, Rule] = {}

    def grant(self, wish: Wish, parts: Iterable[Part]) -> None:
        for part in parts:
            self.exact.append(part.native)
            self.table.update(dict.fromkeys(part.paths, wish.rule))

    def waiting(self, wish: Wish) -> list[Part]:
        return [part for part in wish.parts if part.paths[0] not in self.table]

    def add_wildcards(self) -> None:
        wisher, root = self.wisher, self.wisher.config.base.path
        by_file = {wish.redirect.file: wish for wish in self.wishes}
        sources = sorted(by_file)
        # What a wildcard must not hide. Lower case serves the hosts that may ignore case.
        in_use = sorted(
            [(root + path).lower() for file in wisher.real for path in wisher.host.spellings(file)]
            + [rule.source.literals[0].lower() for rule in wisher.hand_rules.rules]
        )
        lowered_sources = sorted(path.lower() for path in wisher.owners)
        paths = sorted(wisher.owners)
        moves = [(move, pattern) for pattern in wisher.config.patterns if (move := _folder_move(pattern))]
        for (old, new), pattern in sorted(moves, key=lambda entry: -len(entry[0][0])):
            if new.lower().startswith(old.lower()) or any(starting_with(in_use, (root + old).lower())):
                continue
            inside = list(starting_with(paths, old))
            if len(inside) != sum(1 for _ in starting_with(lowered_sources, old.lower())):
                continue
            files = {*starting_with(sources, old), *(wisher.owners[path].file for path in inside)}
            self.try_wildcard(old, new, pattern.entry.status, [by_file[file] for file in sorted(files)])

    def try_wildcard(self, old: str, new: str, status: int, wishes: Sequence[Wish]) -> None:
        wisher, dialect, root = self.wisher, self.wisher.dialect, self.wisher.config.base.path
        # The wildcard would answer before a page could.
        if not dialect.file_wins and any(wish.obstacle or wish.redirect.sections for wish in wishes):
            return
        native = NativeRule(root + old, Url(root + new), dialect.status(status), wildcard=True)
        try:
            measured = wisher.measured(native, (), optional=False)
        except InexpressibleError:
            return
        covered: dict[str, Rule] = {}
        exceptions: list[tuple[Wish, Part]] = []
        for wish in wishes:
            for part in self.waiting(wish):
                moved = {path: new + path[len(old) :] for path in part.paths if path.startswith(old)}
                if len(moved) == len(part.paths) and all(self.lands(wish, native, path) for path in moved.values()):
                    covered.update((path, replace(wish.rule, target=Url(to))) for path, to in moved.items())
                elif moved:
                    exceptions.append((wish, part))
        itself = measured._replace(entries=0) if dialect.wildcards_apart else measured
        needed = [itself, *(part for _, part in exceptions)]
        if covered and measured.entries <= self.room.wildcards and self.room.take(needed):
            self.room.wildcards -= measured.entries
            self.wildcards.append(native)
            self.table.update(covered)
            for wish, part in exceptions:
                self.grant(wish, [part])

    def lands(self, wish: Wish, wildcard: NativeRule, path: str) -> bool:
        rule, host, real = wish.rule, self.wisher.host, self.wisher.real
        if rule.entry.status != wildcard.status or rule.target != Url(rule.target.path):
            return False
        served, wanted = host.serve(path, real), host.serve(rule.target.path, real)
        return served is not None and wanted is not None and served.file == wanted.file

    def add_exact(self, *, without_pages: bool) -> None:
        dialect = self.wisher.dialect
        limit = f"allows {dialect.most_rules:,} rules"
        # Sources that no page can stand in for come first, then those that were written out.
        ordered = sorted(self.wishes, key=lambda wish: (not wish.no_page, wish.rule.expanded))
        for wish in ordered:
            needed = [part for part in self.waiting(wish) if without_pages or not part.optional]
            if self.room.take(needed):
                self.grant(wish, needed)
            elif sum(part.entries for part in needed) > self.room.rules:
                wish.obstacle = limit
            else:
                wish.obstacle = f"allows {dialect.most_bytes:,} bytes for its file"
        for wish in ordered:
            if wish.obstacle is None and (rest := self.waiting(wish)) and self.room.take(rest):
                self.grant(wish, rest)


def fit(wisher: Wisher, host_file: HostFile, wishes: Sequence[Wish], *, without_pages: bool) -> Fitted:
    """Gives an obstacle to each wish that does not fit."""
    fitter = _Fitter(wisher, host_file, wishes)
    if fitter.room.wildcards > 0 and not replace(fitter.room).take([part for wish in wishes for part in wish.parts]):
        fitter.add_wildcards()
    fitter.add_exact(without_pages=without_pages)
    return Fitted([*sorted(fitter.exact, key=lambda rule: rule.source), *fitter.wildcards], fitter.table)
