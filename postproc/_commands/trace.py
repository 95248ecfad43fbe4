"""`trace`: each hop that a visitor takes, and the rule behind it."""

from dataclasses import replace
from pathlib import Path

from postproc._commands.prepare import plan_for
from postproc._config.load import StrPath, load_config
from postproc._findings import Error, Finding, counted, make_report
from postproc._redirects.plan import Plan
from postproc._reports.trace import Step, Trace
from postproc._served.explain import hop_location, loop_finding, offer, suggest_anchor, suggest_file
from postproc._served.resolver import Landing, Outcome
from postproc._served.served_site import ServedSite, read_served_site
from postproc._urls import BadUrlError, Url


def trace(
    site: StrPath, url: str, *, config: StrPath | None = None, base_url: str | None = None, host: str | None = None
) -> Trace:
    settings = load_config(config, base_url=base_url, host=host)
    served = read_served_site(Path(site), settings)
    plan, built = plan_for(served), served.site
    try:
        start = served.base.read(url)
    except BadUrlError as problem:
        raise Error(str(problem)) from None
    if start.external and plan.as_served.step(start) is None:
        raise Error(f"{url} is outside the site; give a path in it, or its address with --base-url")
    landing = plan.as_served.follow(start)
    # The list's own hops name every rule of a chain, but only where the host will deliver the same.
    resolver = plan.as_listed if _goes_as_listed(plan, start) else plan.as_served
    steps = [
        Step(
            str(hop.url),
            str(hop.next_url),
            hop.kind,
            None if hop.by_section else hop.status,
            hop_location(settings, built, hop),
        )
        for hop in resolver.hops(start)
    ]
    findings = filter(None, [_fault(served, landing._replace(loop=resolver.follow(start).loop), steps)])
    report = make_report(findings, {}, strict=False, **plan.summary)
    report = replace(report, notes=(*served.notes, *_delivery_notes(plan, start), *_refusal_note(plan)))
    return Trace(steps, str(landing.url), landing.file and built.listing.on_disk(landing.file), report)


def _goes_as_listed(plan: Plan, start: Url) -> bool:
    landing, listed = plan.as_served.follow(start), plan.as_listed.follow(start)
    if landing.loop:
        return bool(listed.loop)
    if landing.last_rule is None or (listed.url, listed.file) != (landing.url, landing.file):
        return False
    # The list has the old page redirect its sections, but the host may send the visitor to that page's target first.
    first = next((hop for hop in plan.as_served.hops(start) if hop.kind not in ("host", "moved-from")), None)
    has_section_rule = any(hop.by_section for hop in plan.as_listed.hops(start))
    return not has_section_rule or (first is not None and first.by_section)


def _delivery_notes(plan: Plan, start: Url) -> list[str]:
    """Say so where the visitor does not get the status that the rule names."""
    served = plan.served
    hop = next((hop for hop in plan.as_served.hops(start) if hop.rule is not None), None)
    if hop is None or hop.rule is None:
        return []
    if copy := plan.delivery.copies.get(hop.rule.key.file):
        return [f"the host {served.host.name} has no redirects: this URL serves a copy of {Url(copy.original)}"]
    if served.host_file is None:
        return [f"the host {served.host.name} sends no status: a page does the redirecting"]
    if plan.as_served.is_native(hop):
        return []
    return [f"{served.host.title} sends no status for this URL: a page does the redirecting"]


def _refusal_note(plan: Plan) -> list[str]:
    """An error in any rule keeps all of them from the site, however good this visitor's way is."""
    if not plan.errors:
        return []
    return [f"no rule takes effect yet: apply refuses the config for {counted(len(plan.errors), 'error')}; run check"]


def _fault(served: ServedSite, landing: Landing, steps: list[Step]) -> Finding | None:
    config, site = served.config, served.site
    url = landing.url
    if landing.outcome is Outcome.ARRIVES:
        return None
    if landing.outcome is Outcome.LOOP:
        return loop_finding(config, site, landing.loop)
    code, suggestion = "broken-fragment", None
    if landing.outcome is Outcome.NO_FILE:
        code, message, suggestion = "broken-link", f"{Url(url.path)} is not in the site", suggest_file(served, url)
    elif landing.outcome is Outcome.FRAGMENT_DROPPED:
        message = f"{landing.fragment_lost_at} drops the fragment"
    elif landing.outcome is Outcome.OTHERS_SECTION:
        message = f"the anchor has no rule, so the rule for another page's section sends it to {url}"
    else:
        message = f"{Url(url.path)} has no anchor #{url.fragment}"
        suggestion = suggest_anchor(site, landing.file or "", url)
    places = tuple(step.place for step in steps if step.place)[-1:]
    return Finding(code, message, places, help=offer(suggestion), url=str(url), suggestion=suggestion)
