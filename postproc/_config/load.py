"""Load `redirects.toml`, reporting all of its faults at once."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tomli

from postproc import _limits
from postproc._config.model import Config, External, Output
from postproc._config.rules import read_rules
from postproc._config.spans import ConfigText
from postproc._config.tables import Table
from postproc._findings import CODES, Error, Finding, Location, invalid
from postproc._hosts.table import HOST_NAMES, SETTINGS, Host, host_named
from postproc._site.record import RECORD_NAME
from postproc._suggest import did_you_mean
from postproc._text import decode, read_bytes
from postproc._urls import BadUrlError, Base, is_absolute, path_fault

StrPath = str | os.PathLike[str]

DEFAULT_PATH = Path("redirects.toml")
VERSION = 1
KEYS = {
    "": ("version", "site", "redirects", "page", "outputs", "check", "diff", "external", "severity"),
    "site": ("base_url", "host", "host_file", "clean_urls", "trailing_slash", "previous"),
    "page": ("template", "vars"),
    "outputs": ("template", "path", "vars"),
    "check": ("exclude", "ignore"),
    "diff": ("ignore", "include"),
    "external": ("timeout", "retries", "per_host", "fragments", "allow_private", "cache", "cache_days", "headers"),
}
_SYNTAX_CURES = {
    "Unescaped": "write URLs with / and not \\",
    "Expected '='": 'write a rule as "old.html" = "new.html", with both sides in quotes',
    "Invalid statement": 'write a rule as "old.html" = "new.html", with both sides in straight quotes',
    "Invalid value": "put the value in straight quotes",
    "Illegal character": "close the quotes on the same line",
    "Cannot": "use either one [redirects] table or [[redirects]] tables, and each other table once",
}


def load_config(
    path: StrPath | None, *, base_url: str | None = None, host: str | None = None, must_exist: bool | None = None
) -> Config:
    """Read the config. Unless told otherwise, a named file must exist and the default need not."""
    file = DEFAULT_PATH if path is None else Path(path)
    if not os.path.lexists(file):
        if path is not None if must_exist is None else must_exist:
            raise Error(f"{file} does not exist; create it, or name another with --config")
        return parse_config(file, None, base_url=base_url, host=host)
    try:
        text = decode(read_bytes(file, _limits.CONFIG_BYTES), file)
    except Error as problem:
        raise invalid([Finding("invalid-config", str(problem), (Location(str(file)),))]) from None
    return parse_config(file, text, base_url=base_url, host=host)


def parse_config(file: Path, content: str | None, *, base_url: str | None = None, host: str | None = None) -> Config:
    text = ConfigText(str(file), (content or "").replace("\r\n", "\n"))
    root = Table(text, [], (), parse_toml(text))
    if (version := root.get("version", int)) not in (None, VERSION):
        root.bad_value("version", f"this postproc reads config version {VERSION}, not {version}", "upgrade postproc")
        raise invalid(root.faults)
    root.allow(KEYS[""])
    site, page, check, diff = (root.table(name).allow(KEYS[name]) for name in ("site", "page", "check", "diff"))
    base = _base(site, base_url)
    rules, patterns = read_rules(root, base)
    config = Config(
        text=text,
        path=file,
        exists=content is not None,
        base=base,
        host=_host(site, host),
        # The file belongs to the config's host; another host's rules must not end up in it.
        host_file=_beside(file, site, "host_file") if host in (None, site.values.get("host", host)) else None,
        previous=_beside(file, site, "previous"),
        rules=rules,
        patterns=patterns,
        template=page.file_name("template"),
        vars=page.get("vars", dict) or {},
        outputs=tuple(_outputs(root)),
        exclude=site_globs(check.strings("exclude"), base),
        ignore=site_globs(check.strings("ignore"), base),
        diff_ignore=site_globs(diff.strings("ignore"), base),
        diff_include=site_globs(diff.strings("include"), base),
        external=_external(file, root.table("external").allow(KEYS["external"])),
        severity=_severity(root.table("severity").allow(CODES)),
    )
    if root.faults:
        raise invalid(sorted(root.faults, key=lambda fault: fault.locations[0].line or 0))
    return config


def parse_toml(text: ConfigText) -> dict[str, Any]:
    try:
        return tomli.loads(text.text)
    except tomli.TOMLDecodeError as problem:
        if problem.msg.startswith(("Cannot overwrite", "Duplicate")) and (twice := text.repeated_key(problem.pos)):
            again, first = twice
            message = f"`{again.text}` is defined twice, on lines {first.line} and {again.line}"
            fault = Finding("invalid-config", message, (again,), (first,), help="keep one of the two")
        else:
            place = text.span(problem.pos, problem.pos + 1, "cannot be read from here")
            cure = next((cure for start, cure in _SYNTAX_CURES.items() if problem.msg.startswith(start)), None)
            if (character := text.text[problem.pos : problem.pos + 1]).isspace() and not character.isascii():
                cure = f"this is U+{ord(character):04X}, a special space; type a plain one"
            fault = Finding("invalid-config", f"this is not valid TOML: {problem.msg}", (place,), help=cure)
    except (RecursionError, ValueError):
        fault = Finding("invalid-config", "a value is too large or nested too deeply", (Location(text.file),))
    raise invalid([fault])


def site_globs(globs: Iterable[str], base: Base) -> tuple[str, ...]:
    """Spell globs as resolved URLs are spelt: from the site's root, unless they are external."""
    inside = (glob.strip().removeprefix(base.address()) for glob in globs)
    return tuple(glob if is_absolute(glob) else glob.removeprefix("./").lstrip("/") for glob in inside)


def _beside(config: Path, table: Table, name: str) -> Path | None:
    value = table.file_name(name)
    return None if value is None else config.parent / value


def _base(site: Table, override: str | None) -> Base:
    written = site.get("base_url", str)
    text = written if override is None else override
    try:
        return Base() if text is None else Base.parse(text)
    except BadUrlError as problem:
        if override is not None:
            raise Error(f"--base-url: {problem}; {problem.cure}") from None
        site.bad_value("base_url", str(problem), problem.cure)
        return Base()


def _host(site: Table, override: str | None) -> Host:
    written = site.choice("host", HOST_NAMES) or "plain"
    if override is not None and override not in HOST_NAMES:
        raise Error(f"unknown host {override!r}; {did_you_mean(override, HOST_NAMES)}")
    name = override or written
    if "host_file" in site.values and written != "plain" and not host_named(written).native:
        site.bad_value("host_file", f"the host {written} reads no file of rules", "remove this line")
    settings = {}
    for setting, hosts in SETTINGS.items():
        value = site.get(setting, bool)
        if value is not None and name in hosts:
            settings[setting] = value
        elif value is not None and override is None:
            site.bad_value(setting, f"the host {name} has no `{setting}` setting", f"it is for {', '.join(hosts)}")
    return host_named(name, **settings)


def _outputs(root: Table) -> Iterator[Output]:
    for table in root.tables("outputs"):
        table.allow(KEYS["outputs"])
        template = table.file_name("template") if "template" in table.values else table.required("template")
        written, variables = table.required("path"), table.get("vars", dict) or {}
        if template is None or written is None:
            continue
        path = posixpath.normpath(written.replace("\\", "/").lstrip("/"))
        if path_fault(path) or path == RECORD_NAME or written.endswith("/"):
            table.bad_value("path", f"{written} cannot be an output", "name a file inside the site")
        else:
            yield Output(table.key, template, path, variables)


def _external(config: Path, table: Table) -> External:
    hosts = table.table("headers")
    headers = {}
    for name in hosts.values:
        variables = hosts.table(name)
        headers[name.lower()] = {header: variables.get(header, str) or "" for header in variables.values}
    given: dict[str, Any] = {
        "timeout": table.number("timeout", float, 0.01, 600),
        "retries": table.number("retries", int, 0, 10),
        "per_host": table.number("per_host", int, 1, 100),
        "fragments": table.get("fragments", bool),
        "allow_private": table.get("allow_private", bool),
        "cache": _beside(config, table, "cache"),
        "cache_days": table.number("cache_days", float, 0, 3650),
    }
    return External(headers=headers, **{name: value for name, value in given.items() if value is not None})


def _severity(table: Table) -> dict[str, str]:
    levels = {}
    for code in filter(CODES.__contains__, table.values):
        level = table.choice(code, ("error", "warning", "off"))
        if level and level != "error" and CODES[code].fixed:
            table.bad_value(code, f"{code} is always an error", "remove this line, and mend the rule")
        elif level:
            levels[code] = level
    return levels
