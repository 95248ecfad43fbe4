"""Read the file that holds a host's rules, and say what it should hold next."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from postproc._config.model import Config
from postproc._findings import Error, Finding
from postproc._host_files.hand_rules import HandRules, WrittenRules
from postproc._host_files.json_file import RULES, JsonFile, RecordKey
from postproc._host_files.location import (
    file_fault,
    find_host_file,
    find_in_project,
    is_all_ours,
    served_from,
)
from postproc._host_files.owner import Owner
from postproc._host_files.text_file import TextFile, has_block
from postproc._host_files.two_lists import TwoLists
from postproc._hosts.model import Host
from postproc._hosts.registry import all_hosts
from postproc._hosts.rule_language import FileContext, JsonFormat, NativeRules, RuleLanguage
from postproc._record import RECORD_NAME, Record, StoredRecord, digest, read_record
from postproc._site.listing import Listing
from postproc._text.text import (
    FileText,
    decode_losslessly,
    encode_losslessly,
    has_utf_8_mark,
    is_utf_16,
    read_bytes,
    read_text,
)
from postproc._urls import Base

# The record's section for JSON files that postproc began, with what each held before: blank text, or this word.
_ADDED_FILES = "added-files"
_NO_FILE = "absent"
_EMPTIED = re.compile(r'\s*\{\s*"\w+": \[\]\s*\}\s*')
_OTHER_FORMATS = (".toml", ".json", ".yml", ".yaml", ".html")


@dataclass(frozen=True, eq=False)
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

    @property
    def later_rules(self) -> list[WrittenRules]:
        """Those in the file's other lists, which the host tries after all that postproc writes."""
        content = self.content
        if self.rejection or isinstance(content, TextFile):
            return []
        redirects = [content.later_rules] if isinstance(content, TwoLists) else []
        return [*redirects, WrittenRules(content.text, content.rewrites)]

    @cached_property
    def hand_rules(self) -> HandRules:
        return HandRules([self.written], self.language, self.base)

    def render(self, rules: NativeRules) -> tuple[bytes | None, Record]:
        """The file with these rules in place of the earlier ones, or None for no file; and what to record of that."""
        record: Record = {}
        if isinstance(self.content, TextFile):
            # A server does not start if a file that it includes is missing.
            text = self.content.render(rules, must_exist=self.path.name != self.language.file)
        elif self.rejection and self.current is None:
            text = None
        else:
            text, record = self._render_json(self.content, rules)
        if text is None:
            return None, record
        # No host reads UTF-16, so such a file becomes UTF-8, though only along with a change to its rules.
        if self.current is not None and text == decode_losslessly(self.current, self.path):
            return self.current, record
        return encode_losslessly(text, like=self.current or b""), record

    def _render_json(self, content: JsonFile, rules: NativeRules) -> tuple[str | None, Record]:
        exact = self.language.entries(NativeRules(exact=rules.exact))
        wildcards = self.language.entries(NativeRules(wildcards=rules.wildcards))
        text, record = content.render(exact, wildcards), content.record(exact + wildcards)
        stored = self.record.sections.get(_ADDED_FILES, {})
        added = {key: former for key, former in stored.items() if key.rpartition(" ")[0] == self.path.name}
        if self.current is None:
            added = {self._outline(content.text.text): [_NO_FILE]}
        elif not (blank := decode_losslessly(self.current, self.path)).strip():
            added = {self._outline(content.text.text): [blank]}
        if any(record[RULES].values()):
            return text, {**record, _ADDED_FILES: added}
        record = {**record, _ADDED_FILES: {key: [] for key in added}}
        if former := added.get(self._outline(text)):
            return None if former[0].strip() else former[0], record
        # Version 1 did not record what it had added.
        return None if content.is_version_1 and self.in_site and _EMPTIED.fullmatch(text) else text, record

    def _outline(self, text: str) -> str:
        """The record's key for a JSON text without rules, the same however a formatter lays it out."""
        return f"{self.path.name} {digest(encode_losslessly(''.join(text.split())))}"

    def advice(self) -> tuple[str, ...]:
        """What is left for the user to do once the file has changed."""
        notes = list(self._first_steps())
        if has_utf_8_mark(self.current or b""):
            notes.append(f"{self.path} starts with a byte order mark, which some servers refuse; save it without one")
        if is_utf_16(self.current or b""):
            notes.append(f"{self.path} was UTF-16, which {self.title} cannot read, and is now UTF-8")
        return tuple(notes)

    def doubts(self) -> tuple[str, ...]:
        """Worth saying even if the file does not change: the user may have meant to take these rules out."""
        if not self.content.has_rules_in_doubt:
            return ()
        hint = "apply the site that they belong to again, or delete them if they are no longer wanted"
        return (f"{self.path} keeps rules of an earlier postproc, or of another project with this address; {hint}",)

    def _first_steps(self) -> tuple[str, ...]:
        title, name, language = self.title, self.path.name, self.language
        if self.in_site and self.base.path != "/" and not language.per_folder:
            hint = f"if this site is its folder {self.base.path}, point [site] host_file at that root"
            return (f"{title} reads {name} only at the root of what is published; {hint}",)
        if isinstance(self.content, JsonFile) and not self.in_site and not self.record.sections.get(RULES):
            record = self.path.with_name(RECORD_NAME)
            return (f"commit {record} along with {self.path}: it tells postproc's rules from yours",)
        if not language.included_in or name == language.file:
            return ()
        if self.current is None:
            return (f"include {self.path} in {language.included_in}, and reload {title} whenever it changes",)
        return (f"reload {title}, which goes by the former {self.path} until then",)


def read_host_file(config: Config, host: Host, listing: Listing, base: Base, *, managed: bool) -> HostFile | None:
    """The file that `apply` writes the rules to, if the host takes any."""
    language = host.rules
    if language is None:
        return None
    path, in_site = find_host_file(config, listing.root, host.title, language)
    if path is not None and path.exists() and not path.is_file():
        raise Error(f"{path} is not an ordinary file, so it cannot hold the rules for {host.title}")
    reader = _Reader(listing, base, config.stated.url_settings.given(), managed, config)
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
    language = host.rules or host.followed_rules
    if language is None or language.file is None or language.file not in listing.files:
        return None
    reader = _Reader(listing, base, {}, managed)
    return reader.read(host.title, language, listing.root / language.file, in_site=True)


def read_further_rules(config: Config, listing: Listing, language: RuleLanguage) -> Iterator[WrittenRules]:
    for name, parse in language.further_files.items():
        if (path := find_in_project(config, listing.root, name)) is not None:
            text = FileText(str(path), read_text(path))
            yield WrittenRules(text, list(parse(FileContext(text))))


def abandoned_host_files(config: Config, listing: Listing, base: Base, in_use: HostFile | None) -> Iterator[HostFile]:
    """The files in the site that hold postproc's rules, but no longer get them: those of an earlier host, say."""
    reader = _Reader(listing, base, {}, managed=True, config=config)
    recorded = [RecordKey.parse(key) for key in read_record(listing.root).sections.get(RULES, {})]
    by_file = {host.rules.file: (host.title, host.rules) for host in all_hosts() if host.rules and host.rules.file}
    for name, (title, language) in by_file.items():
        path = listing.root / name
        if name not in listing.files or name in listing.links or _is_in_use(path, language, in_use):
            continue
        is_json = isinstance(language.format, JsonFormat)
        if any(key.is_in(name) for key in recorded) if is_json else has_block(read_bytes(path)):
            yield reader.read(title, language, path, in_site=True)


def _is_in_use(path: Path, language: RuleLanguage, in_use: HostFile | None) -> bool:
    if in_use is None or path.name != (in_use.path.name if in_use.language.per_folder else in_use.language.file):
        return False
    # A host file outside the site may have been copied into it. One that postproc made there would hide it.
    return in_use.in_site or not (language.place == "either" and is_all_ours(path, language))


class _Reader(NamedTuple):
    listing: Listing
    base: Base
    # The config's URL settings, which a JSON file gets too.
    settings: Mapping[str, bool]
    # Whether postproc's earlier rules in the file are known as such, and so do not count.
    managed: bool
    # Without it, the rules of all sites count as those of this one.
    config: Config | None = None

    def read(self, title: str, language: RuleLanguage, path: Path, *, in_site: bool) -> HostFile:
        current = read_bytes(path) if path.is_file() else None
        is_absent = current is None or (in_site and self._is_own_output(path.name, current))
        text = None if current is None or is_absent else decode_losslessly(current, path)
        real_folder = Path(os.path.realpath(path)).parent
        owner = Owner(self.config, self.listing.root, self.base, real_folder) if self.config else None
        record = StoredRecord()
        content: TextFile | JsonFile
        if isinstance(layout := language.format, JsonFormat):
            record = read_record(path.parent) if self.managed else record
            text = text if text and text.strip() else self._skeleton(layout, path)
            is_site = partial(self._is_site, path)
            file = (str(path), text, record.sections, is_site, self.settings, owner)
            content = JsonFile(layout, *file)
            earlier = language.earlier_list
            if earlier and isinstance(earlier.format, JsonFormat) and earlier.format.key in content.text.root.value:
                language, content = earlier, TwoLists(earlier.format, layout, *file)
        else:
            is_per_folder = language.per_folder and path.name == language.file
            folder = served_from(self.base, self.listing.root, path) if is_per_folder else ""
            content = TextFile(language, str(path), text, folder, owner, managed=self.managed)
        rival = next((name for name in language.excluded_by if (path.parent / name).is_file()), None)
        rejection = f"refuses a {path.name} beside {rival}" if rival else content.rejection
        return HostFile(title, language, self.base, path, in_site, current, content, record, rejection=rejection)

    def _is_own_output(self, name: str, content: bytes) -> bool:
        """What `[[outputs]]` once wrote there is generated, and not the user's to keep."""
        outputs = read_record(self.listing.root).sections.get("outputs", {}) if self.managed else {}
        return name in outputs and digest(content) in outputs[name]

    def _is_site(self, path: Path, public: object) -> bool:
        if not isinstance(public, str) or "\0" in public:
            return False
        root = (self.config and self.config.preview_of) or self.listing.root
        return Path(os.path.realpath(root)).is_relative_to(os.path.realpath(path.parent / public))

    def _skeleton(self, layout: JsonFormat, path: Path) -> str:
        if layout.parent is None:
            return "{}\n"
        public = Path(os.path.relpath(self.listing.root, path.parent)).as_posix()
        # Under a sub-path, what is published is the folder above it.
        above = f"{public}/".removesuffix(self.base.path).removesuffix("/")
        return json.dumps({layout.parent: {"public": public if above.endswith("..") else above}}, indent=2) + "\n"
