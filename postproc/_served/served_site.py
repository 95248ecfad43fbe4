"""The one value that every command starts from, for an old release too."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from postproc._config.model import Config
from postproc._findings import Finding, invalid
from postproc._hosts.model import Host, Omission
from postproc._hosts.url_mapping import UrlMapping, UrlSettings
from postproc._served.hand_rules import HandRules
from postproc._served.host_file import HostFile, read_further_rules, read_host_file, read_published_host_file
from postproc._served.resolver import Resolver, Routes
from postproc._site.listing import Listing, list_site
from postproc._site.page import Page
from postproc._site.site import Site
from postproc._urls import Base, folder_of, is_index, is_page


@dataclass(frozen=True)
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
    # Every page, if a command has parsed them all. Otherwise `site` reads each one when it is asked for.
    parsed_pages: Mapping[str, Page] | None = None

    @cached_property
    def urls(self) -> UrlMapping:
        return self.host.url_mapping(self.settings)

    @cached_property
    def site(self) -> Site:
        host_file = self.host_file
        reserved = {host_file.path.name} if host_file and host_file.in_site else set()
        return Site(self.listing, managed=self.config.exists, reserved=reserved, pages=self.parsed_pages)

    @cached_property
    def resolver(self) -> Resolver:
        """The site without the config's redirects."""
        return self.resolver_with(Routes())

    @property
    def omission(self) -> Omission | None:
        """What the host would leave out of this site, if anything."""
        omission = self.host.omission
        return None if omission is None or omission.unless in self.site.files else omission

    def resolver_with(self, routes: Routes) -> Resolver:
        return Resolver(self.site, self.urls, self.base, self.hand_rules, routes)

    def with_pages(self, pages: Mapping[str, Page]) -> "ServedSite":
        return replace(self, parsed_pages=pages)

    def with_config(self, config: Config) -> "ServedSite":
        """The same files under an edited config."""
        return replace(_current_site(self.listing, config), parsed_pages=self.parsed_pages)

    @cached_property
    def _has_folder_urls(self) -> bool:
        pages = [file for file in self.site.files if is_page(file)]
        return 2 * sum(is_index(file) and "/" in file for file in pages) > len(pages)

    def published_path(self, file: str) -> str:
        """The path by which the site itself calls a file."""
        return folder_of(file) if self._has_folder_urls and is_index(file) and "/" in file else file


def read_served_site(root: Path, config: Config, *, is_old_release: bool = False) -> ServedSite:
    """An old release is taken as it was published: the config's redirects, and the project's, are not part of it."""
    listing = list_site(root)
    return _old_site(listing, config) if is_old_release else _current_site(listing, config)


def _current_site(listing: Listing, config: Config) -> ServedSite:
    host, base = config.stated.host, config.stated.base
    host_file = read_host_file(config, listing, base)
    rule_file = host_file or read_published_host_file(host, listing, base, managed=config.exists)
    settings = config.stated.url_settings
    hand_rules = HandRules.none()
    if rule_file is not None:
        _require_agreement(config, rule_file)
        settings = _with_file_settings(settings, rule_file)
        files = [rule_file.written, *read_further_rules(config, listing, rule_file.language)]
        hand_rules = HandRules(files, rule_file.language, base)
    return ServedSite(config, listing, base, host, settings, host_file, hand_rules)


def _old_site(listing: Listing, config: Config) -> ServedSite:
    host, base = config.stated.host, config.stated.base
    # A host file outside the folder holds today's rules, so only its settings count.
    own_file = read_published_host_file(host, listing, base, managed=False)
    settings = config.stated.url_settings
    if settings_file := own_file or read_host_file(config, listing, base):
        settings = _with_file_settings(settings, settings_file)
    hand_rules = own_file.hand_rules if own_file else HandRules.none()
    return ServedSite(replace(config, saved=None), listing, base, host, settings, own_file, hand_rules)


def _with_file_settings(stated: UrlSettings, host_file: HostFile) -> UrlSettings:
    """The host goes by the settings in its own file."""
    return stated._replace(**{name: value for name, value in host_file.content.settings.items() if value is not None})


def _require_agreement(config: Config, host_file: HostFile) -> None:
    stated, found = config.stated.url_settings.given(), host_file.content.settings
    for setting in sorted(found.keys() & stated.keys()):
        if found[setting] != stated[setting]:
            place = config.text.value(("site", setting), "the host will not do this")
            message = f"`{setting}` disagrees with {host_file.path}"
            hint = f"remove this line, or change the setting in {host_file.path}"
            raise invalid([Finding("invalid-config", message, (place,), help=hint)])
