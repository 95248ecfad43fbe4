"""How each redirect reaches visitors on the chosen host: by a rule of the host's own, by a page, or both."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from postproc._config.model import Config, Rule, entries_of
from postproc._findings import Finding, counted
from postproc._hosts.unpublished import omission_of
from postproc._redirects import slips
from postproc._redirects.flatten import Redirect
from postproc._resolver import Resolver, Routes
from postproc._urls import Url, is_page

if TYPE_CHECKING:
    from postproc._hosts.dialect import NativeRule
    from postproc._hosts.host_file import HostFile

_FALLBACK_CURE = 'nothing breaks; to accept this, set page-fallback = "off" under [severity]'
_LIMIT_CURE = "change or remove the rule, or redirect this URL by other means"


class Delivery(NamedTuple):
    # The redirects that get a page, or a snippet in a page that stays.
    pages: list[Redirect]
    # The site as it will be served.
    resolver: Resolver
    findings: list[Finding]
    host_file: HostFile | None
    native: list[NativeRule]


def declared_routes(
    config: Config, host_file: HostFile | None, pages: Mapping[str, Rule], sections: Mapping[str, Mapping[str, Rule]]
) -> Routes:
    """The site as the list means it, whatever the host can deliver."""
    host = config.host
    contested = {
        host.normalised(rule.source.path): rule
        for file, rule in (pages.items() if host.shares_spellings else ())
        if (served := host.serve(rule.source.path, pages)) and served.file != file
    }
    outputs = {output.path for output in config.outputs}
    by_hand = host_file.hand_rules if host_file and host_file.hand_rules.rules else None
    return Routes(pages, sections, contested, outputs, hand_written=by_hand, as_listed=True)


@dataclass(slots=True)
class _Outcome:
    pages: list[Redirect] = field(default_factory=list)
    table: dict[str, Rule] = field(default_factory=dict)
    native: list[NativeRule] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # By code and cause.
    troubles: dict[tuple[str, str], list[Rule]] = field(default_factory=dict)
    # The files of the redirects that a finding already says will not work.
    failed: set[str] = field(default_factory=set)

    def note(self, code: str, cause: str, rule: Rule) -> None:
        self.troubles.setdefault((code, cause), []).append(rule)


def deliver(config: Config, declared: Resolver, redirects: Sequence[Redirect], host_file: HostFile | None) -> Delivery:
    host = config.host
    # With no host named, a `_redirects` in the site is followed but gets no rules.
    host_file = host_file if host.native else None
    outcome = _by_pages(config, redirects) if host_file is None else _natively(config, declared, redirects, host_file)
    pages = _clear_of_each_other(declared, outcome.pages) if host.shares_spellings else outcome.pages
    files_win = host_file is not None and host_file.dialect.file_wins
    routes = Routes(
        {page.file: page.rule for page in pages if page.rule is not None},
        {page.file: page.sections for page in pages if page.sections},
        {} if files_win else outcome.table,
        declared.routes.outputs,
        unless_file={path.lower(): rule for path, rule in outcome.table.items()} if files_win else {},
        hand_written=declared.routes.hand_written,
    )
    resolver = Resolver(declared.site, host, config.base, routes)
    if host.native or host.shares_spellings:
        for rule in _gone_astray(declared, resolver, [each for each in redirects if each.file not in outcome.failed]):
            outcome.note("host-limit", f"on {host.name}, another page or rule answers first", rule)
    findings = [*outcome.findings, *_unpublished(config, declared, pages, redirects)]
    findings += (_trouble(config, code, cause, rules) for (code, cause), rules in outcome.troubles.items())
    return Delivery(pages, resolver, findings, host_file, outcome.native)


def _by_pages(config: Config, redirects: Sequence[Redirect]) -> _Outcome:
    outcome = _Outcome()
    for redirect in redirects:
        if redirect.exists and not redirect.sections:
            continue
        if is_page(redirect.file):
            outcome.pages.append(redirect)
        elif redirect.rule is not None:
            outcome.failed.add(redirect.file)
            outcome.findings.append(_needs_server(config, redirect.rule))
    return outcome


def _natively(config: Config, declared: Resolver, redirects: Sequence[Redirect], host_file: HostFile) -> _Outcome:
    from postproc._redirects.capacity import fit
    from postproc._redirects.native import Wisher

    wisher, title = Wisher(config, declared, host_file, redirects), host_file.dialect.title
    wishes = list(wisher.wishes())
    # A site that passes one plan's cap by itself must be on the next.
    files = len(declared.site.files) + len(config.outputs) + 1
    cap = next((cap for cap in host_file.dialect.most_files if files <= cap), math.inf)
    crowded = files + sum(not wish.redirect.exists and not wish.no_page for wish in wishes) > cap
    fitted = fit(wisher, host_file, wishes, without_pages=crowded)
    outcome = _Outcome(table=fitted.table, native=fitted.rules, findings=wisher.findings, failed=wisher.conflicts)
    for wish in wishes:
        redirect = wish.redirect
        if redirect.exists:
            outcome.pages += [redirect] if redirect.sections else []
        elif wish.obstacle is None and not redirect.sections:
            outcome.pages += [] if wish.alone or wish.no_page or crowded else [redirect]
        elif no_page := wish.no_page or (files >= cap and f"a page would pass its limit of {cap:,} files"):
            cause = wish.obstacle or "never sees the fragment that a section rule needs"
            outcome.note("host-limit", f"{title} {cause}, and {no_page}", wish.rule)
            outcome.failed.add(redirect.file)
        else:
            files += 1
            outcome.pages.append(redirect)
            if wish.obstacle is not None:
                outcome.note("page-fallback", f"{title} {wish.obstacle}", wish.rule)
    return outcome


def _clear_of_each_other(declared: Resolver, pages: list[Redirect]) -> list[Redirect]:
    """The page `faq.html` may answer for `faq`, so a target spelt that way must be given as `faq/`."""
    host, real = declared.host, declared.site.files
    files = real | {page.file for page in pages}

    def cleared(rule: Rule) -> Rule:
        meant = None if rule.target.external else host.serve(rule.target.path, real)
        if meant is None or meant == host.serve(rule.target.path, files):
            return rule
        return replace(rule, target=rule.target._replace(path=host.address(meant.file)))

    return [
        page._replace(rule=page.rule and cleared(page.rule), sections={k: cleared(v) for k, v in page.sections.items()})
        for page in pages
    ]


def _gone_astray(declared: Resolver, delivered: Resolver, redirects: Sequence[Redirect]) -> Iterator[Rule]:
    """The safety net: every source must land where the list says."""
    for redirect in redirects:
        for rule in filter(None, (redirect.rule, *redirect.sections.values())):
            meant = declared.follow(rule.target)
            if meant.arrives and delivered.follow(rule.source).end != meant.end:
                yield rule


def _unpublished(
    config: Config, declared: Resolver, pages: Sequence[Redirect], redirects: Sequence[Redirect]
) -> Iterator[Finding]:
    omission = omission_of(config.host.name, declared.site.files)
    if omission is None:
        return
    # Where the host has rules, a page that it leaves out is seldom needed.
    needed = [] if config.host.native else [(page.file, page.rule) for page in pages if page.rule]
    needed += ((declared.follow(each.rule.target).file or "", each.rule) for each in redirects if each.rule)
    causes: dict[str, list[Rule]] = {}
    for file, rule in needed:
        if match := omission.names.match(file):
            causes.setdefault(match[0], []).append(rule)
    for name, rules in causes.items():
        places = tuple(config.at_source(entry, "needs it") for entry in entries_of(rules))
        yield Finding("unpublished-file", omission.message(Url(name)), places, help=omission.cure, url=str(Url(name)))


def _trouble(config: Config, code: str, cause: str, rules: list[Rule]) -> Finding:
    sources = str(rules[0].source) + (f" and {counted(len(rules) - 1, 'other source')}" if len(rules) > 1 else "")
    if code == "page-fallback":
        message, label, cure = f"a redirect page stands in for {sources}: {cause}", "gets a page", _FALLBACK_CURE
    else:
        message, label, cure = f"{sources} cannot be redirected: {cause}", "would not work", _LIMIT_CURE
    places = tuple(sorted((config.at_source(entry, label) for entry in entries_of(rules)), key=lambda at: at.line or 0))
    return Finding(code, message, places, help=cure, url=str(rules[0].source))


def _needs_server(config: Config, rule: Rule) -> Finding:
    return Finding(
        "needs-server",
        f"an HTML page cannot stand in for {rule.source}, so it is not redirected",
        (config.at_source(rule.entry, "not a page"),),
        help=slips.of_file_source(rule)
        or "set [site] host to a host with redirects of its own, or keep a copy of the file",
        url=str(rule.source),
    )
