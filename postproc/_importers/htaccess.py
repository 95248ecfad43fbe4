"""Apache's `.htaccess`: the `Redirect` directives of mod_alias, and the rules of mod_rewrite that redirect."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from postproc._config.edit import NewRule
from postproc._importers.model import ForeignList, Item, ListFile, UnconvertibleError, attempt, status_of
from postproc._importers.regex import as_url, from_origin, names_a_file, regex_shapes
from postproc._importers.shapes import Parts, Shape, Wild, fill, literal, sequence, server_rules
from postproc._urls import Base, encode, is_absolute, split

_WORD = re.compile(r""""((?:\\.|[^"\\])*+)"|'([^']*)'|((?:\\\s|\S)+)""")
_BACK_REFERENCE = re.compile(r"\$([0-9])")
_VARIABLE = re.compile(r"(?<!\\)(?:[%$]\{[^}]*\}?|%[0-9](?![0-9A-Fa-f]))")
_STATUS_WORDS = {"permanent": "301", "temp": "302", "seeother": "303", "gone": "410"}
_ALIAS_DEFAULTS = {"redirect": 302, "redirectmatch": 302, "redirecttemp": 302, "redirectpermanent": 301}
_REFUSED_FLAGS = {
    ("f", "forbidden"): "it forbids a page",
    ("g", "gone"): "it marks a page as gone",
    ("p", "proxy"): "it is a proxy, not a redirect",
    ("c", "chain"): "it is chained to the next rule",
}


class _Directive(NamedTuple):
    line: int
    name: str
    words: list[str]
    # The enclosing section, if the directive applies only sometimes.
    section: str | None


def _directives(file: ListFile) -> Iterator[_Directive]:
    sections: list[str | None] = []
    start, pieces = 0, []
    for number, line in (*file.lines(), (0, "")):
        start = start or number
        pieces.append(line.removesuffix("\\"))
        if line.endswith("\\"):
            continue
        text = "".join(pieces)
        if text.startswith("</"):
            sections = sections[:-1]
        elif text.startswith("<"):
            always = re.match(r"<(?:IfModule\s+[^!\s]|VirtualHost\s)", text, re.IGNORECASE)
            sections.append((sections[-1] if sections else None) if always else text)
        elif words := ["".join(groups) for groups in _WORD.findall(text)]:
            comment = next((index for index, word in enumerate(words) if index > 2 and word.startswith("#")), None)
            yield _Directive(start, words[0].lower(), words[1:comment], sections[-1] if sections else None)
        start, pieces = 0, []


def read_htaccess(file: ListFile) -> ForeignList:
    directives = list(_directives(file))
    settings = {found.name: found.words[0] for found in directives if found.words}
    folder = settings.get("rewritebase", encode(file.base.path)).rstrip("/") + "/"
    rewrites: list[Item] = []
    aliases: list[Item] = []
    obstacle = None
    for line, name, words, section in directives:
        inside = section and f"it applies only within {section}"
        if name == "rewritecond":
            obstacle = f"it has a condition (RewriteCond on line {line})"
        elif name == "rewriterule":
            item = attempt(line, " ".join(words[:1]), _rewrite_rule, words, folder, file)
            if settings.get("rewriteengine", "").lower() == "off":
                obstacle = "RewriteEngine is off"
            rewrites.append(item._replace(rules=(), problem=obstacle or inside) if obstacle or inside else item)
            obstacle = "it is chained to the rule before" if _flags(words).keys() & {"c", "chain"} else None
        elif name in _ALIAS_DEFAULTS:
            has_status = bool(words) and (words[0].lower() in _STATUS_WORDS or words[0].isdecimal())
            status, rest = (words[0], words[1:]) if has_status else (None, words)
            item = attempt(line, " ".join(rest[:1]), _alias, name, status, rest, file.base)
            aliases.append(item._replace(rules=(), problem=inside) if inside else item)
    # mod_rewrite answers first, wherever its rules stand in the file.
    return ForeignList(rewrites + aliases)


def _status(word: str | None, default: int) -> int:
    return status_of(_STATUS_WORDS.get(word.lower(), word) if word else None, default)


def _alias(name: str, status_word: str | None, words: list[str], base: Base) -> Iterator[NewRule]:
    status = _status(status_word, _ALIAS_DEFAULTS[name])
    if len(words) != 2:
        raise UnconvertibleError("it needs one source and one target")
    source, target = words
    if name == "redirectmatch":
        yield from _by_regex(map(from_origin, regex_shapes(source)), target, status, base)
        return
    if not source.startswith("/"):
        raise UnconvertibleError("it never matches, since its source does not start with /")
    source = as_url(source)
    # `Redirect` carries everything below its source along, which leads nowhere if either side is a file.
    path, query, fragment = split(target)
    is_tree = not (names_a_file(source) or names_a_file(path) or query or fragment)
    if not (is_tree and source.endswith("/")):
        yield from server_rules(literal(source), lambda _: (target,), status, base)
    if is_tree:
        rest = Wild("rest", star=True)
        below: Parts = (target.removesuffix("/") + "/", rest)
        yield from server_rules([Shape((source.removesuffix("/") + "/", rest))], lambda _: below, status, base)


def _by_regex(shapes: Iterable[Shape], target: str, status: int, base: Base) -> Iterator[NewRule]:
    # An escaped `$` must not start a back-reference.
    target = re.sub(r"\\(.)", lambda match: "%24" if match[1] == "$" else match[1], target)
    absent: dict[str, Parts] = dict.fromkeys("0123456789", ())
    shapes = [shape._replace(captures={**absent, **shape.captures}) for shape in shapes]
    return server_rules(shapes, partial(fill, target, _BACK_REFERENCE), status, base)


def _flags(words: list[str]) -> dict[str, str]:
    flags = (flag.strip().lower().partition("=") for flag in "".join(words[2:]).strip("[]").split(","))
    return {name: value for name, _, value in flags}


def _rewrite_rule(words: list[str], folder: str, file: ListFile) -> Iterator[NewRule]:
    if len(words) < 2:
        raise UnconvertibleError("it needs a pattern and a target")
    pattern, target, flags = words[0], words[1], _flags(words)
    for names, problem in _REFUSED_FLAGS.items():
        if flags.keys() & names:
            raise UnconvertibleError(problem)
    status = _status(flags.get("r") or flags.get("redirect"), 302)
    if target == "-" or not (flags.keys() & {"r", "redirect"} or is_absolute(target)):
        raise UnconvertibleError("it is a rewrite, not a redirect")
    if pattern.startswith("!"):
        raise UnconvertibleError("its pattern is negated")
    if variable := _VARIABLE.search(target):
        raise UnconvertibleError(f"its target uses the server's {variable[0]}")
    shapes = regex_shapes(pattern)
    # In .htaccess a pattern sees the path without its folder; in the server's own config, all of it.
    rooted = [shape for shape in shapes if str(shape.parts[0] if shape.parts else "").startswith("/")]
    if len(rooted) < len(shapes):
        shapes = sequence([literal(folder), [shape for shape in shapes if shape not in rooted]])
    elif pattern.startswith("^") and file.path.name.lower().endswith("htaccess"):
        raise UnconvertibleError("it never matches: in .htaccess, the path has no leading /")
    if not (target.startswith("/") or is_absolute(target)):
        target = folder + target
    comment = "matched in any letter case before" if flags.keys() & {"nc", "nocase"} else None
    for rule in _by_regex(shapes, target.removesuffix("?"), status, file.base):
        yield rule._replace(comment=comment)
