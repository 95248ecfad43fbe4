"""mod_alias rules, for `.htaccess` or for an include in the server's configuration."""

import re
from collections.abc import Iterator, Sequence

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

_GROUP_CHARACTERS = 4000
_STATUS_WORDS = {"permanent": 301, "temp": 302, "seeother": 303}


def _entries(rule: NativeRule) -> list[str]:
    if "${" in rule.source:
        raise InexpressibleError("would read the `${` in a source as a variable")
    source = re.sub(r'["\\]', r"\\\g<0>", rule.source)
    line = f'Redirect {rule.status} "{source}" "{"".join(target_parts(rule.target, unsafe="$"))}"'
    if max(len(line), len(regex_of_bytes(rule.source))) > _GROUP_CHARACTERS:
        raise InexpressibleError("gets rules of up to 4,000 characters")
    return [line]


def _block(rules: Sequence[NativeRule], _folder: str) -> Iterator[str]:
    # Any mod_rewrite directive in a `.htaccess` would switch off the rewrite rules of the folders above it.
    yield "<IfModule mod_alias.c>"
    for rule in rules:
        yield f'<If "%{{REQUEST_URI}} =~ m#^{regex_of_bytes(rule.source)}$#">'
        yield from _entries(rule)
        yield "</If>"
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
