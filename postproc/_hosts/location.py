"""Where a host's file is, and whether it can go there."""

import os
import re
from pathlib import Path

from postproc._config.model import Config
from postproc._findings import Finding, invalid
from postproc._hosts.apache import APACHE
from postproc._hosts.dialect import Dialect
from postproc._hosts.nginx import NGINX

_NGINX_OUTER_BLOCK = re.compile(r"^[ \t]*(?:http|server)\s*\{", re.MULTILINE)


def file_fault(config: Config, message: str, cure: str) -> Finding:
    key, label = ("host_file", "named here") if config.host_file else ("host", f"no host_file for {config.host.name}")
    return Finding("invalid-config", message, (config.text.value(("site", key), label),), help=cure)


def _name_in(root: Path, path: Path) -> str | None:
    """The path from the folder `root`, if the file is named through that folder or lies in it."""
    for resolve in (os.path.abspath, os.path.realpath):
        if (full := Path(resolve(path))).is_relative_to(resolve(root)):
            return full.relative_to(resolve(root)).as_posix()
    return None


def find_file(config: Config, root: Path, dialect: Dialect) -> tuple[Path | None, str | None]:
    """The file, and its name if it is in the site."""
    path = config.host_file
    if path is None and dialect.file is not None:
        beside, inside = config.path.parent / dialect.file, root / dialect.file
        path = inside if dialect.in_site or (inside.is_file() and not beside.exists()) else beside
    name = None if path is None else _name_in(root, path)
    if name is None:
        return path, None
    if name != dialect.file:
        message = f"{path} is inside the site, where {dialect.title} would publish it and not read it as rules"
        cure = "name a path outside the site" + (f", or {root / dialect.file}" if dialect.file else "")
        raise invalid([file_fault(config, message, cure)])
    return root / name, name


def is_another_format(dialect: Dialect, path: Path, text: str) -> bool:
    """Whether lines of rules at the top of this file would break it."""
    if path.suffix.lower() in (".toml", ".json", ".yml", ".yaml", ".html") or path.name == "Caddyfile":
        return True
    return dialect is NGINX and _NGINX_OUTER_BLOCK.search(text) is not None


def served_from(config: Config, root: Path, path: Path) -> str:
    """The URL of the folder in which Apache will find a `.htaccess`, which its sources start from."""
    if path.name != APACHE.file:
        return ""
    below = _name_in(path.parent, root)
    # One that is not above the site is there to be copied into it.
    if below in (None, "."):
        return config.base.path
    return config.base.path.removesuffix(f"{below}/") if config.base.path.endswith(f"/{below}/") else ""
