"""Hints for the mistakes that people often make in a rule. Each function gives None if it sees no such mistake."""

import re

from postproc._config.model import PatternRule, Rule
from postproc._site.site import Site
from postproc._urls import Base, Url, extension, folder_of

_FOREIGN_CAPTURE = re.compile(r":splat|\$\d|(?:^|/):\w+")
_HOST_NAME = re.compile(r"www\.|[\w.-]+\.(?:com|org|net|io|dev)(?:/|$)")


def of_dead_target(base: Base, site: Site, rule: Rule) -> str | None:
    path, sub_path = rule.target.path, base.path[1:]
    if sub_path and path.startswith(sub_path) and sub_path[:-1] not in site.listing.folders:
        return f"both sides of a rule start at the site's root, so leave out /{sub_path}"
    if (folder := path.rstrip("/")) in site.listing.folders:
        moved = f'"{Url(rule.source.path.rstrip("/"))}/*" = "{Url(folder)}/*"'
        return f"that folder has no index.html; to redirect its pages, write {moved}"
    return f"for another site, write https://{rule.target}" if _HOST_NAME.match(path) else None


def of_file_source(rule: Rule) -> str | None:
    if extension(rule.source.path) not in ("md", "rst"):
        return None
    name = Url(rule.source.path.rpartition(".")[0])
    return f"a rule names the built URL, such as {name}/ or {name}.html, and not the source file"


def of_unreadable_pattern(pattern: PatternRule) -> str | None:
    found = _FOREIGN_CAPTURE.search("".join(pattern.target.path.literals))
    return found and f"{found[0].lstrip('/')} is another tool's syntax; write * or {{name}} on both sides"


def of_unused_pattern(site: Site, pattern: PatternRule) -> str | None:
    source, target = (folder_of(side.path.literals[0])[:-1] for side in (pattern.source, pattern.target))
    if not target or target in site.listing.folders:
        return None
    if source in site.listing.folders:
        return f"the site has {Url(source)}/ and no {Url(target)}/; the old URL goes on the left"
    near = site.near_folders.find(target)
    return f"the site has no {Url(target)}/" + (f"; did you mean {Url(near)}/?" if near else "")
