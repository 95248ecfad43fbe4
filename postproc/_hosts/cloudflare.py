"""Cloudflare Pages and the static assets of Workers: `_redirects`."""

import re
from collections.abc import Iterator

from postproc._hosts.model import Host, Omission
from postproc._hosts.rule_language import (
    FileContext,
    InexpressibleError,
    NativeRule,
    RuleLanguage,
    TextFormat,
    Wildcard,
)
from postproc._hosts.syntax import redirects_file
from postproc._hosts.syntax.redirects_file import RedirectLine
from postproc._hosts.syntax.shapes import HostRule
from postproc._hosts.syntax.spelling import as_typed, request_forms
from postproc._hosts.url_mapping import ALWAYS_BARE, ALWAYS_SLASH, BARE, UrlMapping

_MOST_STATIC_RULES = 2000
_MOST_DYNAMIC_RULES = 100
_STATUSES = (200, 301, 302, 303, 307, 308)
# Cloudflare also finds a placeholder in the middle of a segment.
_WILDCARD = re.compile(r"(\*+|:[A-Za-z]\w*)", re.ASCII)
_TO_INDEX = re.compile(r"/index(.html)?$")


def parse(file: FileContext) -> Iterator[HostRule]:
    static = dynamic = 0
    for line in redirects_file.split_lines(file.text):
        rule = redirects_file.rule_of(line, 302, _WILDCARD)._replace(forced=True)
        if line.conditions or line.fault or not line.source.startswith("/"):
            yield rule._replace(dropped=line.fault or "it takes no condition, and no host name in a source")
            continue
        if dynamic or _WILDCARD.search(line.source):
            dynamic += 1
        else:
            static += 1
        if dynamic > _MOST_DYNAMIC_RULES:
            dropped = f"it stops reading {_MOST_DYNAMIC_RULES} rules after the first pattern; put exact rules first"
            yield rule._replace(dropped=dropped)
        elif not dynamic and static > _MOST_STATIC_RULES:
            yield rule._replace(dropped=f"it reads only {_MOST_STATIC_RULES:,} exact rules")
        else:
            yield rule._replace(dropped=rule.dropped or _why_dropped(line))


def _why_dropped(line: RedirectLine) -> str | None:
    if line.forced:
        return "it has no `!`"
    if line.status is not None and line.status not in _STATUSES:
        return f"it cannot send the status {line.status}"
    if line.target.lower().startswith("http://"):
        return "its external target is not https://"
    if line.target.startswith("/") and line.source.endswith(("/", "/*")) and _TO_INDEX.search(line.target):
        return "it takes a rule from a folder to an index file for a loop"
    return None


def _checked(line: str) -> str:
    source, target, _ = line.split()
    if reason := _why_dropped(RedirectLine(0, source, target)):
        raise InexpressibleError(f"drops the rule, as {reason}")
    if len(line) > 1000:
        raise InexpressibleError("allows 1,000 characters for a rule")
    return line


def _exact_entries(rule: NativeRule) -> list[str]:
    if _WILDCARD.search(rule.source):
        raise InexpressibleError(redirects_file.AS_PATTERN)
    return [_checked(redirects_file.exact_line(rule, form)) for form in request_forms(rule.source)]


def _wildcard_entries(wildcard: Wildcard) -> list[str]:
    return [_checked(redirects_file.wildcard_line(wildcard, as_typed))]


HOST = Host(
    "cloudflare",
    "Cloudflare",
    lambda _: UrlMapping(page=ALWAYS_BARE, folder=ALWAYS_SLASH, page_wins=(BARE,)),
    rules=RuleLanguage(
        TextFormat(parse, after_exact=True),
        _exact_entries,
        _wildcard_entries,
        file="_redirects",
        star_matches_folder=True,
        most_rules=_MOST_STATIC_RULES,
        most_dynamic_rules=_MOST_DYNAMIC_RULES,
        most_files=(20_000, 100_000),
    ),
    omission=Omission(r"^_redirects\Z", "Cloudflare reads that file and does not serve it"),
    serves_404_page=True,
    known_by=("wrangler.toml", "wrangler.json", "wrangler.jsonc"),
)
