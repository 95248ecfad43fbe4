"""The config, as the rest of the package sees it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from postproc._config.spans import ConfigText, Key
from postproc._findings import Location
from postproc._hosts.table import Host
from postproc._patterns import UrlPattern
from postproc._urls import Base, Url


@dataclass(frozen=True, slots=True)
class Entry:
    """One entry of the redirect list: its place in the config, and its settings."""

    key: Key
    status: int
    template: str | None
    vars: Mapping[str, object] | None


@dataclass(frozen=True, slots=True)
class Rule:
    """One old URL and its target, written out or expanded from a pattern."""

    source: Url
    target: Url
    entry: Entry
    expanded: bool = False


def entries_of(rules: Iterable[Rule]) -> Iterable[Entry]:
    """Each entry once, since a pattern's rules share theirs."""
    return {rule.entry.key: rule.entry for rule in rules}.values()


@dataclass(frozen=True, slots=True, eq=False)
class PatternRule:
    source: UrlPattern
    target: UrlPattern
    entry: Entry


@dataclass(frozen=True, slots=True)
class Output:
    key: Key
    template: str
    path: str
    vars: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class External:
    """The `[external]` table."""

    timeout: float = 20.0
    retries: int = 2
    per_host: int = 4
    fragments: bool = False
    allow_private: bool = False
    cache: Path | None = None
    cache_days: float = 7.0
    # Host, then header, then the environment variable that holds its value.
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Config:
    text: ConfigText
    path: Path
    # Without a config file, postproc's own pages are followed like any others, and never replaced.
    exists: bool
    base: Base
    host: Host
    host_file: Path | None
    previous: Path | None
    rules: tuple[Rule, ...]
    patterns: tuple[PatternRule, ...]
    template: str | None
    vars: Mapping[str, object]
    outputs: tuple[Output, ...]
    exclude: tuple[str, ...]
    ignore: tuple[str, ...]
    diff_ignore: tuple[str, ...]
    diff_include: tuple[str, ...]
    external: External
    severity: Mapping[str, str]

    @property
    def names_templates(self) -> bool:
        entries = [*(rule.entry for rule in self.rules), *(pattern.entry for pattern in self.patterns)]
        return bool(self.template or self.outputs or any(entry.template for entry in entries))

    def at_source(self, entry: Entry, label: str) -> Location:
        return self.text.source_of(entry.key, label)

    def at_target(self, entry: Entry, label: str) -> Location:
        return self.text.target_of(entry.key, label)
