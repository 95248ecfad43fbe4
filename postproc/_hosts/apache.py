"""mod_rewrite rules, for `.htaccess` or for an include in the server's configuration."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from postproc._hosts.dialect import (
    Dialect,
    HandRule,
    InexpressibleError,
    NativeRule,
    TextLayout,
    exact,
    literal_of,
    regex_of_bytes,
    target_parts,
)
from postproc._text import SourceText

_GROUP = 250
_STATUS_WORDS = {"permanent": 301, "temp": 302, "seeother": 303}


def _start(path: str, folder: str) -> str:
    # Apache strips the folder of a `.htaccess` from the path, and leaves the whole path in a server's configuration.
    return "^" + regex_of_bytes(path[len(folder) :]) if folder else "^/?" + regex_of_bytes(path[1:])


def _entries(rule: NativeRule, folder: str = "") -> list[str]:
    path, query, fragment = (part.replace("%", r"\%") for part in target_parts(rule.target, unsafe="$"))
    start, flags = f'RewriteRule "{_start(rule.source, folder)}$"', f"[R={rule.status},NE,L]"
    lines = [f'{start} "{path}{query}{fragment}" {flags}']
    if fragment and not query:
        # Left to itself, Apache would put the visitor's query after the fragment.
        lines[:0] = ["RewriteCond %{QUERY_STRING} .", f'{start} "{path}?%{{QUERY_STRING}}{fragment}" {flags}']
    if max(map(len, lines)) > 8000:
        raise InexpressibleError("allows about 8,000 characters for a line")
    return lines


def _block(rules: Sequence[NativeRule], folder: str) -> Iterator[str]:
    yield from ("<IfModule mod_rewrite.c>", "RewriteEngine On")
    rules = sorted(rules, key=lambda rule: rule.source)
    for first in range(0, len(rules), _GROUP):
        group = rules[first : first + _GROUP]
        lines = [line for rule in group for line in _entries(rule, folder)]
        if len(rules) > _GROUP:
            # Rules are tried one by one, so a request skips each group whose start it does not share.
            shared = _start(commonprefix([rule.source for rule in group]), folder)  # noqa: RUF071 (text, not folders)
            yield f'RewriteRule "!{shared}" - [S={sum(line.startswith("RewriteRule") for line in lines)}]'
        yield from lines
    yield "</IfModule>"


def _read(text: SourceText, folder: str) -> Iterator[HandRule]:
    """The unconditional rules for one path. The block goes above all others, so patterns do not matter."""
    conditional = False
    for line in re.finditer(r"^[ \t]*(re(?:direct|writerule|writecond)\w*)[ \t]+(.*)", text.text, re.I | re.M):
        directive, words = line[1].lower(), [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', line[2])]
        source, status = None, _STATUS_WORDS.get(directive.removeprefix("redirect"), 302)
        if directive.startswith("redirect"):
            if len(words) == 3:
                code = words.pop(0).lower()
                status = int(code) if re.fullmatch("[0-9]{3}", code) else _STATUS_WORDS.get(code, 0)
            if len(words) == 2 and words[0].startswith(("/", "^")):
                source = literal_of(words[0]) if directive == "redirectmatch" else words[0]
        else:
            flag = re.search(r"[\[,](?:R|redirect)(?:=(30\d))?[,\]]", words[2], re.I) if len(words) == 3 else None
            literal = literal_of(words[0].replace("^/?", "^")) if flag and not conditional else None
            if flag and literal is not None and directive == "rewriterule":
                source, status = (folder or "/") + literal.removeprefix("/"), int(flag[1] or 302)
            conditional = directive == "rewritecond"
        if source and words[1].startswith(("/", "http")) and not re.search(r"\$\d|%\{", words[1]):
            yield HandRule(exact(source), exact(words[1].replace(r"\%", "%")), status, line.start(1))


APACHE = Dialect("Apache", _entries, TextLayout(_read, _block), ".htaccess", included_in="the `<VirtualHost>`")
