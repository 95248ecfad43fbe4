"""`_redirects`, in the three dialects that share the name."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    NativeRule,
    TextLayout,
    request_forms,
    target_parts,
    with_or_without_slash,
)
from postproc._hosts.redirects_file import RedirectLine, parse_redirects_file
from postproc._patterns import Capture, Pattern
from postproc._text import SourceText
from postproc._urls import decode

_SEGMENT_PLACEHOLDER = re.compile(r"(\*|(?<=/):\w+)")
_ANY_PLACEHOLDER = re.compile(r"(\*|:[A-Za-z]\w*)")
_URL_STARTS = ("/", "http://", "https://")
_AS_PATTERN = "would read the `*` or `:` in a source as a pattern"
_TO_INDEX = re.compile(r"/index(.html)?$")


def _line(rule: NativeRule, source: str, force: str = "") -> str:
    star, splat = ("*", ":splat") if rule.wildcard else ("", "")
    return f"{source}{star} {''.join(target_parts(rule.target, unsafe=':*'))}{splat} {rule.status}{force}"


def _netlify(rule: NativeRule) -> list[str]:
    if _SEGMENT_PLACEHOLDER.search(rule.source):
        raise InexpressibleError(_AS_PATTERN)
    return [_line(rule, form, "!" if rule.forced else "") for form in request_forms(rule.source)]


def _cloudflare(rule: NativeRule) -> list[str]:
    if _ANY_PLACEHOLDER.search(rule.source):
        raise InexpressibleError(_AS_PATTERN)
    if rule.target.external and not rule.target.path.startswith("https://"):
        raise InexpressibleError("drops a rule whose external target is not https://")
    if rule.source.endswith("/") and not rule.target.external and _TO_INDEX.search("".join(target_parts(rule.target))):
        raise InexpressibleError("takes a rule from a folder to an index file for a loop")
    lines = [_line(rule, form) for form in request_forms(rule.source)]
    if max(map(len, lines)) > 1000:
        raise InexpressibleError("allows 1,000 characters for a rule")
    return lines


def _gitlab(rule: NativeRule) -> list[str]:
    if re.search(r"[\s%?#*:]", rule.source):
        raise InexpressibleError("cannot match a source that holds a space or one of % ? # * :")
    if rule.target.query or rule.target.fragment:
        raise InexpressibleError("drops a target's query and fragment")
    if re.search("%(25|23|3F|3A|2A)", target_parts(rule.target, unsafe=":*")[0], re.IGNORECASE):
        raise InexpressibleError("would misread a target that holds one of % ? # * :")
    if max(rule.source.count("/"), rule.target.path.count("/")) > 25:
        raise InexpressibleError("allows 25 slashes in a path")
    return [_line(rule, rule.source)]


def _capture(word: str) -> Capture:
    return Capture("*1" if word in ("*", ":splat") else word[1:])


def _target(text: str, source: Pattern) -> Pattern:
    literals, captures = [""], []
    for index, part in enumerate(re.split(r"(:[A-Za-z]\w*)", text)):
        if index % 2 and _capture(part) in source.captures:
            captures.append(_capture(part))
            literals.append("")
        else:
            literals[-1] += part
    return Pattern(tuple(literals), tuple(captures))


def _read(
    text: SourceText,
    _folder: str,
    *,
    placeholder: re.Pattern[str],
    codes: str,
    default: int,
    forces: Callable[[RedirectLine], bool],
    drops: Callable[[RedirectLine], bool] = lambda _: False,
) -> Iterator[HandRule]:
    for line in parse_redirects_file(text.text):
        parts = placeholder.split(line.source if line.source.startswith(_URL_STARTS) else "/" + line.source)
        source = Pattern(tuple(map(decode, parts[::2])), tuple(map(_capture, parts[1::2])))
        status = line.status or default
        accepted = re.fullmatch(codes, f"{status}{'!' * line.forced}") and line.target.startswith(_URL_STARTS)
        followed = accepted and not line.conditions and not line.fault and not drops(line)
        target = _target(line.target, source) if followed else None
        yield HandRule(source, target, status, text.offset(line.line), forces(line))


def _cloudflare_drops(line: RedirectLine) -> bool:
    if line.target.startswith("/"):
        return line.source.endswith(("/", "/*")) and _TO_INDEX.search(line.target) is not None
    return line.target.startswith("http://")


_read_netlify = partial(
    _read, placeholder=_SEGMENT_PLACEHOLDER, codes=r"[2-4]\d\d!?", default=301, forces=lambda line: line.forced
)
_read_gitlab = partial(_read_netlify, codes="200|30[12]")
_read_cloudflare = partial(
    _read,
    placeholder=_ANY_PLACEHOLDER,
    codes="200|30[12378]",
    default=302,
    forces=lambda _: True,
    drops=_cloudflare_drops,
)


def _layout(
    entries: Callable[[NativeRule], list[str]], read: Callable[[SourceText, str], Iterator[HandRule]]
) -> TextLayout:
    return TextLayout(read, lambda rules, _: (line for rule in rules for line in entries(rule)), after_exact=True)


NETLIFY = Dialect(
    "Netlify",
    _netlify,
    _layout(_netlify, _read_netlify),
    "_redirects",
    statuses=(301, 302),
    covers=with_or_without_slash,
    case="lowered",
)
# For a site that has the file but names no host. The dialects differ on whether a rule beats a file, so none does.
ANY_HOST = replace(NETLIFY, layout=_layout(_netlify, partial(_read_netlify, forces=lambda _: False)))
CLOUDFLARE = Dialect(
    "Cloudflare",
    _cloudflare,
    _layout(_cloudflare, _read_cloudflare),
    "_redirects",
    most_rules=2000,
    most_wildcards=100,
    wildcards_apart=True,
    most_files=(20_000, 100_000),
)
GITLAB = Dialect(
    "GitLab Pages",
    _gitlab,
    _layout(_gitlab, _read_gitlab),
    "_redirects",
    statuses=(301, 302),
    covers=with_or_without_slash,
    case="ignored",
    file_wins=True,
    most_rules=1000,
    most_bytes=65_536,
    most_wildcards=1000,
)
