"""What to say about each kind of faulty link."""

from collections.abc import Callable

from postproc._findings import Finding, Suggestion
from postproc._links.faults import Described, LinkFault, Problem
from postproc._redirects.plan import Plan
from postproc._served.explain import (
    chain_of,
    first_hops,
    hop_locations,
    loop_finding,
    offer,
    suggest_anchor,
    suggest_file,
)
from postproc._urls import Url, decode, readable


def describe(fault: LinkFault, plan: Plan) -> Described:
    cause = fault.cause
    return cause if isinstance(cause, Described) else _DESCRIBERS[cause.problem](plan, cause.url)


def _no_file(plan: Plan, url: Url) -> Described:
    site = plan.served.site
    suggestion, hint = None, None
    if url.path in site.listing.others:
        hint = "it is a symbolic link to nothing" if url.path in site.listing.links else "it is not an ordinary file"
    elif url.path.rstrip("/") in site.listing.folders:
        hint = "that folder has no index.html"
    else:
        suggestion = suggest_file(site, url)
    message = f"{url} is not in the site"
    finding = Finding("broken-link", message, help=offer(suggestion, hint), url=str(url), suggestion=suggestion)
    return Described(finding, "not found")


def _dead_end(plan: Plan, url: Url) -> Described:
    config, resolver = plan.served.config, plan.resolver
    landing, hops = resolver.follow(url), first_hops(resolver, url)
    finding = Finding(
        "broken-link",
        f"{url} redirects to {Url(landing.url.path)}, which is not in the site",
        related=hop_locations(config, resolver.site, hops),
        url=str(url),
        chain=chain_of(hops, landing),
    )
    return Described(finding, "leads nowhere")


def _no_anchor(plan: Plan, url: Url) -> Described:
    config, resolver = plan.served.config, plan.resolver
    site, landing, hops = resolver.site, resolver.follow(url), first_hops(resolver, url)
    end, anchor = landing.url._replace(query=""), readable(decode(landing.url.fragment))
    assert landing.file is not None
    if site.has_anchor(landing.file, end.fragment):
        message = f"the redirect page {readable(landing.fragment_lost_at or '')} drops the fragment #{anchor}"
        suggestion: Suggestion | None = Suggestion(str(end), confident=True)
    else:
        message = f"{Url(end.path)} has no anchor #{anchor}"
        suggestion = suggest_anchor(site, landing.file, end)
    finding = Finding(
        "broken-fragment",
        message,
        related=hop_locations(config, site, hops),
        help=offer(suggestion),
        suggestion=suggestion,
        chain=chain_of(hops, landing),
    )
    return Described(finding, "no such anchor")


def _redirected(plan: Plan, url: Url) -> Described:
    config, resolver = plan.served.config, plan.resolver
    landing, hops = resolver.follow(url), first_hops(resolver, url)
    finding = Finding(
        "link-through-redirect",
        f"{url} redirects to {landing.url}",
        related=hop_locations(config, resolver.site, hops),
        help=f"link to {landing.url} instead",
        suggestion=Suggestion(str(landing.url), confident=not landing.temporary),
        chain=chain_of(hops, landing),
    )
    return Described(finding, "redirected")


def _unpublished(plan: Plan, name: Url) -> Described:
    omission = plan.served.omission
    assert omission is not None
    return Described(Finding("unpublished-file", omission.message(name), help=omission.hint), "not published")


def _leaves_site(plan: Plan, url: Url) -> Described:
    base = plan.served.base
    hint = f"a link from the root must start with {base.path}; if it means another site, write it in full"
    return Described(Finding("outside-site", f"{url.path} is outside {base.address()}", help=hint), "leaves the site")


def _loop(plan: Plan, url: Url) -> Described:
    return Described(loop_finding(plan.served.config, plan.served.site, plan.resolver.follow(url).loop), None)


_DESCRIBERS: dict[Problem, Callable[[Plan, Url], Described]] = {
    Problem.NO_FILE: _no_file,
    Problem.DEAD_END: _dead_end,
    Problem.NO_ANCHOR: _no_anchor,
    Problem.REDIRECTED: _redirected,
    Problem.LOOP: _loop,
    Problem.UNPUBLISHED: _unpublished,
    Problem.LEAVES_SITE: _leaves_site,
}
