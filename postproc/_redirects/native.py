"""Which spellings of each source the host should redirect itself, before its capacity is counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from postproc._config.model import Config, Rule
from postproc._findings import Finding
from postproc._hosts.dialect import InexpressibleError, NativeRule
from postproc._hosts.hand_rules import Match
from postproc._hosts.host_file import HostFile
from postproc._redirects.flatten import Redirect
from postproc._resolver import Resolver
from postproc._urls import SURROGATE, Url, is_page


class Part(NamedTuple):
    """One native rule of a source."""

    native: NativeRule
    # The paths of the site that it answers.
    paths: tuple[str, ...]
    entries: int
    size: int
    # With the page in place, the host's own redirects would take visitors to one of the other parts.
    optional: bool


@dataclass(slots=True, eq=False)
class Wish:
    redirect: Redirect
    # With the host's final spelling of the target, and a status that the host has.
    rule: Rule
    parts: list[Part] = field(default_factory=list)
    # Why the source gets no native rule, as the end of a sentence that starts with the host's name.
    obstacle: str | None = None
    # A page beside the rule would disable it, or compete with another file for a URL.
    alone: bool = False
    # Why not even a fallback page can be written.
    no_page: str | None = None


class Wisher:
    def __init__(self, config: Config, declared: Resolver, host_file: HostFile, redirects: Sequence[Redirect]) -> None:
        self.config = config
        self.host = config.host
        self.declared = declared
        self.dialect = host_file.dialect
        self.hand_rules = host_file.hand_rules
        self._overhead = host_file.content.bytes_per_entry
        self.findings: list[Finding] = []
        # The files of the redirects that hand-written rules disagree with.
        self.conflicts: set[str] = set()
        self.redirects = {redirect.file: redirect for redirect in redirects}
        # Another tool's redirect page that agrees with a rule gives up its URLs to it.
        replaced = {redirect.file for redirect in redirects if self._replaces_stub(redirect)}
        self.real = (declared.site.files - replaced) | set(declared.routes.outputs)
        self.owners = self._owners()
        self._taken_in_any_case: dict[str, Url] = {}

    def _replaces_stub(self, redirect: Redirect) -> bool:
        site = self.declared.site
        if redirect.rule is None or redirect.file not in site.files or self.dialect.file_wins:
            return False
        return is_page(redirect.file) and not site.page(redirect.file).marks

    def written(self, rule: Rule) -> str:
        return self.host.normalised(rule.source.path)

    def covers(self, path: str) -> list[str]:
        root = self.config.base.path
        return [other[len(root) :] for other in self.dialect.covers(root + path) if other.startswith(root)]

    def _owners(self) -> dict[str, Redirect]:
        """Real files keep all their spellings, and a written spelling beats one that another source only implies."""
        written = [(self.written(redirect.rule), redirect) for redirect in self.redirects.values() if redirect.rule]
        owners = dict(reversed(written))
        for path, redirect in written:
            for other in self.dialect.covers("/" + path):
                if other[1:] in self.host.spellings(redirect.file):
                    owners.setdefault(other[1:], redirect)
        for file in self.redirects:
            for path in self.host.spellings(file):
                if path not in owners and (served := self.host.serve(path, self.redirects)):
                    owners[path] = self.redirects[served.file]
        return {path: owner for path, owner in owners.items() if self.host.serve(path, self.real) is None}

    @cached_property
    def _lowered_real(self) -> dict[str, str]:
        return {file.lower(): file for file in self.real}

    @cached_property
    def _by_lowered_path(self) -> dict[str, list[Redirect]]:
        twins: dict[str, list[Redirect]] = {}
        for path, owner in self.owners.items():
            twins.setdefault(path.lower(), []).append(owner)
        return twins

    def _real_twin(self, path: str) -> str | None:
        served = self.host.serve(path.lower(), self._lowered_real)
        return served and self._lowered_real[served.file]

    def wishes(self) -> Iterator[Wish]:
        for redirect in self.redirects.values():
            if (rule := redirect.rule or next(iter(redirect.sections.values()), None)) is None:
                continue
            wish = Wish(redirect, self._as_the_host_sends(rule), alone=self.dialect.file_wins)
            self._judge_page(wish)
            if redirect.rule is not None:
                self._add_parts(wish)
            yield wish

    def _as_the_host_sends(self, rule: Rule) -> Rule:
        target, status = rule.target, self.dialect.status(rule.entry.status)
        if not target.external and (served := self.host.serve(target.path, self.declared.site.files)):
            target = target._replace(path=served.path)
        if target == rule.target and status == rule.entry.status:
            return rule
        return replace(rule, target=target, entry=replace(rule.entry, status=status))

    def _judge_page(self, wish: Wish) -> None:
        file = wish.redirect.file
        if wish.redirect.exists:
            return
        if not is_page(file):
            wish.no_page = "an HTML page cannot stand in for a file"
            return
        for path in self.host.spellings(file):
            if path not in self.owners and (real := self.host.serve(path, self.real)):
                wish.alone = True
                served = self.host.serve(self.host.address(real.file), (file, real.file))
                if served is None or served.file != real.file:
                    wish.no_page = "a redirect page would take the URL of a real page"
        if self.dialect.case == "lowered":
            twins = self._by_lowered_path.get(file.lower(), ())
            if file.lower() in self._lowered_real or (len(twins) > 1 and file != file.lower()):
                wish.no_page = "a redirect page would share its lower-case URL with another page"

    def _add_parts(self, wish: Wish) -> None:
        redirect, done = wish.redirect, set()
        written, ends = self.written(wish.rule), self.host.spellings(redirect.file)
        reason = None
        # Longest first, since a rule for `a/index.html` or `a/` may cover the shorter ones.
        paths = sorted({written, *ends}, key=lambda path: (-len(path), path))
        paths = [path for path in paths if self.owners.get(path) is redirect and self.host.normalised(path) == path]
        for path in paths:
            if (match := self.hand_rules.match(path)) and not match.rule.source.captures:
                if not self._agrees(wish, match):
                    return
                wish.alone |= not match.rule.forced and not redirect.sections
                done.add(path)
        for path in () if redirect.sections else paths:
            if path not in done:
                try:
                    part = self._part(wish, path, ends)
                    wish.parts += [part, *self._bare_root(part)]
                    done.update(part.paths)
                except InexpressibleError as problem:
                    reason = str(problem)
        if written not in done and written in self.owners and not redirect.sections:
            wish.parts, wish.obstacle = [], reason or "cannot tell this source from another one"
        if self.dialect.case == "ignored":
            self._taken_in_any_case.update(
                (path.lower(), wish.rule.target) for part in wish.parts for path in part.paths
            )

    def _agrees(self, wish: Wish, match: Match) -> bool:
        ours = self.declared.follow(wish.rule.target)
        # A loop is reported as one.
        if match.redirects and match.target and (ours.loop or self.declared.follow(match.target).end == ours.end):
            return True
        places = (
            self.config.at_source(wish.rule.entry, f"to {wish.rule.target}"),
            self.hand_rules.locate(match.rule, f"to {match.target}" if match.redirects else "does something else"),
        )
        message = f"a hand-written rule in {places[1].file} disagrees with the rule for {wish.rule.source}"
        url = str(wish.rule.source)
        self.conflicts.add(wish.redirect.file)
        self.findings.append(Finding("conflicting-redirects", message, places, help="keep one of the two", url=url))
        return False

    def _part(self, wish: Wish, path: str, ends: dict[str, str]) -> Part:
        target, root, paths = wish.rule.target, self.config.base.path, self.covers(path)
        if SURROGATE.search(root + path):
            raise InexpressibleError("gets rules only for sources that are UTF-8")
        for other in paths:
            owner = self.owners.get(other, wish.redirect)
            taken = owner is not wish.redirect and not _same_way(owner, wish.redirect)
            if taken or (other != path and not self.dialect.file_wins and self.host.serve(other, self.real)):
                raise InexpressibleError("cannot tell this source from another URL that is in use")
        sent = target if target.external else target._replace(path=root + target.path)
        native = NativeRule(root + path, sent, wish.rule.entry.status, forced=self._may_force(wish, paths))
        optional = not wish.alone and not wish.no_page and all(ends.get(other, other) != other for other in paths)
        return self.measured(native, tuple(paths), optional=optional)

    def measured(self, native: NativeRule, paths: tuple[str, ...], *, optional: bool) -> Part:
        entries = self.dialect.entries(native)
        size = sum(len(entry.encode()) + self._overhead for entry in entries)
        return Part(native, paths, len(entries), size, optional)

    def _bare_root(self, part: Part) -> Iterator[Part]:
        """The root `/docs/` is also asked for as `/docs`, which no path from the site's root can spell."""
        root = self.config.base.path
        is_needed = part.native.source == root != "/" and self.host.serves_bare_folders
        if is_needed and root[:-1] not in self.dialect.covers(root):
            yield self.measured(part.native._replace(source=root[:-1]), part.paths, optional=part.optional)

    def _may_force(self, wish: Wish, paths: Sequence[str]) -> bool:
        """Raises where letter case would let a rule catch a URL that is not its own."""
        case, target = self.dialect.case, wish.rule.target
        for path in paths if case != "exact" else ():
            if case == "ignored" and self._taken_in_any_case.get(path.lower(), target) != target:
                raise InexpressibleError("ignores letter case in rules")
            if case == "unknown":
                rivals = (twin for twin in self._by_lowered_path[path.lower()] if not _same_way(twin, wish.redirect))
                if self._real_twin(path) or any(twin is not wish.redirect for twin in rivals):
                    raise InexpressibleError("may ignore letter case in rules")
            if case == "lowered" and path == path.lower() and (twin := self._real_twin(path)):
                if self.declared.follow(target).file != twin or target.query or target.fragment:
                    raise InexpressibleError("serves a real page at the lower-case spelling of its URL")
                # Either the host finds the page under this spelling, or the rule sends visitors to it.
                return False
        return True


def _same_way(first: Redirect, second: Redirect) -> bool:
    if first.rule is None or second.rule is None or first.sections or second.sections:
        return False
    return first.rule.target == second.rule.target
