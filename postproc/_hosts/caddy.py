"""A snippet to import into a site block of a Caddyfile."""

import re
import zlib
from collections.abc import Iterator, Sequence

from postproc._hosts.dialect import Dialect, HandRule, NativeRule, TextLayout, exact, target_parts
from postproc._text import SourceText

_REDIR = re.compile(
    r"^redir[ \t]+(/[^\s*{]*)[ \t]+([^\s{]+)(?:[ \t]+(30\d|permanent|temporary))?[ \t\r]*$", re.MULTILINE
)


def _kind(rule: NativeRule) -> str:
    return f"{rule.status}_own_query" if rule.target.query else str(rule.status)


def _entries(rule: NativeRule) -> list[str]:
    # A `map` and not `redir` lines, which ignore case and read `*` as a wildcard.
    if re.search(r"[{}`\\]", rule.source):
        source = "~^" + re.sub(r"[^\w/]", lambda match: rf"\x{{{ord(match[0]):x}}}", rule.source) + "$"
    else:
        source = f"`{rule.source}`"
    path, query, fragment = target_parts(rule.target, unsafe="$")
    return [f'\t{source} "{path}{query}" "{fragment}" "is_{_kind(rule)}"']


def _block(rules: Sequence[NativeRule], _folder: str) -> Iterator[str]:
    if not rules:
        return
    rows = [row for rule in rules for row in _entries(rule)]
    # Several snippets may be imported into one site, so each has names of its own.
    name = f"postproc_{zlib.crc32(rows[0].encode()):08x}"
    yield f"map {{path}} {{{name}_to}} {{{name}_fragment}} {{{name}_kind}} {{"
    yield from (*rows, '\tdefault "" "" ""', "}")
    # `{?query}` is always empty in Caddy 2.6.
    yield from (f"map {{query}} {{{name}_mark}} {{", '\t"" ""', '\tdefault "?"', "}")
    for kind, rule in sorted({_kind(rule): rule for rule in rules}.items()):
        query = "" if rule.target.query else f"{{{name}_mark}}{{query}}"
        yield f"@{name}_{kind} vars {{{name}_kind}} is_{kind}"
        yield f"redir @{name}_{kind} {{{name}_to}}{query}{{{name}_fragment}} {rule.status}"


def _read(text: SourceText, _folder: str) -> Iterator[HandRule]:
    for match in _REDIR.finditer(text.text):
        code = {"permanent": "301", "temporary": "302", None: "302"}.get(match[3], match[3])
        yield HandRule(exact(match[1]), exact(match[2]), int(code), match.start())


CADDY = Dialect("Caddy", _entries, TextLayout(_read, _block), included_in="the Caddyfile's site block")
