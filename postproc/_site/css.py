"""The URLs in CSS."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from postproc._urls import SURROGATE

# CSS without one of these, or an escape that could spell one, holds no URL. The parser is slow enough to care.
_MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\[^;:{}\s\"']*(?:\s[^;:{}\s\"']*){0,9}\(|@\w*\\", re.I)
# These take an element of an SVG file. In an image or a font, a fragment need not be an id.
_TAKES_ELEMENT = frozenset({"filter", "backdrop-filter", "clip-path", "fill", "stroke"})
# CSS without a bracket, comment, escape or at-rule holds no URL, even in a string such as an icon font's "\f101".
_PLAIN = r"""(?: [^{}()"'\\/@]++ | "(?:[^"\\\n\r\f]|\\\w)*+" )*+"""
# A run of plain rules. It must follow a `}` that really closes a block, so strings, comments, escapes and `url()` are
# matched too, to be kept.
_PLAIN_RULES = re.compile(
    rf"""(?P<plain> (?<=\}}) (?: {_PLAIN} \{{ {_PLAIN} \}} )++ )
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | /\*.*?(?:\*/|\Z) | \\. | \( (?:[^()"'\\/]|/(?!\*)|\\.)*+""",
    re.VERBOSE | re.DOTALL,
)
_NOT_LINE_BREAK = re.compile(r"[^\r\n\f]+")
_HUGE_NUMBER = re.compile(r"(?<![0-9])[0-9]{600,}")
_NOT_FETCHED = frozenset({"namespace", "supports", "document", "-moz-document"})
_ONLY_FOR_IE = frozenset({"behavior", "-ms-behavior"})


class CssUrl(NamedTuple):
    """A URL in CSS, and where it stands."""

    url: str
    wants_anchor: bool
    line: int
    column: int


def css_urls(css: str, *, inline: bool = False) -> tuple[CssUrl, ...]:
    return _parse(css, inline) if _MAY_HOLD_URL.search(css) else ()


def decode_stylesheet(data: bytes) -> str:
    from tinycss2.bytes import decode_stylesheet_bytes

    text: str = decode_stylesheet_bytes(data)[0]
    return text


# Generators repeat one <style> on every page.
@lru_cache(maxsize=64)
def _parse(css: str, inline: bool) -> tuple[CssUrl, ...]:
    import tinycss2

    # tinycss2 makes an int of every number, which Python refuses for thousands of digits.
    css = _HUGE_NUMBER.sub(lambda number: "_" * len(number[0]), css)
    css = _PLAIN_RULES.sub(_blank_plain_rules, css)
    found: list[CssUrl] = []
    pending = [(tinycss2.parse_component_value_list(css, skip_comments=True), "", False)]
    while pending:
        found += _urls_in(*pending.pop(), pending, inline)
    return tuple(sorted(found, key=lambda url: (url.line, url.column)))


def _blank_plain_rules(match: re.Match[str]) -> str:
    """The parser is slow, and most of a stylesheet is such rules. Lines and columns stay as they are."""
    if match["plain"] is None:
        return match[0]
    return _NOT_LINE_BREAK.sub(lambda text: " " * len(text[0]), match[0])


def _urls_in(
    tokens: list[Any], name: str, strings_are_urls: bool, pending: list[Any], inline: bool
) -> Iterator[CssUrl]:
    """The URLs among sibling tokens. Nested blocks go on `pending`, since CSS may nest deeper than Python recurses."""
    word, at_rule = "", None
    for token in tokens:
        kind = token.type
        if kind == "whitespace":
            continue
        if kind == "ident":
            word = token.lower_value
        elif kind == "at-keyword":
            at_rule = token.lower_value
            strings_are_urls = at_rule == "import"
        elif kind == "literal" and token.value == ":":
            name = name or word
        elif kind == "{} block" or (kind == "literal" and token.value == ";"):
            name, at_rule, strings_are_urls = "", None, False
            if kind != "literal":
                pending.append((token.content, "", False))
        elif at_rule in _NOT_FETCHED or name in _ONLY_FOR_IE or (inline and name.startswith("--")):
            # A URL in a custom property starts at the stylesheet that uses it, which need not be this page.
            continue
        elif kind == "function" and not (at_rule == "import" and token.lower_name != "url"):
            pending.append((token.arguments, name, token.lower_name in ("url", "image-set", "-webkit-image-set")))
        elif (kind == "url" or (kind == "string" and strings_are_urls)) and token.value.lstrip()[:1] not in "#":
            # CSS reads an escape for a surrogate as U+FFFD, but tinycss2 keeps it.
            url = SURROGATE.sub("\ufffd", token.value)
            yield CssUrl(url, name in _TAKES_ELEMENT, token.source_line, token.source_column)
