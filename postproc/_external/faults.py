"""From the links and rules that lead to other sites, to faults like any others."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from postproc._external.verdict import Outcome, Verdict
from postproc._external.verify import verify
from postproc._findings import Finding, Location, Suggestion, counted
from postproc._links.judge import Fault, Judge
from postproc._urls import Url, decode, hostname_of, is_web, join, split
from postproc._workers import Progress


class Remote(NamedTuple):
    # Faults that a rule has. Those of links are in the judge's verdicts.
    faults: list[Fault]
    # The one finding that stands for every URL, if there is no network.
    offline: list[Finding]


def judge_external(judge: Judge, progress: Progress) -> Remote:
    """Ask about the judge's external targets and those of the rules, and give each link its verdict."""
    config = judge.config
    links = {target: url for target, url in judge.external.items() if is_web(url)}
    rules = list(_rule_targets(judge))
    wanted: dict[str, set[str]] = {}
    for url in (*links.values(), *(url for url, _ in rules)):
        fragments = wanted.setdefault(_address(url), set())
        if url.fragment and config.external.fragments:
            fragments.add(url.fragment)

    def ignored(address: str) -> bool:
        return judge.ignore.match_url(Url(*split(address), external=True))

    verdicts = verify(wanted, config.external, ignored, progress=progress)
    for target, url in links.items():
        verdict = verdicts[_address(url)]
        if fault := _fault(judge, url, verdict):
            judge.verdicts[target] = fault
        elif verdict.outcome is Outcome.WORKS:
            del judge.verdicts[target]
    places: dict[Fault, dict[Location, None]] = {}
    for url, place in rules:
        if fault := _fault(judge, url, verdicts[_address(url)]):
            places.setdefault(fault, {})[place] = None
    for fault, at in places.items():
        finding, label = fault.describe()
        fault.describe = partial(_told, replace(finding, locations=tuple(at)), label)
        # The baseline knows a fault by the files that have it.
        fault.uses[config.path.name] = []
    offline = [address for address, verdict in verdicts.items() if verdict.outcome is Outcome.OFFLINE]
    return Remote(list(places), [_no_network(offline, verdicts[offline[0]])] if offline else [])


def _address(url: Url) -> str:
    return str(url._replace(fragment=""))


def _rule_targets(judge: Judge) -> Iterator[tuple[Url, Location]]:
    """Each external target, at the rule that spells it out: the last of its chain."""
    config = judge.config
    for rule in judge.plan.rules:
        hop = judge.plan.declared.follow(rule.source).last_hop if is_web(rule.target) else None
        if hop and hop.rule and (address := join(config.base.address(), str(hop.target))):
            url = Url(*split(address), external=True)
            if not judge.ignore.match_url(url) and not judge.ignore.match_url(hop.target):
                yield url, config.at_target(hop.rule.entry, "a redirect leads here")


def _told(finding: Finding, label: str | None) -> tuple[Finding, str | None]:
    return finding, label


def _fault(judge: Judge, url: Url, verdict: Verdict) -> Fault | None:
    address = shown = _address(url)
    subject = f"{address} redirects to {verdict.hops[-1]}, which" if verdict.hops else address
    if verdict.outcome is Outcome.GONE:
        cure = "mend or remove the link; if it works in a browser, add it to [check] ignore"
        finding, label = Finding("broken-external", f"{subject} {verdict.reason}", help=cure), "gone"
    elif verdict.outcome is Outcome.UNVERIFIED:
        cure = verdict.help or "if it works in a browser, add it to [check] ignore"
        finding, label = Finding("unverified-external", f"{subject} {verdict.reason}", help=cure), "not verified"
    elif url.fragment in verdict.missing:
        shown = str(url)
        cure = "if a script makes that anchor, add the link to [check] ignore"
        message = f"{subject} has no anchor #{decode(url.fragment)}"
        finding, label = Finding("external-fragment", message, help=cure), "no such anchor"
    elif (new := verdict.moved_to) and _spelling(new) != _spelling(address):
        message, suggestion = f"{address} has moved to {new}", Suggestion(new, confident=True)
        finding = Finding("link-through-redirect", message, help=f"link to {new} instead", suggestion=suggestion)
        label = "redirected"
    else:
        return None
    finding = replace(finding, chain=(address, *verdict.hops) if verdict.hops else ())
    return judge.fault(finding.code, shown, shown, partial(_told, finding, label))


def _spelling(address: str) -> tuple[str, str]:
    """A host's own hops, which only add or drop a slash or `.html`, are no move."""
    path, query, _ = split(address)
    return path.removesuffix("/index.html").removesuffix(".html").removesuffix("/"), query


def _no_network(addresses: list[str], first: Verdict) -> Finding:
    hosts = counted(len(set(map(hostname_of, addresses))), "host")
    return Finding(
        "unverified-external",
        f"there seems to be no network: {counted(len(addresses), 'external URL')} on {hosts} left unchecked",
        help=f"check the connection and HTTPS_PROXY; for example, {addresses[0]} {first.reason}",
    )
