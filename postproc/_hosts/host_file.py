"""Find and read the file that holds a host's rules, and say what it should hold next."""

import json
import os
from collections.abc import Sequence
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
from postproc._hosts.json_file import JsonFile, digest_of
from postproc._hosts.nginx import NGINX
from postproc._hosts.redirects_dialects import CLOUDFLARE, GITLAB, NETLIFY
from postproc._hosts.table import host_named
from postproc._hosts.text_file import TextFile
from postproc._hosts.vercel import VERCEL
from postproc._site.record import Record, read_record
from postproc._site.site import Site
from postproc._text import decode, read_bytes, read_text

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
    fault: Finding | None

    def render(self, rules: Sequence[NativeRule]) -> tuple[bytes | None, Record]:
        """The file with these rules in place of the earlier ones, or None for no file; and the record of that."""
        if isinstance(self.content, TextFile):
            # A server does not start if a file that it includes is missing.
            included = self.dialect.file is None or not self.in_site
            text = self.content.render(rules, always=included)
            return text.encode() if text or self.current == b"" else None, self.record
        entries = [entry for rule in rules for entry in self.dialect.entries(rule)]
        ours = sorted(digest_of(json.loads(entry)) for entry in entries)
        files = {**self.record.get(_SECTION, {}), self.content.record_key: ours}
        record = {**self.record, _SECTION: {file: digests for file, digests in files.items() if digests}}
        text = self.content.render(entries)
        return self.current if text == self.content.text.text else text.encode(), record


def _fault(config: Config, message: str, cure: str) -> Finding:
    key = "host_file" if config.host_file else "host"
    return Finding("invalid-config", message, (config.text.value(("site", key), "set here"),), help=cure)


def _name_in(root: Path, path: Path) -> str | None:
    """The path from the site's root, if the file is named through the site or lies in it."""
    for resolve in (os.path.abspath, os.path.realpath):
        if (full := Path(resolve(path))).is_relative_to(resolve(root)):
            return full.relative_to(resolve(root)).as_posix()
    return None


def _find(config: Config, root: Path, dialect: Dialect) -> tuple[Path | None, str | None]:
    path = config.host_file
    if path is None and dialect.file is not None:
        path = (root if dialect.in_site else config.path.parent) / dialect.file
    name = None if path is None else _name_in(root, path)
    if name is None:
        return path, None
    if dialect.file is None or (dialect is APACHE and not name.endswith(".htaccess")):
        message = f"{path} is inside the site, where {dialect.title} would publish it"
        raise invalid([_fault(config, message, "name a path outside the site")])
    if "/" in name:
        message = f"{path} is in a folder of the site, where {dialect.title} would not apply it to the whole site"
        raise invalid([_fault(config, message, "set [site] host_file to a path at the site's root, or outside it")])
    return root / name, name


def read_host_file(config: Config, site: Site) -> HostFile | None:
    """Also takes the file out of the site's own, so that no rule, pattern or output can claim its name."""
    dialect = DIALECTS.get(config.host.name)
    if dialect is None:
        return None
    path, name = _find(config, site.listing.root, dialect)
    fault = None
    if path is None:
        cure = f'add host_file = "deploy/redirects.{config.host.name}" to [site], and include that file in the server'
        fault = _fault(config, f"the rules for {dialect.title} need a file outside the site", cure)
    elif name is not None and name in site.listing.links:
        message = f"{path} is a symbolic link, and postproc does not write through one in the site"
        fault = _fault(config, message, "replace the link with a copy")
    elif path.exists() and not path.is_file():
        raise Error(f"{path} is not an ordinary file, so it cannot hold the rules for {dialect.title}")
    if name is not None:
        site.files.discard(name)
        site.reserved.add(name)
    is_there = path is not None and path.is_file() and name not in site.own_outputs
    path = path or Path()
    current = read_bytes(path) if is_there else None
    text = decode(current or b"", path)

    content: TextFile | JsonFile
    record: Record = {}
    if isinstance(dialect.layout, JsonLayout):
        record = read_record(path.parent) if config.exists else {}
        content = _read_json(dialect.layout, path, text, site.listing.root, record)
    else:
        folder = config.base.path if name is not None else ""
        content = TextFile(dialect.layout, str(path), text, folder, managed=config.exists)
    hand_rules = HandRules(content.rules, content.text, dialect, config.base)
    return HostFile(dialect, path, name is not None, current, content, hand_rules, record, fault)


def _read_json(layout: JsonLayout, path: Path, text: str, root: Path, record: Record) -> JsonFile:
    def is_site(public: object) -> bool:
        if not isinstance(public, str) or "\0" in public:
            return False
        return Path(os.path.realpath(root)).is_relative_to(os.path.realpath(path.parent / public))

    if not text.strip():
        public = Path(os.path.relpath(root, path.parent)).as_posix()
        text = json.dumps({layout.parent: {"public": public}} if layout.parent else {}, indent=2) + "\n"
    return JsonFile(layout, str(path), text, record.get(_SECTION, {}), is_site)


def with_host_settings(config: Config, root: Path) -> Config:
    """The host goes by the URL settings in its own file. This is for work that needs them before there is a plan."""
    dialect = DIALECTS.get(config.host.name)
    if dialect is None or not isinstance(dialect.layout, JsonLayout):
        return config
    path, _ = _find(config, root, dialect)
    if path is None or not path.is_file():
        return config
    return with_settings(config, path, _read_json(dialect.layout, path, read_text(path), root, {}).settings)


def with_settings(config: Config, path: Path, found: dict[str, bool]) -> Config:
    given = dict(config.host.settings)
    for setting in sorted(found.keys() & given.keys()):
        if found[setting] != given[setting]:
            place = config.text.value(("site", setting), "the host will not do this")
            message = f"`{setting}` disagrees with {path}"
            raise invalid([Finding("invalid-config", message, (place,), help="remove it: that file is read instead")])
    return replace(config, host=host_named(config.host.name, **given | found))
