"""How each redirect reaches visitors on the chosen host."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from postproc._config.model import Config, Rule
from postproc._findings import Finding
from postproc._redirects.flatten import Redirect
from postproc._resolver import Routes
from postproc._site.site import Site
from postproc._urls import is_page


class Delivery(NamedTuple):
    # The redirects that get a page, or a snippet in a page that stays.
    pages: list[Redirect]
    # The site as it will be served.
    routes: Routes
    findings: list[Finding]


def declared_routes(
    config: Config, site: Site, pages: Mapping[str, Rule], sections: Mapping[str, Mapping[str, Rule]]
) -> Routes:
    """The site as the list means it, whatever the host can deliver."""
    return Routes(pages, sections, outputs={output.path for output in config.outputs})


def deliver(config: Config, site: Site, redirects: Sequence[Redirect]) -> Delivery:
    pages, findings = [], []
    for redirect in redirects:
        if redirect.exists and not redirect.sections:
            continue
        if is_page(redirect.file):
            pages.append(redirect)
        elif redirect.rule is not None:
            findings.append(_needs_server(config, redirect.rule))
    routes = Routes(
        {page.file: page.rule for page in pages if page.rule is not None},
        {page.file: page.sections for page in pages if page.sections},
        outputs={output.path for output in config.outputs},
    )
    return Delivery(pages, routes, findings)


def _needs_server(config: Config, rule: Rule) -> Finding:
    return Finding(
        "needs-server",
        f"an HTML page cannot stand in for {rule.source}, so it is not redirected",
        (config.at_source(rule.entry, "not a page"),),
        help="set [site] host to a host with redirects of its own, or keep a copy of the file",
        url=str(rule.source),
    )
