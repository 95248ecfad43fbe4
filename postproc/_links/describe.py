"""What to say about each kind of faulty link. Each function gives a finding, and the label for its locations."""

from postproc._config.model import Config
from postproc._explain import chain_of, first_hops, hop_locations, loop_finding, offer, suggest_anchor, suggest_file
from postproc._findings import Finding, Suggestion
from postproc._hosts.unpublished import Omission
from postproc._resolver import Hop, Resolver
from postproc._site.site import Site
from postproc._urls import Url, decode, readable


def dead(site: Site, url: Url) -> tuple[Finding, str]:
    suggestion, cure = None, None
    if url.path in site.listing.others:
        cure = "it is a symbolic link to nothing" if url.path in site.listing.links else "it is not an ordinary file"
    elif url.path.rstrip("/") in site.listing.folders:
        cure = "that folder has no index.html"
    else:
        suggestion = suggest_file(site, url)
    message = f"{url} is not in the site"
    return Finding(
        "broken-link", message, help=offer(suggestion, cure), url=str(url), suggestion=suggestion
    ), "not found"


def dead_end(config: Config, resolver: Resolver, url: Url) -> tuple[Finding, str]:
    """A hand-written rule of the host's, or another run's mark, answers the link and leads nowhere."""
    landing, hops = resolver.follow(url), first_hops(resolver, url)
    finding = Finding(
        "broken-link",
        f"{url} redirects to {Url(landing.url.path)}, which is not in the site",
        related=hop_locations(config, resolver.site, hops),
        url=str(url),
        chain=chain_of(hops, landing),
    )
    return finding, "leads nowhere"


def no_anchor(config: Config, resolver: Resolver, url: Url) -> tuple[Finding, str]:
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
    return finding, "no such anchor"


def redirected(config: Config, resolver: Resolver, url: Url) -> tuple[Finding, str]:
    landing, hops = resolver.follow(url), first_hops(resolver, url)
    finding = Finding(
        "link-through-redirect",
        f"{url} redirects to {landing.url}",
        related=hop_locations(config, resolver.site, hops),
        help=f"link to {landing.url} instead",
        suggestion=Suggestion(str(landing.url), confident=not landing.temporary),
        chain=chain_of(hops, landing),
    )
    return finding, "redirected"


def unpublished(omission: Omission, name: Url) -> tuple[Finding, str]:
    return Finding("unpublished-file", omission.message(name), help=omission.cure), "not published"


def outside(config: Config, url: Url) -> tuple[Finding, str]:
    cure = f"a link from the root must start with {config.base.path}; if it means another site, write it in full"
    return Finding("outside-site", f"{url.path} is outside {config.base.address()}", help=cure), "leaves the site"


def loop(config: Config, site: Site, hops: tuple[Hop, ...]) -> tuple[Finding, None]:
    return loop_finding(config, site, hops), None
