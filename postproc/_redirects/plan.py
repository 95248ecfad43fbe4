"""From a config and a site to the redirects that will stand, with every fault on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from postproc._config.model import Config, PatternRule, Rule
from postproc._findings import Finding, invalid
from postproc._redirects import slips
from postproc._redirects.claims import Claims, claim_sources, source_exists
from postproc._redirects.delivery import Delivery, declared_routes, deliver
from postproc._redirects.expand import Previous, expand, why_not_backwards
from postproc._redirects.flatten import Redirect, flatten
from postproc._redirects.targets import check_targets
from postproc._resolver import Resolver
from postproc._site.site import Site
from postproc._urls import Url, decode, file_for, is_page

if TYPE_CHECKING:
    from postproc._hosts.host_file import HostFile


@dataclass(frozen=True, slots=True)
class Plan:
    redirects: list[Redirect]
    delivery: Delivery
    # The site as the list spells it out, hop by hop.
    declared: Resolver
    findings: list[Finding]

    @property
    def resolver(self) -> Resolver:
        """The site as it will be served."""
        return self.delivery.resolver

    @property
    def rules(self) -> Iterator[Rule]:
        """Every redirect with its final target."""
        for redirect in self.redirects:
            if redirect.rule is not None:
                yield redirect.rule
            yield from redirect.sections.values()

    @property
    def count(self) -> int:
        return sum(1 for _ in self.rules)


def plan_redirects(
    config: Config, site: Site, previous: Previous | None = None, host_file: HostFile | None = None
) -> Plan:
    def lay_out(rules: list[Rule]) -> tuple[Claims, Resolver]:
        claims = claim_sources(config, site, rules)
        routes = declared_routes(config, host_file, claims.pages, claims.sections)
        return claims, Resolver(site, config.host, config.base, routes)

    expansion = expand(config, site, previous)
    rules = [*config.rules, *expansion.rules]
    if expansion.guessed:
        _, trial = lay_out(rules + expansion.guessed)
        fixed = {pattern.entry.key for pattern in config.patterns if not pattern.target.captures}
        # An old URL whose pattern leads nowhere is for `diff` to report, but a dead fixed target is a fault here.
        rules += (rule for rule in expansion.guessed if rule.entry.key in fixed or _leads_somewhere(trial, rule))
    claims, declared = lay_out(rules)
    if unusable := [finding for finding in claims.findings if finding.code == "invalid-config"]:
        raise invalid(unusable)

    findings = [*claims.findings, *check_targets(config, declared, rules)]
    agreed = {}
    for file, rule in claims.over_existing:
        if _agrees(declared, file, rule):
            agreed[file_for(rule.source.path)] = rule
        else:
            findings.append(_hides(config, site, file, rule))
    used = {rule.entry.key for rule in rules}
    for pattern in config.patterns:
        if reason := expansion.needs_previous.get(pattern):
            findings.append(_needs_previous(config, pattern, reason))
        elif pattern.entry.key not in used:
            findings.append(_unused(config, site, pattern))

    redirects = list(flatten(config, declared, claims, agreed))
    delivery = deliver(config, declared, redirects, host_file)
    findings += delivery.findings
    findings.sort(key=lambda finding: [place.line or 0 for place in finding.locations[:1]])
    return Plan(redirects, delivery, declared, findings)


def _leads_somewhere(resolver: Resolver, rule: Rule) -> bool:
    landing = resolver.follow(rule.target)
    if landing.file is not None and not resolver.site.has_anchor(landing.file, landing.url.fragment):
        return False
    return landing.arrives or bool(landing.loop)


def _agrees(resolver: Resolver, file: str, rule: Rule) -> bool:
    """Whether visitors of the existing file already end up where the rule would send them."""
    theirs, ours = resolver.follow(Url(file)), resolver.follow(rule.target)
    if theirs.last_hop is None and file == file_for(rule.source.path):
        return False
    ends = {(end.file or end.url.path, end.url.query, decode(end.url.fragment)) for end in (theirs, ours)}
    return len(ends) == 1


def _hides(config: Config, site: Site, file: str, rule: Rule) -> Finding:
    if is_page(file) and (refresh := site.page(file).refresh):
        return source_exists(config, site, rule, file, f"a redirect to {refresh}", "remove one of the two")
    cure = "remove the rule; or, if an earlier build left that file behind, build into an empty folder"
    return source_exists(config, site, rule, file, "a real page" if is_page(file) else "a real file", cure)


def _needs_previous(config: Config, pattern: PatternRule, reason: str) -> Finding:
    place = config.at_source(pattern.entry, "which old URLs does this stand for?")
    return Finding(
        "needs-previous",
        f"the pattern {place.text} cannot be read backwards: {reason}",
        (place,),
        help=slips.of_unreadable_pattern(pattern)
        or "set [site] previous to the old site, its snapshot, its sitemap or a list of its URLs",
    )


def _unused(config: Config, site: Site, pattern: PatternRule) -> Finding:
    place = config.at_source(pattern.entry, "makes no redirect")
    if why_not_backwards(pattern):
        cure = "it redirects only URLs of [site] previous: list the old ones there, or put it in the host's own file"
    else:
        cure = slips.of_unused_pattern(site, pattern) or "check the target against the site, or remove the rule"
    return Finding("unused-pattern", f"the pattern {place.text} matches nothing", (place,), help=cure)
