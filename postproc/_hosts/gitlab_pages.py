"""GitLab Pages: `_redirects`."""

import re
from collections.abc import Iterator

from postproc._hosts.model import Host
from postproc._hosts.rule_language import (
    FileContext,
    InexpressibleError,
    NativeRule,
    RuleLanguage,
    TextFormat,
    Wildcard,
)
from postproc._hosts.syntax import redirects_file
from postproc._hosts.syntax.shapes import HostRule
from postproc._hosts.syntax.spelling import target_parts, with_or_without_slash
from postproc._hosts.url_mapping import AS_ASKED, UrlMapping
from postproc._text import SourceText
from postproc._urls import Url

_MOST_RULES = 1000
_MOST_BYTES = 65_536


def _parse(file: FileContext) -> Iterator[HostRule]:
    for number, line in enumerate(redirects_file.split_lines(file.text), 1):
        rule = redirects_file.rule_of(line, 301)
        if number > _MOST_RULES:
            yield rule._replace(dropped=f"it reads only {_MOST_RULES:,} rules")
        elif line.forced or line.conditions:
            yield rule._replace(dropped="it has no `!` and no conditions")
        elif rule.status not in (200, 301, 302):
            yield rule._replace(dropped=f"it cannot send the status {rule.status}")
        else:
            yield rule


def _rejects(text: SourceText) -> tuple[str, int] | None:
    if len(text.text.encode()) > _MOST_BYTES:
        return f"it is over {_MOST_BYTES:,} bytes", 0
    for line in re.finditer(r"[^\r\n]+", text.text):
        words = line[0].split()
        if not words or words[0].startswith("#"):
            continue
        if len(words) == 1:
            return "a line has no target", line.start()
        if len(words) > 2 and not re.fullmatch("[0-9]+!?", words[2]):
            return "the third word of a line is not a status", line.start()
    return None


def _require_plain(source: str, target: Url) -> None:
    if re.search(r"[\s%?#*:]", source):
        raise InexpressibleError("cannot match a source that holds a space or one of % ? # * :")
    if target.query or target.fragment:
        raise InexpressibleError("drops a target's query and fragment")
    if re.search("%(25|23|3F|3A|2A)", target_parts(target, unsafe=":*")[0], re.IGNORECASE):
        raise InexpressibleError("would misread a target that holds one of % ? # * :")
    if max(source.count("/"), target.path.count("/")) > 25:
        raise InexpressibleError("allows 25 slashes in a path")


def _exact_entries(rule: NativeRule) -> list[str]:
    _require_plain(rule.source, rule.target)
    return [redirects_file.exact_line(rule, rule.source)]


def _wildcard_entries(wildcard: Wildcard) -> list[str]:
    example = wildcard.source.example_values()
    _require_plain(wildcard.source.fill(example), wildcard.target.fill(example))
    redirects_file.require_whole_segments(wildcard)
    return [redirects_file.wildcard_line(wildcard, str)]


HOST = Host(
    "gitlab-pages",
    "GitLab Pages",
    lambda _: UrlMapping(page=AS_ASKED, folder_hides_page="always"),
    rules=RuleLanguage(
        TextFormat(_parse, after_exact=True, rejects=_rejects),
        _exact_entries,
        _wildcard_entries,
        file="_redirects",
        statuses=(301, 302),
        covers=with_or_without_slash,
        case="ignored",
        file_wins="always",
        most_rules=_MOST_RULES,
        most_bytes=_MOST_BYTES,
    ),
    serves_404_page=True,
)
