"""nginx: a file to include in a `server` block."""

import re
from collections.abc import Iterator

from postproc._hosts.model import Host
from postproc._hosts.nginx.parser import is_outer_config, parse
from postproc._hosts.rule_language import (
    FileContext,
    InexpressibleError,
    NativeRule,
    NativeRules,
    RuleLanguage,
    TextFormat,
    Wildcard,
)
from postproc._hosts.syntax.spelling import (
    as_typed,
    regex_of_bytes,
    target_parts,
    wildcard_regex,
    wildcard_target_parts,
)

# Otherwise nginx puts its own scheme and port in `Location`, which is wrong behind a TLS proxy or in a container.
_RELATIVE = "absolute_redirect off;"
_VISITORS_QUERY = "$is_args$args"


def _require_short(*words: str) -> None:
    if max(map(len, words)) > 4000:
        raise InexpressibleError("allows about 4,000 characters for a source or a target")


def _exact_entries(rule: NativeRule) -> list[str]:
    path, query, fragment = target_parts(rule.target, unsafe="$")
    target = f"{path}{query or _VISITORS_QUERY}{fragment}"
    # nginx 1.22 keeps the length of an exact location in one byte.
    if len(rule.source.encode()) < 256:
        operator, source = "=", re.sub(r'["\\]', r"\\\g<0>", rule.source)
    else:
        operator, source = "~", f"^{regex_of_bytes(rule.source)}$"
    _require_short(source, target)
    return [f'location {operator} "{source}" {{ {_RELATIVE} return {rule.status} "{target}"; }}']


def _wildcard_entries(wildcard: Wildcard) -> list[str]:
    # An expression, since a second prefix location for one of the user's would stop nginx from starting.
    location = f"^{wildcard_regex(wildcard.source, regex_of_bytes)}$"
    path, query, fragment = wildcard_target_parts(wildcard, "$postproc{}".format, unsafe="$")
    target = f"{path}{query or _VISITORS_QUERY}{fragment}"
    action = f'return {wildcard.status} "{target}";'
    # A location's own captures are decoded, so they are taken from the request as it came.
    request = wildcard_regex(
        wildcard.source, lambda text: regex_of_bytes(as_typed(text)), excluded="?", name="postproc"
    )
    if wildcard.target.captures:
        action = f'if ($request_uri ~ "^{request}(?:[?]|$)") {{ {action} }}'
    _require_short(location, request, target)
    return [f'location ~ "{location}" {{ {_RELATIVE} {action} }}']


def _render(rules: NativeRules, _: FileContext) -> Iterator[str]:
    # nginx orders locations by insertion, with the slash first. In any other order, loading is quadratic.
    for rule in sorted(rules.exact, key=lambda rule: rule.source.replace("/", "\0")):
        yield from _exact_entries(rule)
    for wildcard in rules.wildcards:
        yield from _wildcard_entries(wildcard)


HOST = Host(
    "nginx",
    "nginx",
    settings=("clean_urls",),
    rules=RuleLanguage(
        TextFormat(parse, _render, is_outer_config=is_outer_config),
        _exact_entries,
        _wildcard_entries,
        included_in="the `server` block",
        exact_rules_win=True,
    ),
)
