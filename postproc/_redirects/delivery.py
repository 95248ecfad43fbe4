"""How each redirect reaches visitors on the chosen host: by a rule of the host's own, by a page, or both."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from postproc._config.model import PatternRule, Rule, entries_of
from postproc._findings import Finding, counted
from postproc._host_files.host_file import HostFile
from postproc._hosts.rule_language import InexpressibleError, NativeRules
from postproc._hosts.url_mapping import may_be_index
from postproc._patterns import UrlPattern
from postproc._redirects.capacity import fit
from postproc._redirects.claims import FileClaims
from postproc._redirects.copies import Copier, Copy
from postproc._redirects.flatten import Redirect, with_final_target
from postproc._redirects.native import as_the_host_sends
from postproc._redirects.other_sites import conflicting_queries, conflicting_wildcards
from postproc._redirects.queries import NativeQueries, by_path, indexed
from postproc._redirects.room import Room, cost_of
from postproc._redirects.rule_requests import RuleBuilder
from postproc._redirects.sections import Handover, plan_handovers, with_handovers
from postproc._redirects.undelivered import file_needs_server, undelivered, would_hide_index
from postproc._redirects.wildcards import as_wildcard
from postproc._served.resolver import ConfigRedirects, Resolver
from postproc._served.served_site import ServedSite
from postproc._served.wildcards import Wildcards
from postproc._site.script_policy import QUERY_SCRIPT_HASH, SCRIPT_HASH
from postproc._urls import INDEX_FILE, Url, is_page

_STATUS_NOTES = 5


class Delivery(NamedTuple):
    """What the host is given."""

    # The redirects that get a page, or a snippet in a page that stays.
    pages: list[Redirect]
    # None if the host gets pages only.
    native: NativeRules | None
    # The site as it will be served.
    resolver: Resolver
    findings: list[Finding]
    notes: list[str]
    # By the redirect's file.
    copies: Mapping[str, Copy]


@dataclass(slots=True)
class _DeliveryOutcome:
    """The pages and the native rules to write, and the redirects that could not have what they need."""

    pages: list[Redirect] = field(default_factory=list)
    copies: dict[str, Copy] = field(default_factory=dict)
    # By path: the rule that the host answers with.
    table: dict[str, Rule] = field(default_factory=dict)
    # The same by path and query.
    queries: dict[str, dict[str, Rule]] = field(default_factory=dict)
    native: NativeRules | None = None
    wildcards: Wildcards = field(default_factory=Wildcards)
    findings: list[Finding] = field(default_factory=list)
    # By finding code and cause.
    undelivered: dict[tuple[str, str], list[Rule]] = field(default_factory=dict)
    # The files of the redirects that a finding already says will not work.
    failed: set[str] = field(default_factory=set)
    # By target page and fragment: the moved pages whose section rule stands in that page's snippet.
    handed_over: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    # By file: why the section rules of a moved page cost it its status.
    without_status: dict[str, str] = field(default_factory=dict)

    def note(self, code: str, cause: str, rule: Rule) -> None:
        self.undelivered.setdefault((code, cause), []).append(rule)


def routes_as_listed(served: ServedSite, claims: FileClaims, wildcards: Sequence[PatternRule]) -> ConfigRedirects:
    """The site as the list means it, whatever the host can deliver."""
    urls, pages = served.urls, claims.pages
    contested = {
        urls.normalised(rule.source.path): rule
        for file, rule in (pages.items() if urls.shares_spellings else ())
        if (found := urls.serve(rule.source.path, pages)) and found.file != file
    }
    outputs = {output.path for output in served.config.outputs}
    routes = ConfigRedirects(pages, claims.sections, contested, outputs, wildcards=Wildcards(wildcards), as_listed=True)
    return routes._replace(server_queries=indexed(by_path(served, claims.queries)))


def deliver(
    served: ServedSite, as_listed: Resolver, redirects: Sequence[Redirect], without_script: Mapping[str, str]
) -> Delivery:
    """`without_script` says why a file cannot have the script for its queries."""
    config, host_file = served.config, served.host_file
    outcome = _DeliveryOutcome()
    for redirect in redirects:
        if redirect.sections and (blocker := _blocking_policy(served, redirect.file, SCRIPT_HASH)):
            for rule in redirect.sections.values():
                outcome.note("host-limit", f"only a script can see a fragment, and {blocker}", rule)
    if host_file is None:
        _by_pages(served, as_listed, _with_usable_scripts(served, redirects, without_script, {}, outcome), outcome)
    else:
        _by_host(served, host_file, as_listed, redirects, without_script, outcome)
    pages = _clear_of_each_other(as_listed, outcome.pages) if served.urls.shares_spellings else outcome.pages
    files_win = host_file is not None and host_file.language.file_wins == "always"
    routes = ConfigRedirects(
        {page.file: page.rule for page in pages if page.rule}
        | {file: copy.rule for file, copy in outcome.copies.items()},
        {page.file: page.sections for page in pages if page.sections},
        {} if files_win else outcome.table,
        as_listed.routes.outputs,
        fallback_rules={path.lower(): rule for path, rule in outcome.table.items()} if files_win else {},
        wildcards=outcome.wildcards,
        handed_over=outcome.handed_over,
        server_queries=indexed(outcome.queries),
        page_queries=indexed({page.file: page.queries for page in pages if page.queries}),
    )
    resolver = served.resolver_with(routes)
    if host_file is not None or served.urls.shares_spellings or routes.page_queries:
        unreported = [redirect for redirect in redirects if redirect.file not in outcome.failed]
        for rule in _misdelivered_rules(as_listed, resolver, unreported):
            outcome.note("host-limit", f"on {served.host.name}, another page or rule answers first", rule)
    findings = [*outcome.findings, *_unpublished(served, as_listed, pages, outcome.copies.values(), redirects)]
    findings += (undelivered(config, code, cause, rules) for (code, cause), rules in outcome.undelivered.items())
    return Delivery(pages, outcome.native, resolver, findings, _status_notes(outcome), outcome.copies)


def _status_notes(outcome: _DeliveryOutcome) -> list[str]:
    lost = [(page.rule, why) for page in outcome.pages if page.rule and (why := outcome.without_status.get(page.file))]
    notes = [
        f"the host sends no status for {rule.source}, whose section rules need a redirect page: {reason}"
        for rule, reason in lost[:_STATUS_NOTES]
    ]
    if rest := lost[_STATUS_NOTES:]:
        notes.append(f"section rules need a redirect page for {counted(len(rest), 'other moved page')} too")
    return notes


def _with_usable_scripts(
    served: ServedSite,
    redirects: Sequence[Redirect],
    without_script: Mapping[str, str],
    refused: Mapping[Url, str],
    outcome: _DeliveryOutcome,
) -> list[Redirect]:
    """The redirects without the queries that no script can take. `refused` says why the host did not take a source."""
    usable = []
    for redirect in redirects:
        blocker = redirect.queries and (without_script.get(redirect.file) or _script_blocker(served, redirect))
        for rule in redirect.queries.values():
            cause = refused.get(rule.source)
            if blocker:
                code = "host-limit" if served.host_file else "needs-server"
                outcome.note(code, f"{cause or 'only a script can match a query here'}, and {blocker}", rule)
                outcome.failed.add(redirect.file)
            elif cause:
                outcome.note("page-fallback", cause, rule)
        usable.append(redirect._replace(queries={}) if blocker else redirect)
    return [redirect for redirect in usable if redirect.rule or redirect.needs_script]


def _script_blocker(served: ServedSite, redirect: Redirect) -> str | None:
    if redirect.file not in served.site.files and (index := _index_at_risk(served, redirect.file)):
        return f"a server could take a page of that name in place of {Url(index)}"
    return _blocking_policy(served, redirect.file, QUERY_SCRIPT_HASH)


def _blocking_policy(served: ServedSite, file: str, script_hash: str) -> str | None:
    if served.site.blocks_script(file, script_hash):
        return f"the Content-Security-Policy in {Url(file)} does not allow '{script_hash}'"
    return None


def _by_pages(
    served: ServedSite, as_listed: Resolver, redirects: Sequence[Redirect], outcome: _DeliveryOutcome
) -> None:
    copier = Copier(served, as_listed)
    for redirect in redirects:
        if redirect.exists and not redirect.needs_script:
            continue
        if redirect.rule is not None and not redirect.exists and (index := _index_at_risk(served, redirect.file)):
            outcome.failed.add(redirect.file)
            outcome.findings.append(would_hide_index(served.config, redirect.rule, index))
        elif redirect.rule is not None and not redirect.exists and copier.is_needed(redirect, redirect.rule):
            copy = copier.copy_for(redirect, redirect.rule)
            if isinstance(copy, Copy):
                outcome.copies[redirect.file] = copy
            else:
                outcome.failed.add(redirect.file)
                outcome.findings.append(file_needs_server(served.config, redirect.rule, copy))
        elif is_page(redirect.file):
            outcome.pages.append(redirect)


def _index_at_risk(served: ServedSite, file: str) -> str | None:
    """The real index page that the server could pass over for this redirect page, or for a folder that holds it."""
    names = file.split("/")
    for depth, name in enumerate(names if served.host.may_prefer_other_index else ()):
        if may_be_index(name) and (index := "/".join([*names[:depth], INDEX_FILE])) in served.site.files:
            return index
    return None


def _final_wildcard(builder: RuleBuilder, pattern: PatternRule) -> PatternRule:
    """A fixed target is followed to its end, as an exact rule's is, if the host can send visitors there."""
    if pattern.target.captures:
        return pattern
    rule = pattern.example_rule()
    rule = as_the_host_sends(
        builder.served, builder.language, with_final_target(rule, builder.as_listed.follow(rule.target))
    )
    final = PatternRule(pattern.source, UrlPattern.exact(rule.target), rule.entry)
    try:
        builder.language.wildcard_entries(as_wildcard(final, builder.served))
    except InexpressibleError:
        return pattern
    return final


def _by_host(
    served: ServedSite,
    host_file: HostFile,
    as_listed: Resolver,
    redirects: Sequence[Redirect],
    without_script: Mapping[str, str],
    outcome: _DeliveryOutcome,
) -> None:
    """Queries come first: where one is left to a script, the host must have no rule for the whole path."""
    room, language = Room.left_in(host_file), host_file.language
    wildcards = [as_wildcard(pattern, served) for pattern in as_listed.routes.wildcards.patterns]
    queries = NativeQueries(served, host_file, as_listed, room)
    rest = queries.take_from(redirects, cost_of(language.entries(NativeRules(wildcards=wildcards)), host_file))
    rest = _with_usable_scripts(served, rest, without_script, queries.refused, outcome)
    native = _by_host_rules(served, host_file, as_listed, rest, room, outcome)
    queries.add_other_spellings()
    outcome.native = native._replace(exact=[*queries.rules, *native.exact])
    outcome.queries = queries.table
    outcome.findings += conflicting_queries(served, as_listed, queries.table)


def _by_host_rules(
    served: ServedSite,
    host_file: HostFile,
    as_listed: Resolver,
    redirects: Sequence[Redirect],
    room: Room,
    outcome: _DeliveryOutcome,
) -> NativeRules:
    title, language = host_file.title, host_file.language
    handovers = plan_handovers(as_listed, redirects)
    # To the host, a page that hands its sections over is like any other.
    for_host = [each._replace(sections={}) if each.file in handovers.possible else each for each in redirects]
    builder = RuleBuilder(served, host_file, as_listed, for_host)
    requests = list(builder.requests())
    wildcards = [_final_wildcard(builder, pattern) for pattern in as_listed.routes.wildcards.patterns]
    # A site that passes one plan's cap by itself must be on the next.
    files = len(served.site.files) + len(served.config.outputs) + 1
    cap = next((cap for cap in language.most_files if files <= cap), math.inf)
    crowded = files + sum(not request.redirect.exists and not request.page_blocker for request in requests) > cap
    fitted = fit(builder, requests, wildcards, room, without_pages=crowded)
    outcome.table = fitted.table
    outcome.findings += [*builder.findings, *conflicting_wildcards(served, as_listed)]
    outcome.failed |= builder.conflicts
    outcome.wildcards = Wildcards(
        wildcards, beat_pages=language.file_wins == "never", match_folders=language.star_matches_folder
    )
    outcome.without_status = handovers.refused
    by_file = {redirect.file: redirect for redirect in redirects}
    handed: dict[str, Handover] = {}
    for request in requests:
        # A redirect page always handles its own sections, so that it works without the host too.
        redirect = by_file[request.redirect.file]
        has_rule = request.rule_blocker is None or any(each.paths[0] in fitted.table for each in request.spellings)
        if has_rule and redirect.file in handovers.possible:
            handed[redirect.file] = handovers.possible[redirect.file]
        if redirect.exists:
            outcome.pages += [redirect] if redirect.needs_script else []
        elif request.rule_blocker is None and not request.redirect.needs_script:
            outcome.pages += [] if request.skip_page or request.page_blocker or crowded else [redirect]
        elif page_blocker := request.page_blocker or (files >= cap and f"a page would pass its limit of {cap:,} files"):
            cause = request.rule_blocker or _why_a_script(redirect)
            outcome.note("host-limit", f"{title} {cause}, and {page_blocker}", request.rule)
            outcome.failed.add(redirect.file)
        else:
            files += 1
            outcome.pages.append(redirect)
            if request.rule_blocker is not None:
                outcome.note("page-fallback", f"{title} {request.rule_blocker}", request.rule)
    outcome.pages = with_handovers(outcome.pages, handed.values())
    for file, (target_file, sections) in handed.items():
        for name in sections:
            outcome.handed_over.setdefault((target_file, name), set()).add(file)
    return fitted.rules


def _why_a_script(redirect: Redirect) -> str:
    return "leaves a query to a script" if redirect.queries else "never sees the fragment that a section rule needs"


def _clear_of_each_other(as_listed: Resolver, pages: list[Redirect]) -> list[Redirect]:
    """The page `faq.html` may answer for `faq`, so a target spelt that way must be given as `faq/`."""
    urls, real = as_listed.urls, as_listed.site.files
    files = real | {page.file for page in pages}

    def cleared(rule: Rule) -> Rule:
        meant = None if rule.target.external else urls.serve(rule.target.path, real)
        if meant is None or meant == urls.serve(rule.target.path, files):
            return rule
        return rule._replace(target=rule.target._replace(path=urls.address(meant.file)))

    def all_cleared(rules: Mapping[str, Rule]) -> dict[str, Rule]:
        return {name: cleared(rule) for name, rule in rules.items()}

    return [
        page._replace(
            rule=page.rule and cleared(page.rule),
            sections=all_cleared(page.sections),
            queries=all_cleared(page.queries),
        )
        for page in pages
    ]


def _misdelivered_rules(as_listed: Resolver, delivered: Resolver, redirects: Sequence[Redirect]) -> Iterator[Rule]:
    """The safety net: every source must land where the list says, and a query must leave its path's other visitors."""
    for redirect in redirects:
        for rule in redirect.rules:
            meant = as_listed.follow(rule.target)
            if meant.is_found and delivered.follow(rule.source).place != meant.place:
                yield rule
            elif rule.source.query and not redirect.rule:
                path = Url(rule.source.path)
                if as_listed.follow(path).is_found and delivered.follow(path).place != as_listed.follow(path).place:
                    yield rule


def _unpublished(
    served: ServedSite,
    as_listed: Resolver,
    pages: Sequence[Redirect],
    copies: Iterable[Copy],
    redirects: Sequence[Redirect],
) -> Iterator[Finding]:
    omission = served.omission
    if omission is None:
        return
    # Where the host has rules, a page that it leaves out is seldom needed.
    needed = [] if served.host_file else [(page.file, page.rule) for page in pages if page.rule]
    needed += ((page.file, rule) for page in pages for rule in page.queries.values())
    needed += ((copy.file, copy.rule) for copy in copies)
    whole = (rule for each in redirects for rule in each.rules if not rule.source.fragment)
    needed += ((as_listed.follow(rule.target).file or "", rule) for rule in whole)
    causes: dict[str, list[Rule]] = {}
    for file, rule in needed:
        if name := omission.match(file):
            causes.setdefault(name, []).append(rule)
    for name, rules in causes.items():
        places = tuple(served.config.at_source(entry, "needs it") for entry in entries_of(rules))
        yield Finding("unpublished-file", omission.message(Url(name)), places, help=omission.hint, url=str(Url(name)))
