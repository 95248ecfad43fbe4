"""The one value that every command starts from, for an old release too."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from postproc._config.model import Config, StatedSettings
from postproc._findings import Error
from postproc._generators import Router
from postproc._host_files.hand_rules import HandRules
from postproc._host_files.host_file import HostFile
from postproc._host_files.host_setup import current_setup, host_as_set_up, old_setup
from postproc._hosts.model import Host, Omission
from postproc._hosts.url_mapping import BARE, FILE_NAME, SLASH, UrlMapping, UrlSettings
from postproc._served.inference import Inferred, LinkStyle, SiteSample
from postproc._served.resolver import ConfigRedirects, Resolver
from postproc._site.listing import Listing, list_folder, list_site
from postproc._site.page import Page
from postproc._site.site import Site
from postproc._urls import (
    INDEX_FILE,
    NOT_FOUND_FILE,
    Base,
    Url,
    file_for,
    folder_of,
    is_index,
    is_page,
    page_stem,
    place_of,
)

# No project has such a folder, so no file is taken to be inside the site.
_UNBUILT_FOLDER = "(not built)"


class SiteMode(Enum):
    """What a folder of built files stands for."""

    # The site as it is today.
    CURRENT = auto()
    # The same once the command has written the config, which need not exist yet.
    WRITING_CONFIG = auto()
    # A release as it was published: the config's redirects, and the project's, are not part of it.
    OLD_RELEASE = auto()


@dataclass(frozen=True, eq=False)
class ServedSite:
    """A folder of built files, with all that decides which URL reaches which of them.

    `base`, `settings` and `urls` are the values in effect. `config.stated` has only what the user wrote.
    """

    config: Config
    listing: Listing
    base: Base
    host: Host
    settings: UrlSettings
    # Where `apply` writes the host's rules. None if the host gets pages only.
    host_file: HostFile | None
    # What people wrote into that file, and into any other that the host reads.
    hand_rules: HandRules
    # The pages from which settings that nobody stated are inferred.
    sample: SiteSample
    # Whether the config says what postproc's own pages and rules will be. If not, they are followed like any others.
    managed: bool
    # Every page, if a command has parsed them all. Otherwise `site` reads each one when it is asked for.
    parsed_pages: Mapping[str, Page] | None = None

    @cached_property
    def urls(self) -> UrlMapping:
        return self.host.url_mapping(self.settings)._replace(index_files=self.config.stated.index_files)

    @cached_property
    def site(self) -> Site:
        host_file = self.host_file
        reserved = {host_file.path.name} if host_file and host_file.in_site else set()
        return Site(self.listing, managed=self.managed, reserved=reserved, pages=self.parsed_pages)

    @cached_property
    def resolver(self) -> Resolver:
        """The site without the config's redirects."""
        return self.resolver_with(ConfigRedirects())

    @property
    def omission(self) -> Omission | None:
        """What the host would leave out of this site, if anything."""
        omission = self.host.omission
        return None if omission is None or omission.unless in self.site.files else omission

    @cached_property
    def pages_with_hidden_target(self) -> frozenset[str]:
        """Those of the parsed pages that redirect by a script which cannot be read."""
        pages = (self.parsed_pages or {}).items()
        return frozenset(file for file, page in pages if page.script and page.hides_target)

    def resolver_with(self, routes: ConfigRedirects) -> Resolver:
        return Resolver(self.site, self.urls, self.base, self.hand_rules, routes, self.config.moved_from)

    def may_be_same_place(self, one: Url, other: Url) -> bool:
        """`Resolver.same_place` for a site that is not built: whether the host would serve one file at both URLs."""
        if one.external or other.external:
            return one.external == other.external and place_of(one) == place_of(other)
        return place_of(one) == place_of(other) or any(
            place_of(one, file) == place_of(other, file)
            and all(self.urls.serve(url.path, (file,)) for url in (one, other))
            for file in (f"{page_stem(one.path)}.html", file_for(page_stem(one.path)))
        )

    def with_pages(self, pages: Mapping[str, Page]) -> ServedSite:
        return replace(self, parsed_pages=pages)

    def with_config(self, config: Config) -> ServedSite:
        """The same files under an edited config."""
        return replace(
            _served_site(self.listing, self.sample, config, SiteMode.WRITING_CONFIG), parsed_pages=self.parsed_pages
        )

    @property
    def router(self) -> Router | None:
        """What the site's scripts get wrong when they handle a click, if they do."""
        stated = self.config.stated.client_routing
        return None if stated is False else self.sample.router or (Router() if stated else None)

    @cached_property
    def _link_style(self) -> LinkStyle:
        page, index = self.sample.link_style(self.base)
        if index is None:
            pages = [file for file in self.site.files if is_page(file)]
            folders = sum(is_index(file) and "/" in file for file in pages)
            # Every site has these two under their file names, whatever its style.
            others = set(pages) - {INDEX_FILE, NOT_FOUND_FILE}
            is_made_of_folders = 2 * folders > len(pages) or 0 < folders == len(others)
            index = SLASH if is_made_of_folders or page == BARE else FILE_NAME
        return LinkStyle(page, index)

    def published_path(self, file: str) -> str:
        """The path by which the site itself calls a file, if the host serves the file there."""
        is_folder = self.urls.is_index(file)
        if not is_folder and not file.endswith(".html"):
            return file
        style = self._link_style.folder if is_folder else self._link_style.page
        stem = folder_of(file)[:-1] if is_folder else page_stem(file)
        slashed = stem and f"{stem}/"
        for path in [stem, slashed] if style == BARE else [slashed] if style == SLASH else []:
            # A file that is not there yet, such as a redirect page, is taken to have its URLs to itself.
            found = self.urls.serve(path, self.site.files) or self.urls.serve(path, (file,))
            if found is not None and found.file == file:
                return path
        return file

    def published(self, url: Url) -> Url:
        """A URL that postproc has chosen, spelt as the site spells the file that it reaches."""
        found = None if url.external else self.urls.serve(url.path, self.site.files)
        return url if found is None else url._replace(path=self.published_path(found.file))

    @property
    def likely_address(self) -> Inferred | None:
        """The full address that the site gives for itself, if that fits the sub-path in effect."""
        address = self.sample.canonical_base or self.sample.sitemap_base
        if address is None or not self.sample.has_links_from_root:
            return address
        return address if Base.parse(address.value).path == self.base.path else None

    @property
    def address(self) -> Base | None:
        """Where the site is published: `base_url`, or else what the build says. Only the path may be known."""
        stated = self.config.stated
        if stated.base.known:
            return stated.base
        return self.sample.address or (stated.base if stated.has_base else None)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self._assumptions(), *self._contradicted_base())

    def _contradicted_base(self) -> tuple[str, ...]:
        stated = self.config.stated
        said = (self.sample.canonical_base or self.sample.sitemap_base) if stated.has_base else None
        if said is None:
            return ()
        own = Base.parse(said.value)
        agrees = own.folder_in(stated.base) == "" if stated.base.known else own.path == stated.base.path
        if agrees:
            return ()
        hint = "if this build is published there, give that with --base-url"
        return (f"base_url is {stated.base.shown}, but {said.evidence} put the site at {said.value}; {hint}",)

    def _assumptions(self) -> tuple[str, ...]:
        """One note with all that was assumed, and how to state it."""
        stated, generator = self.config.stated, self.sample.generator
        assumed = []
        if self.base != stated.base:
            assumed.append(f'base_url = "{self.base.shown}"')
        if self.settings.clean_urls and not (stated.has_host or stated.url_settings.clean_urls):
            assumed.append("clean_urls = true")
        if stated.client_routing is None and generator and self.sample.router:
            assumed.append(f"client_routing = true (for {generator.name})")
        if not assumed:
            return ()
        return (
            f"assumed from the site's pages: {', '.join(assumed)}; state this under [site], or run `postproc init`",
        )


def read_served_site(root: Path, config: Config, mode: SiteMode = SiteMode.CURRENT) -> ServedSite:
    listing = list_site(root)
    return _served_site(listing, SiteSample(listing), config, mode)


def read_old_site(root: Path, config: Config, address: Base | None) -> ServedSite:
    """The config's `base_url` is today's, so it gives way to what the build says, or else to `address`."""
    listing = list_site(root)
    sample = SiteSample(listing)
    if config.stated.has_base and (own := sample.address or address):
        # Canonical links may name another version, but the links from the root must work.
        own = own._replace(path=sample.sub_path.value) if sample.sub_path else own
        config = config._replace(stated=config.stated._replace(base=own))
    return _served_site(listing, sample, config, SiteMode.OLD_RELEASE)


def read_generated_site(root: Path, config: Config) -> ServedSite:
    """A folder that `apply` fills by itself, and that need not exist yet."""
    listing = list_folder(root)
    return _served_site(listing, SiteSample(listing), config, SiteMode.CURRENT)


def unbuilt_site(config: Config) -> ServedSite:
    """The config's host with no files and no hand-written rules, for judging a list without a site."""
    listing = Listing(config.path.parent / _UNBUILT_FOLDER)
    sample, stated = SiteSample(listing), config.stated
    try:
        served = _served_site(listing, sample, config, SiteMode.WRITING_CONFIG)
    except Error:
        # The host's file is for `apply` to complain of. It may be the very list that is on its way out.
        return ServedSite(
            config, listing, stated.base, stated.host, stated.url_settings, None, HandRules.none(), sample, managed=True
        )
    return replace(served, hand_rules=HandRules.none())


def _base_and_settings(stated: StatedSettings, sample: SiteSample) -> tuple[Base, UrlSettings]:
    """A stated value always wins."""
    sub_path = None if stated.has_base else sample.sub_path
    base = Base(path=sub_path.value) if sub_path else stated.base
    settings = stated.url_settings
    if not stated.has_host and settings.clean_urls is None and sample.clean_urls(base):
        settings = settings._replace(clean_urls=True)
    return base, settings


def _served_site(listing: Listing, sample: SiteSample, config: Config, mode: SiteMode) -> ServedSite:
    managed = mode is SiteMode.WRITING_CONFIG or (mode is SiteMode.CURRENT and config.exists)
    host = config.stated.host
    base, settings = _base_and_settings(config.stated, sample)
    host_file, hand_rules = None, HandRules.none()
    if host.rules or (host.followed_rules and host.followed_rules.file in listing.files):
        host = host_as_set_up(config, listing, base)
        if mode is SiteMode.OLD_RELEASE:
            host_file, hand_rules, settings = old_setup(config, host, listing, base, settings)
        else:
            host_file, hand_rules, settings = current_setup(config, host, listing, base, settings, managed=managed)
    return ServedSite(config, listing, base, host, settings, host_file, hand_rules, sample, managed)
