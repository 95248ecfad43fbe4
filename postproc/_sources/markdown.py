"""Links in Markdown.

No parser fits: MkDocs, Hugo and MyST each have their own dialect, and none gives a link's position.
"""

import html
import re
from collections.abc import Iterator

from postproc._sources.mentions import Mention, bare_urls, blank, blank_matches, label_of
from postproc._sources.templates import html_mentions, literal_part

FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n.*?^\1[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
# MyST puts notes, tabs and the like in fences too.
_PROSE_FENCE = re.compile(r"\{(?!code|literal|sourcecode|math|mermaid|eval-rst)[a-z][\w:-]*\}")
# What makes the indented lines below it its content: a list item, an admonition, a tab, a definition, a footnote.
_CONTAINER = re.compile(r"(?:[-*+:]|\d+[.)]|!!!|\?\?\?\+?|===[!+]*|\[\^[^\]]*\]:)\s|<|\{\{")
_NOT_PROSE = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | (?<![`\\])(`++)(?:(?!\n[ \t\r]*\n).){1,1000}?(?<!`)\1(?!`)
    | <(pre|code|textarea)\b.*?(?:</\2>|\Z)
    | \{\{[<%]\s*(highlight|code)\s.*?(?:\{\{[<%]\s*/\3|\Z)
    | \{\{[<%]/\*.*?(?:\*/|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_BRACKET = re.compile(r"\\.|[\[\]]|\n[ \t\r]*\n")
_URL = r"(?:<([^<>\n]*)>|((?:\{\{[^{}]{0,300}\}\}|\\.|[^\s()]|\([^\s()]{0,300}\)){1,8000}+))"
_DESTINATION = re.compile(rf"""\(\s*{_URL}(?:\s+(?:"[^"]{{0,999}}"|'[^']{{0,999}}'))?\s*\)""")
_DEFINITION = re.compile(rf"^[ \t>]*+\[(?!\^)([^\[\]]{{1,999}})\]:\s*{_URL}", re.MULTILINE)
_REFERENCE = re.compile(r"\[([^\[\]]{0,999})\]")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_LONGEST_LABEL = 2000


def _without_code_blocks(text: str) -> Iterator[str]:
    fence = ""
    prose_fences: list[str] = []
    # The indents at which the open containers keep their content.
    margins = [0]
    may_start_code = True
    for line in text.splitlines(keepends=True):
        content = line.strip()
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        marker = _FENCE.match(line)
        if fence:
            if marker and marker[1].startswith(fence) and not marker[2].strip():
                fence = ""
            yield blank(line)
            continue
        while content and indent < margins[-1] - 2:
            margins.pop()
        if content and may_start_code and indent >= margins[-1] + 4:
            yield blank(line)
            continue
        may_start_code = not content or content.startswith("#")
        if marker:
            if prose_fences and content == prose_fences[-1]:
                prose_fences.pop()
            elif _PROSE_FENCE.match(marker[2]):
                prose_fences.append(marker[1])
            else:
                fence = marker[1]
        if _CONTAINER.match(content):
            margins.append(indent + 4)
        yield blank(line) if marker else line


def _destination(match: re.Match[str]) -> tuple[str, int, int] | None:
    group = match.lastindex or 0
    literal = literal_part(match[group], match.start(group))
    return literal and (html.unescape(_ESCAPE.sub(r"\1", literal[0])), literal[1], literal[2])


def _name(label: str) -> str:
    return " ".join(label.split()).casefold()


def markdown_mentions(text: str) -> list[Mention]:
    head = match[0] if (match := FRONT_MATTER.match(text)) else ""
    prose = blank_matches(_NOT_PROSE, "".join(_without_code_blocks(blank(head) + text[len(head) :])))
    definitions: dict[str, tuple[str, int, int] | None] = {}
    for match in _DEFINITION.finditer(prose):
        name = _name(text[match.start(1) : match.end(1)])
        # Dialects differ on which of two definitions wins.
        definitions[name] = None if name in definitions else _destination(match)
    prose = blank_matches(_DEFINITION, prose)
    found = list(html_mentions(prose))
    # The text of an HTML link may have been blanked as code.
    found = [mention._replace(label=None) if "`" in text[slice(*mention.outer)] else mention for mention in found]
    opened: list[int] = []
    resume = 0
    for bracket in _BRACKET.finditer(prose):
        if bracket.start() < resume or bracket[0][0] == "\\":
            continue
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif bracket[0] != "]":
            opened.clear()
        elif opened and bracket.start() - (start := opened.pop()) < _LONGEST_LABEL:
            label, end = text[start + 1 : bracket.start()], bracket.end()
            if inline := _DESTINATION.match(prose, end):
                target, end = _destination(inline), inline.end()
            elif reference := _REFERENCE.match(prose, end):
                target, end = definitions.get(_name(text[slice(*reference.span(1))] or label)), reference.end()
            else:
                target = definitions.get(_name(label))
            if target:
                image = prose[start - 1 : start] == "!"
                found.append(Mention(*target, (start, end), None if image else label_of(label), not image))
                resume = end
    return [*found, *bare_urls(prose, found)]
