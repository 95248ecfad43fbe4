"""Which lines of a Markdown file are prose, and which are code blocks."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from postproc._sources.mentions import blank

# Beyond CommonMark, these keep prose in the indented lines below them: an admonition, a tab, a definition,
# a footnote, a component, and an element that holds Markdown.
_CONTAINER = re.compile(r"(?:!!!|\?\?\?\+?|===[!+]*|:|\[\^[^\]]*\]:)\s|<[A-Z]|<\w+\s[^<>]*\bmarkdown\b")
# MyST puts notes, tabs and the like in fences, and Docusaurus puts MDX there.
_PROSE_FENCE = re.compile(r"\{(?!code|literal|sourcecode|math|mermaid|eval-rst)[a-z][\w:-]{2,}\}|mdx-code-block")
_DEEPEST_FENCE = 10


def _container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A block rule for markdown-it: one line of prose, and then blocks at four more columns."""
    start = state.bMarks[line] + state.tShift[line]
    if state.is_code_block(line) or not _CONTAINER.match(state.src, start, state.eMarks[line]):
        return False
    if silent:
        return True
    state.push("container_open", "", 1)
    state.push("inline", "", 0).map = [line, line + 1]
    outer_indent, state.blkIndent = state.blkIndent, state.sCount[line] + 4
    state.line = line + 1
    state.md.block.tokenize(state, line + 1, end)
    state.blkIndent = outer_indent
    state.push("container_close", "", -1)
    return True


@cache
def _parser(*, indented_code: bool) -> MarkdownIt:
    # Definitions and HTML count as paragraphs, since they hold links too.
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).disable(["inline", "reference", "html_block", "lheading"])
    parser.block.ruler.before("paragraph", "container", _container, {"alt": ["paragraph"]})
    return parser if indented_code else parser.disable("code")


def _prose_lines(text: str, parser: MarkdownIt, depth: int = 0) -> Iterator[int]:
    for token in parser.parse(text):
        if token.map is None:
            continue
        first, end = token.map
        if token.type == "inline":
            yield from range(first, end)
        elif token.type == "fence" and _PROSE_FENCE.match(token.info) and depth < _DEEPEST_FENCE:
            yield from (first + 1 + line for line in _prose_lines(token.content, parser, depth + 1))


def without_code_blocks(text: str, *, indented_code: bool) -> str:
    """The text with spaces in place of its code blocks. MDX has no `indented_code`."""
    prose = set(_prose_lines(text, _parser(indented_code=indented_code)))
    return "\n".join(line if number in prose else blank(line) for number, line in enumerate(text.split("\n")))
