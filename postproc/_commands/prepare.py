"""The steps that every command shares: read the site, and plan the redirects."""

from collections.abc import Collection, Mapping
from functools import cache

from postproc._config.model import Config
from postproc._findings import Finding, invalid
from postproc._redirects.plan import Plan, plan_redirects
from postproc._site.listing import Listing
from postproc._site.page import Page
from postproc._site.site import Site


def prepare(
    config: Config, listing: Listing, pages: Mapping[str, Page] | None = None, *, may_be_first: bool = False
) -> tuple[Site, Plan]:
    """`pages` spares a command that has parsed the whole site from reading it again.

    With `may_be_first`, a missing `[site] previous` is a release without URLs: `snapshot` is about to create it.
    """
    site = Site(listing, managed=config.exists, pages=pages)
    previous = cache(lambda: _previous_paths(config, may_be_first)) if config.previous else None
    if not config.host.native and "_redirects" not in site.files:
        return site, plan_redirects(config, site, previous)
    from postproc._hosts.host_file import read_host_file, with_settings

    host_file = read_host_file(config, site)
    if host_file is not None:
        config = with_settings(config, host_file.path, host_file.content.settings)
    return site, plan_redirects(config, site, previous, host_file)


def _previous_paths(config: Config, may_be_first: bool) -> Collection[str]:
    from postproc._releases.read import read_paths

    if config.previous is not None and config.previous.exists():
        return read_paths(config.previous, config)
    if may_be_first:
        return ()
    place = config.text.value(("site", "previous"), "no such file or folder")
    cure = "name the old site, its sitemap or a list of its URLs; or create the file with `postproc snapshot`"
    raise invalid([Finding("invalid-config", f"{config.previous} does not exist", (place,), help=cure)])
