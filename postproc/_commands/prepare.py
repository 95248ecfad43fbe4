"""The steps that every command shares: read the site, and plan the redirects."""

from collections.abc import Mapping

from postproc._config.model import Config
from postproc._redirects.plan import Plan, plan_redirects
from postproc._site.listing import Listing
from postproc._site.page import Page
from postproc._site.site import Site


def prepare(config: Config, listing: Listing, pages: Mapping[str, Page] | None = None) -> tuple[Site, Plan]:
    """`pages` spares a command that has parsed the whole site from reading it again."""
    site = Site(listing, managed=config.exists, pages=pages)
    return site, plan_redirects(config, site)
