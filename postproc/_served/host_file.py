"""Read the file that holds a host's rules, and say what it should hold next."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from postproc._config.model import Config
from postproc._findings import Error, Finding
from postproc._hosts.model import Host
from postproc._hosts.registry import all_hosts
from postproc._hosts.rule_language import FileContext, JsonFormat, NativeRules, RuleLanguage
from postproc._record import RECORD_NAME, Record, StoredRecord, digest, read_record
from postproc._served.hand_rules import HandRules, WrittenRules
from postproc._served.host_file_location import file_fault, find_host_file, find_in_project, is_all_ours, served_from
from postproc._served.json_file import JsonFile
from postproc._served.text_file import TextFile, has_block
from postproc._site.listing import Listing
from postproc._text import SourceText, decode, read_bytes, read_text
from postproc._urls import Base

_SECTION = "host"
_EMPTIED = re.compile(r'\s*\{\s*"\w+": \[\]\s*\}\s*')
_OTHER_FORMATS = (".toml", ".json", ".yml", ".yaml", ".html")


@dataclass(frozen=True)
class HostFile:
    """The file from which a host reads its rules, as it is before `apply`."""

    title: str
    language: RuleLanguage
    base: Base
    path: Path
    in_site: bool
    # None if the file does not exist yet.
    current: bytes | None
    content: TextFile | JsonFile
    # The record in the file's folder.
    record: StoredRecord
    # Why `apply` cannot write it. The other commands go on as if it could.
    fault: Finding | None = None
    # Why the host would not apply any rule in it, as the end of a sentence that starts with the host's name.
    rejection: str | None = None

    @property
    def written(self) -> WrittenRules:
        rules = self.content.rules
        if self.rejection:
            rules = [rule._replace(dropped=f"it {self.rejection}") for rule in rules]
        return WrittenRules(self.content.text, rules)

    @cached_property
    def hand_rules(self) -> HandRules:
        return HandRules([self.written], self.language, self.base)

    def render(self, rules: NativeRules) -> tuple[bytes | None, dict[str, list[str]]]:
        """The file with these rules in place of the earlier ones, or None for no file; and what to record of that."""
        if isinstance(self.content, TextFile):
            # A server does not start if a file that it includes is missing.
            text = self.content.render(rules, always=not self.in_site)
            return text.encode() if text or self.current == b"" else None, {}
        if self.rejection and self.current is None:
            return None, {}
        entries = self.language.entries(rules)
        text = self.content.render(entries, has_wildcards=bool(rules.wildcards))
        record = self.content.record(entries)
        if text == self.content.text.text:
            return self.current, record
        return None if self.in_site and _EMPTIED.fullmatch(text) else text.encode(), record

    def advice(self) -> tuple[str, ...]:
        """What is left for the user to do before the host reads the file."""
        title, name, language = self.title, self.path.name, self.language
        if self.in_site and self.base.path != "/" and not language.per_folder:
            hint = f"if this site is its folder {self.base.path}, point [site] host_file at that root"
            return (f"{title} reads {name} only at the root of what is published; {hint}",)
        if isinstance(self.content, JsonFile) and not self.in_site and not self.record.sections.get(_SECTION):
            record = self.path.with_name(RECORD_NAME)
            return (f"commit {record} along with {self.path}: it tells postproc's rules from yours",)
        if self.current is None and language.included_in and name != language.file:
            return (f"include {self.path} in {language.included_in}, and reload {title} whenever it changes",)
        return ()


def with_host_rules(record: Record, ours: Mapping[str, list[str]]) -> Record:
    files = {**record.get(_SECTION, {}), **ours}
    return {**record, _SECTION: {file: digests for file, digests in files.items() if digests}}


def read_host_file(config: Config, listing: Listing, base: Base) -> HostFile | None:
    """The file that `apply` writes the rules to, if the host takes any."""
    host = config.stated.host
    language = host.rules
    if language is None:
        return None
    path, in_site = find_host_file(config, listing.root, host.title, language)
    if path is not None and path.exists() and not path.is_file():
        raise Error(f"{path} is not an ordinary file, so it cannot hold the rules for {host.title}")
    reader = _Reader(listing, base, config.stated.url_settings.given(), managed=config.exists)
    host_file = reader.read(host.title, language, path or Path(), in_site=in_site)
    if path is None:
        message = f"the rules for {host.title} need a file outside the site"
        lines = f'host = "{host.name}" and host_file = "deploy/redirects.{host.name}"'
        hint = f"put {lines} in [site], and include that file in {language.included_in}"
    elif in_site and path.name in listing.links:
        message = f"{path} is a symbolic link, and postproc does not write through one in the site"
        hint = "replace the link with a copy"
    elif isinstance(host_file.content, TextFile) and (
        path.suffix.lower() in _OTHER_FORMATS or host_file.content.is_outer_config
    ):
        message = f"lines of rules for {host.title} would break {path}"
        hint = "name a file of their own" + (f", to include in {language.included_in}" if language.included_in else "")
    else:
        return host_file
    return replace(host_file, fault=file_fault(config, message, hint))


def read_published_host_file(host: Host, listing: Listing, base: Base, *, managed: bool) -> HostFile | None:
    """The host's file among the site's own, only to be followed."""
    language = host.rules or (host.followed_file.language() if host.followed_file else None)
    if language is None or language.file is None or language.file not in listing.files:
        return None
    reader = _Reader(listing, base, {}, managed)
    return reader.read(host.title, language, listing.root / language.file, in_site=True)


def read_further_rules(config: Config, listing: Listing, language: RuleLanguage) -> Iterator[WrittenRules]:
    for name, parse in language.further_files.items():
        if (path := find_in_project(config, listing.root, name)) is not None:
            text = SourceText(str(path), read_text(path))
            yield WrittenRules(text, list(parse(FileContext(text))))


def abandoned_host_files(listing: Listing, base: Base, in_use: HostFile | None) -> Iterator[HostFile]:
    """The files in the site that hold postproc's rules, but no longer get them: those of an earlier host, say."""
    reader = _Reader(listing, base, {}, managed=True)
    recorded = {key.partition("#")[0] for key in read_record(listing.root).sections.get(_SECTION, {})}
    by_file = {host.rules.file: (host.title, host.rules) for host in all_hosts() if host.rules and host.rules.file}
    for name, (title, language) in by_file.items():
        path = listing.root / name
        if name not in listing.files or name in listing.links or _is_in_use(path, language, in_use):
            continue
        if name in recorded if isinstance(language.format, JsonFormat) else has_block(read_bytes(path)):
            yield reader.read(title, language, path, in_site=True)


def _is_in_use(path: Path, language: RuleLanguage, in_use: HostFile | None) -> bool:
    if in_use is None or path.name != (in_use.path.name if in_use.language.per_folder else in_use.language.file):
        return False
    # A host file outside the site may have been copied into it. One that postproc made there would hide it.
    return in_use.in_site or not (language.place == "either" and is_all_ours(path, language))


@dataclass(frozen=True, slots=True)
class _Reader:
    listing: Listing
    base: Base
    # The config's URL settings, which a JSON file gets too.
    settings: Mapping[str, bool]
    # Whether postproc's earlier rules in the file are known as such, and so do not count.
    managed: bool

    def read(self, title: str, language: RuleLanguage, path: Path, *, in_site: bool) -> HostFile:
        current = read_bytes(path) if path.is_file() else None
        text = "" if current is None or (in_site and self._is_own_output(path.name, current)) else decode(current, path)
        record = StoredRecord()
        content: TextFile | JsonFile
        if isinstance(language.format, JsonFormat):
            record = read_record(path.parent) if self.managed else record
            content = self._json_file(language.format, path, text, record.sections)
        else:
            folder = served_from(self.base, self.listing.root, path) if path.name == language.file else ""
            content = TextFile(language, str(path), text, folder if language.per_folder else "", managed=self.managed)
        rival = next((name for name in language.excluded_by if (path.parent / name).is_file()), None)
        rejection = f"refuses a {path.name} beside {rival}" if rival else content.rejection
        return HostFile(title, language, self.base, path, in_site, current, content, record, rejection=rejection)

    def _is_own_output(self, name: str, content: bytes) -> bool:
        """What `[[outputs]]` once wrote there is generated, and not the user's to keep."""
        outputs = read_record(self.listing.root).sections.get("outputs", {}) if self.managed else {}
        return name in outputs and digest(content) in outputs[name]

    def _json_file(self, layout: JsonFormat, path: Path, text: str, record: Record) -> JsonFile:
        root = self.listing.root

        def is_site(public: object) -> bool:
            if not isinstance(public, str) or "\0" in public:
                return False
            return Path(os.path.realpath(root)).is_relative_to(os.path.realpath(path.parent / public))

        if not text.strip():
            public = Path(os.path.relpath(root, path.parent)).as_posix()
            # Under a sub-path, what is published is the folder above it.
            above = f"{public}/".removesuffix(self.base.path).removesuffix("/")
            public = public if above.endswith("..") else above
            text = json.dumps({layout.parent: {"public": public}} if layout.parent else {}, indent=2) + "\n"
        return JsonFile(layout, str(path), text, record.get(_SECTION, {}), is_site, self.settings)
