"""Links in HTML, in templates and in a generator's settings.

A template is not HTML until it has run, so an HTML parser would misread it. Built pages go through the same
patterns, so that both sides are read alike.
"""

import html
import re
from collections.abc import Callable, Iterator

from postproc._sources.mentions import Mention, blank_matches, label_of, letters

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|(?<=<script>).*?(?:</script|\Z)", re.DOTALL)
_COMMENT = re.compile(r"\{#(?![\w-]+\}).*?(?:#\}|\Z)|\{\{-?\s*/\*.*?(?:\*/|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(
    r"""\s(href|src|poster|data|link|url)\s*=\s*(?:"((?:\{\{[^{}]{0,300}\}\}|[^"]){0,8000}+)"|'([^']{0,8000}+)'|([^\s"'<>]+))""",
    re.IGNORECASE,
)
_TAG = re.compile(r"<([a-z][\w-]*)", re.IGNORECASE)
_LINK_END = re.compile(r"</a\s*>", re.IGNORECASE)
# {{ pathto("a") }}, {{ "a" | url }}, {{ "a" | relURL }}, {{< relref "a" >}}, {{ base_url }}/a and their like.
_EXPRESSION = re.compile(
    r"""\{\{[^{}"'`]*["'`]([^"'`{}%]+)["'`][^{}"'`]*\}\}(#[^{}]*)?|\{\{[^{}"']*(?:url|root)[^{}"']*\}\}([^{}]+)""",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"""^[ \t]*+(?:-[ \t]*+)?(?:[^#\r\n:=]{1,100}+[:=][ \t]*+(?!//))?["']?([^\s"'#]*[/.][^\s"']*+)["']?,?[ \t]*+\r?$""",
    re.MULTILINE,
)
_REACH = 2000


def literal_part(value: str, start: int) -> tuple[str, int, int] | None:
    """The URL that an attribute or a destination spells out, and its span. None if it is all computed."""
    if "{{" not in value and "{%" not in value:
        return html.unescape(value).strip(), start, start + len(value)
    if match := _EXPRESSION.fullmatch(value):
        group = 1 if match[1] else 3
        return match[group] + (match[2] or ""), start + match.start(group), start + match.end(group)
    return None


def _mention(text: str, attribute: re.Match[str], url: str, span: tuple[int, int], *, built: bool) -> Mention:
    opening = text.rfind("<", max(0, attribute.start() - _REACH), attribute.start())
    tag = _TAG.match(text, opening) if opening >= 0 else None
    closing = text.find(">", attribute.end(), attribute.end() + _REACH) + 1
    if tag is None or not closing:  # An argument of a shortcode, which may become anything.
        return Mention(url, *span, attribute.span())
    if tag[1].lower() != "a":
        return Mention(url, *span, (opening, closing), None, False)
    if (end := _LINK_END.search(text, closing, closing + _REACH)) is None:
        return Mention(url, *span, (opening, closing), None, True)
    inside = text[closing : end.start()]
    return Mention(url, *span, (opening, end.end()), letters(inside) if built else label_of(inside), True)


def html_mentions(text: str) -> Iterator[Mention]:
    text = blank_matches(_HIDDEN, text)
    for match in _ATTRIBUTE.finditer(text):
        group = match.lastindex or 0
        if (literal := literal_part(match[group], match.start(group))) and literal[0]:
            yield _mention(text, match, literal[0], literal[1:], built=False)


def template_mentions(text: str) -> Iterator[Mention]:
    return html_mentions(blank_matches(_COMMENT, text))


def built_mentions(text: str, wanted: Callable[[str], bool]) -> Iterator[Mention]:
    text = blank_matches(_HIDDEN, text)
    for match in _ATTRIBUTE.finditer(text):
        group = match.lastindex or 0
        if wanted(url := html.unescape(match[group]).strip()):
            yield _mention(text, match, url, match.span(group), built=True)


def setting_mentions(text: str) -> Iterator[Mention]:
    """Values in YAML or TOML that look like a URL, such as the entries of a menu."""
    for match in _SETTING.finditer(text):
        yield Mention(match[1], *match.span(1), match.span(1))
