"""Read the file that holds a host's rules, and say what it should hold next."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from postproc._config.model import Config
from postproc._findings import Error, Finding, invalid
from postproc._hosts.apache import APACHE
from postproc._hosts.azure import AZURE
from postproc._hosts.caddy import CADDY
from postproc._hosts.dialect import Dialect, JsonLayout, NativeRule
from postproc._hosts.firebase import FIREBASE
from postproc._hosts.hand_rules import HandRules
from postproc._hosts.json_file import JsonFile
from postproc._hosts.location import file_fault, find_file, is_another_format, served_from
from postproc._hosts.nginx import NGINX
from postproc._hosts.redirects_dialects import ANY_HOST, CLOUDFLARE, GITLAB, NETLIFY
from postproc._hosts.table import Host, host_named
from postproc._hosts.text_file import TextFile, has_block
from postproc._hosts.vercel import VERCEL
from postproc._site.record import RECORD_NAME, Record, read_record
from postproc._site.site import Site
from postproc._text import decode, read_bytes, read_text
from postproc._urls import Base

DIALECTS = {
    "gitlab-pages": GITLAB,
    "netlify": NETLIFY,
    "cloudflare": CLOUDFLARE,
    "vercel": VERCEL,
    "firebase": FIREBASE,
    "azure": AZURE,
    "nginx": NGINX,
    "apache": APACHE,
    "caddy": CADDY,
}
_SECTION = "host"
_EMPTIED = re.compile(r'\s*\{\s*"\w+": \[\]\s*\}\s*')


@dataclass(frozen=True, slots=True)
class HostFile:
    dialect: Dialect
    path: Path
    in_site: bool
    # None if the file does not exist yet.
    current: bytes | None
    content: TextFile | JsonFile
    hand_rules: HandRules
    # The record in the file's folder.
    record: Record
    # Why `apply` cannot write it. The other commands go on as if it could.
    fault: Finding | None = None

    def render(self, rules: Sequence[NativeRule]) -> tuple[bytes | None, dict[str, list[str]]]:
        """The file with these rules in place of the earlier ones, or None for no file; and what to record of that."""
        if isinstance(self.content, TextFile):
            # A server does not start if a file that it includes is missing.
            text = self.content.render(rules, always=not self.in_site)
            return text.encode() if text or self.current == b"" else None, {}
        entries = [entry for rule in rules for entry in self.dialect.entries(rule)]
        text, record = self.content.render(entries), self.content.record(entries)
        if text == self.content.text.text:
            return self.current, record
        return None if self.in_site and _EMPTIED.fullmatch(text) else text.encode(), record

    def advice(self, base: Base) -> tuple[str, ...]:
        """What is left for the user to do before the host reads the file."""
        title, name = self.dialect.title, self.path.name
        if self.in_site and base.path != "/" and self.dialect is not APACHE:
            cure = f"if this site is its folder {base.path}, point [site] host_file at that root"
            return (f"{title} reads {name} only at the root of what is published; {cure}",)
        if isinstance(self.content, JsonFile) and not self.in_site and not self.record.get(_SECTION):
            record = self.path.with_name(RECORD_NAME)
            return (f"commit {record} along with {self.path}: it tells postproc's rules from yours",)
        if self.current is None and self.dialect.included_in and name != self.dialect.file:
            return (f"include {self.path} in {self.dialect.included_in}, and reload {title} whenever it changes",)
        return ()


def with_host_rules(record: Record, ours: Mapping[str, list[str]]) -> Record:
    files = {**record.get(_SECTION, {}), **ours}
    return {**record, _SECTION: {file: digests for file, digests in files.items() if digests}}


def read_host_file(config: Config, site: Site) -> HostFile | None:
    """Also takes the file out of the site's own, so that no rule, pattern or output can claim its name."""
    if config.host.name == "plain" and ANY_HOST.file in site.files:
        return _read(config, site, ANY_HOST, site.listing.root / ANY_HOST.file, in_site=True)
    dialect = DIALECTS.get(config.host.name)
    if dialect is None:
        return None
    path, name = find_file(config, site.listing.root, dialect)
    if path is not None and path.exists() and not path.is_file():
        raise Error(f"{path} is not an ordinary file, so it cannot hold the rules for {dialect.title}")
    host_file = _read(config, site, dialect, path or Path(), in_site=name is not None)
    if name is not None:
        site.files.discard(name)
        site.reserved.add(name)
    if path is None:
        message = f"the rules for {dialect.title} need a file outside the site"
        lines = f'host = "{config.host.name}" and host_file = "deploy/redirects.{config.host.name}"'
        cure = f"put {lines} in [site], and include that file in {dialect.included_in}"
    elif name in site.listing.links:
        message = f"{path} is a symbolic link, and postproc does not write through one in the site"
        cure = "replace the link with a copy"
    elif isinstance(host_file.content, TextFile) and is_another_format(dialect, path, host_file.content.text.text):
        message = f"lines of rules for {dialect.title} would break {path}"
        cure = "name a file of their own" + (f", to include in {dialect.included_in}" if dialect.included_in else "")
    else:
        return host_file
    return replace(host_file, fault=file_fault(config, message, cure))


def abandoned_host_files(config: Config, site: Site) -> Iterator[HostFile]:
    """The files in the site that hold postproc's rules for another host than today's."""
    dialect, listing = DIALECTS.get(config.host.name), site.listing
    # A host file outside the site may have been copied into it.
    in_use = dialect and (config.host_file.name if config.host_file and dialect is APACHE else dialect.file)
    for other in (NETLIFY, APACHE, AZURE, VERCEL, FIREBASE):
        name = other.file or ""
        if name == in_use or name not in site.files or name in listing.links:
            continue
        path = listing.root / name
        if isinstance(other.layout, JsonLayout):
            is_ours = any(key.partition("#")[0] == name for key in site.record.get(_SECTION, {}))
        else:
            is_ours = has_block(read_bytes(path))
        if is_ours:
            yield _read(replace(config, host=Host()), site, other, path, in_site=True)


def _read(config: Config, site: Site, dialect: Dialect, path: Path, *, in_site: bool) -> HostFile:
    root = site.listing.root
    # What `[[outputs]]` once wrote there is generated, and not the user's to keep.
    current = read_bytes(path) if path.is_file() and not (in_site and path.name in site.own_outputs) else None
    text = decode(current or b"", path)
    content: TextFile | JsonFile
    record: Record = {}
    if isinstance(dialect.layout, JsonLayout):
        record = read_record(path.parent) if config.exists else {}
        content = _read_json(config, dialect.layout, path, text, root, record)
    else:
        content = TextFile(dialect.layout, str(path), text, served_from(config, root, path), managed=config.exists)
    hand_rules = HandRules(content.rules, content.text, dialect, config.base)
    return HostFile(dialect, path, in_site, current, content, hand_rules, record)


def _read_json(config: Config, layout: JsonLayout, path: Path, text: str, root: Path, record: Record) -> JsonFile:
    def is_site(public: object) -> bool:
        if not isinstance(public, str) or "\0" in public:
            return False
        return Path(os.path.realpath(root)).is_relative_to(os.path.realpath(path.parent / public))

    if not text.strip():
        public = Path(os.path.relpath(root, path.parent)).as_posix()
        # Under a sub-path, what is published is the folder above it.
        above = f"{public}/".removesuffix(config.base.path).removesuffix("/")
        public = public if above.endswith("..") else above
        text = json.dumps({layout.parent: {"public": public}} if layout.parent else {}, indent=2) + "\n"
    return JsonFile(layout, str(path), text, record.get(_SECTION, {}), is_site, dict(config.host.settings))


def with_host_settings(config: Config, root: Path) -> Config:
    """The host goes by the URL settings in its own file. This is for work that needs them before there is a plan."""
    dialect = DIALECTS.get(config.host.name)
    if dialect is None or not isinstance(dialect.layout, JsonLayout):
        return config
    path, _ = find_file(config, root, dialect)
    if path is None or not path.is_file():
        return config
    return with_settings(config, path, _read_json(config, dialect.layout, path, read_text(path), root, {}).settings)


def with_settings(config: Config, path: Path, found: Mapping[str, bool | None]) -> Config:
    given = dict(config.host.settings)
    for setting in sorted(found.keys() & given.keys()):
        if found[setting] != given[setting]:
            place = config.text.value(("site", setting), "the host will not do this")
            message = f"`{setting}` disagrees with {path}"
            cure = f"remove this line, or change the setting in {path}"
            raise invalid([Finding("invalid-config", message, (place,), help=cure)])
    given |= {setting: value for setting, value in found.items() if value is not None}
    return replace(config, host=host_named(config.host.name, **given))
